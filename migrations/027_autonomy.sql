-- +goose Up

ALTER TABLE agents
    ADD watch_until timestamptz,
    ADD spot_check  integer NOT NULL DEFAULT 0 CHECK (spot_check BETWEEN 0 AND 10000), -- in hundredths of a percent
    ADD max_repeats integer NOT NULL DEFAULT 0,
    ADD max_waiting integer NOT NULL DEFAULT 0;
ALTER TABLE rules ADD spot_check integer NOT NULL DEFAULT 0 CHECK (spot_check BETWEEN 0 AND 10000);
ALTER TABLE settings ADD max_repeats integer NOT NULL DEFAULT 0;

CREATE TABLE call_caps (
    name         text PRIMARY KEY,
    subject_kind text NOT NULL,
    subject_name text NOT NULL,
    class        text NOT NULL,
    tool         text NOT NULL,
    module       text NOT NULL,
    per          text NOT NULL CHECK (per IN ('minute', 'hour', 'day', 'week', 'month')),
    max_calls    integer NOT NULL CHECK (max_calls > 0)
);
CREATE TRIGGER versioned BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON call_caps
    FOR EACH STATEMENT EXECUTE FUNCTION next_workspace_version();

-- What each replica has counted, for the others to read.
CREATE TABLE call_counts (
    id       bigint NOT NULL,
    until    timestamptz NOT NULL,
    replica  text NOT NULL,
    calls    integer NOT NULL,
    lasting  boolean NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (id, until, replica)
);

CREATE INDEX log_watched ON log (agent, seq) WHERE reason = 'watching' AND kind = 'verdict';

-- What people have said of calls that ran under a watch.
CREATE TABLE reviews (
    call      text PRIMARY KEY,
    fine      boolean NOT NULL,
    marked_at timestamptz NOT NULL
);

-- An agent's track record starts afresh with each of these.
CREATE TABLE stretches (
    agent text NOT NULL,
    since timestamptz NOT NULL,
    cause text NOT NULL,
    PRIMARY KEY (agent, since)
);

-- The start of the latest stretch of any agent, so that no count is of calls from both sides of one.
ALTER TABLE tallies
    ADD since timestamptz NOT NULL DEFAULT '-infinity',
    DROP CONSTRAINT tallies_pkey,
    ADD PRIMARY KEY (day, person, agent, tool, what, since);
