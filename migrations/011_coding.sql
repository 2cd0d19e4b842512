-- +goose Up

ALTER TABLE tools
    ADD takes_shell text NOT NULL DEFAULT '',
    ADD takes_path text NOT NULL DEFAULT '',
    ADD takes_patch text NOT NULL DEFAULT '',
    ADD takes_url text NOT NULL DEFAULT '',
    ADD takes_cwd text NOT NULL DEFAULT '';
ALTER TABLE modules ADD trusted_domains text[] NOT NULL DEFAULT '{}';
ALTER TABLE agents ADD asks_in_terminal boolean NOT NULL DEFAULT false;

-- A rule is about a class, or else about a tool, commands or paths.
ALTER TABLE rules
    ADD commands text[] NOT NULL DEFAULT '{}',
    ADD paths text[] NOT NULL DEFAULT '{}',
    ADD exactly boolean NOT NULL DEFAULT false,
    ADD changes_only boolean NOT NULL DEFAULT false,
    ADD up_to text NOT NULL DEFAULT '',
    ADD yields boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT rules_check,
    ADD CONSTRAINT about_something CHECK ((tool = '' AND commands = '{}' AND paths = '{}') <> (class = ''));

ALTER TABLE log ADD cwd text, ADD project text;
ALTER TABLE requests ADD cwd text NOT NULL DEFAULT '', ADD project text NOT NULL DEFAULT '', ADD parts text NOT NULL DEFAULT '[]';
CREATE TRIGGER keeps_its_folders BEFORE UPDATE ON requests FOR EACH ROW
    WHEN ((NEW.cwd, NEW.project, NEW.parts) <> (OLD.cwd, OLD.project, OLD.parts)) EXECUTE FUNCTION refuse('nothing amends a request');

ALTER TABLE taints ADD source text NOT NULL DEFAULT ''; -- the addresses that were read, where they are known

-- What is kept about a run that goes on outside Countersign.
CREATE TABLE outside_runs (
    key             text        NOT NULL,
    run             text        NOT NULL,
    first_cwd       text        NOT NULL DEFAULT '',
    cleared_through timestamptz NOT NULL DEFAULT '-infinity', -- a person has vouched for all that it read until then
    at              timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (key, run)
);
CREATE INDEX outside_runs_by_age ON outside_runs (at);

-- The rules of "For this run". They are no part of the workspace.
CREATE TABLE run_rules (
    key               text        NOT NULL,
    run               text        NOT NULL,
    tool              text        NOT NULL,
    commands          text[]      NOT NULL,
    paths             text[]      NOT NULL,
    conditions        text        NOT NULL,
    exactly           boolean     NOT NULL,
    up_to             text        NOT NULL,
    expires_at        timestamptz NOT NULL,
    workspace_version bigint      NOT NULL
);
CREATE INDEX run_rules_by_run ON run_rules (key, run);

-- Calls that a hook has told of, and that are expected to come to /mcp, or to be run from a terminal.
CREATE TABLE expected_calls (
    id          text PRIMARY KEY,
    key         text        NOT NULL,
    run         text        NOT NULL,
    tool        text        NOT NULL,
    fingerprint text        NOT NULL,
    in_terminal boolean     NOT NULL,
    at          timestamptz NOT NULL
);
CREATE INDEX expected_calls_by_key ON expected_calls (key, fingerprint);
