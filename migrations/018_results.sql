-- +goose Up

-- The emergency stop has a row of its own, so that pressing it never waits for the lock on the workspace.
CREATE TABLE emergency_stop (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    engaged  boolean NOT NULL,
    switches bigint  NOT NULL -- how often it has changed
);
INSERT INTO emergency_stop (engaged, switches) SELECT coalesce(bool_or(emergency_stop), false), 0 FROM settings;
ALTER TABLE settings DROP emergency_stop;

-- +goose StatementBegin
CREATE FUNCTION count_switch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.switches := OLD.switches + 1;
    PERFORM pg_notify('countersign', 'workspace');
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER counted BEFORE UPDATE ON emergency_stop FOR EACH ROW EXECUTE FUNCTION count_switch();

ALTER TABLE tools
    ALTER takes_minor_units DROP DEFAULT,
    ALTER takes_minor_units TYPE text USING CASE WHEN takes_minor_units THEN 'true' ELSE '' END,
    ALTER takes_minor_units SET DEFAULT '';

-- Whether a task's agent has said how it ended. Tasks that count as done stay so.
ALTER TABLE runs ADD reported boolean NOT NULL DEFAULT false;
UPDATE runs SET reported = true WHERE via = 'task' AND status = 'done';

ALTER TABLE retirements ADD at timestamptz;
UPDATE retirements r SET at = (SELECT max(at) FROM log WHERE kind = 'change' AND message = 'removed agent ' || r.name) WHERE noun = 'agent';
