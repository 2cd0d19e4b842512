-- +goose Up

-- The last time that a module's, tool's or agent's name stopped standing for what it did.
CREATE TABLE retirements (
    noun    text   NOT NULL,
    name    text   NOT NULL,
    cause   text   NOT NULL CHECK (cause IN ('removed', 'repointed', 'redefined')),
    version bigint NOT NULL,
    PRIMARY KEY (noun, name)
);

-- Connectors and agents that were removed before there was this table.
INSERT INTO retirements
SELECT DISTINCT 'module', substr(message, length('removed module ') + 1), 'removed', (SELECT version FROM workspace) FROM log
WHERE kind = 'change' AND message LIKE 'removed module %' AND (before LIKE '%"url":%' OR before LIKE '%"command":%')
    AND substr(message, length('removed module ') + 1) NOT IN (SELECT name FROM modules);
INSERT INTO retirements
SELECT DISTINCT 'agent', substr(message, length('removed agent ') + 1), 'removed', (SELECT version FROM workspace) FROM log
WHERE kind = 'change' AND message LIKE 'removed agent %' AND substr(message, length('removed agent ') + 1) NOT IN (SELECT name FROM agents);

CREATE TRIGGER versioned BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON retirements
    FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version();

-- The log knows which waiting requests had lost their target by then.
WITH outdated AS (
    UPDATE requests r SET status = 'cancelled', outcome_at = now(),
        outcome = 'Its server, its tool or its agent was changed or removed after this call was held. Nothing ran.'
    WHERE status IN ('pending', 'signed') AND kind = 'call' AND deadline IS NULL AND expires_at > now() AND EXISTS (
        SELECT FROM log l WHERE l.kind = 'change' AND l.at > r.created_at AND (
            l.message IN ('removed module ' || split_part(r.tool, '.', 1), 'removed tool ' || r.tool, 'removed agent ' || r.agent)
            OR starts_with(l.message, 'updated tool ' || r.tool || ':') AND l.message LIKE '%its changed definition is accepted%'
            OR CASE WHEN starts_with(l.message, 'updated module ' || r.module || ':') THEN
                (l.before::json ->> 'url', l.before::json ->> 'command', l.before::json ->> 'env')
                IS DISTINCT FROM (l.after::json ->> 'url', l.after::json ->> 'command', l.after::json ->> 'env') END))
    RETURNING r.*
), woken AS (
    UPDATE runs SET due_at = now() WHERE status = 'waiting' AND id IN (SELECT run FROM outdated WHERE key = '')
)
INSERT INTO log (at, kind, event, via, message, call, agent, run, tool, class, tainted)
SELECT outcome_at, 'outcome', status, 'system', outcome, id, nullif(agent, ''), nullif(run, ''), tool, class, false FROM outdated;

ALTER TABLE modules ADD listed_none boolean NOT NULL DEFAULT false;
ALTER TABLE tools ADD gained boolean NOT NULL DEFAULT false, ADD dropped_args text NOT NULL DEFAULT '';

-- Requests and runs that are older than this column count as made before every retirement.
ALTER TABLE requests ADD workspace_version bigint NOT NULL DEFAULT 0, ADD in_doubt boolean NOT NULL DEFAULT false;
ALTER TABLE runs ADD workspace_version bigint NOT NULL DEFAULT 0, ADD redoes text[] NOT NULL DEFAULT '{}';
CREATE TRIGGER keeps_its_target BEFORE UPDATE ON requests FOR EACH ROW
    WHEN (NEW.workspace_version <> OLD.workspace_version OR OLD.in_doubt AND NOT NEW.in_doubt)
    EXECUTE FUNCTION refuse('nothing amends a request');

-- The request that an idempotency key belongs to.
ALTER TABLE retries ADD request text NOT NULL DEFAULT '';
CREATE INDEX retries_by_request ON retries (request) WHERE request <> '';

-- The timeline rises whenever a standby is promoted. It is NULL on a standby, and on services that have none to show.
-- +goose StatementBegin
CREATE FUNCTION current_timeline() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN substr(pg_walfile_name(pg_current_wal_lsn()), 1, 8);
EXCEPTION WHEN object_not_in_prerequisite_state OR feature_not_supported OR insufficient_privilege THEN
    RETURN NULL;
END $$;
-- +goose StatementEnd

ALTER TABLE workspace ADD timeline text; -- the one that the data was last known to be whole on
UPDATE workspace SET timeline = current_timeline();

-- Forms that browsers have sent, so that the same one is carried out once. Only the form itself opens its answer.
CREATE TABLE submissions (
    id            text PRIMARY KEY,
    at            timestamptz NOT NULL,
    sealed_answer text
);
CREATE INDEX submissions_by_age ON submissions (at);
CREATE INDEX submissions_answered ON submissions (at) WHERE sealed_answer <> '';

-- A backup from before this migration is restored first, and migrated afterwards.
UPDATE requests SET in_doubt = true
WHERE status = 'pending' AND kind <> 'draft' AND created_at < (SELECT max(at) FROM log WHERE kind = 'change' AND event = 'restored');
