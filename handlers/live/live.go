package live

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"golang.org/x/time/rate"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/ui"
)

const (
	// Below the minute after which proxies close a silent stream.
	// It also has pages notice that their session has ended.
	heartbeat = 25 * time.Second
	// A burst of requests makes a page ask a few times a second, not once for each.
	breather = 200 * time.Millisecond
)

// liveTurns shares out the updates that a replica works out each second, so that signing is as fast with a thousand
// pages open as with none.
// With that many, a page lags by up to ten seconds. A run's own page does not wait for a turn to hear of its run.
var liveTurns = rate.NewLimiter(100, 20)

// Live streams the word "changed" whenever a page may be out of date. It carries
// nothing else, so all that a page learns goes through the checks of Updates.
func (p Pages) Live(v page.Visit) error {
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
		case <-v.Ctx().Done():
			return nil
		}
		if !ownRun {
			select {
			case <-time.After(liveTurns.Reserve().Delay()):
			case <-run:
			case <-p.Closing:
			case <-v.Ctx().Done():
			}
		}
		if time.Since(checked) < heartbeat {
			continue
		}
		if _, _, err := v.Site.Accounts.Whose(v.Ctx(), v.Jar.Session()); err != nil {
			return err
		}
		checked = time.Now()
	}
}

// Updates gives a page what differs from what it says that it shows.
func (p Pages) Updates(v page.Visit) error {
	cards, ids, err := p.QueuePages.CardUpdates(v)
	if err != nil {
		return err
	}
	pieces, _ := strconv.ParseUint(v.QueryParam("pieces"), 10, 31) // with no count, it has none
	shown := ui.Shown{Pieces: int(pieces), States: v.QueryParams()["piece"], Cards: ids}
	rest, err := p.updatesOfPlace(v, shown)
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, templ.Join(cards, ui.BannerUpdates(shown), rest))
}

// updatesOfPlace gives what only one kind of page needs.
func (p Pages) updatesOfPlace(v page.Visit, shown ui.Shown) (templ.Component, error) {
	switch v.Place() {
	case ui.AtTheQueuesHead, ui.FurtherInTheQueue:
		return p.QueuePages.RowUpdates(v)
	case ui.OnTheBriefing:
		return p.BriefingPages.DayUpdates(v, shown)
	case ui.InNotifications:
		return p.NoticesPages.LetterUpdates(v, shown)
	case ui.OnATask:
		return p.HostedPages.TaskUpdates(v)
	case ui.InARun:
		return p.HostedPages.RunUpdates(v, shown)
	default:
		return templ.NopComponent, nil
	}
}
