package gate

import (
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// These are for the tests that use package workspace, which imports this one.
var (
	ShopWorkspace = shopWorkspace
	HeldFor       = heldFor
	Noon          = noon
)

func CardFor(snapshot *policy.Snapshot, actor domain.Actor, r domain.Request) Card {
	return permissionsOf(snapshot, actor).card(r, noon)
}
