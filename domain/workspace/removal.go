package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Removal takes a thing out of the workspace, with whatever cannot stand without it.
type Removal struct {
	right domain.Right
	edit  Edit
}

// Rehearse gives the workspace as a removal would leave it.
// It is the removal itself, tried on a copy, so the two cannot differ.
func (s *Service) Rehearse(ctx context.Context, actor domain.Actor, removal Removal) (Revision, error) {
	snapshot, err := s.For(ctx, actor, removal.right)
	if err != nil {
		return Revision{}, err
	}
	return revise(snapshot.Workspace, removal.edit)
}

// Remove carries a removal out.
func (s *Service) Remove(ctx context.Context, actor domain.Actor, removal Removal) error {
	return s.changeAs(
		ctx,
		actor,
		removal.right,
		func(draft *domain.Workspace, _ domain.Person) error { return removal.edit(draft) },
	)
}

// RuleRemoval removes a rule, if the actor may.
func RuleRemoval(actor domain.Actor, id domain.RuleID) Removal {
	return Removal{domain.RightToRules, func(draft *domain.Workspace) error {
		rule, err := Find(domain.NounRule, draft.Rules, id)
		if err == nil {
			err = policy.MayRemove(draft, draft.Acting(actor), rule)
		}
		delete(draft.Rules, id)
		return err
	}}
}
