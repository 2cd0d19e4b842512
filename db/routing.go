package db

import (
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

var (
	_ gate.TeamStore      = (*DB)(nil)
	_ audit.EvidenceStore = (*DB)(nil)
	_ insight.MoneyStore  = (*DB)(nil)
	_ gate.TeamTx         = tx{}
	_ notify.AudienceTx   = tx{}
)

// routingColumns follow the workspace while a request waits.
func routingColumns(r *domain.Request) columns {
	return columns{
		{"demands", encoded[domain.Demand]{(*[]domain.Demand)(&r.Demands)}},
		{"amount", optionalDecimal{&r.Payment.Amount}}, {"currency", &r.Payment.Currency}, {"payee", &r.Payment.Payee}, {"amount_trouble", &r.Payment.Trouble},
	}
}

// routingIndex is what statements need of those, and is never read back.
func routingIndex(r domain.Request) columns {
	var further []domain.Email
	for _, signature := range r.Between {
		further = append(further, signature.By)
	}
	return columns{
		{"routed", r.Demands.Narrow()}, {"named", arrayOf(new(r.Demands.Named()))}, {"payee_key", payeeKey(r.Payment.Payee)}, {"further_by", arrayOf(&further)},
	}
}

// isRouted is the condition for the requests that gate.Routed is about.
func isRouted(money bool) string {
	if money {
		return "(routed OR two_signatures OR money)"
	}
	return "(routed OR two_signatures)"
}

// RoutedRequests lists the waiting requests that a role alone says too little about, with only what a panel reads of them.
func (db *DB) RoutedRequests(ctx context.Context, money bool, now time.Time) ([]domain.Request, error) {
	panelColumns := func(r *domain.Request) columns {
		return slices.Concat(routingColumns(r), earlierSignatureColumns(r), columns{
			{"id", &r.ID}, {"status", &r.Status}, {"kind", &r.Kind}, {"person", &r.Person}, {"agent", &r.Agent}, {"key", &r.Key},
			{"passers", arrayOf(&r.Passers)}, {"tool", &r.Tool}, {"money", &r.Money}, {"created_at", optionalTime{&r.CreatedAt}},
		})
	}
	return selectAll(ctx, db.queries, panelColumns, `FROM requests WHERE status = 'pending' AND `+isRouted(money)+` AND coalesce(due_at > $1, false)`, now)
}

// saveRouting brings waiting requests in line with a revision, and leaves word for those who should now hear of them.
func (t tx) saveRouting(ctx context.Context, revision workspace.Revision) error {
	if revision.ChangesSigners {
		err := t.exec(ctx, `INSERT INTO events (kind, subject) SELECT $1, id FROM requests WHERE status = 'pending' AND `+isRouted(true), domain.AudienceChanged)
		if err != nil {
			return err
		}
	}
	if !revision.ChangesRouting {
		return nil
	}
	const atOnce = 100 // each may be a megabyte
	snapshot := policy.NewSnapshot(revision.Workspace)
	for after := int64(0); ; {
		// Always locks a request and then the workspace, so waiting here for a request could deadlock.
		waiting, err := selectAll(ctx, t.queries, requestColumns,
			`FROM requests WHERE status = 'pending' AND kind = 'call' AND seq > $1 ORDER BY seq LIMIT $2 FOR UPDATE SKIP LOCKED`, after, atOnce)
		if err != nil || len(waiting) == 0 {
			return err
		}
		if err := gate.Reroute(ctx, t, snapshot, waiting, time.Now()); err != nil {
			return err
		}
		after = waiting[len(waiting)-1].Seq
	}
}

// withdrawSignatures takes a person's signatures off the requests that still wait.
func (t tx) withdrawSignatures(ctx context.Context, person domain.Email) error {
	signed, err := selectAll(ctx, t.queries, requestColumns,
		`FROM requests WHERE status = 'pending' AND (first_by = $1 OR $1 = ANY(further_by)) ORDER BY seq FOR UPDATE`, person)
	for _, r := range signed {
		others := slices.DeleteFunc(r.Earlier(), func(signature domain.Decision) bool { return signature.By == person })
		if err := t.UpdateRequest(ctx, r.WithEarlier(others)); err != nil {
			return err
		}
		if err := t.Raise(ctx, r.Event(domain.SignersChanged)); err != nil {
			return err
		}
	}
	return err
}
