-- +goose Up

-- The real values behind the masks of a request or a hosted run, for as long as it may need them.
CREATE TABLE secrets (
    holder text NOT NULL, -- request:ID or run:ID
    sealed text NOT NULL
);
CREATE INDEX secrets_by_holder ON secrets (holder);

ALTER TABLE retries ADD sealed_answer text NOT NULL DEFAULT '';
ALTER TABLE modules ADD private text;

-- What the secret key knows of those before it, sealed.
ALTER TABLE workspace ADD lineage text NOT NULL DEFAULT '';

ALTER TABLE keys ADD expires_at timestamptz,
    DROP CONSTRAINT keys_kind_check,
    ADD CHECK (kind IN ('call', 'decide', 'decide_money', 'log', 'apply'));

-- An erasure may change the words of an entry, and of a request that has ended. It never changes who did what.
DROP TRIGGER only_erased ON log;
CREATE TRIGGER only_erased BEFORE UPDATE ON log FOR EACH ROW
    WHEN (current_setting('countersign.erasing', true) IS DISTINCT FROM 'yes')
    EXECUTE FUNCTION refuse_all_but_erasing('the log is only ever added to', '{args,args_hash}');
CREATE TRIGGER only_redacted BEFORE UPDATE ON log FOR EACH ROW
    WHEN (current_setting('countersign.erasing', true) = 'yes')
    EXECUTE FUNCTION refuse_all_but_erasing(
        'the log is only ever added to', '{args,args_hash,message,run,cwd,project,machine,before,after}');

CREATE FUNCTION is_being_erased(status text, erased boolean) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT erased AND status NOT IN ('pending', 'signed') AND current_setting('countersign.erasing', true) IS NOT DISTINCT FROM 'yes'
$$;
DROP TRIGGER never_amended ON requests;
CREATE TRIGGER never_amended BEFORE UPDATE ON requests FOR EACH ROW
    WHEN (NOT is_being_erased(OLD.status, NEW.erased)) EXECUTE FUNCTION refuse_amendment();
CREATE TRIGGER only_redacted BEFORE UPDATE ON requests FOR EACH ROW
    WHEN (is_being_erased(OLD.status, NEW.erased))
    EXECUTE FUNCTION refuse_all_but_erasing(
        'an erasure takes only words from a request',
        '{erased,args,lead,note,excerpt,payee,payee_key,amount_trouble,questions,open_words,asked_words,outcome_words,result,run,cwd,project,machine,refusal_reason,outcome,finding,parts,demands,grounds,due_at,left_queue_at}');

ALTER TABLE settings ADD require_passkey text[] NOT NULL DEFAULT '{}';
ALTER TABLE log ADD trace text;
