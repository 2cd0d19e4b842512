-- +goose Up

-- Every page counts the queue, and Pending sorts it. With all that they need in the index, neither reads the rows.
CREATE INDEX requests_queue ON requests (due_at) INCLUDE (seq, kind, money, person, key, tool, passers, two_signatures, first_by) WHERE status = 'pending';

-- Finds a rare word among millions of requests. Texts that are too long to index cheaply stand in as one word, which every search also looks for.
-- Without pg_trgm, searches give the same results, more slowly.
-- +goose StatementBegin
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    CREATE INDEX requests_by_words ON requests USING gin ((
        CASE WHEN octet_length(asked_words) + octet_length(outcome_words) > 16000 THEN 'zzqoverlongqzz'
        ELSE open_words || ' ' || decided_by || ' ' || asked_words || ' ' || outcome_words END
    ) gin_trgm_ops) WITH (gin_pending_list_limit = 256);
EXCEPTION WHEN insufficient_privilege OR undefined_file OR feature_not_supported OR undefined_object THEN
    NULL;
END $$;
-- +goose StatementEnd
