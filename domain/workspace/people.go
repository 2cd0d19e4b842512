package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// AddFirstOwner makes the actor the owner of a workspace that has none.
func (s *Service) AddFirstOwner(ctx context.Context, actor domain.Actor, name string) error {
	_, err := s.change(ctx, actor, func(draft *domain.Workspace) error {
		if len(draft.Owners()) > 0 {
			return domain.Errorf(domain.CodeForbidden, "This workspace has an owner already. Run “countersign link --person EMAIL” on the server for a link of theirs.")
		}
		draft.People[actor.Person] = domain.Person{Email: actor.Person, Name: name, Role: domain.RoleOwner, Active: true}
		return nil
	})
	return err
}
