// Package connector keeps a connection to each connector's MCP server, and relays calls over it.
package connector

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound"
)

// firstTryPatience is how long a list of tools waits for a connector that is still starting.
const firstTryPatience = 5 * time.Second

// Pins records what each server offers.
type Pins interface {
	Pin(ctx context.Context, module domain.Module, offered map[domain.ToolName]domain.Definition) error
}

// Config is what a pool works with.
type Config struct {
	Secrets secret.Key
	Pins    Pins
	Grants  Grants
	Clients outbound.Clients
}

// Pool holds a link to every enabled connector. Links share nothing, so a dead one holds up no other.
type Pool struct {
	Config
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
	tokens  sync.Map // by grant and URL, so that they outlast a connection

	mu      sync.Mutex
	version int64
	links   map[domain.ModuleName]*link
}

// NewPool makes a pool with no links yet.
func NewPool(config Config) *Pool {
	ctx, stop := context.WithCancel(context.Background())
	return &Pool{Config: config, ctx: ctx, stop: stop, links: map[domain.ModuleName]*link{}}
}

// Close ends every connection and child process.
func (p *Pool) Close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.working.Wait()
}

// Follow brings the links into line with a workspace, unless the pool has seen a later one.
func (p *Pool) Follow(workspace *domain.Workspace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if workspace.Version <= p.version || p.ctx.Err() != nil {
		return
	}
	p.version = workspace.Version
	for name, link := range p.links {
		if module := workspace.Modules[name]; !wanted(module) || !module.Same(link.module.Endpoint) {
			link.retire()
			delete(p.links, name)
		}
	}
	for name, module := range workspace.Modules {
		if wanted(module) && p.links[name] == nil {
			p.links[name] = p.newLink(module)
		}
	}
}

func wanted(module domain.Module) bool {
	return module.IsConnector() && module.State == domain.ModuleEnabled
}

var errReplaced = errors.New("it has just been changed or switched off")

// linkTo gives the link to the very server that the workspace names.
func (p *Pool) linkTo(workspace *domain.Workspace, name domain.ModuleName) (*link, error) {
	p.Follow(workspace)
	p.mu.Lock()
	defer p.mu.Unlock()
	if link := p.links[name]; link != nil && link.module.Same(workspace.Modules[name].Endpoint) {
		return link, nil
	}
	return nil, errReplaced
}

// Refresh asks a connector for its tools now, and pins them.
func (p *Pool) Refresh(ctx context.Context, workspace *domain.Workspace, module domain.ModuleName) error {
	link, err := p.linkTo(workspace, module)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(workspace.Modules[module].Timeout))
	defer cancel()
	if _, err := link.refresh(ctx); err != nil {
		link.noteHealth(err)
		return errors.New(inOurWords(err))
	}
	return nil
}

// Ready waits a moment for connectors that are being tried for the first time.
func (p *Pool) Ready(ctx context.Context, workspace *domain.Workspace) {
	for name := range workspace.Modules {
		if link, err := p.linkTo(workspace, name); err == nil {
			select {
			case <-link.tried:
			case <-time.After(time.Until(link.born.Add(firstTryPatience))):
			case <-ctx.Done():
			}
		}
	}
}

// Health says how a connector is doing. It is zero for one that is switched off.
func (p *Pool) Health(workspace *domain.Workspace, module domain.ModuleName) domain.Health {
	link, err := p.linkTo(workspace, module)
	if err != nil {
		return domain.Health{}
	}
	return *link.health.Load()
}

// Probe lists the tools of a server at a URL that is not attached yet. It pins nothing.
func (p *Pool) Probe(ctx context.Context, module domain.Module) (offered map[domain.ToolName]domain.Definition, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(module.Timeout))
	defer cancel()
	s, err := p.dial(ctx, domain.Endpoint{URL: module.URL, Typed: module.Typed, Headers: module.Headers, Grant: module.Grant})
	if err == nil {
		defer s.drop()
		offered, err = s.listTools(ctx, module.Name)
	}
	if errors.Is(err, errWantsSignIn) {
		return nil, domain.Errorf(domain.CodeInvalid, "The server answered HTTP 401. Sign in to it, or give the header that it wants.")
	}
	if err != nil {
		return nil, domain.Errorf(domain.CodeUpstreamFailed, "No MCP server could be reached there: %s.", inOurWords(err))
	}
	return offered, nil
}
