package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/builtin"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/oauth"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/handlers"
	"github.com/countersign/countersign/handlers/api"
	"github.com/countersign/countersign/handlers/jobs"
	"github.com/countersign/countersign/handlers/mcp"
	"github.com/countersign/countersign/handlers/telegram"
	"github.com/countersign/countersign/web"
	"github.com/countersign/countersign/web/channels/webhook"
	"github.com/countersign/countersign/web/outbound"
	"github.com/countersign/countersign/web/outbound/connector"
	"github.com/countersign/countersign/web/outbound/database"
	"github.com/countersign/countersign/web/outbound/model"
	botapi "github.com/countersign/countersign/web/outbound/telegram"
)

// timeToLeave is how long requests get to finish once every call that was out has its outcome.
const timeToLeave = 3 * time.Second

// timeToStopWork is how long the background work then gets. All of it is safe to cut off.
const timeToStopWork = 10 * time.Second

// server is one replica, wired together.
type server struct {
	*storage
	publicURL       *url.URL
	hold, drain     time.Duration
	now             func() time.Time
	clients         outbound.Clients
	telegramURL     string
	slackURL        string
	proxies         []netip.Prefix
	metricsListener net.Listener // nil for none
	stageSample     func() error // fills the demo, before any background work can see its clock; otherwise nil

	watcher     *db.Watcher
	connectors  *connector.Pool
	models      *model.Client
	outsideData database.Client
	passkeys    *account.Passkeys
	gate        *gate.Gate
	runs        *hosted.Engine
	botAPI      botapi.Client
	bot         *telegram.Bot
	notices     *notify.Service
	channels    handlers.Channels
	mcp         *mcp.Server
	routes      *echo.Echo
}

func (s *server) run(ctx context.Context, listener net.Listener, ready func(*server) error) (err error) {
	if err := s.db.NoteServedAt(ctx, s.publicURL.String()); err != nil {
		return err
	}
	if s.watcher, err = s.db.Listen(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.watcher.Close()) }()
	s.connectors = connector.NewPool(connector.Config{Secrets: s.secrets, Pins: s.workspace, Grants: s.db, Clients: s.clients, Dialects: s.db})
	defer s.connectors.Close()
	s.models, s.outsideData = model.New(s.secrets, s.clients), database.Client{Secrets: s.secrets}
	// The gate runs the built-in tools, and they in turn use the gate and the engine.
	builtIns := &builtin.Tools{Workspace: s.workspace, Database: s.outsideData}
	s.passkeys = s.accounts.WithPasskeys(*s.publicURL, s.secrets)
	s.gate = gate.New(gate.Config{Store: s.db, Passkeys: s.passkeys, Snapshots: s.workspace, Connectors: s.connectors, BuiltIns: builtIns, Watcher: s.watcher, Now: s.now})
	s.runs = hosted.New(hosted.Config{Store: s.db, Gate: s.gate, Workspace: s.workspace, Models: s.models, Now: s.now})
	builtIns.Gate, builtIns.Runs = s.gate, s.runs
	s.mcp = mcp.New(mcp.Config{Gate: s.gate, Snapshots: s.workspace, PublicURL: s.publicURL.String(), Hold: s.hold})
	s.wireNotices()
	if s.stageSample != nil {
		if err := s.stageSample(); err != nil {
			return err
		}
	}

	stopWorking, err := s.workInTheBackground(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	defer stopWorking()
	return s.serveHTTP(ctx, listener, ready)
}

func (s *server) wireNotices() {
	s.insight.Now = s.now
	s.notices = &notify.Service{
		Store: s.db, Workspace: s.workspace, Gate: s.gate, Watcher: s.watcher, PublicURL: s.publicURL.String(), Now: s.now, Secrets: s.secrets,
		Webhooks: webhook.Client{Secrets: s.secrets, HTTP: s.clients.Typed},
	}
	s.botAPI = botapi.Client{URL: s.telegramURL, HTTP: s.clients.Operator, Secrets: s.secrets, Workspace: s.workspace, Monitor: s.notices}
	s.bot = &telegram.Bot{API: s.botAPI, Notices: s.notices, Insight: s.insight, Gate: s.gate, Runs: s.runs, Workspace: s.workspace, PublicURL: s.publicURL.String(), Now: s.now}
	s.notices.Telegram, s.channels = s.bot, web.AddChannels(s.notices, s.clients, s.slackURL)
}

