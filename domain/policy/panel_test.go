package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

// company has finance, who sign up to 500 EUR, and legal, who sign no money. The request is made for the engineer.
func company() *domain.Workspace {
	w := domain.NewWorkspace()
	for name, role := range map[domain.Email]domain.Role{
		"owner": domain.RoleOwner, "admin": domain.RoleAdmin, "editor": domain.RoleEditor, "auditor": domain.RoleAuditor, "viewer": domain.RoleViewer,
		"engineer": domain.RoleMember, "fin1": domain.RoleMember, "fin2": domain.RoleMember, "lawyer": domain.RoleMember, "cover": domain.RoleMember,
	} {
		w.People[name] = domain.Person{Email: name, Role: role, Active: true}
	}
	w.Groups["finance"] = domain.Group{Name: "finance", Members: []domain.Email{"auditor", "fin1", "fin2", "viewer"}}
	w.Groups["legal"] = domain.Group{Name: "legal", Members: []domain.Email{"lawyer"}}
	w.MoneySigners["group:finance"] = domain.MoneySigner{Who: "group:finance", UpTo: domain.Limits{"EUR": "500"}}
	return w
}

func TestWhoMaySign(t *testing.T) {
	type change func(*domain.Workspace, *domain.Request)
	demand := func(routing domain.Routing) change {
		return func(_ *domain.Workspace, r *domain.Request) {
			r.Demands = append(r.Demands, domain.Demand{Routing: routing})
		}
	}
	to := func(named ...domain.Who) change { return demand(domain.Routing{Approvers: named}) }
	pays := func(amount domain.Decimal, currency domain.Currency) change {
		return func(_ *domain.Workspace, r *domain.Request) {
			r.Money, r.Payment = true, domain.Payment{Money: domain.Money{Amount: amount, Currency: currency}}
		}
	}
	signed := func(by, standingInFor domain.Email) change {
		return func(_ *domain.Workspace, r *domain.Request) {
			r.Earlier = append(r.Earlier, domain.Decision{By: by, For: standingInFor})
		}
	}
	person := func(name domain.Email, edit func(*domain.Person)) change {
		return func(w *domain.Workspace, _ *domain.Request) {
			p := w.People[name]
			edit(&p)
			w.People[name] = p
		}
	}
	away := func(from, to domain.Date) change {
		return person("fin1", func(p *domain.Person) { p.Away = domain.Absence{From: from, To: to, Cover: "cover"} })
	}
	linkBy := func(maker, of domain.Email) change {
		return person(of, func(p *domain.Person) { p.LinkMakers = []domain.Email{maker} })
	}
	escalating := func(after time.Duration) change {
		return demand(
			domain.Routing{
				Approvers: []domain.Who{"group:finance"},
				Escalate:  domain.Escalation{After: domain.Duration(after), To: []domain.Who{"group:legal"}},
			},
		)
	}
	var open change = func(w *domain.Workspace, _ *domain.Request) { w.Settings.EditorsSignMoney = true }
	var capped change = func(w *domain.Workspace, _ *domain.Request) {
		w.Caps["c"] = domain.Cap{
			Name: "c",
			Tool: "shop.do",
			For:  domain.Subject{Kind: domain.ForEveryone},
			Max:  domain.Limits{"EUR": "900"},
			Per:  domain.PerDay,
		}
	}
	var gateOfFin1 change = func(_ *domain.Workspace, r *domain.Request) {
		r.Kind = domain.KindGate
		r.Demands = domain.Demands{domain.GateDemand([]domain.Email{"fin1"})}
	}
	finance, two := to("group:finance"), demand(domain.Routing{Signatures: 2})
	twoOfFinance := demand(domain.Routing{Approvers: []domain.Who{"group:finance"}, Signatures: 2})

	for _, c := range []struct {
		name    string
		changes []change
		want    string
		lacks   int
	}{
		{"with no rule, its person and editors up", nil, "admin editor engineer owner", 1},
		{"approvers, whatever their role, but no viewer or auditor", []change{finance}, "fin1 fin2 owner", 1},
		{"an approver outside their modules", []change{finance, person("fin1", func(p *domain.Person) { p.Modules = []domain.ModuleName{"other"} })}, "fin1 fin2 owner", 1},
		{"a deactivated approver", []change{finance, person("fin1", func(p *domain.Person) { p.Active = false })}, "fin2 owner", 1},
		{"not its own person", []change{demand(domain.Routing{NotOwn: true})}, "admin editor owner", 1},
		{"nor the owner, if it is theirs", []change{demand(domain.Routing{NotOwn: true}), func(_ *domain.Workspace, r *domain.Request) { r.Person = "owner" }}, "admin editor", 1},
		{"two rules, each to be met", []change{finance, to("group:legal")}, "fin1 fin2 lawyer owner", 1},
		{"one of them met", []change{finance, to("group:legal"), signed("fin1", "")}, "lawyer owner", 1},
		{"three signatures, one given", []change{demand(domain.Routing{Signatures: 3}), signed("admin", "")}, "editor owner", 2},
		{"a signature lapses with its signer's right", []change{two, signed("admin", ""), person("admin", func(p *domain.Person) { p.Role = domain.RoleViewer })}, "editor owner", 2},
		{"before it escalates", []change{escalating(2 * time.Hour)}, "fin1 fin2 owner", 1},
		{"after", []change{escalating(time.Hour)}, "fin1 fin2 lawyer owner", 1},

		{"a cover, on the last day", []change{finance, away("2027-02-20", "2027-03-01")}, "cover fin1 fin2 owner", 1},
		{"not before the first", []change{finance, away("2027-03-02", "2027-03-09")}, "fin1 fin2 owner", 1},
		{"nor for money that they may not sign", []change{finance, away("2027-03-01", "2027-03-01"), pays("1", "EUR")}, "fin1 fin2 owner", 1},
		{"the absent person after their cover", []change{twoOfFinance, away("2027-03-01", "2027-03-01"), signed("cover", "fin1")}, "fin2 owner", 1},
		{"the cover after the absent person", []change{twoOfFinance, away("2027-03-01", "2027-03-01"), signed("fin1", "")}, "fin2 owner", 1},

		{"after the maker of one's link", []change{two, linkBy("admin", "editor"), signed("admin", "")}, "owner", 1},
		{"after someone whose link one made", []change{two, linkBy("admin", "editor"), signed("editor", "")}, "owner", 1},
		{"after someone with the same maker", []change{twoOfFinance, linkBy("admin", "fin1"), linkBy("admin", "fin2"), signed("fin1", "")}, "owner", 1},
		{"in the place of the maker of one's link", []change{demand(domain.Routing{NotOwn: true}), linkBy("engineer", "editor")}, "admin owner", 1},
		{"unless that is the owner", []change{twoOfFinance, linkBy("owner", "fin1"), linkBy("owner", "fin2"), signed("fin1", "")}, "fin2", 1},

		{"a gate, by its passer and not the owner", []change{gateOfFin1}, "fin1", 1},
		{"nor by a passer's cover", []change{gateOfFin1, away("2027-03-01", "2027-03-01")}, "fin1", 1},
		{"nor by a newcomer with a passer's address", []change{gateOfFin1, person("fin1", func(p *domain.Person) { p.Since = noon })}, "", 1},

		{"money at the limit", []change{finance, pays("500", "EUR")}, "fin1 fin2 owner", 1},
		{"a cent above it", []change{finance, pays("500.01", "EUR")}, "owner", 1},
		{"a currency that it does not name", []change{finance, pays("1", "JPY")}, "owner", 1},
		{"no amount, under a limit", []change{finance, pays("", "")}, "owner", 1},
		{"being named opens no money", []change{to("group:legal"), pays("1", "EUR")}, "owner", 1},
		{"money that is open to editors", []change{open, pays("", "")}, "admin editor owner", 1},
		{"no amount, under a cap", []change{open, capped, pays("", "")}, "owner", 1},
		{"a currency that would get round the cap", []change{open, capped, pays("1", "USD")}, "owner", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := company()
			r := domain.Request{
				Status:    domain.StatusPending,
				Kind:      domain.KindCall,
				Tool:      "shop.do",
				Caller:    domain.Caller{Person: "engineer"},
				CreatedAt: noon.Add(-time.Hour),
			}
			for _, change := range c.changes {
				change(w, &r)
			}
			panel := NewSnapshot(w).Panel(r, noon)
			var signers []string
			for _, signer := range panel.Signers() {
				signers = append(signers, string(signer.Email))
				assert.True(t, panel.Reads(signer), "%s signs, and so reads it", signer.Email)
			}
			assert.Equal(t, c.want, strings.Join(signers, " "))
			assert.Equal(t, c.lacks, panel.Lacks())
			assert.True(t, panel.Reads(w.People["auditor"]))
			assert.False(t, panel.Reads(w.People["viewer"]))
		})
	}
}

