package queue

import (
	"net/http"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/queue"
	"github.com/countersign/countersign/views/ui"
)

// inQueue reports whether the address is of a card that stands beside the queue.
func inQueue(v page.Visit) bool { return v.QueryParam("in") == "queue" }

// inboxOf is the page of the queue that the address names, without its cards.
func inboxOf(v page.Visit) views.Inbox {
	_, form, _ := readFilters(v, pendingQuery) // the list says what is wrong with them
	return views.Inbox{Filters: form, After: v.QueryParam("after")}
}

// Pending shows the queue.
func (p Pages) Pending(v page.Visit) error { return p.showInbox(v, http.StatusOK, nil) }

func (p Pages) showInbox(v page.Visit, status int, open *views.Card) error {
	inbox := inboxOf(v)
	inbox.Open = open
	if id := domain.RequestID(domain.Storable(v.QueryParam("decided"))); id != "" {
		decided, err := p.Queue.Cards(
			v.Ctx(), v.Actor(), gate.Query{IDs: []domain.RequestID{id}, Brief: true, Limit: 1},
		)
		if err != nil {
			return err
		}
		if len(decided.Cards) > 0 && (decided.Cards[0].Decision.By != "" || len(decided.Cards[0].Earlier) > 0) {
			inbox.Decided = &decided.Cards[0]
		}
	}
	if page.WantsFragment(v) {
		return v.Show(status, views.Pane(inbox))
	}
	list, form, listStatus, err := p.listed(v, pendingQuery)
	if err != nil {
		return err
	}
	inbox.Page = list
	inbox.Filters = form
	inbox.Asking, err = p.AwaitingAnswers(v)
	if err != nil {
		return err
	}
	place := ui.FurtherInTheQueue
	if inbox.After == "" && listStatus == http.StatusOK {
		place = ui.AtTheQueuesHead
	}
	return v.Show(max(status, listStatus), views.InboxPage(inbox, place))
}

// Next goes on from a request to the one that its signer would answer next, or else to the queue.
func (p Pages) Next(v page.Visit) error {
	done, err := p.Queue.Cards(
		v.Ctx(),
		v.Actor(),
		gate.Query{IDs: []domain.RequestID{domain.RequestID(domain.Storable(v.Param("id")))}, Brief: true, Limit: 1},
	)
	if err != nil {
		return err
	}
	if len(done.Cards) == 0 {
		return domain.ErrNoRequest
	}
	waiting, _, _, err := p.listed(v, pendingQuery)
	if err != nil {
		return err
	}
	path := "/approvals"
	if next, found := gate.NextAfter(done.Cards[0], waiting.Cards); found {
		path = next.ID.Path()
	}
	return v.GoTo(path + "?" + inboxOf(v).Query() + "&decided=" + string(done.Cards[0].ID))
}

// Timeline shows a key's named run.
func (p Pages) Timeline(v page.Visit) error {
	filter := gate.RunFilter{
		Run:   gate.RunKey{Key: domain.KeyName(v.QueryParam("key")), Name: v.QueryParam("run")},
		Limit: 2 * page.ListLength,
	}
	// with no place to go on from, it shows the latest
	filter.BeforeSeq, _ = strconv.ParseInt(v.QueryParam("before"), 10, 64)
	timeline, err := p.Queue.Timeline(v.Ctx(), v.Actor(), filter)
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Timeline(timeline))
}