// lead is the work that only one replica does.
func (s *server) lead(ctx context.Context) {
	var working sync.WaitGroup
	working.Go(func() { s.bot.Listen(ctx, s.watcher) })
	working.Go(func() { s.notices.Work(ctx) })
	working.Go(func() { s.log(s.now).Work(ctx) })
	working.Wait()
}

func (s *server) workInTheBackground(ctx context.Context) (stop func(), err error) {
	warnings := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	river, err := jobs.New(s.db.JobDriver(), db.JobCooldown, s.gate, s.runs, warnings)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	if err := river.Start(ctx); err != nil {
		cancel()
		return nil, err
	}
	var working sync.WaitGroup
	working.Go(func() { <-river.Stopped() })
	working.Go(func() {
		s.workspace.Follow(ctx, s.watcher, func(snapshot *policy.Snapshot) {
			s.connectors.Follow(snapshot.Workspace)
			s.mcp.AnnounceChange()
		})
	})
	working.Go(func() { s.db.Lead(ctx, s.lead) })
	if s.cluster != nil {
		working.Go(func() { s.cluster.KeepUp(ctx) })
	}
	return func() {
		cancel()
		stopped := make(chan struct{})
		go func() { working.Wait(); close(stopped) }()
		select {
		case <-stopped:
		case <-time.After(timeToStopWork):
			slog.Warn("background work has not stopped in time, as when the database is silent; it is left to another replica")
		}
	}, nil
}

func (s *server) serveHTTP(ctx context.Context, listener net.Listener, ready func(*server) error) error {
	stopping := ctx.Done()
	ctx, closing := context.WithCancel(context.WithoutCancel(ctx))
	defer closing()
	metrics := s.newMetrics(ctx)
	defer serveMetrics(s.metricsListener, metrics)()
	var err error
	s.routes, err = web.New(web.Config{
		Pages: handlers.Pages{
			Gate: s.gate, Workspace: s.workspace, Accounts: s.accounts, Runs: s.runs,
			Connectors: s.connectors, Models: s.models, Database: s.outsideData, Notices: s.notices, Telegram: s.botAPI,
			Passkeys: s.passkeys, Log: s.log(s.now), Insight: s.insight, Channels: s.channels,
			SSO: s.accounts.WithSSO(web.NewProvider(s.clients, s.secrets, s.publicURL.String()), s.secrets),
			Apps: &oauth.Service{
				Store: s.db, Workspace: s.workspace, Documents: outbound.Documents{HTTP: s.clients.Typed}, Secrets: s.secrets, Issuer: s.publicURL.String(), Now: s.now,
			},
			Watcher: s.watcher, Secrets: s.secrets, PublicURL: s.publicURL.String(), Sample: s.stageSample != nil, Closing: ctx.Done(),
		},
		API:     api.API{Gate: s.gate, Runs: s.runs, Insight: s.insight, PublicURL: s.publicURL.String()},
		MCP:     s.mcp,
		Healthy: s.db.Ping, Ready: s.db.Ready, Stopping: stopping, PublicURL: s.publicURL, Secrets: s.secrets, Metrics: metrics, Proxies: s.proxies, Submissions: s.db,
	})
	if err != nil {
		return err
	}
	// There is no limit on writing, as callers wait and pages stream.
	server := &http.Server{Handler: s.routes, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 128 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	if err = ready(s); err == nil {
		select {
		case err = <-failed:
		case <-stopping:
			slog.Info("stopping, once the calls that are out have finished")
			time.Sleep(s.drain)
		}
	}
	closing()
	s.leave(context.WithoutCancel(ctx), server)
	return err
}

// leave takes no new requests, and lets every call that is out reach its outcome.
func (s *server) leave(ctx context.Context, server *http.Server) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var leaving sync.WaitGroup
	leaving.Go(func() {
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // it reports only on the listener, which is closed
		}
	})
	s.gate.Close()
	time.AfterFunc(timeToLeave, giveUp)
	s.mcp.Close()
	leaving.Wait()
}
