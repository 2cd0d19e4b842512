// Package migrations holds the database's schema as numbered SQL. A released file is never edited.
package migrations

import "embed"

// Files are the migrations, in goose's format.
//
//go:embed [0-9]*.sql
var Files embed.FS
