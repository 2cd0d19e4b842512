package server

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/countersign/countersign/domain/oauth"
	"github.com/countersign/countersign/handlers"
	"github.com/countersign/countersign/handlers/api"
	"github.com/countersign/countersign/views"
	"github.com/countersign/countersign/web"
	"github.com/countersign/countersign/web/outbound"
	"github.com/countersign/countersign/web/outbound/oidc"
)

// webConfig wires the ways in. Once stopping closes, the server wants no more traffic; closing ends the streams of live pages.
func (s *Server) webConfig(metrics prometheus.Registerer, stopping, closing <-chan struct{}) web.Config {
	apps := &oauth.Service{
		Store: s.DB, Workspace: s.Workspace, Documents: outbound.Documents{HTTP: s.Clients.Typed}, Secrets: s.Secrets, Issuer: s.PublicURL.String(), Now: s.Now,
	}
	return web.Config{
		Pages: s.pages(apps, closing),
		Site: &handlers.Site{
			Accounts: s.Accounts, Queue: s.Gate.Queue(), Notices: s.Notices, PublicURL: s.PublicURL.String(), PasskeyOrigin: s.passkeys.Origin(), Sample: s.StageSample != nil,
		},
		SecondPress: handlers.SecondPress{Secrets: s.Secrets, Insight: s.Insight},
		API:         api.API{Gate: s.Gate, Queue: s.Gate.Queue(), Runs: s.Runs, Insight: s.Insight, PublicURL: s.PublicURL.String()},
		MCP:         s.mcp,
		Workspace:   s.Workspace, Apps: apps, Submissions: s.DB, Watcher: s.Watcher, Secrets: s.Secrets,
		Healthy: s.DB.Ping, Ready: s.DB.Ready, Stopping: stopping, PublicURL: s.PublicURL, Metrics: metrics, Proxies: s.Proxies,
	}
}

func (s *Server) pages(apps *oauth.Service, closing <-chan struct{}) web.Pages {
	provider := &oidc.Client{HTTP: s.Clients.For, Secrets: s.Secrets, Callback: s.PublicURL.String() + views.SSOCallbackPath}
	sso := s.Accounts.WithSSO(provider, s.Secrets)
	removals := handlers.Removals{Workspace: s.Workspace, Queue: s.Gate.Queue(), Runs: s.Runs, Insight: s.Insight}

	var p web.Pages
	p.Account = handlers.AccountPages{Workspace: s.Workspace, Accounts: s.Accounts, Passkeys: s.passkeys, Apps: apps, Notices: s.Notices, SSO: sso}
	p.Notices = handlers.NoticesPages{Notices: s.Notices, Push: s.push()}
	p.Queue = handlers.QueuePages{Gate: s.Gate, Queue: s.Gate.Queue(), Log: s.Log(s.Now), Insight: s.Insight}
	p.Rules = handlers.RulesPages{Gate: s.Gate, Workspace: s.Workspace, Insight: s.Insight, Removals: removals}
	p.Money = handlers.MoneyPages{Workspace: s.Workspace, Insight: s.Insight, Removals: removals}
	p.Agents = handlers.AgentsPages{Gate: s.Gate, Workspace: s.Workspace, HealthOf: s.Connectors.Health, Removals: removals}
	p.Hosted = handlers.HostedPages{Workspace: s.Workspace, Runs: s.Runs, Insight: s.Insight, Removals: removals}
	p.Modules = handlers.ModulesPages{Workspace: s.Workspace, Connectors: s.Connectors, Database: s.outsideData, Removals: removals}
	p.Log = handlers.LogPages{Log: s.Log(s.Now)}
	p.People = handlers.PeoplePages{Gate: s.Gate, Workspace: s.Workspace, Accounts: s.Accounts, Passkeys: s.passkeys, Notices: s.Notices, SSO: sso, Removals: removals}
	p.Settings = handlers.SettingsPages{Workspace: s.Workspace, Notices: s.Notices, Models: s.models, Mail: s.mail(), Webhooks: s.webhooks(), SSO: sso, Removals: removals}
	p.Briefing = handlers.BriefingPages{Gate: s.Gate, Queue: s.Gate.Queue(), Insight: s.Insight, Notices: s.Notices, QueuePages: p.Queue, ModulesPages: p.Modules}
	p.Live = handlers.LivePages{Watcher: s.Watcher, Closing: closing, QueuePages: p.Queue, BriefingPages: p.Briefing, NoticesPages: p.Notices, HostedPages: p.Hosted}
	return p
}
