package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// AddFirstOwner makes the actor the owner of a workspace that has none.
func (s *Service) AddFirstOwner(ctx context.Context, actor domain.Actor, name string) error {
	_, err := s.change(ctx, actor, func(draft *domain.Workspace) error {
		if len(draft.Owners()) > 0 {
			return domain.Errorf(
				domain.CodeForbidden,
				"This workspace has an owner already. "+
					"Run “countersign link --person EMAIL” on the server for a link of theirs.",
			)
		}
		draft.People[actor.Person] = domain.Person{
			Email:  actor.Person,
			Name:   name,
			Role:   domain.RoleOwner,
			Active: true,
		}
		return nil
	})
	return err
}

// SavePerson adds a person, or replaces the one that was seen.
func (s *Service) SavePerson(ctx context.Context, actor domain.Actor, seen ETag, person domain.Person) error {
	return s.changeAs(ctx, actor, domain.RightToPeople, func(draft *domain.Workspace, by domain.Person) error {
		before, exists := draft.People[person.Email]
		if exists && seen == AsNew {
			return domain.InField("email", domain.Errorf(domain.CodeInvalid, "%s is here already.", person.Email))
		}
		typed := person
		if exists { // the rest has its own ways of changing
			person = before
			person.Name = typed.Name
			person.Role = typed.Role
			person.Modules = typed.Modules
		}
		person = person.SetByHand(typed.Active)
		if err := by.MayManage(before); err != nil {
			return err
		}
		if err := domain.InField("role", by.MayManage(person)); err != nil {
			return err
		}
		if err := checkAllExist("modules", domain.NounModule, draft.Modules, person.Modules); err != nil {
			return err
		}
		return put(domain.NounPerson, draft.People, person.Email, seen, person)
	})
}
