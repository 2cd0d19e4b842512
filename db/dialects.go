package db

import "context"

// Dialect says how a server was last reached, if that is known.
func (db *DB) Dialect(ctx context.Context, server string) (string, error) {
	return selectOne(ctx, db.queries, only[string]("dialect"), `FROM dialects WHERE server = $1`, server)
}

// SaveDialect notes it.
func (db *DB) SaveDialect(ctx context.Context, server, dialect string) error {
	return db.exec(
		ctx,
		`INSERT INTO dialects VALUES ($1, $2, now()) ON CONFLICT (server) DO UPDATE SET dialect = $2, at = now()`,
		server,
		dialect,
	)
}
