-- +goose Up

-- A rule's number of signatures is in its routing alone.
UPDATE rules SET routing = ('{"signatures": 2}'::jsonb || coalesce(routing, '{}')::jsonb)::text WHERE two_signatures;
ALTER TABLE rules DROP two_signatures;

-- All that a request asks of its signers is in its demands. They are written as the program writes them,
-- since the trigger compares their text.
ALTER TABLE requests DISABLE TRIGGER never_amended;

UPDATE requests SET routed = true,
    demands = '[' || concat_ws(',', nullif(btrim(demands, '[]'), ''), '{"signatures":2,"not_own":true}') || ']'
WHERE two_signatures AND NOT EXISTS (SELECT FROM json_array_elements(demands::json) d WHERE (d ->> 'signatures')::int > 1);

UPDATE requests SET routed = true, (named, demands) = (
    SELECT array_agg(DISTINCT 'person:' || passer),
        '[{"approvers":' || to_json(array_agg('person:' || passer ORDER BY place))::text || ',"exclusive":true}]'
    FROM unnest(passers) WITH ORDINALITY AS p (passer, place))
WHERE passers <> '{}';

ALTER TABLE requests ENABLE TRIGGER never_amended;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION count_queue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.status = 'pending' THEN
        INSERT INTO queue_counts (person, key, kind, money, tool, routed, count)
        VALUES (OLD.person, OLD.key, OLD.kind, OLD.money, OLD.tool, OLD.routed, -1);
    END IF;
    IF NEW.status = 'pending' THEN
        INSERT INTO queue_counts (person, key, kind, money, tool, routed, count)
        VALUES (NEW.person, NEW.key, NEW.kind, NEW.money, NEW.tool, NEW.routed, 1);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

ALTER TABLE queue_counts DROP passers, DROP two_signatures, DROP first_by;

DROP INDEX requests_queue, requests_routed;
ALTER TABLE requests DROP passers;
CREATE INDEX requests_queue ON requests (seq) INCLUDE (id, due_at, kind, money, person, key, tool, routed) WHERE status = 'pending';
CREATE INDEX requests_routed ON requests (seq) WHERE status = 'pending' AND routed;
