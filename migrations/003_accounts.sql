-- +goose Up

CREATE TABLE passwords (
    person text PRIMARY KEY REFERENCES people,
    hash   text NOT NULL
);

CREATE TABLE sessions (
    hash       text PRIMARY KEY,
    person     text        NOT NULL REFERENCES people,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_person ON sessions (person);

CREATE TABLE links (
    hash       text PRIMARY KEY,
    purpose    text        NOT NULL,
    person     text        NOT NULL, -- '' for a set-up link
    by_owner   boolean     NOT NULL,
    expires_at timestamptz NOT NULL
);

-- An attempt is noted before its password is checked, and forgotten if that was right.
CREATE TABLE sign_in_attempts (
    email   text        NOT NULL,
    address text        NOT NULL,
    at      timestamptz NOT NULL
);
CREATE INDEX sign_in_attempts_by_age ON sign_in_attempts (at);

-- Otherwise they would come back to life with their person.
-- +goose StatementBegin
CREATE FUNCTION end_ways_in() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sessions WHERE person = NEW.email;
    DELETE FROM links WHERE person = NEW.email;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER deactivated AFTER UPDATE ON people
    FOR EACH ROW WHEN (NOT NEW.active) EXECUTE FUNCTION end_ways_in();
