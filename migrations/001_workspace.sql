-- +goose Up

-- Verdicts are made from a copy of the workspace in memory, and recorded only if it is of this version.
CREATE TABLE workspace (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version   bigint NOT NULL DEFAULT 1,
    served_at text   NOT NULL DEFAULT '' -- the public URL of the server that started last
);
INSERT INTO workspace DEFAULT VALUES;

CREATE TABLE settings (
    only_row           boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    editors_sign_money boolean NOT NULL DEFAULT false,
    request_ttl_ns     bigint  NOT NULL DEFAULT 24 * 3600e9 CHECK (request_ttl_ns > 0),
    emergency_stop     boolean NOT NULL DEFAULT false
);
INSERT INTO settings DEFAULT VALUES;

CREATE TABLE people (
    email   text PRIMARY KEY,
    name    text    NOT NULL DEFAULT '',
    role    text    NOT NULL CHECK (role IN ('owner', 'admin', 'editor', 'member', 'viewer')),
    modules text[]  NOT NULL DEFAULT '{}',
    active  boolean NOT NULL DEFAULT true
);

CREATE TABLE modules (
    name           text PRIMARY KEY,
    state          text    NOT NULL,
    sensitivity    text    NOT NULL CHECK (sensitivity IN ('', 'money', 'auth', 'secrets')),
    url            text    NOT NULL,
    command        text[]  NOT NULL,
    sealed_headers text    NOT NULL,
    sealed_env     text    NOT NULL,
    trusted        boolean NOT NULL,
    timeout_ns     bigint  NOT NULL CHECK (timeout_ns > 0),
    keep           integer NOT NULL,
    built_in       boolean NOT NULL
);

-- A built-in module, tool or agent has a row only once it has been changed.
CREATE TABLE tools (
    name             text PRIMARY KEY,
    class            text    NOT NULL CHECK (class IN ('read', 'write', 'schema', 'external', 'irreversible', 'destructive', 'spend')),
    confirmed        boolean NOT NULL,
    hint_read_only   boolean,
    hint_destructive boolean,
    enabled          boolean NOT NULL,
    outside          boolean NOT NULL,
    self_written     boolean NOT NULL,
    signed_once      boolean NOT NULL,
    pinned           text    NOT NULL,
    changed          text    NOT NULL,
    gone             boolean NOT NULL,
    base             text    NOT NULL,
    fixed            text    NOT NULL,
    defined_by       text    NOT NULL
);

CREATE TABLE models (
    name       text PRIMARY KEY,
    api        text NOT NULL,
    url        text NOT NULL,
    sealed_key text NOT NULL
);

CREATE TABLE skills (
    name         text PRIMARY KEY,
    tools        text[] NOT NULL,
    instructions text   NOT NULL
);

CREATE TABLE agents (
    name              text PRIMARY KEY,
    description       text    NOT NULL,
    level             text    NOT NULL CHECK (level IN ('assist', 'semi', 'autonomous')),
    modules           text[]  NOT NULL,
    limited_to_skills boolean NOT NULL,
    skills            text[]  NOT NULL,
    forbidden         text[]  NOT NULL,
    paused            boolean NOT NULL,
    open_to_keys      boolean NOT NULL,
    connection        text    NOT NULL,
    model             text    NOT NULL,
    instructions      text    NOT NULL,
    emoji             text    NOT NULL,
    colour            text    NOT NULL,
    in_chat           boolean NOT NULL,
    memory            boolean NOT NULL,
    task_work         boolean NOT NULL,
    hands_to          text[]  NOT NULL,
    carries_on        boolean NOT NULL,
    max_steps         integer NOT NULL,
    max_tokens        integer NOT NULL
);

CREATE TABLE schedules (
    id     text PRIMARY KEY,
    agent  text        NOT NULL,
    prompt text        NOT NULL,
    cron   text        NOT NULL,
    zone   text        NOT NULL,
    plan   boolean     NOT NULL,
    paused boolean     NOT NULL,
    person text        NOT NULL REFERENCES people,
    set_at timestamptz NOT NULL
);

CREATE TABLE pipelines (
    name        text PRIMARY KEY,
    description text NOT NULL,
    steps       text NOT NULL
);

CREATE TABLE keys (
    name    text PRIMARY KEY,
    hash    text    NOT NULL UNIQUE,
    person  text    NOT NULL REFERENCES people,
    kind    text    NOT NULL CHECK (kind IN ('call', 'decide', 'decide_money')),
    agent   text    NOT NULL CHECK (agent = '' OR kind = 'call'),
    revoked boolean NOT NULL
);

CREATE TABLE rules (
    id            text PRIMARY KEY,
    name          text NOT NULL DEFAULT '',
    effect        text NOT NULL CHECK (effect IN ('allow', 'ask', 'deny')),
    subject_kind  text NOT NULL DEFAULT 'everyone' CHECK (subject_kind IN ('everyone', 'agent', 'key', 'person')),
    subject_name  text NOT NULL DEFAULT '',
    tool          text NOT NULL DEFAULT '',
    class         text NOT NULL DEFAULT '',
    -- The class of a tool that is not in the tools table. Unless told otherwise, take it for money.
    guessed_class text NOT NULL DEFAULT 'spend',
    conditions    text NOT NULL DEFAULT '[]', -- JSON, with numbers digit for digit
    expires_at    timestamptz,
    CHECK ((tool = '') <> (class = ''))
);

-- +goose StatementBegin
CREATE FUNCTION refuse_standing_approval_for_money() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    tool_class   text := coalesce((SELECT class FROM tools WHERE name = NEW.tool), NEW.guessed_class);
    money_module boolean := EXISTS (SELECT FROM modules WHERE starts_with(NEW.tool, name || '.') AND sensitivity = 'money');
BEGIN
    IF NEW.class = 'spend' OR NEW.tool <> '' AND (tool_class = 'spend' OR money_module AND tool_class <> 'read') THEN
        RAISE check_violation USING MESSAGE = 'no rule may allow a money call: spending always asks';
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER money_always_asks BEFORE INSERT OR UPDATE ON rules
    FOR EACH ROW WHEN (NEW.effect = 'allow') EXECUTE FUNCTION refuse_standing_approval_for_money();

-- It runs before the statement, so that every writer locks the workspace row first and none can deadlock.
-- +goose StatementBegin
CREATE FUNCTION next_workspace_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('countersign.versioned', true) IS DISTINCT FROM 'yes' THEN
        UPDATE workspace SET version = version + 1;
        PERFORM set_config('countersign.versioned', 'yes', true), pg_notify('countersign', 'workspace');
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
DO $$
DECLARE
    part text;
BEGIN
    FOREACH part IN ARRAY '{settings,people,modules,tools,models,skills,agents,keys,rules,schedules,pipelines}'::text[] LOOP
        EXECUTE format('CREATE TRIGGER versioned BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %I
            FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version()', part);
    END LOOP;
END $$;
-- +goose StatementEnd
