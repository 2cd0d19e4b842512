-- +goose Up

ALTER TABLE settings ADD sealed_telegram_token text NOT NULL DEFAULT '';

CREATE TABLE webhooks (
    name   text PRIMARY KEY,
    origin text   NOT NULL,
    events text[] NOT NULL,
    sealed text   NOT NULL
);
CREATE TRIGGER versioned BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON webhooks
    FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version();

-- What has happened and has yet to be told. Triggers write it, so nothing is told that was not committed, and nothing is missed.
CREATE TABLE events (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind    text        NOT NULL,
    subject text        NOT NULL,
    status  text        NOT NULL DEFAULT '',
    due_at  timestamptz NOT NULL DEFAULT '-infinity'
);
CREATE INDEX events_due ON events (due_at, id);
CREATE INDEX events_reminding ON events (subject) WHERE kind = 'reminder';

-- +goose StatementBegin
CREATE FUNCTION note_request_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM events WHERE kind = 'reminder' AND subject = NEW.id;
    ELSIF NEW.kind <> 'draft' THEN
        INSERT INTO events (kind, subject, due_at)
        VALUES ('reminder', NEW.id, NEW.expires_at - least((NEW.expires_at - NEW.created_at) / 4, interval '1 hour'));
    END IF;
    INSERT INTO events (kind, subject, status) VALUES ('request', NEW.id, NEW.status);
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION note_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO events (kind, subject) VALUES (TG_ARGV[0], to_jsonb(NEW) ->> TG_ARGV[1]);
    PERFORM pg_notify('countersign', 'notices');
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER asked AFTER INSERT ON requests FOR EACH ROW EXECUTE FUNCTION note_request_event();
CREATE TRIGGER moved_on AFTER UPDATE OF status ON requests
    FOR EACH ROW WHEN (NEW.status <> OLD.status) EXECUTE FUNCTION note_request_event();
CREATE TRIGGER changed AFTER UPDATE OF changed ON tools
    FOR EACH ROW WHEN (NEW.changed NOT IN ('', OLD.changed)) EXECUTE FUNCTION note_event('tool', 'name');
CREATE TRIGGER answered AFTER UPDATE OF status ON runs
    FOR EACH ROW WHEN (NEW.via = 'chat' AND NEW.source = 'telegram' AND NEW.parent = ''
        AND NEW.status <> OLD.status AND NEW.status NOT IN ('running', 'waiting'))
    EXECUTE FUNCTION note_event('run', 'id');

CREATE TABLE notices (
    id       text PRIMARY KEY,
    seq      bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    person   text        NOT NULL REFERENCES people,
    kind     text        NOT NULL,
    subject  text        NOT NULL,
    requests text[]      NOT NULL,
    gathers  boolean     NOT NULL,
    at       timestamptz NOT NULL,
    seen     boolean     NOT NULL DEFAULT false,

    -- Its message in Telegram, which is sent or brought up to date when it is due.
    chat     bigint      NOT NULL,
    message  integer     NOT NULL,
    version  integer     NOT NULL DEFAULT 0,
    due_at   timestamptz,
    tries    integer     NOT NULL,
    trouble  text        NOT NULL
);
CREATE INDEX notices_by_person ON notices (person, seq);
CREATE INDEX notices_unseen ON notices (person) WHERE NOT seen;
CREATE INDEX notices_by_run ON notices (person, kind, subject, seq);
CREATE INDEX notices_by_request ON notices USING gin (requests) WITH (fastupdate = off);
CREATE INDEX notices_due ON notices (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX notices_by_age ON notices (at);

CREATE TABLE telegram_links (
    person        text PRIMARY KEY REFERENCES people,
    code_hash     text    NOT NULL,
    code_until    timestamptz,
    account       bigint  NOT NULL, -- 0 until the code has been used
    name          text    NOT NULL,
    agent         text    NOT NULL,
    run           text    NOT NULL,
    prompt        integer NOT NULL,
    prompt_notice text    NOT NULL,
    reminded      boolean NOT NULL
);
CREATE UNIQUE INDEX telegram_links_by_account ON telegram_links (account) WHERE account <> 0;

CREATE TABLE deliveries (
    id        text PRIMARY KEY,
    seq       bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    webhook   text        NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event     text        NOT NULL,
    request   text        NOT NULL,
    body      text        NOT NULL,
    at        timestamptz NOT NULL,
    due_at    timestamptz,
    tries     integer     NOT NULL,
    trouble   text        NOT NULL
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook, seq);
CREATE INDEX deliveries_due ON deliveries (webhook, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_age ON deliveries (at);
