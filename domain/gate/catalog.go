package gate

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// A slow server must not keep the others' resources and prompts from being listed.
const waitForCatalog = 5 * time.Second

// Listed is a resource, a resource template or a prompt, as its server describes it.
type Listed struct {
	Module domain.ModuleName
	Item   exact.Value
}

// Catalog lists what a key can reach of one kind. As with tools, it is using one that gets a verdict, and taints.
func (g *Gate) Catalog(ctx context.Context, actor domain.Actor, which domain.Catalog) ([]Listed, error) {
	snapshot, modules, err := g.Offering(ctx, actor, which.Feature)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, waitForCatalog)
	defer cancel()
	listed := make([][]Listed, len(modules))
	var listing sync.WaitGroup
	for i, module := range modules {
		listing.Go(func() {
			items, err := g.connectors.Catalog(ctx, snapshot.Workspace, actor.Person, module, which)
			if err != nil {
				slog.DebugContext(ctx, "a connector is left out of a list", "connector", module, "list", which.Method)
			}
			for _, item := range items {
				listed[i] = append(listed[i], Listed{module, item})
			}
		})
	}
	listing.Wait()
	return slices.Concat(listed...), nil
}

// Offering lists the connectors in which a key can reach a feature.
func (g *Gate) Offering(
	ctx context.Context, actor domain.Actor, feature domain.Feature,
) (snapshot *policy.Snapshot, modules []domain.ModuleName, err error) {
	if _, err := g.snapshotFor(ctx, actor); err != nil {
		return nil, nil, err
	}
	snapshot, err = g.snapshotWithTools(ctx)
	if err != nil {
		return nil, nil, err
	}
	caller := callerOf(snapshot.Keys[actor.Key])
	for _, tool := range snapshot.Offered(caller, policy.Run{}) {
		if tool.Served() && tool.Name == feature.Of(tool.Module.Name) && !snapshot.IsOff(caller, tool.Name, g.now()) {
			modules = append(modules, tool.Module.Name)
		}
	}
	slices.Sort(modules)
	return snapshot, modules, nil
}
