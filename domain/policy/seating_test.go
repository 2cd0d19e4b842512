package policy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func demanding(teams ...domain.Who) domain.Request {
	r := domain.Request{
		Status:    domain.StatusPending,
		Kind:      domain.KindCall,
		Tool:      "shop.do",
		Caller:    domain.Caller{Person: "engineer"},
		CreatedAt: noon.Add(-time.Hour),
	}
	for _, team := range teams {
		r.Demands = append(r.Demands, domain.Demand{Routing: domain.Routing{Approvers: []domain.Who{team}}})
	}
	return r
}

// release has people sign in turn, and says how that ends.
func release(w *domain.Workspace, r domain.Request, signers ...domain.Email) string {
	for _, signer := range signers {
		panel := NewSnapshot(w).Panel(r, noon)
		signature, why := panel.Seat(w.People[signer])
		switch {
		case why != nil:
			return "not " + string(signer)
		case panel.CompletedBy(signature):
			return "released by " + string(signer)
		}
		r.Earlier = append(panel.GivenBeside(signature), signature)
	}
	return "waiting"
}

func TestAPersonCountsForOneDemand(t *testing.T) {
	w := company()
	w.Groups["legal"] = domain.Group{Name: "legal", Members: []domain.Email{"fin1", "lawyer"}}
	for _, away := range []domain.Email{"fin2", "lawyer"} {
		person := w.People[away]
		person.Away = domain.Absence{From: "2027-03-01", To: "2027-03-01", Cover: "cover"}
		w.People[away] = person
	}
	for _, c := range []struct {
		signers []domain.Email
		want    string
	}{
		{[]domain.Email{"fin1"}, "waiting"},
		{[]domain.Email{"fin1", "fin1"}, "not fin1"},
		{[]domain.Email{"fin1", "fin2"}, "released by fin2"},
		{[]domain.Email{"fin1", "lawyer"}, "released by lawyer"},
		{[]domain.Email{"fin2", "fin1"}, "released by fin1"},
		{[]domain.Email{"cover"}, "waiting"},
		{[]domain.Email{"cover", "fin2"}, "released by fin2"},
		{[]domain.Email{"cover", "lawyer"}, "released by lawyer"},
		{[]domain.Email{"owner"}, "released by owner"},
	} {
		assert.Equal(t, c.want, release(w, demanding("group:finance", "group:legal"), c.signers...), c.signers)
	}
}

func TestWhoSignsMoneyThatWasAskedForThemselves(t *testing.T) {
	for name, c := range map[string]struct {
		asker    domain.Email
		signsOwn bool
		want     string
	}{
		"a money signer":        {"fin1", false, "not fin1"},
		"if the rule says so":   {"fin1", true, "released by fin1"},
		"the owner":             {"owner", false, "released by owner"},
		"where editors sign it": {"editor", false, "released by editor"},
	} {
		w, r := company(), demanding()
		w.Settings.EditorsSignMoney = true
		r.Demands = domain.Demands{
			{Routing: domain.Routing{Approvers: []domain.Who{"group:finance", "person:editor"}, SignsOwn: c.signsOwn}},
		}
		r.Person, r.Money = c.asker, true
		r.Payment = domain.Payment{Money: domain.Money{Amount: "500", Currency: "EUR"}}
		assert.Equal(t, c.want, release(w, r, c.asker), name)
	}
}

func TestWhetherAnyoneCanSign(t *testing.T) {
	for asker, want := range map[domain.Email]bool{"engineer": true, "owner": false} {
		r := demanding()
		r.Person = asker
		r.Demands = domain.Demands{{Routing: domain.Routing{Approvers: []domain.Who{"group:legal"}, Signatures: 2}}}
		assert.Equal(t, want, NewSnapshot(company()).Panel(r, noon).CanBeMet(), asker)
	}
}
