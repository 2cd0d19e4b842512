-- +goose Up

ALTER TABLE settings ADD time_zone text NOT NULL DEFAULT '';
ALTER TABLE people
    DROP CONSTRAINT people_role_check,
    ADD CONSTRAINT people_role_check CHECK (role IN ('owner', 'admin', 'editor', 'member', 'auditor', 'viewer')),
    ADD away_from text NOT NULL DEFAULT '',
    ADD away_to text NOT NULL DEFAULT '',
    ADD cover text NOT NULL DEFAULT '',
    ADD link_makers text[] NOT NULL DEFAULT '{}';
ALTER TABLE links ADD made_by text NOT NULL DEFAULT '';
ALTER TABLE tools
    ADD takes_amount text NOT NULL DEFAULT '',
    ADD takes_currency text NOT NULL DEFAULT '',
    ADD takes_minor_units boolean NOT NULL DEFAULT false,
    ADD takes_payee text NOT NULL DEFAULT '',
    ADD context_tool text NOT NULL DEFAULT '',
    ADD context_args text NOT NULL DEFAULT '';
ALTER TABLE rules ADD routing text CHECK (effect = 'ask' OR routing IS NULL);

CREATE TABLE groups (
    name    text PRIMARY KEY,
    members text[] NOT NULL
);

CREATE TABLE money_signers (
    who   text PRIMARY KEY,
    up_to text -- JSON, with numbers digit for digit
);

CREATE TABLE caps (
    name         text PRIMARY KEY,
    tool         text NOT NULL,
    module       text NOT NULL,
    subject_kind text NOT NULL,
    subject_name text NOT NULL,
    for_each     text NOT NULL,
    most         text NOT NULL,
    per          text NOT NULL CHECK (per IN ('call', 'day', 'week', 'month'))
);

CREATE TRIGGER versioned BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON groups FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version();
CREATE TRIGGER versioned BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON money_signers FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version();
CREATE TRIGGER versioned BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON caps FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version();

ALTER TABLE requests
    ADD demands text NOT NULL DEFAULT '[]',
    ADD routed boolean NOT NULL DEFAULT false, -- its demands say who signs
    ADD named text[] NOT NULL DEFAULT '{}',    -- the groups and people in them
    ADD amount numeric CHECK (amount >= 0),
    ADD currency text NOT NULL DEFAULT '',
    ADD payee text NOT NULL DEFAULT '',
    ADD payee_key text NOT NULL DEFAULT '',    -- outlives erasure, so that caps go on counting
    ADD amount_trouble text NOT NULL DEFAULT '',
    ADD context text,
    ADD first_for text NOT NULL DEFAULT '',
    ADD decided_for text NOT NULL DEFAULT '',
    ADD further_signatures text NOT NULL DEFAULT '[]',
    ADD further_by text[] NOT NULL DEFAULT '{}',
    ADD signed_under bigint NOT NULL DEFAULT 0;

CREATE INDEX requests_paid ON requests (decided_at) WHERE amount IS NOT NULL AND decided_at IS NOT NULL;
CREATE INDEX requests_paid_to ON requests (payee_key, decided_at) WHERE amount IS NOT NULL AND decided_at IS NOT NULL;
CREATE INDEX requests_routed ON requests (seq) WHERE status = 'pending' AND (routed OR two_signatures);
DROP INDEX requests_queue;
CREATE INDEX requests_queue ON requests (seq) INCLUDE (id, due_at, kind, money, person, key, tool, passers, two_signatures, first_by, routed) WHERE status = 'pending';

DROP TRIGGER only_erased ON requests;
CREATE TRIGGER only_erased BEFORE UPDATE ON requests FOR EACH ROW WHEN (NEW.erased <> OLD.erased) EXECUTE FUNCTION refuse_all_but_erasing(
    'nothing amends a request', '{erased,args,lead,note,excerpt,result,payee,amount_trouble,context,asked_words,outcome_words,due_at,left_queue_at}');
CREATE TRIGGER stands_as_signed BEFORE UPDATE ON requests FOR EACH ROW
    WHEN (OLD.status <> 'pending'
        AND (NEW.demands, NEW.amount, NEW.currency, NEW.payee_key, NEW.first_for, NEW.decided_for, NEW.further_signatures, NEW.signed_under)
            IS DISTINCT FROM (OLD.demands, OLD.amount, OLD.currency, OLD.payee_key, OLD.first_for, OLD.decided_for, OLD.further_signatures, OLD.signed_under))
    EXECUTE FUNCTION refuse('nothing amends a request');
CREATE TRIGGER signers_changed AFTER UPDATE OF further_by, demands ON requests
    FOR EACH ROW WHEN (NEW.status = 'pending' AND (NEW.further_by, NEW.demands) <> (OLD.further_by, OLD.demands))
    EXECUTE FUNCTION note_event('first_signature', 'id');
CREATE INDEX events_widening ON events (subject) WHERE kind = 'widen';

CREATE INDEX checkpoints_by_entry ON checkpoints (through);

CREATE TABLE comments (
    seq     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    request text        NOT NULL REFERENCES requests,
    person  text        NOT NULL REFERENCES people,
    via     text        NOT NULL,
    at      timestamptz NOT NULL,
    text    text        NOT NULL
);
CREATE INDEX comments_by_request ON comments (request, seq);
CREATE TRIGGER never_amended BEFORE UPDATE ON comments FOR EACH STATEMENT EXECUTE FUNCTION refuse('a comment is written once');

ALTER TABLE queue_counts ADD routed boolean NOT NULL DEFAULT false;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION count_queue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.status = 'pending' THEN
        INSERT INTO queue_counts VALUES (OLD.person, OLD.key, OLD.kind, OLD.money, OLD.tool, OLD.passers, OLD.two_signatures, OLD.first_by, -1, false, OLD.routed);
    END IF;
    IF NEW.status = 'pending' THEN
        INSERT INTO queue_counts VALUES (NEW.person, NEW.key, NEW.kind, NEW.money, NEW.tool, NEW.passers, NEW.two_signatures, NEW.first_by, 1, false, NEW.routed);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
