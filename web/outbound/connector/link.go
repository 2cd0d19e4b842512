package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/web/outbound/connector/internal/client"
)

const (
	// Not every server announces a change to its tools, and one that hangs announces nothing.
	listEvery                = 30 * time.Second
	firstPause, longestPause = 200 * time.Millisecond, 15 * time.Second
)

// link is the standing wish to be connected to one server.
type link struct {
	linkKey
	pool     *Pool
	settings atomic.Pointer[domain.Module] // its endpoint stays the same
	signIn   domain.SignIn
	journal  *journal
	ctx      context.Context
	retire   context.CancelFunc
	born     time.Time
	usedAt   time.Time     // under the pool's lock
	tried    chan struct{} // closed once the first attempt has ended, either way

	dialing singleflight.Group
	current atomic.Pointer[session]
	closing sync.WaitGroup // sessions that it has dropped
	health  atomic.Pointer[domain.Health]
	secrets struct {
		sync.Once
		words []string
	}
}

func (p *Pool) addLink(key linkKey) *link {
	if p.journals[key.module] == nil {
		p.journals[key.module] = &journal{}
	}
	l := &link{
		linkKey: key,
		pool:    p,
		signIn:  key.ownSignIn(p.followed),
		journal: p.journals[key.module],
		born:    time.Now(),
		tried:   make(chan struct{}),
	}
	l.settings.Store(new(p.followed.Modules[key.module]))
	l.health.Store(&domain.Health{Starting: true, Since: l.born})
	l.ctx, l.retire = context.WithCancel(p.ctx)
	p.links[key] = l
	return l
}

// follow takes a connector's new settings, or else retires the link.
func (l *link) follow(workspace *domain.Workspace) (stays bool) {
	module := workspace.Modules[l.module]
	if !l.wantedIn(workspace) || !module.Same(l.settings.Load().Endpoint) ||
		!sameCredentials(l.signIn, l.ownSignIn(workspace)) {
		l.retire()
		return false
	}
	l.settings.Store(&module)
	return true
}

// keepUp connects, keeps the pins current, and connects again whenever the session ends.
func (l *link) keepUp() {
	defer l.hangUp()
	markTried := sync.OnceFunc(func() { close(l.tried) })
	for pause, down := firstPause, false; l.ctx.Err() == nil; pause = min(2*pause, longestPause) {
		started := time.Now()
		s, err := l.connect(l.ctx)
		markTried()
		if err == nil {
			slog.Info("connector is up", "connector", l.module, "tools", len(s.tools.Load().offered))
			err = l.watch(s)
			down = false
		}
		l.noteHealth(err)
		if !down && l.ctx.Err() == nil {
			slog.Warn(
				"connector is down; trying again",
				"connector",
				l.module,
				"cause",
				l.scrub(err.Error())+l.journal.lastWords(started),
			)
		}
		down = true
		if time.Since(started) > listEvery && s != nil {
			pause = firstPause // it is no crash loop
		}
		select {
		case <-time.After(pause):
		case <-l.ctx.Done():
		}
	}
}

// hangUp returns once all that a retired link has started has ended.
func (l *link) hangUp() {
	// a dial that is under way ends with the link
	<-l.dialing.DoChan("", func() (any, error) { return nil, l.ctx.Err() })
	if s := l.current.Load(); s != nil {
		s.close()
	}
	l.closing.Wait()
}

func (l *link) noteHealth(err error) {
	health := domain.Health{Up: err == nil, Starting: errors.Is(err, errStarting), Since: time.Now()}
	if err != nil && !health.Starting {
		health.WhyDown = inOurWords(err)
	}
	if before := l.health.Load(); before.Up == health.Up && before.Starting == health.Starting {
		health.Since = before.Since
	}
	l.health.Store(&health)
}

// watch returns why the session ended.
func (l *link) watch(s *session) (why error) {
	defer s.close()
	defer func() { l.noteEnd("The connection has ended", why) }()
	for {
		select {
		case <-s.announced:
		case <-time.After(listEvery):
		case <-s.conn.Ended():
			return s.conn.Err()
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
		ctx, cancel := context.WithTimeout(l.ctx, listEvery)
		err := l.listAndPin(ctx, s)
		cancel()
		// A server that does one thing at a time cannot answer while it works on a call. But no call takes this long.
		hangs := s.asking.Load() == 0 &&
			time.Since(s.conn.HeardAt()) > listEvery+time.Duration(l.settings.Load().Timeout)
		if err != nil && (hangs || !s.conn.Busy()) {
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
		if l.health.Load().Starting {
			return nil, errStarting
		}
		return nil, ctx.Err()
	}
}

func (l *link) dialAndList() (s *session, err error) {
	before := l.current.Load()
	if before.usable() || l.ctx.Err() != nil {
		return before, l.ctx.Err()
	}
	if before != nil {
		l.closing.Go(before.close)
	}
	ctx, done := l.timeToStart()
	s, err = l.dial(ctx)
	if err == nil {
		err = l.listAndPin(ctx, s)
		if err != nil {
			s.close()
		}
	}
	done()
	l.noteHealth(err)
	if err != nil {
		l.noteEnd("It did not come up", err)
		return nil, err
	}
	l.note("Connected: " + s.report().Speaks + ".")
	l.current.Store(s)
	return s, nil
}

// timeToStart ends at the connector's limit, which may be changed while its server starts.
func (l *link) timeToStart() (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(l.ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for began := time.Now(); ctx.Err() == nil; {
			module := l.settings.Load()
			if left := module.TimeToStart() - time.Since(began); left <= 0 {
				cancel(
					client.Fault(
						fmt.Sprintf("it did not start within its limit of %s", domain.Duration(module.TimeToStart())),
					),
				)
			} else if time.Since(began) > firstTryPatience && len(module.Command) > 0 {
				l.noteHealth(errStarting) // only now, so that a program which keeps crashing stays down
			}
			select {
			case <-time.After(200 * time.Millisecond):
			case <-ctx.Done():
			}
		}
	})
	return ctx, func() { cancel(nil); watching.Wait() }
}

// refresh lists the tools now. A session may turn out to be dead only when it is used, so it tries a new one too.
func (l *link) refresh(ctx context.Context) (*session, error) {
	if s := l.current.Load(); s.usable() {
		if err := l.listAndPin(ctx, s); err == nil || ctx.Err() != nil {
			return s, err
		}
		s.dropped.Store(true)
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
	tools, err := s.listTools(ctx, l.module)
	if err != nil {
		return err
	}
	s.tools.Store(&tools)
	l.noteHealth(nil)
	if l.person != "" { // one person's account may be offered less than another's
		return nil
	}
	// The session is sound even if this fails: every call is checked against what is offered.
	if err := l.pool.Pins.Pin(ctx, *l.settings.Load(), tools.offered); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot pin a connector's tools", "connector", l.module, "error", err)
	}
	return nil
}
