-- +goose Up

ALTER TABLE workspace ADD public_key text NOT NULL DEFAULT ''; -- of the secret key that its servers use
ALTER TABLE settings
    ADD money_needs_passkey boolean NOT NULL DEFAULT false,
    ADD keep_arguments_ns bigint NOT NULL DEFAULT 0,
    ADD keep_log_ns bigint NOT NULL DEFAULT 0;

ALTER TABLE rules
    ADD two_signatures boolean NOT NULL DEFAULT false CHECK (effect = 'ask' OR NOT two_signatures),
    ADD added_at timestamptz NOT NULL DEFAULT now();

ALTER TABLE sessions ADD started_at timestamptz NOT NULL DEFAULT '1970-01-01Z', ADD by_passkey boolean NOT NULL DEFAULT false;

CREATE TABLE passkeys (
    id         text PRIMARY KEY,
    person     text        NOT NULL REFERENCES people,
    name       text        NOT NULL,
    credential text        NOT NULL,
    added_at   timestamptz NOT NULL
);
CREATE INDEX passkeys_by_person ON passkeys (person);

CREATE TABLE spent_challenges (
    hash  text PRIMARY KEY,
    until timestamptz NOT NULL
);

ALTER TABLE requests
    ADD two_signatures boolean NOT NULL DEFAULT false,
    ADD first_by text NOT NULL DEFAULT '',
    ADD first_via text NOT NULL DEFAULT '',
    ADD first_at timestamptz,
    ADD first_proof text,
    ADD proof text,
    ADD erased boolean NOT NULL DEFAULT false,
    ADD CONSTRAINT two_other_people CHECK (NOT two_signatures OR status IN ('pending', 'refused', 'expired', 'cancelled')
        OR first_by NOT IN ('', person, decided_by) AND decided_by <> person),
    ADD CONSTRAINT erased_only_once_ended CHECK (NOT erased OR status NOT IN ('pending', 'signed') AND args = '{}' AND note = '');
CREATE INDEX requests_to_erase ON requests (left_queue_at) WHERE NOT erased;

-- Erasing is the one change to what was asked, so it is checked apart.
DROP TRIGGER never_amended ON requests;
CREATE TRIGGER never_amended BEFORE UPDATE ON requests
    FOR EACH ROW WHEN (NEW.erased = OLD.erased) EXECUTE FUNCTION refuse_amendment();

-- +goose StatementBegin
CREATE FUNCTION refuse_all_but_erasing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF to_jsonb(NEW) - TG_ARGV[1]::text[] <> to_jsonb(OLD) - TG_ARGV[1]::text[] THEN
        RAISE check_violation USING MESSAGE = TG_ARGV[0];
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER only_erased BEFORE UPDATE ON requests FOR EACH ROW WHEN (NEW.erased <> OLD.erased)
    EXECUTE FUNCTION refuse_all_but_erasing('nothing amends a request', '{erased,args,note,excerpt,result,asked_words,outcome_words,due_at,left_queue_at}');
CREATE TRIGGER signatures_stand BEFORE UPDATE ON requests FOR EACH ROW
    WHEN (OLD.erased AND NOT NEW.erased OR OLD.two_signatures AND NOT NEW.two_signatures OR OLD.status <> 'pending'
        AND (NEW.first_by, NEW.first_via, NEW.first_at, NEW.first_proof, NEW.proof)
            IS DISTINCT FROM (OLD.first_by, OLD.first_via, OLD.first_at, OLD.first_proof, OLD.proof))
    EXECUTE FUNCTION refuse('nothing amends a request');
CREATE TRIGGER first_signed AFTER UPDATE OF first_by ON requests
    FOR EACH ROW WHEN (NEW.first_by <> OLD.first_by) EXECUTE FUNCTION note_event('first_signature', 'id');

-- Each checkpoint seals the entries since the one before: it lists their numbers and hashes, and is signed.
CREATE TABLE checkpoints (
    number    bigint PRIMARY KEY,
    at        timestamptz NOT NULL,
    after     bigint      NOT NULL,
    through   bigint      NOT NULL,
    previous  text        NOT NULL,
    entries   text        NOT NULL,
    key       text        NOT NULL,
    signature text        NOT NULL,
    leaves    bytea       NOT NULL
);
ALTER TABLE checkpoints ALTER leaves SET STORAGE EXTERNAL; -- hashes do not compress
CREATE INDEX checkpoints_by_age ON checkpoints (at);

-- The last checkpoint that retention has removed, with a signature that says so.
CREATE TABLE log_start (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    number    bigint NOT NULL,
    through   bigint NOT NULL,
    hash      text   NOT NULL,
    key       text   NOT NULL,
    signature text   NOT NULL
);

ALTER TABLE log ADD rule text, ADD args_hash text;
CREATE INDEX log_verdicts ON log (tool, seq) WHERE kind = 'verdict';
-- The rest is a small part of a busy log.
CREATE INDEX log_others ON log (kind, seq) WHERE kind NOT IN ('verdict', 'outcome');

-- +goose StatementBegin
CREATE FUNCTION refuse_removal_after_start() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM removed r WHERE coalesce(to_jsonb(r) -> 'seq', to_jsonb(r) -> 'through')::bigint > coalesce((SELECT through FROM log_start), 0)) THEN
        RAISE check_violation USING MESSAGE = 'the log is only ever added to';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

DROP TRIGGER only_added_to ON log;
CREATE TRIGGER only_added_to BEFORE TRUNCATE ON log FOR EACH STATEMENT EXECUTE FUNCTION refuse('the log is only ever added to');
CREATE TRIGGER only_cut_at_the_start AFTER DELETE ON log REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_removal_after_start();
CREATE TRIGGER only_erased BEFORE UPDATE ON log FOR EACH ROW EXECUTE FUNCTION refuse_all_but_erasing('the log is only ever added to', '{args,args_hash}');
CREATE TRIGGER erased_to_its_hash BEFORE UPDATE ON log FOR EACH ROW
    WHEN (NEW.args IS NOT NULL OR NEW.args_hash IS DISTINCT FROM coalesce(OLD.args_hash, encode(sha256(convert_to(OLD.args, 'UTF8')), 'hex')))
    EXECUTE FUNCTION refuse('the log is only ever added to');
CREATE TRIGGER only_added_to BEFORE UPDATE OR TRUNCATE ON checkpoints FOR EACH STATEMENT EXECUTE FUNCTION refuse('the log is only ever added to');
CREATE TRIGGER only_cut_at_the_start AFTER DELETE ON checkpoints REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_removal_after_start();

ALTER TABLE workspace ADD erased_through bigint NOT NULL DEFAULT 0; -- the log's entries up to this one have no arguments

-- Counts for the charts, which are added to with each checkpoint.
CREATE TABLE tallies (
    day    date   NOT NULL,
    person text   NOT NULL,
    agent  text   NOT NULL,
    tool   text   NOT NULL,
    what   text   NOT NULL, -- a verdict, or how long a decision took
    count  bigint NOT NULL,
    PRIMARY KEY (day, person, agent, tool, what)
);

CREATE TABLE rule_uses (
    rule text PRIMARY KEY,
    at   timestamptz NOT NULL
);
