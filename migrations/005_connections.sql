-- +goose Up

-- A URL that was typed in a browser may lead to fewer addresses than one from the operator.
ALTER TABLE modules ADD typed boolean NOT NULL DEFAULT false, ADD grant_id text NOT NULL DEFAULT '';
ALTER TABLE models ADD typed boolean NOT NULL DEFAULT false;
ALTER TABLE keys ADD app text NOT NULL DEFAULT '' CHECK (app = '' OR agent <> '');

CREATE TABLE connector_grants (
    id       text PRIMARY KEY,
    wrapped  text        NOT NULL,
    added_at timestamptz NOT NULL DEFAULT now()
);

-- The generation of the code or refresh token that a connected app used last.
CREATE TABLE app_tokens (
    key      text PRIMARY KEY REFERENCES keys,
    spent    integer     NOT NULL,
    spent_at timestamptz NOT NULL
);
