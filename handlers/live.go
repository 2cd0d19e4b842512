package handlers

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

const (
	// Below the minute after which proxies close a silent stream. It also has pages notice that their session has ended.
	heartbeat = 25 * time.Second
	// A burst of requests makes a page ask a few times a second, not once for each.
	breather = 200 * time.Millisecond
)

// Live streams the word "changed" whenever a page may be out of date. It carries
// nothing else, so all that a page learns goes through the checks of Updates.
func (p Pages) Live(v Visit) error {
	requests, stopRequests := p.Watcher.Watch(domain.TopicRequests)
	defer stopRequests()
	workspace, stopWorkspace := p.Watcher.Watch(domain.TopicWorkspace)
	defer stopWorkspace()
	notices, stopNotices := p.Watcher.Watch(domain.TopicNotices)
	defer stopNotices()
	run, stopRun := p.Watcher.Watch(domain.RunID(cmp.Or(v.QueryParam("run"), "none")).Topic())
	defer stopRun()

	v.Response().Header().Set("Content-Type", "text/event-stream")
	v.Response().Header().Set("X-Accel-Buffering", "no")
	for {
		if _, err := io.WriteString(v.Response(), "retry: 1000\ndata: changed\n\n"); err != nil {
			return err
		}
		v.Response().Flush()
		time.Sleep(breather)
		select {
		case <-requests:
		case <-workspace:
		case <-notices:
		case <-run:
		case <-time.After(heartbeat):
		case <-p.Closing:
			return nil
		case <-v.ctx().Done():
			return nil
		}
		if _, _, err := p.Accounts.Whose(v.ctx(), v.Jar.Session()); err != nil {
			return err
		}
	}
}

// Updates gives a page what differs from the cards that it says it shows.
func (p Pages) Updates(v Visit) error {
	states, ids := map[domain.RequestID]views.CardState{}, []domain.RequestID{}
	for _, text := range v.QueryParams()["shown"] {
		state := views.CardState(domain.Storable(text))
		states[state.Request()], ids = state, append(ids, state.Request())
	}
	shown, err := p.Gate.Cards(v.ctx(), v.actor(), gate.Query{IDs: ids, Limit: 4 * pageSize})
	if err != nil {
		return err
	}
	var changed []views.Card
	room := pageSize
	for _, card := range shown.Cards {
		if views.StateOf(card) != states[card.ID] {
			changed = append(changed, views.Card{Card: card, Alone: v.place() == views.OnItsOwnPage})
		}
		if card.Status == domain.StatusPending {
			room--
		}
	}
	rest, err := p.updatesOfPlace(v, ids, room)
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Updates(changed, rest))
}

// updatesOfPlace gives what only one kind of page needs. It shows these cards, and has room for so many more.
func (p Pages) updatesOfPlace(v Visit, shown []domain.RequestID, room int) (templ.Component, error) {
	switch place := v.place(); {
	case place == views.AtTheQueuesHead && room > 0:
		others, _, err := v.filters(queue)
		if err != nil {
			return nil, err
		}
		others.Except, others.Limit = shown, room
		arrived, err := p.Gate.Cards(v.ctx(), v.actor(), others)
		return views.Arrivals(arrived.Cards), err
	case place == views.OnTheBriefing:
		guide, err := p.guide(v)
		return views.BriefingUpdates(guide), err
	case place == views.OnATask && v.QueryParam("run") != "":
		return p.taskUpdates(v)
	case place == views.InARun:
		story, err := p.Runs.Story(v.ctx(), v.actor(), domain.RunID(v.QueryParam("run")))
		pieces, _ := strconv.ParseUint(v.QueryParam("pieces"), 10, 31) // with no count, it has none
		return views.RunUpdates(story, views.Shown{Pieces: int(pieces), States: v.QueryParams()["piece"], Cards: shown}), err
	default:
		return templ.NopComponent, nil
	}
}
