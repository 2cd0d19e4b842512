package insight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

// Paid is a payment that counts: it was signed, and its call is not known not to have run.
type Paid struct {
	Request domain.RequestID
	At      time.Time
	Status  domain.Status
	domain.Caller
	Tool domain.ToolName
	domain.Money
	Payee    string // empty once it has been erased
	PayeeKey string // the same for every spelling of one payee
	Signers  []domain.Email
	AskedAt  time.Time
	Demands  domain.Demands
}

// readBy reports whether the person may read the payment's request. Its amount and its payee are arguments of that.
func (p Paid) readBy(snapshot *policy.Snapshot, person domain.Person) bool {
	r := domain.Request{
		Status:    p.Status,
		Caller:    p.Caller,
		Tool:      p.Tool,
		Demands:   p.Demands,
		CreatedAt: p.AskedAt,
		Decision:  domain.Decision{At: p.At},
	}
	for _, signer := range p.Signers {
		r.Earlier = append(r.Earlier, domain.Decision{By: signer, At: p.At})
	}
	panel := snapshot.Panel(r, p.At)
	return panel.Knows(person) && panel.Reads(person)
}

// Breakdown is what payments are added up by.
type Breakdown string

// The breakdowns.
const (
	ByDay    Breakdown = "day"
	ByAgent  Breakdown = "agent"
	ByTool   Breakdown = "tool"
	ByPayee  Breakdown = "payee"
	BySigner Breakdown = "signer" // a payment counts for each of its signers
)

// Breakdowns lists them all.
func Breakdowns() []Breakdown { return []Breakdown{ByDay, ByAgent, ByTool, ByPayee, BySigner} }

// Sum is the total of the payments that have one day, agent, tool, payee or signer.
type Sum struct {
	Name   string
	Amount domain.Decimal
	Count  int
}

// Book is the payments in one currency.
type Book struct {
	Total domain.Money
	Count int
	By    map[Breakdown][]Sum // days in order, and the rest from the largest down
}

// Money is one of the book's sums, with its currency.
func (b Book) Money(sum Sum) domain.Money {
	return domain.Money{Amount: sum.Amount, Currency: b.Total.Currency}
}

// MoneyReport is what was paid on some days, and how much of each cap is used now.
type MoneyReport struct {
	From, To domain.Date
	Payments []Paid // also those that failed
	Books    []Book // of the others
	Failed   []Book
	Caps     []gate.CapUse // one that is counted for each payee has a use for each that was paid
}

const longestReport = 366 * 24 * time.Hour

// Money reports on the days from one to another. With no days given, it is the last 30.
func (s *Service) Money(ctx context.Context, actor domain.Actor, from, to domain.Date) (report MoneyReport, err error) {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToLook)
	if err != nil {
		return report, err
	}

	reader := snapshot.Acting(actor)
	zone := snapshot.Settings.Zone()
	if err := gate.MaySeeTotals(snapshot.Workspace, reader); err != nil {
		return report, err
	}
	if snapshot.Keys[actor.Key].Kind == domain.KeyCalls {
		return report, domain.Errorf(domain.CodeForbidden, "A key that calls tools cannot see what was paid.")
	}
	report.To = cmp.Or(to, domain.DateOf(s.Now(), zone))
	last, _ := report.To.Around(time.UTC)
	report.From = cmp.Or(from, domain.DateOf(last.AddDate(0, 0, 1-Days), time.UTC))
	var filter gate.PaymentFilter
	filter.From, filter.Before, err = domain.Span(report.From, report.To, zone)
	if err != nil {
		return report, err
	}
	if filter.Before.Sub(filter.From) > longestReport+time.Hour {
		return report, domain.InField("from", domain.Errorf(domain.CodeTooLarge, "A report has a limit of 366 days."))
	}
	report.Payments, err = s.Store.Payments(ctx, filter)
	if err != nil {
		return report, err
	}
	report.Payments = slices.DeleteFunc(report.Payments, func(paid Paid) bool { return !paid.readBy(snapshot, reader) })
	var paid, failed []Paid
	for _, payment := range report.Payments {
		for i, signer := range payment.Signers {
			payment.Signers[i] = snapshot.HolderAt(signer, payment.At)
		}
		if payment.Status == domain.StatusFailed {
			failed = append(failed, payment)
		} else {
			paid = append(paid, payment)
		}
	}
	report.Books = booksOf(paid, zone)
	report.Failed = booksOf(failed, zone)
	for _, name := range slices.Sorted(maps.Keys(snapshot.Caps)) {
		c := snapshot.Caps[name]
		if reader.Uses(cmp.Or(c.Module, c.Tool.Module())) && workspace.WhyIdle(snapshot.Workspace, c) == nil {
			filter := gate.FilterOf(c, s.Now(), zone)
			counted, err := s.Store.Payments(ctx, filter)
			if err != nil {
				return report, err
			}
			if c.Each == domain.EachPayee {
				counted = toKnownPayees(counted, snapshot, reader)
			}
			report.Caps = append(report.Caps, usesOf(c, counted, filter.Before)...)
		}
	}
	return report, nil
}

