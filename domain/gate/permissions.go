package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// permissions are an actor's rights over requests, as they are now.
type permissions struct {
	snapshot *policy.Snapshot
	person   domain.Person
	key      domain.Key // zero in a browser
	via      domain.Channel
}

func permissionsOf(snapshot *policy.Snapshot, actor domain.Actor) permissions {
	return permissions{snapshot, snapshot.People[actor.Person], snapshot.Keys[actor.Key], actor.Via}
}

func (g *Gate) permissions(ctx context.Context, actor domain.Actor) (permissions, error) {
	snapshot, err := g.snapshots.Fresh(ctx)
	if err != nil {
		return permissions{}, err
	}
	s := permissionsOf(snapshot, actor)
	return s, s.check()
}

func (s permissions) check() error {
	switch {
	case s.key.Revoked:
		return errNoKey
	case !s.person.Active:
		return domain.Errorf(domain.CodeForbidden, "%s is deactivated.", s.person.Email)
	}
	return nil
}

func (s permissions) calls() bool { return s.key.Kind == domain.KeyCalls }

// knowsOf reports whether the actor may know that the request exists. scope says the same to the store.
func (s permissions) knowsOf(r domain.Request) bool {
	scope := s.scope(Filter{})
	return (scope.Key == "" || scope.Key == r.Key) && (scope.Person == "" || scope.Person == r.Person || s.passes(r))
}

func (s permissions) passes(r domain.Request) bool { return slices.Contains(r.Passers, s.person.Email) }

func (s permissions) scope(filter Filter) Filter {
	if s.calls() {
		filter.Key = s.key.Name
	}
	if s.person.Role == domain.RoleMember {
		filter.Person = s.person.Email
	}
	filter.Signer = Signer{Person: s.person.Email, Decides: s.whyNotDecide() == nil, Money: s.whyNotMoney() == nil, Modules: s.person.Modules}
	filter.Named = map[string][]domain.Email{}
	for _, word := range filter.Words {
		for email, person := range s.snapshot.People {
			if slices.ContainsFunc(append(strings.Fields(person.Name), person.Name), func(part string) bool { return strings.EqualFold(part, word) }) {
				filter.Named[word] = append(filter.Named[word], email)
			}
		}
	}
	return filter
}

// reads reports whether the actor may see more of the request than that it exists.
func (s permissions) reads(r domain.Request) bool {
	ownDraft := r.Kind == domain.KindDraft && r.Person == s.person.Email
	return ownDraft || s.person.Role.AtLeast(domain.RoleMember) && (s.person.Uses(r.Tool.Module()) || s.passes(r))
}

func (s permissions) whyNotDecide() *domain.Error {
	switch {
	case s.calls():
		return domain.Errorf(domain.CodeForbidden, "A key that calls tools can never decide.")
	case !s.person.Role.AtLeast(domain.RoleMember):
		return domain.Errorf(domain.CodeForbidden, "Your role does not allow signing.")
	}
	return nil
}

func (s permissions) whyNotDecideOn(r domain.Request) *domain.Error {
	if why := s.whyNotDecide(); why != nil || s.reads(r) {
		return why
	}
	return domain.Errorf(domain.CodeForbidden, "%s is outside the modules that you may use.", r.Tool)
}

func (s permissions) whyNotPass(r domain.Request) *domain.Error {
	if r.Kind != domain.KindGate || s.passes(r) {
		return nil
	}
	var names []string
	for _, passer := range r.Passers {
		names = append(names, s.snapshot.Label(passer))
	}
	return domain.Errorf(domain.CodeForbidden, "Only %s may pass this gate.", strings.Join(names, " or "))
}

func (s permissions) whyNotMoney() *domain.Error {
	switch settings := s.snapshot.Settings; {
	case !settings.SignsMoney(s.person.Role) && !settings.EditorsSignMoney:
		return domain.Errorf(domain.CodeForbidden, "Only the owner signs for money.")
	case !settings.SignsMoney(s.person.Role):
		return domain.Errorf(domain.CodeForbidden, "Your role does not allow signing for money.")
	case s.key.Kind == domain.KeyDecides:
		return domain.Errorf(domain.CodeForbidden, "This key was not made to sign for money.")
	}
	return nil
}

// Concerned lists who is to hear of a request: its person, and those who may sign it.
func Concerned(snapshot *policy.Snapshot, r domain.Request) (people []domain.Email) {
	for email, person := range snapshot.People {
		s := permissions{snapshot: snapshot, person: person}
		signs := s.knowsOf(r) && cmp.Or(s.whyNotDecideOn(r), s.whyNotPass(r)) == nil && (!r.Money || s.whyNotMoney() == nil)
		if person.Active && (email == r.Person || signs) {
			people = append(people, email)
		}
	}
	return people
}
