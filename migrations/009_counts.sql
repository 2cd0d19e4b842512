-- +goose Up

-- The queue and the archive each get an index that leaves the other out, so that a page of one never steps over the other.
DROP INDEX requests_queue, requests_archive;
CREATE INDEX requests_queue ON requests (seq) INCLUDE (due_at, kind, money, person, key, tool, passers, two_signatures, first_by) WHERE status = 'pending';
CREATE INDEX requests_archive ON requests (left_queue_at, seq) WHERE status <> 'pending';

-- Every page shows the length of the queue. Pending requests are counted here, by all that decides who may see and sign them.
-- A change adds a row of 1 or -1, so that no transaction waits for another's count, and the sweep sums the rows up.
CREATE TABLE queue_counts (
    person         text    NOT NULL,
    key            text    NOT NULL,
    kind           text    NOT NULL,
    money          boolean NOT NULL,
    tool           text    NOT NULL,
    passers        text[]  NOT NULL,
    two_signatures boolean NOT NULL,
    first_by       text    NOT NULL,
    count          bigint  NOT NULL,
    summed         boolean NOT NULL DEFAULT false
);

-- +goose StatementBegin
CREATE FUNCTION count_queue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.status = 'pending' THEN
        INSERT INTO queue_counts VALUES (OLD.person, OLD.key, OLD.kind, OLD.money, OLD.tool, OLD.passers, OLD.two_signatures, OLD.first_by, -1);
    END IF;
    IF NEW.status = 'pending' THEN
        INSERT INTO queue_counts VALUES (NEW.person, NEW.key, NEW.kind, NEW.money, NEW.tool, NEW.passers, NEW.two_signatures, NEW.first_by, 1);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER counted AFTER INSERT OR UPDATE ON requests FOR EACH ROW EXECUTE FUNCTION count_queue();
INSERT INTO queue_counts SELECT person, key, kind, money, tool, passers, two_signatures, first_by, 1 FROM requests WHERE status = 'pending';

-- The log's entries up to this one are in tallies and rule_uses.
CREATE TABLE tallied (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through  bigint NOT NULL
);
INSERT INTO tallied (through) SELECT coalesce(max(through), 0) FROM checkpoints;

-- The default compression takes most of the time of a call with large arguments. Not every build of PostgreSQL has this one.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE log ALTER args SET COMPRESSION lz4;
    ALTER TABLE requests ALTER args SET COMPRESSION lz4, ALTER asked_words SET COMPRESSION lz4, ALTER result SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END $$;
-- +goose StatementEnd
