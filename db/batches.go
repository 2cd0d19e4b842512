package db

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

func batchColumns(b *gate.Batch) columns {
	return columns{
		{"id", &b.ID},
		{"person", &b.Person},
		{"items", encoded[gate.Item]{&b.Items}},
		{"refusing", &b.Refusing},
		{"done", &b.Done},
		{"stop_code", &b.Stop.Code},
		{"stop_message", &b.Stop.Message},
		{"due_at", &b.DueAt},
	}
}

// SaveBatch stores how far a batch has come.
func (db *DB) SaveBatch(ctx context.Context, batch gate.Batch) error {
	return db.upsert(ctx, "batches", batchColumns(&batch))
}

// Batch is zero if there is none with this ID.
func (db *DB) Batch(ctx context.Context, id gate.BatchID) (gate.Batch, error) {
	return selectOne(ctx, db.queries, batchColumns, `FROM batches WHERE id = $1`, domain.Storable(string(id)))
}
