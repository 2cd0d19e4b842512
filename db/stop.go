package db

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// currentStamp is domain.Workspace.Stamp in SQL.
const currentStamp = `(SELECT version + switches FROM workspace, emergency_stop)`

// SetEmergencyStop switches it and logs that, unless it is so already.
// It takes no lock that a change to the workspace holds.
func (db *DB) SetEmergencyStop(ctx context.Context, on bool, entry domain.Entry) error {
	return db.transact(ctx, nil, func(t tx) error {
		switched, err := t.SwitchStop(ctx, on)
		if err != nil || !switched {
			return err
		}
		return t.Append(ctx, entry)
	})
}

func (t tx) SwitchStop(ctx context.Context, on bool) (switched bool, err error) {
	return t.changed(ctx, `UPDATE emergency_stop SET engaged = $1 WHERE engaged <> $1`, on)
}

func (t tx) loadStop(ctx context.Context, into *domain.Workspace) error {
	return t.getRow(
		ctx,
		[]any{&into.Settings.EmergencyStop, &into.Switches},
		`SELECT engaged, switches FROM emergency_stop`,
	)
}
