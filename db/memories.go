package db

import (
	"context"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

func memoryColumns(m *hosted.Memory) columns {
	return columns{
		{"id", &m.ID},
		{"agent", &m.Agent},
		{"person", &m.Person},
		{"fact", &m.Fact},
		{"tainted_by", &m.TaintedBy},
		{"at", optionalTime{&m.At}},
	}
}

// Memories lists what is kept for a person, newest first.
func (db *DB) Memories(ctx context.Context, person domain.Email) ([]hosted.Memory, error) {
	return selectAll(ctx, db.queries, memoryColumns, `FROM memories WHERE person = $1 ORDER BY id DESC`, person)
}

// AddMemory keeps one.
func (db *DB) AddMemory(ctx context.Context, memory hosted.Memory) error {
	return db.insert(ctx, "memories", memoryColumns(&memory)[1:])
}

// DeleteMemories deletes some of a person's.
func (db *DB) DeleteMemories(ctx context.Context, person domain.Email, ids []int64) error {
	return db.exec(ctx, `DELETE FROM memories WHERE person = $1 AND id = ANY($2)`, person, pq.Int64Array(ids))
}
