-- +goose Up

-- A key keeps a row for each run that was ever tainted, and a call that names no run needs the latest of them.
CREATE INDEX taints_by_time ON taints (key, at);
