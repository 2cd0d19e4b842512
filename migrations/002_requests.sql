-- +goose Up

-- Arguments and results are text, not jsonb, which would reorder keys and respell numbers.
CREATE TABLE requests (
    id             text PRIMARY KEY,
    seq            bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    person         text        NOT NULL REFERENCES people,
    agent          text        NOT NULL,
    key            text        NOT NULL,
    via            text        NOT NULL,
    run            text        NOT NULL,
    kind           text        NOT NULL CHECK (kind IN ('call', 'draft', 'gate')),
    handed_by      text        NOT NULL,
    passers        text[]      NOT NULL,
    defined_as     text        NOT NULL,
    tainted_by     text        NOT NULL,
    tool           text        NOT NULL,
    module         text        NOT NULL,
    class          text        NOT NULL,
    money          boolean     NOT NULL,
    caller_run     boolean     NOT NULL,
    args           text        NOT NULL,
    note           text        NOT NULL,
    grounds        text        NOT NULL,
    digest         text        NOT NULL,
    fingerprint    text        NOT NULL,
    created_at     timestamptz NOT NULL,
    expires_at     timestamptz NOT NULL,
    last_ran_at    timestamptz,

    status         text        NOT NULL,
    decided_by     text        NOT NULL,
    decided_via    text        NOT NULL,
    decided_at     timestamptz,
    refusal_reason text        NOT NULL,
    deadline       timestamptz,
    outcome_at     timestamptz,
    outcome        text        NOT NULL,
    result         text,
    excerpt        text        NOT NULL,
    excerpt_cut    boolean     NOT NULL,
    outcome_taint  text        NOT NULL,
    collected_at   timestamptz,
    found_by       text        NOT NULL,
    found_at       timestamptz,
    finding        text        NOT NULL,

    -- Copies of the text above, folded for search.
    open_words     text        NOT NULL,
    asked_words    text        NOT NULL,
    outcome_words  text        NOT NULL DEFAULT '',

    due_at         timestamptz GENERATED ALWAYS AS (coalesce(deadline, expires_at)) STORED,
    left_queue_at  timestamptz GENERATED ALWAYS AS (coalesce(decided_at, outcome_at, expires_at)) STORED,

    CONSTRAINT decided_by_a_person
        CHECK (status IN ('pending', 'expired', 'cancelled') OR decided_by <> '' AND decided_at IS NOT NULL),
    CONSTRAINT claimed_only_once_signed
        CHECK (deadline IS NULL OR status IN ('signed', 'done', 'failed', 'unknown'))
);

CREATE UNIQUE INDEX requests_one_open_per_call ON requests (fingerprint) WHERE status IN ('pending', 'signed');
CREATE INDEX requests_by_call ON requests (fingerprint, seq);
CREATE INDEX requests_by_key ON requests (key, seq);
CREATE INDEX requests_by_hosted_run ON requests (run, seq) WHERE key = '';
CREATE INDEX requests_open ON requests (due_at) WHERE status IN ('pending', 'signed');
CREATE INDEX requests_pending ON requests (key) WHERE status = 'pending';
CREATE INDEX requests_unknown ON requests (seq) WHERE status = 'unknown';
CREATE INDEX requests_archive ON requests (left_queue_at, seq);
CREATE INDEX requests_with_result ON requests (seq) WHERE result IS NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION refuse_amendment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Signing may find that a call has become a money call; nothing takes that mark off again.
    IF (NEW.id, NEW.seq, NEW.person, NEW.agent, NEW.key, NEW.via, NEW.run, NEW.tool, NEW.module, NEW.class, NEW.caller_run,
        NEW.args, NEW.note, NEW.grounds, NEW.digest, NEW.fingerprint, NEW.created_at, NEW.expires_at, NEW.last_ran_at,
        NEW.kind, NEW.handed_by, NEW.passers, NEW.defined_as, NEW.tainted_by)
        IS DISTINCT FROM
       (OLD.id, OLD.seq, OLD.person, OLD.agent, OLD.key, OLD.via, OLD.run, OLD.tool, OLD.module, OLD.class, OLD.caller_run,
        OLD.args, OLD.note, OLD.grounds, OLD.digest, OLD.fingerprint, OLD.created_at, OLD.expires_at, OLD.last_ran_at,
        OLD.kind, OLD.handed_by, OLD.passers, OLD.defined_as, OLD.tainted_by)
        OR NEW.money <> OLD.money AND NOT (NEW.money AND OLD.status = 'pending' AND NEW.status = 'signed') THEN
        RAISE check_violation USING MESSAGE = 'nothing amends a request: refuse it, and let the agent ask again';
    END IF;
    IF NOT (NEW.status = OLD.status
        OR OLD.status = 'pending' AND NEW.status IN ('signed', 'refused', 'expired', 'cancelled')
        OR OLD.status = 'signed' AND NEW.status IN ('done', 'failed', 'unknown', 'expired', 'cancelled')) THEN
        RAISE check_violation USING MESSAGE = format('a request cannot go from %s to %s', OLD.status, NEW.status);
    END IF;
    IF OLD.status <> 'pending' AND (NEW.decided_by, NEW.decided_via, NEW.decided_at, NEW.refusal_reason)
            IS DISTINCT FROM (OLD.decided_by, OLD.decided_via, OLD.decided_at, OLD.refusal_reason)
        OR OLD.deadline IS NOT NULL AND NEW.deadline IS DISTINCT FROM OLD.deadline
        OR OLD.outcome_at IS NOT NULL AND (NEW.outcome_at, NEW.outcome) IS DISTINCT FROM (OLD.outcome_at, OLD.outcome)
        OR OLD.found_at IS NOT NULL AND (NEW.found_by, NEW.found_at, NEW.finding) IS DISTINCT FROM (OLD.found_by, OLD.found_at, OLD.finding) THEN
        RAISE check_violation USING MESSAGE = 'a decision, a claim, an outcome and a finding are each written once';
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = TG_ARGV[0];
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION announce_request() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('countersign', 'requests'), pg_notify('countersign', 'request:' || NEW.id);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER starts_pending BEFORE INSERT ON requests
    FOR EACH ROW WHEN (NEW.status <> 'pending') EXECUTE FUNCTION refuse('a request starts as pending');
