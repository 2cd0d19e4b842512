package handlers

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"golang.org/x/time/rate"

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

// liveTurns shares out the updates that a replica works out each second, so that signing is as fast with a thousand pages open as with none.
// With that many, a page lags by up to ten seconds. A run's own page does not wait for a turn to hear of its run.
var liveTurns = rate.NewLimiter(100, 20)

// Live streams the word "changed" whenever a page may be out of date. It carries
// nothing else, so all that a page learns goes through the checks of Updates.
func (p Pages) Live(v Visit) error {
	requests, stopRequests := p.Watcher.Watch(domain.TopicRequests)
	defer stopRequests()
	workspace, stopWorkspace := p.Watcher.Watch(domain.TopicWorkspace)
	defer stopWorkspace()
	notices, stopNotices := p.Watcher.Watch(domain.TopicNotices)
	defer stopNotices()
	waiters, stopWaiters := p.Watcher.Watch(domain.TopicWaiters)
	defer stopWaiters()
	run, stopRun := p.Watcher.Watch(domain.RunID(cmp.Or(v.QueryParam("run"), "none")).Topic())
	defer stopRun()

	v.Response().Header().Set("Content-Type", "text/event-stream")
	v.Response().Header().Set("X-Accel-Buffering", "no")
	for checked := time.Now(); ; {
		if _, err := io.WriteString(v.Response(), "retry: 1000\ndata: changed\n\n"); err != nil {
			return err
		}
		v.Response().Flush()
		time.Sleep(breather)
		ownRun := false
		select {
		case <-requests:
		case <-workspace:
			checked = time.Time{}
		case <-notices:
		case <-waiters:
		case <-time.After(heartbeat):
		case <-run:
			ownRun = true
		case <-p.Closing:
			return nil
		case <-v.ctx().Done():
			return nil
		}
		if !ownRun {
			select {
			case <-time.After(liveTurns.Reserve().Delay()):
			case <-run:
			case <-p.Closing:
			case <-v.ctx().Done():
			}
		}
		if time.Since(checked) < heartbeat {
			continue
		}
		if _, _, err := p.Accounts.Whose(v.ctx(), v.Jar.Session()); err != nil {
			return err
		}
		checked = time.Now()
	}
}

// Updates gives a page what differs from what it says that it shows.
func (p Pages) Updates(v Visit) error {
	feet, err := p.cardsShown(v, "shown", gate.Query{Detailed: true})
	if err != nil {
		return err
	}
	var changed []views.Card
	for _, card := range feet.behindOn(views.StateOf) {
		shown := v.placed(card)
		if shown.Alone = v.place() == views.OnItsOwnPage || v.inQueue(); shown.Alone && card.Large() {
			if shown.Card, err = p.Queue.Card(v.ctx(), v.actor(), card.ID, 0); err != nil {
				return err
			}
		}
		changed = append(changed, shown)
	}
	pieces, _ := strconv.ParseUint(v.QueryParam("pieces"), 10, 31) // with no count, it has none
	shown := views.Shown{Pieces: int(pieces), States: v.QueryParams()["piece"], Cards: feet.ids}
	rest, err := p.updatesOfPlace(v, shown)
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Updates(changed, templ.Join(views.BannerUpdates(shown), rest)))
}

// shownCards are the requests that a page shows, as they are now, with the states that it has of them.
type shownCards struct {
	ids    []domain.RequestID
	cards  []gate.Card
	states []string
}

func (p Pages) cardsShown(v Visit, field string, query gate.Query) (shownCards, error) {
	shown := shownCards{ids: []domain.RequestID{}, states: v.QueryParams()[field]}
	for _, state := range shown.states {
		shown.ids = append(shown.ids, views.CardState(domain.Storable(state)).Request())
	}
	if len(shown.ids) == 0 {
		return shown, nil
	}
	query.IDs, query.Brief, query.Limit = shown.ids, true, 4*pageSize
	page, err := p.Queue.Cards(v.ctx(), v.actor(), query)
	shown.cards = page.Cards
	return shown, err
}

func (s shownCards) behindOn(stateOf func(gate.Card) views.CardState) []gate.Card {
	return slices.DeleteFunc(slices.Clone(s.cards), func(card gate.Card) bool { return slices.Contains(s.states, string(stateOf(card))) })
}

// updatesOfPlace gives what only one kind of page needs.
func (p Pages) updatesOfPlace(v Visit, shown views.Shown) (templ.Component, error) {
	switch place := v.place(); {
	case place == views.AtTheQueuesHead || place == views.FurtherInTheQueue:
		return p.rowUpdates(v)
	case place == views.OnTheBriefing:
		day, err := p.day(v)
		return views.DayUpdates(day, shown), err
	case place == views.InNotifications:
		letters, err := p.Notices.Letters(v.ctx(), v.actor())
		return views.NotificationUpdates(letters, shown), err
	case place == views.OnATask && v.QueryParam("run") != "":
		return p.taskUpdates(v)
	case place == views.InARun:
		story, err := p.Runs.Story(v.ctx(), v.actor(), domain.RunID(v.QueryParam("run")))
		return views.RunUpdates(story, shown), err
	default:
		return templ.NopComponent, nil
	}
}

func (p Pages) rowUpdates(v Visit) (templ.Component, error) {
	rows, err := p.cardsShown(v, "row", gate.Query{})
	if err != nil {
		return nil, err
	}
	arrived, room := v.inbox(), pageSize
	for _, card := range rows.cards {
		if card.Status == domain.StatusPending {
			room--
		}
	}
	if v.place() == views.AtTheQueuesHead && room > 0 {
		others, _, err := v.filters(queue)
		if err != nil {
			return nil, err
		}
		others.Except, others.Limit = rows.ids, room
		if arrived.Page, err = p.Queue.Cards(v.ctx(), v.actor(), others); err != nil {
			return nil, err
		}
	}
	return views.RowUpdates(arrived, rows.behindOn(views.RowState), v.QueryParams()["group"]), nil
}
