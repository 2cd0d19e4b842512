-- +goose Up

ALTER TABLE requests
    ADD lead text, -- a few short arguments of a large call, which lists show in place of them all
    ADD unsent boolean NOT NULL DEFAULT false;
UPDATE requests SET unsent = true WHERE status = 'failed' AND outcome LIKE '%was not sent%';

DROP TRIGGER only_erased ON requests;
CREATE TRIGGER only_erased BEFORE UPDATE ON requests FOR EACH ROW WHEN (NEW.erased <> OLD.erased)
    EXECUTE FUNCTION refuse_all_but_erasing('nothing amends a request', '{erased,args,lead,note,excerpt,result,asked_words,outcome_words,due_at,left_queue_at}');

CREATE INDEX requests_by_first_signer ON requests (first_by) WHERE first_by <> '';
CREATE INDEX requests_decided_alike ON requests (tool, agent, left_queue_at, seq) WHERE status <> 'pending';
CREATE INDEX log_of_runs ON log (run, seq) WHERE kind = 'verdict' AND run IS NOT NULL;

-- Callers who are on the line, waiting for a request to be decided. A crash ends their calls too, so nothing here need outlive one.
CREATE UNLOGGED TABLE waiters (
    id      text PRIMARY KEY,
    request text        NOT NULL,
    until   timestamptz NOT NULL
);
CREATE INDEX waiters_by_request ON waiters (request);