CREATE TRIGGER never_amended BEFORE UPDATE ON requests
    FOR EACH ROW EXECUTE FUNCTION refuse_amendment();
CREATE TRIGGER never_removed BEFORE DELETE OR TRUNCATE ON requests
    FOR EACH STATEMENT EXECUTE FUNCTION refuse('requests are never removed');
CREATE TRIGGER announced AFTER INSERT OR UPDATE OF status ON requests
    FOR EACH ROW EXECUTE FUNCTION announce_request();

CREATE TABLE log (
    seq     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL,
    kind    text        NOT NULL,
    event   text        NOT NULL,
    person  text,
    key     text,
    via     text,
    address text,
    message text,
    call    text,
    agent   text,
    run     text,
    tool    text,
    class   text,
    reason  text,
    args    text,
    tainted boolean     NOT NULL,
    before  text,
    after   text
);

-- The limit on decisions is counted from the log, so that it holds across replicas and ways in.
CREATE INDEX log_decisions ON log (person, at) WHERE kind = 'decision';

CREATE TRIGGER only_added_to BEFORE UPDATE OR DELETE OR TRUNCATE ON log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse('the log is only ever added to');

CREATE TABLE key_activity (
    key            text PRIMARY KEY,
    last_call_at   timestamptz NOT NULL,
    -- The last call before the key's latest idle hour. Taint from then or earlier is no longer shared.
    lapsed_through timestamptz NOT NULL DEFAULT '-infinity'
);

-- The latest outside content that each run has read. The run '' stands for calls that name none.
CREATE TABLE taints (
    key  text        NOT NULL,
    run  text        NOT NULL,
    tool text        NOT NULL,
    at   timestamptz NOT NULL,
    PRIMARY KEY (key, run)
);
CREATE INDEX taints_latest ON taints (key, at);

-- Calls that came with an Idempotency-Key.
CREATE TABLE retries (
    id         text PRIMARY KEY,
    body       text        NOT NULL,
    created_at timestamptz NOT NULL,
    deadline   timestamptz,
    answer     text
);
CREATE INDEX retries_by_age ON retries (created_at);

-- How far a selection has come. Each of its decisions is stored by itself.
CREATE TABLE batches (
    id           text PRIMARY KEY,
    person       text        NOT NULL REFERENCES people,
    items        text        NOT NULL,
    refusing     boolean     NOT NULL,
    done         integer     NOT NULL,
    stop_code    text        NOT NULL,
    stop_message text        NOT NULL,
    due_at       timestamptz NOT NULL
);

CREATE TABLE key_uses (
    key text PRIMARY KEY,
    at  timestamptz NOT NULL
);
