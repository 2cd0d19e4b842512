package db

import "context"

// NoteServedAt remembers the server's public URL, for commands that print links.
func (db *DB) NoteServedAt(ctx context.Context, url string) error {
	return db.exec(ctx, `UPDATE workspace SET served_at = $1`, url)
}

// LastServedAt is empty if no server has run yet.
func (db *DB) LastServedAt(ctx context.Context) (url string, err error) {
	err = db.get(ctx, &url, `SELECT served_at FROM workspace`)
	return url, err
}