func TestWhomAPaymentWaitsFor(t *testing.T) {
	for amount, want := range map[domain.Decimal]string{"500": "the group finance or the owner", "700": "the owner"} {
		r := domain.Request{
			Status:  domain.StatusPending,
			Money:   true,
			Payment: domain.Payment{Money: domain.Money{Amount: amount, Currency: "EUR"}},
		}
		r.Demands = domain.Demands{{Routing: domain.Routing{Approvers: []domain.Who{"group:finance", "person:lawyer"}}}}
		assert.Equal(t, want, NewSnapshot(company()).Panel(r, time.Now()).WaitsFor())
	}
}

func TestARequestDoesNotWaitForThoseWhoAreKeptFromSigningIt(t *testing.T) {
	for name, row := range map[string]struct {
		madeFor, signed domain.Email
		want            string
	}{
		"nobody is":            {madeFor: "engineer", want: "the group finance, lawyer or the owner"},
		"it is the owner's":    {madeFor: "owner", want: "the group finance or lawyer"},
		"it is an approver's":  {madeFor: "lawyer", want: "the group finance or the owner"},
		"the owner has signed": {madeFor: "engineer", signed: "owner", want: "the group finance or lawyer"},
	} {
		t.Run(name, func(t *testing.T) {
			routing := domain.Routing{Approvers: []domain.Who{"group:finance", "person:lawyer"}, Signatures: 2}
			r := domain.Request{Status: domain.StatusPending, Demands: domain.Demands{{Routing: routing}}}
			r.Person = row.madeFor
			if row.signed != "" {
				r.Earlier = []domain.Decision{{By: row.signed}}
			}
			assert.Equal(t, row.want, NewSnapshot(company()).Panel(r, noon).WaitsFor())
		})
	}
}
