package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// listing is what a server has said of its tools.
type listing struct {
	offered map[domain.ToolName]domain.Definition
	leftOut []domain.LeftOut
	after   int64 // this many announcements
}

func (s *session) listTools(ctx context.Context, module domain.ModuleName) (listing, error) {
	after := s.announcements.Load()
	items, err := s.list(ctx, "tools/list", "tools", s.conn.Offers("tools"))
	tools := readTools(module, items)
	for _, feature := range domain.Features() {
		if s.conn.Offers(feature.Capability()) {
			tools.offered[feature.Of(module)] = feature.Definition()
		}
	}
	tools.after = after
	return tools, err
}

// readTools lets a malformed tool cost only itself.
func readTools(module domain.ModuleName, items []json.RawMessage) listing {
	tools := listing{offered: map[domain.ToolName]domain.Definition{}}
	var ambiguous []domain.ToolName
	for i, text := range items {
		var named struct{ Name string }
		_ = json.Unmarshal(text, &named) // readTool says what is wrong with it
		name, definition, err := readTool(module, text)
		if earlier := tools.offered[name]; err == nil && earlier != "" && !earlier.Means(definition) {
			ambiguous = append(ambiguous, name)
			err = errors.New("two different tools have this name")
		}
		if err != nil {
			tools.leftOut = append(
				tools.leftOut,
				domain.LeftOut{
					Name: cmp.Or(fmt.Sprintf("%.200s", named.Name), fmt.Sprintf("Number %d", i+1)),
					Why:  fmt.Sprintf("%.300s", err),
				},
			)
		} else if tools.offered[name] == "" {
			tools.offered[name] = definition
		}
	}
	for _, name := range ambiguous {
		delete(tools.offered, name)
	}
	return tools
}

func readTool(module domain.ModuleName, text json.RawMessage) (domain.ToolName, domain.Definition, error) {
	listed, err := exact.Parse(text)
	if err != nil {
		return "", "", fmt.Errorf("its definition cannot be read: %w", err)
	}
	short := listed.At("name")
	name, err := domain.ParseToolName(string(module.Tool(short.Text)))
	switch _, isFeature := name.Feature(); {
	case short.Kind != exact.String || short.Text == "":
		return "", "", errors.New("it has no name")
	case err != nil || name.Short() != short.Text:
		return "", "", errors.New("its name is too long, ends in a space or a dot, or has a control character")
	case isFeature:
		return "", "", errors.New("its name is that of an MCP method")
	case listed.At("execution", "taskSupport").Text == "required":
		return "", "", errors.New("it runs only as a task of MCP 2025-11-25, which Countersign does not start")
	}
	definition := domain.NewDefinition(listed)
	return name, definition, definition.Check()
}

// catalog is a list of resources or prompts, as it was lately.
type catalog struct {
	items []exact.Value
	after int64 // this many announcements
	at    time.Time
}

// Catalog lists what a connector's server has for a person, leaving out the items that cannot be read.
func (p *Pool) Catalog(
	ctx context.Context,
	workspace *domain.Workspace,
	person domain.Email,
	module domain.ModuleName,
	which domain.Catalog,
) ([]exact.Value, error) {
	// Nobody's own browser is started for a list that is the same for all.
	link, err := p.linkTo(workspace, module)
	if workspace.Modules[module].Credentials == domain.Personal {
		link, err = p.linkFor(workspace, module, person)
	}
	if err != nil {
		return nil, err
	}
	s, err := link.connect(ctx)
	if err != nil {
		return nil, err
	}
	fresh := catalog{after: s.announcements.Load(), at: time.Now()}
	kept, found := s.catalogs.Load(which)
	if found && kept.(catalog).after == fresh.after && time.Since(kept.(catalog).at) < listEvery {
		return slices.Clone(kept.(catalog).items), nil
	}
	items, err := s.list(ctx, which.Method, which.Field, false)
	if err != nil {
		return nil, err
	}
	for _, text := range items {
		if item, err := exact.Parse(text); err == nil && item.At(which.Key).Kind == exact.String {
			fresh.items = append(fresh.items, item)
		}
	}
	s.catalogs.Store(which, fresh)
	return slices.Clone(fresh.items), nil
}
