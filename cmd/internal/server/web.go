package server

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/countersign/countersign/domain/oauth"
	"github.com/countersign/countersign/handlers/account"
	"github.com/countersign/countersign/handlers/agents"
	"github.com/countersign/countersign/handlers/api"
	"github.com/countersign/countersign/handlers/briefing"
	"github.com/countersign/countersign/handlers/hosted"
	"github.com/countersign/countersign/handlers/live"
	"github.com/countersign/countersign/handlers/log"
	"github.com/countersign/countersign/handlers/modules"
	"github.com/countersign/countersign/handlers/money"
	"github.com/countersign/countersign/handlers/notices"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/handlers/people"
	"github.com/countersign/countersign/handlers/queue"
	"github.com/countersign/countersign/handlers/rules"
	"github.com/countersign/countersign/handlers/settings"
	"github.com/countersign/countersign/views/ui"
	"github.com/countersign/countersign/web"
	"github.com/countersign/countersign/web/outbound"
	"github.com/countersign/countersign/web/outbound/oidc"
)

// webConfig wires the ways in.
// Once stopping closes, the server wants no more traffic; closing ends the streams of live pages.
func (s *Server) webConfig(metrics prometheus.Registerer, stopping, closing <-chan struct{}) web.Config {
	apps := &oauth.Service{
		Store:     s.DB,
		Workspace: s.Workspace,
		Documents: outbound.Documents{HTTP: s.Clients.Typed},
		Secrets:   s.Secrets,
		Issuer:    s.PublicURL.String(),
		Now:       s.Now,
	}
	return web.Config{
		Pages: s.pages(apps, closing),
		Site: &page.Site{
			Accounts:      s.Accounts,
			Queue:         s.Gate.Queue(),
			Notices:       s.Notices,
			PublicURL:     s.PublicURL.String(),
			PasskeyOrigin: s.passkeys.Origin(),
			Sample:        s.StageSample != nil,
		},
		SecondPress: page.SecondPress{Secrets: s.Secrets, Insight: s.Insight},
		API: api.API{
			Gate:      s.Gate,
			Queue:     s.Gate.Queue(),
			Runs:      s.Runs,
			Insight:   s.Insight,
			Log:       s.Log(s.Now),
			Workspace: s.Workspace,
			PublicURL: s.PublicURL.String(),
		},
		MCP:         s.mcp,
		Workspace:   s.Workspace,
		Apps:        apps,
		Submissions: s.DB,
		Watcher:     s.Watcher,
		Secrets:     s.Secrets,
		Healthy:     s.DB.Ping,
		Ready:       s.DB.Ready,
		Stopping:    stopping,
		PublicURL:   s.PublicURL,
		Metrics:     metrics,
		Proxies:     s.Proxies,
	}
}

func (s *Server) pages(apps *oauth.Service, closing <-chan struct{}) web.Pages {
	provider := &oidc.Client{
		HTTP:     s.Clients.For,
		Secrets:  s.Secrets,
		Callback: s.PublicURL.String() + ui.SSOCallbackPath,
	}
	sso := s.Accounts.WithSSO(provider, s.Secrets)
	removals := page.Removals{Workspace: s.Workspace, Queue: s.Gate.Queue(), Runs: s.Runs, Insight: s.Insight}

	var p web.Pages
	p.Account = account.Pages{
		Workspace: s.Workspace,
		Accounts:  s.Accounts,
		Passkeys:  s.passkeys,
		Apps:      apps,
		Notices:   s.Notices,
		SSO:       sso,
	}
	p.Notices = notices.Pages{Notices: s.Notices, Push: s.push()}
	p.Queue = queue.Pages{Gate: s.Gate, Queue: s.Gate.Queue(), Log: s.Log(s.Now), Insight: s.Insight}
	p.Rules = rules.Pages{Gate: s.Gate, Workspace: s.Workspace, Insight: s.Insight, Removals: removals}
	p.Money = money.Pages{Workspace: s.Workspace, Insight: s.Insight, Removals: removals}
	p.Agents = agents.Pages{
		Gate:      s.Gate,
		Workspace: s.Workspace,
		Insight:   s.Insight,
		HealthOf:  s.Connectors.Health,
		Removals:  removals,
	}
	p.Hosted = hosted.Pages{Workspace: s.Workspace, Runs: s.Runs, Insight: s.Insight, Removals: removals}
	p.Modules = modules.Pages{
		Insight:    s.Insight,
		Workspace:  s.Workspace,
		Connectors: s.Connectors,
		Documents:  s.apis,
		Database:   s.outsideData,
		Removals:   removals,
	}
	p.Log = log.Pages{Log: s.Log(s.Now), Eraser: s.Eraser(s.Now)}
	p.People = people.Pages{
		Gate:      s.Gate,
		Workspace: s.Workspace,
		Accounts:  s.Accounts,
		Passkeys:  s.passkeys,
		Notices:   s.Notices,
		SSO:       sso,
		Removals:  removals,
	}
	p.Settings = settings.Pages{
		Workspace: s.Workspace,
		Notices:   s.Notices,
		Models:    s.models,
		Mail:      s.mail(),
		Webhooks:  s.webhooks(),
		SSO:       sso,
		Removals:  removals,
	}
	p.Briefing = briefing.Pages{
		Gate:         s.Gate,
		Queue:        s.Gate.Queue(),
		Insight:      s.Insight,
		Notices:      s.Notices,
		QueuePages:   p.Queue,
		ModulesPages: p.Modules,
	}
	p.Live = live.Pages{
		Watcher:       s.Watcher,
		Closing:       closing,
		QueuePages:    p.Queue,
		BriefingPages: p.Briefing,
		NoticesPages:  p.Notices,
		HostedPages:   p.Hosted,
	}
	return p
}