// toKnownPayees keeps all that went to the payees of whom the reader may read one payment.
func toKnownPayees(payments []Paid, snapshot *policy.Snapshot, reader domain.Person) []Paid {
	known := map[string]bool{}
	for _, paid := range payments {
		known[paid.PayeeKey] = known[paid.PayeeKey] || paid.readBy(snapshot, reader)
	}
	return slices.DeleteFunc(payments, func(paid Paid) bool { return !known[paid.PayeeKey] })
}

func byCurrency(payments []Paid) map[domain.Currency][]Paid {
	apart := map[domain.Currency][]Paid{}
	for _, paid := range payments {
		apart[paid.Currency] = append(apart[paid.Currency], paid)
	}
	return apart
}

func booksOf(payments []Paid, zone *time.Location) (books []Book) {
	for currency, payments := range byCurrency(payments) {
		book := Book{Total: domain.Money{Currency: currency}, Count: len(payments), By: map[Breakdown][]Sum{}}
		for _, by := range Breakdowns() {
			book.By[by] = sumsOf(payments, by, zone)
		}
		for _, day := range book.By[ByDay] {
			book.Total.Amount = book.Total.Amount.Add(day.Amount)
		}
		books = append(books, book)
	}
	slices.SortFunc(books, func(a, b Book) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Total.Currency, b.Total.Currency))
	})
	return books
}

func sumsOf(payments []Paid, by Breakdown, zone *time.Location) []Sum {
	sums := map[string]Sum{}
	for _, paid := range payments {
		for key, name := range paid.countsFor(by, zone) {
			sum := sums[key]
			sums[key] = Sum{name, sum.Amount.Add(paid.Amount), sum.Count + 1}
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b Sum) int {
		if by == ByDay {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(b.Amount.Cmp(a.Amount), cmp.Compare(a.Name, b.Name))
	})
}

// countsFor gives the sums that a payment is part of, each with its name.
func (p Paid) countsFor(by Breakdown, zone *time.Location) map[string]string {
	name := ""
	switch by {
	case ByDay:
		name = string(domain.DateOf(p.At, zone))
	case ByAgent:
		name = cmp.Or(string(p.Agent), p.Subject().Label())
	case ByTool:
		name = string(p.Tool)
	case ByPayee:
		if p.Payee == "" && p.PayeeKey != "" {
			return map[string]string{p.PayeeKey: "(erased)"}
		}
		return map[string]string{p.PayeeKey: cmp.Or(p.Payee, "(none named)")}
	case BySigner:
		signers := map[string]string{}
		for _, signer := range p.Signers {
			signers[string(signer)] = string(signer)
		}
		return signers
	}
	return map[string]string{name: name}
}

func usesOf(c domain.Cap, counted []Paid, resets time.Time) (uses []gate.CapUse) {
	apart := byCurrency(counted)
	for _, most := range c.Max.List() {
		use := gate.CapUse{Cap: c, Currency: most.Currency, Resets: resets}
		payees := sumsOf(apart[most.Currency], ByPayee, nil)
		if c.Each == domain.EachPayee && len(payees) > 0 {
			for _, payee := range payees {
				use.Payee = payee.Name
				use.Used = payee.Amount
				uses = append(uses, use)
			}
			continue
		}
		for _, payee := range payees {
			use.Used = use.Used.Add(payee.Amount)
		}
		uses = append(uses, use)
	}
	return uses
}
