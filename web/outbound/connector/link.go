package connector

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/countersign/countersign/domain"
)

const (
	// A command such as npx may have to install its server first.
	dialTimeout = time.Minute
	// Not every server announces a change to its tools, and one that hangs announces nothing.
	listEvery                = 30 * time.Second
	firstPause, longestPause = 200 * time.Millisecond, 15 * time.Second
)

// link is the standing wish to be connected to one server.
type link struct {
	pool   *Pool
	module domain.Module // only its name and endpoint stay current
	ctx    context.Context
	retire context.CancelFunc
	born   time.Time
	tried  chan struct{} // closed once the first attempt has ended, either way

	dialing singleflight.Group
	current atomic.Pointer[session]
	health  atomic.Pointer[domain.Health]
}

func (p *Pool) newLink(module domain.Module) *link {
	l := &link{pool: p, module: module, born: time.Now(), tried: make(chan struct{})}
	l.health.Store(&domain.Health{})
	l.ctx, l.retire = context.WithCancel(p.ctx)
	p.working.Go(l.keepUp)
	return l
}

// keepUp connects, keeps the pins current, and connects again whenever the session ends.
func (l *link) keepUp() {
	markTried := sync.OnceFunc(func() { close(l.tried) })
	for pause, down := firstPause, false; l.ctx.Err() == nil; pause = min(2*pause, longestPause) {
		started := time.Now()
		s, err := l.connect(l.ctx)
		markTried()
		if err == nil {
			slog.Info("connector is up", "connector", l.module.Name, "tools", len(*s.offered.Load()))
			err, down = l.watch(s), false
		}
		l.noteHealth(err)
		if !down && l.ctx.Err() == nil {
			slog.Warn("connector is down; trying again", "connector", l.module.Name, "cause", l.scrub(err.Error()))
		}
		if down = true; time.Since(started) > listEvery && s != nil {
			pause = firstPause // it is no crash loop
		}
		select {
		case <-time.After(pause):
		case <-l.ctx.Done():
		}
	}
	<-l.dialing.DoChan("", func() (any, error) { return nil, l.ctx.Err() }) // a dial that is under way ends with the link
	if s := l.current.Load(); s != nil {
		s.close()
	}
}

func (l *link) noteHealth(err error) {
	health := domain.Health{Up: err == nil, Since: time.Now()}
	if err != nil {
		health.WhyDown = inOurWords(err)
	}
	if before := l.health.Load(); before.Up == health.Up && !before.Since.IsZero() {
		health.Since = before.Since
	}
	l.health.Store(&health)
}

// watch returns why the session ended.
func (l *link) watch(s *session) error {
	defer s.close()
	for {
		select {
		case <-s.announced:
		case <-time.After(listEvery):
		case <-s.ended:
			return s.whyEnded
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
		ctx, cancel := context.WithTimeout(l.ctx, listEvery)
		err := l.listAndPin(ctx, s)
		cancel()
		// A server that does one thing at a time cannot answer while it works on a call.
		if err != nil && s.callsOut.Load() == 0 {
			return err
		}
	}
}

// connect returns the live session, or joins the one attempt to make one.
func (l *link) connect(ctx context.Context) (*session, error) {
	if s := l.current.Load(); s.usable() {
		return s, nil
	}
	select {
	case dialed := <-l.dialing.DoChan("", func() (any, error) { return l.dialAndList() }):
		s, _ := dialed.Val.(*session)
		return s, dialed.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *link) dialAndList() (*session, error) {
	if s := l.current.Load(); s.usable() {
		return s, nil
	}
	ctx, cancel := context.WithTimeout(l.ctx, dialTimeout)
	defer cancel()
	s, err := l.pool.dial(ctx, l.module.Endpoint)
	if err != nil {
		return nil, err
	}
	if err := l.listAndPin(ctx, s); err != nil {
		s.close()
		return nil, err
	}
	l.current.Store(s)
	return s, nil
}

// refresh lists the tools now. A session may turn out to be dead only when it is used, so it tries a new one too.
func (l *link) refresh(ctx context.Context) (*session, error) {
	if s := l.current.Load(); s.usable() {
		if err := l.listAndPin(ctx, s); err == nil || ctx.Err() != nil {
			return s, err
		}
		s.drop()
	}
	return l.connect(ctx)
}

func (l *link) listAndPin(ctx context.Context, s *session) error {
	// One at a time, or an older list could be pinned over a newer one.
	select {
	case s.listing <- struct{}{}:
		defer func() { <-s.listing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	announcements := s.announcements.Load()
	offered, err := s.listTools(ctx, l.module.Name)
	if err != nil {
		return err
	}
	s.offered.Store(&offered)
	s.listedAfter.Store(announcements)
	l.noteHealth(nil)
	// The session is sound even if this fails: every call is checked against what is offered.
	if err := l.pool.Pins.Pin(ctx, l.module, offered); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot pin a connector's tools", "connector", l.module.Name, "error", err)
	}
	return nil
}
