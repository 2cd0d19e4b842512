-- +goose Up

ALTER TABLE people
    ADD deactivated_by_hand boolean NOT NULL DEFAULT false,
    ADD since timestamptz, -- when they took the address over from someone else
    ADD former_address text NOT NULL DEFAULT '',
    ADD former_until timestamptz;
ALTER TABLE passkeys ADD unconfirmed boolean NOT NULL DEFAULT false;
ALTER TABLE sessions ADD by_operators_link boolean NOT NULL DEFAULT false;

ALTER TABLE retirements
    DROP CONSTRAINT retirements_cause_check,
    ADD CONSTRAINT retirements_cause_check CHECK (cause IN ('removed', 'repointed', 'redefined', 'module_removed', 'revoked', 'deactivated')),
    ADD restrictions text; -- of a tool, as JSON

-- Tools that were off when they were removed.
INSERT INTO retirements (noun, name, cause, version, restrictions)
SELECT 'tool', name, 'module_removed', 0, '{"off":true}' FROM (
    SELECT DISTINCT ON (message) substr(message, length('removed tool ') + 1) AS name, before FROM log
    WHERE kind = 'change' AND message LIKE 'removed tool %' ORDER BY message, seq DESC) removed
WHERE before LIKE '%"enabled":false%' AND name NOT IN (SELECT name FROM tools)
ON CONFLICT (noun, name) DO UPDATE SET restrictions = excluded.restrictions;

-- Whoever is deactivated was so by hand, unless the log says that the provider did it.
UPDATE people p SET deactivated_by_hand = true WHERE NOT active AND 'sso' IS DISTINCT FROM (
    SELECT via FROM log WHERE kind = 'change' AND after LIKE '%"active":false%' AND (before IS NULL OR before LIKE '%"active":true%')
        AND starts_with(after, '{"email":' || to_json(p.email)::text)
    ORDER BY seq DESC LIMIT 1);

-- Access that has been ended, and would have come back.
WITH revoked AS (
    UPDATE keys SET revoked = true, disconnected = false
    WHERE (NOT revoked OR disconnected) AND person IN (SELECT email FROM people WHERE NOT active) RETURNING name
)
INSERT INTO log (at, kind, event, via, message, tainted)
SELECT now(), 'change', 'updated', 'system', 'updated key ' || name || ': it is revoked, as its person is deactivated', false FROM revoked;
DELETE FROM telegram_links WHERE person IN (SELECT email FROM people WHERE NOT active);
DELETE FROM slack_codes WHERE person IN (SELECT email FROM people WHERE NOT active);
DELETE FROM contacts WHERE person IN (SELECT email FROM people WHERE NOT active);
DELETE FROM sessions WHERE NOT by_sso AND (SELECT sso_required FROM settings) AND person IN (SELECT email FROM people WHERE role <> 'owner');

WITH orphaned AS (
    UPDATE requests SET status = 'cancelled', outcome_at = now(),
        outcome = 'Its key was revoked, or its person deactivated, after this call was held. Nothing ran.'
    WHERE status IN ('pending', 'signed') AND deadline IS NULL AND expires_at > now()
        AND (key IN (SELECT name FROM keys WHERE revoked) OR person IN (SELECT email FROM people WHERE NOT active))
    RETURNING *
), woken AS (
    UPDATE runs SET due_at = now() WHERE status = 'waiting' AND id IN (SELECT run FROM orphaned WHERE key = '')
), told AS (
    INSERT INTO events (kind, subject, status) SELECT 'request', id, status FROM orphaned
)
INSERT INTO log (at, kind, event, via, message, call, agent, run, tool, class, tainted)
SELECT outcome_at, 'outcome', status, 'system', outcome, id, nullif(agent, ''), nullif(run, ''), tool, class, false FROM orphaned;

-- Addresses that the provider has given to someone else. The log has the earlier holder, who gets an entry of their own.
CREATE TEMPORARY TABLE passed_on ON COMMIT DROP AS
SELECT at, address, name, split_part(address, '@', 1) || '@former-' || row_number() OVER (PARTITION BY address ORDER BY seq)
        || '.' || split_part(address, '@', 2) || '.invalid' AS former,
    coalesce(lag(at) OVER (PARTITION BY address ORDER BY seq), '-infinity') AS since
FROM (SELECT seq, at, before::json ->> 'email' AS address, coalesce(before::json ->> 'name', '') AS name FROM log
    WHERE kind = 'change' AND via = 'sso' AND message LIKE 'updated person %'
        AND before LIKE '%"deleted":true%' AND after NOT LIKE '%"deleted":true%') entries;
INSERT INTO people (email, name, role, active, listing, former_address, former_until)
SELECT former, name, 'viewer', false, '{"deleted":true}', address, at FROM passed_on;
UPDATE people SET since = (SELECT max(at) FROM passed_on WHERE address = email) WHERE email IN (SELECT address FROM passed_on);
UPDATE runs SET person = former FROM passed_on WHERE person = address AND started_at >= since AND started_at < at;
UPDATE runs SET starter = former FROM passed_on WHERE starter = address AND started_at >= since AND started_at < at;
UPDATE memories m SET person = former FROM passed_on p WHERE person = address AND m.at >= since AND m.at < p.at;
