package gate

import (
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Spending is what has been signed around a waiting payment, in its currency.
type Spending struct {
	Known                  bool
	ToolToday, ToolMonth   Total
	PayeeToday, PayeeMonth Total
	// The same amount to the same payee in the last 30 days, by what became of it.
	Alike, AlikeUnknown, AlikeFailed Total
	Caps                             []CapUse
	OverCap                          *domain.Error // why it cannot be released now
}

// paidOrMayBe leaves out what failed. Only a cap counts that too, as a server can report an error after it has paid.
var paidOrMayBe = []domain.Status{domain.StatusSigned, domain.StatusDone, domain.StatusUnknown}

// MaySeeTotals says why not, if a person may not see what others have spent.
func MaySeeTotals(w *domain.Workspace, person domain.Person) error {
	if person.Has(domain.RightToLog) || w.MoneyRightOf(person).Any() {
		return nil
	}
	return domain.Errorf(
		domain.CodeForbidden,
		"Only owners, admins, auditors and those who sign for money may see what was paid.",
	)
}

func (q *Queue) spendingOn(
	ctx context.Context, snapshot *policy.Snapshot, reader domain.Person, r domain.Request,
) (s Spending, err error) {
	now := q.now()
	payment := r.Payment
	var within []domain.ModuleName
	if len(reader.Modules) > 0 {
		within = append(slices.Clone(reader.Modules), r.Tool.Module())
	}
	in := func(period domain.Period, tool domain.ToolName, payee string) PaymentFilter {
		filter := PaymentFilter{
			Tool:     tool,
			Within:   within,
			Payee:    payee,
			Currency: payment.Currency,
			Statuses: paidOrMayBe,
		}
		filter.From, filter.Before = period.Around(now, snapshot.Settings.Zone())
		return filter
	}
	filters := []PaymentFilter{in(domain.PerDay, r.Tool, ""), in(domain.PerMonth, r.Tool, "")}
	into := []*Total{&s.ToolToday, &s.ToolMonth}
	if payment.Payee != "" {
		alike := func(statuses ...domain.Status) PaymentFilter {
			return PaymentFilter{
				From:     now.AddDate(0, 0, -30),
				Before:   never,
				Within:   within,
				Payee:    payment.Payee,
				Currency: payment.Currency,
				Amount:   payment.Amount,
				Statuses: statuses,
			}
		}
		filters = append(filters, in(domain.PerDay, "", payment.Payee), in(domain.PerMonth, "", payment.Payee),
			alike(domain.StatusSigned, domain.StatusDone), alike(domain.StatusUnknown), alike(domain.StatusFailed))
		into = append(into, &s.PayeeToday, &s.PayeeMonth, &s.Alike, &s.AlikeUnknown, &s.AlikeFailed)
	}
	totals, err := q.store.Totals(ctx, filters...)
	if err != nil {
		return s, err
	}
	for i, total := range totals {
		*into[i] = total
	}
	s.Caps, err = capUses(ctx, q.store, snapshot, r, now)
	s.Known = true
	s.OverCap = whyOverCap(s.Caps, payment)
	return s, err
}
