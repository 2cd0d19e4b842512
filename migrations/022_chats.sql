-- +goose Up

-- Every chat keeps its tokens, its people's accounts and their codes in the same places.
ALTER TABLE settings ADD sealed_chat_tokens text;
UPDATE settings SET sealed_chat_tokens = json_strip_nulls(
    json_build_object('slack', nullif(sealed_slack_tokens, ''), 'telegram', nullif(sealed_telegram_token, '')))::text
WHERE sealed_slack_tokens <> '' OR sealed_telegram_token <> '';
ALTER TABLE settings DROP sealed_slack_tokens, DROP sealed_telegram_token;

ALTER TABLE contacts
    ADD agent         text    NOT NULL DEFAULT '',
    ADD run           text    NOT NULL DEFAULT '',
    ADD prompt        text    NOT NULL DEFAULT '',
    ADD prompt_notice text    NOT NULL DEFAULT '',
    ADD reminded      boolean NOT NULL DEFAULT false;
INSERT INTO contacts (channel, address, person, label, sealed, since, agent, run, prompt, prompt_notice, reminded)
SELECT 'telegram', account::text, person, name, '', now(), agent, run, coalesce(nullif(prompt, 0)::text, ''), prompt_notice, reminded
FROM telegram_links WHERE account <> 0;

CREATE TABLE link_codes (
    channel text        NOT NULL,
    person  text        NOT NULL REFERENCES people,
    hash    text        NOT NULL,
    until   timestamptz NOT NULL,
    PRIMARY KEY (channel, person)
);
INSERT INTO link_codes
SELECT 'slack', person, hash, until FROM slack_codes WHERE hash <> ''
UNION ALL SELECT 'telegram', person, code_hash, code_until FROM telegram_links WHERE code_hash <> '';

DROP TABLE telegram_links, slack_codes;
