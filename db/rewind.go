package db

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
)

// A restore and a failover both take the database back in time. What was under way may have gone on in the
// time that is lost, and must not do so again.

// rewind is one of the two.
type rewind struct {
	happened            string // opens a sentence
	event, via, message string // of its entry in the log
}

var (
	restore  = rewind{"A backup was restored", "restored", "command", "restored a backup"}
	failover = rewind{"The database failed over", "failed_over", "system", "the database failed over to a standby"}
)

// script ends what was under way, and marks what is still waiting. It suits a backup of any version.
func (r rewind) script() string {
	return fmt.Sprintf(
		`
		UPDATE requests SET deadline = now() WHERE status = 'signed' AND NOT caller_run AND deadline IS NULL;
		UPDATE requests SET status = 'cancelled', outcome_at = now(),
		outcome = %[1]s || ', and the signature may have been used in the time that was lost.'
		WHERE status = 'signed' AND caller_run;
		DO $$ BEGIN IF to_regclass('contacts') IS NOT NULL THEN -- in an older backup, triggers raise the events
			INSERT INTO events (kind, subject) SELECT 'run', id FROM runs
			WHERE status = 'running' AND via = 'chat' AND source <> '' AND parent = '';
		END IF; END $$;
		UPDATE runs SET status = 'failed', why = %[1]s || ', and the run may have gone on in the time that was lost.',
		lease = '', due_at = NULL
		WHERE status = 'running';
		UPDATE runs SET due_at = now() WHERE status = 'waiting'; -- what they wait for may have just been ended
		INSERT INTO log (at, kind, event, via, message, tainted) VALUES (now(), 'change', %s, %s, %s, false);
		DO $$ BEGIN IF to_regproc('current_timeline') IS NOT NULL THEN
			UPDATE requests SET in_doubt = true WHERE status = 'pending' AND kind <> 'draft';
			-- A replica may remember a version that was lost, so none of those numbers is used again.
			UPDATE workspace SET timeline = current_timeline(), version = version + 1000000;
			PERFORM pg_notify('%s', 'workspace'), pg_notify('%[5]s', 'requests');
		END IF; END $$;
		-- A question may have been answered in the time that was lost.
		DO $$ BEGIN IF to_regclass('open_questions') IS NOT NULL THEN
			DELETE FROM open_questions;
			UPDATE requests SET status = 'unknown', asking = false, outcome_at = now(),
			outcome = %[1]s || ', and its server''s question may have been answered in the time that was lost.'
			WHERE status = 'signed' AND questions <> '[]';
		END IF; END $$;
		DO $$ BEGIN IF to_regclass('contacts') IS NOT NULL THEN
			INSERT INTO events (kind, subject, status) SELECT 'request', id, status FROM requests
			WHERE outcome_at = now();
		END IF; END $$;`,
		pq.QuoteLiteral(r.happened),
		pq.QuoteLiteral(r.event),
		pq.QuoteLiteral(r.via),
		pq.QuoteLiteral(r.message),
		listenedTo,
	)
}

// stampUnlessFailedOver is the workspace's stamp, or 0, which no snapshot has, until a failover has been dealt with.
const stampUnlessFailedOver = `SELECT CASE WHEN timeline <> current_timeline() THEN 0 ELSE version + (SELECT switches
	FROM emergency_stop) END FROM workspace`

// WorkspaceStamp rises with every change to the workspace, by whatever means. Everything that uses a signature
// asks for it first, so this is also where a failover is noticed.
func (db *DB) WorkspaceStamp(ctx context.Context) (domain.Stamp, error) {
	stamp, err := db.often.WorkspaceStamp(ctx)
	if err != nil || stamp != 0 {
		return stamp, err
	}
	if err := db.recoverFromFailover(ctx); err != nil {
		return 0, err
	}
	return db.queries.WorkspaceStamp(ctx)
}

// WorkspaceStamp within a transaction leaves a failover to be dealt with outside it.
func (q queries) WorkspaceStamp(ctx context.Context) (stamp domain.Stamp, err error) {
	err = q.get(ctx, &stamp, stampUnlessFailedOver)
	return stamp, err
}

func (db *DB) recoverFromFailover(ctx context.Context) error {
	return db.transact(ctx, nil, func(t tx) error {
		var stamp domain.Stamp
		if err := t.get(ctx, &stamp, stampUnlessFailedOver+` FOR UPDATE`); err != nil || stamp != 0 {
			return err // another replica got there first
		}
		slog.WarnContext(
			ctx,
			"the database has failed over: what was under way is ended, and waiting cards carry a warning",
		)
		return t.exec(ctx, failover.script())
	})
}
