package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

func inBrowser(person string) domain.Actor {
	return domain.Actor{Person: domain.Email(person + "@example.com"), Via: domain.ViaBrowser}
}

func TestTheQueuesLengthIsKeptThroughEveryChange(t *testing.T) {
	s := newSite(t)
	s.apply(`rules: [{effect: ask, tool: shop.delete_customer, signatures: 2}]`)
	wantLengths := func(want string) {
		t.Helper()
		for range 2 { // before a sweep sums the counts up, and after
			var lengths []gate.Waiting
			for _, person := range []string{"owner", "admin", "member", "viewer"} {
				kept, err := s.Gate.Queue().Count(t.Context(), inBrowser(person))
				require.NoError(t, err)
				counted, err := s.Gate.Queue().Waiting(t.Context(), inBrowser(person), gate.Query{})
				require.NoError(t, err)
				assert.Equal(t, counted, kept, person)
				lengths = append(lengths, kept)
			}
			assert.Equal(t, want, fmt.Sprint(lengths))
			require.NoError(t, s.Gate.Sweep(t.Context()))
		}
	}
	member := s.key("member", "--agent", "clerk")
	mail, twice := member.hold("shop.send_mail", `{}`), member.hold("shop.delete_customer", `{}`)
	s.clerk.hold("shop.create_refund", `{"amount":1}`)
	wantLengths("[{3 3} {3 2} {2 1} {3 0}]")
	s.owner.sign(twice)
	wantLengths("[{3 2} {3 2} {2 1} {3 0}]")
	s.owner.refuse(mail, "No").want(t, http.StatusOK)
	wantLengths("[{2 1} {2 1} {1 0} {2 0}]")
	s.pass(12 * time.Hour)
	s.clerk.hold("local.shell", `{}`)
	s.pass(13 * time.Hour)
	wantLengths("[{1 1} {1 1} {0 0} {1 0}]")
}

func TestPagesOfTheQueueAndTheArchiveKeepTheirOrder(t *testing.T) {
	s := newSite(t)
	var held []request
	for n, tool := range []string{"shop.create_refund", "shop.send_mail", "shop.create_refund", "shop.send_mail", "shop.send_mail"} {
		held = append(held, s.clerk.hold(tool, fmt.Sprintf(`{"n":%d,"amount":1}`, n)))
		s.pass(time.Hour)
	}
	pages := func(query gate.Query) (listed string) {
		for query.Limit = 2; ; {
			page, err := s.Gate.Queue().Cards(t.Context(), inBrowser("admin"), query)
			require.NoError(t, err)
			for _, card := range page.Cards {
				listed += string(card.Args[len(`{"n":`)])
			}
			if query.After = page.Next; page.Next == 0 {
				return listed
			}
		}
	}
	assert.Equal(
		t,
		"13402",
		pages(gate.Query{Order: gate.SignableFirst, Statuses: []domain.Status{domain.StatusPending}}),
	)
	s.owner.refuse(held[3], "No").want(t, http.StatusOK)
	s.pass(20*time.Hour + time.Minute) // the first two have expired, and no sweep need have seen it
	s.owner.refuse(held[2], "No").want(t, http.StatusOK)
	assert.Equal(
		t,
		"2103",
		pages(
			gate.Query{
				Order:    gate.LastDecidedFirst,
				Statuses: []domain.Status{domain.StatusRefused, domain.StatusExpired},
			},
		),
	)
}
