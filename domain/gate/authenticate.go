package gate

import (
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

var (
	errNoKey = domain.Errorf(
		domain.CodeUnauthorized,
		"There is no such key, or it has been revoked. Send one as “Authorization: Bearer KEY”.",
	)
	errDecidesKey = domain.Errorf(domain.CodeForbidden, "A key that decides can never call tools.")
)

// Authenticate finds whose key a token is, if it calls or decides. It may be a moment behind, as every
// method that takes the actor looks again.
func (g *Gate) Authenticate(ctx context.Context, token string, via domain.Via, address string) (domain.Actor, error) {
	return g.AuthenticateFor(ctx, token, via, address, domain.KeyCalls, domain.KeyDecides, domain.KeyDecidesMoney)
}

// AuthenticateFor admits only keys of some kinds.
func (g *Gate) AuthenticateFor(
	ctx context.Context, token string, via domain.Via, address string, kinds ...domain.KeyKind,
) (domain.Actor, error) {
	if token == "" {
		return domain.Actor{}, errNoKey
	}
	hash := secret.Hash(token)
	actor, err := g.admit(ctx, via, address, func(s *policy.Snapshot) (domain.Key, bool) { return s.KeyByHash(hash) })
	if kind := g.snapshots.Cached().Keys[actor.Key].Kind; err == nil && !slices.Contains(kinds, kind) {
		return domain.Actor{}, domain.Errorf(
			domain.CodeForbidden,
			"That key was made for something else: its kind is “%s”.", kind,
		)
	}
	return actor, err
}

// AdmitApp is Authenticate for a connected app, whose token has been found to stand for this key.
func (g *Gate) AdmitApp(ctx context.Context, name domain.KeyName, address string) (domain.Actor, error) {
	return g.admit(
		ctx,
		domain.ViaMCP,
		address,
		func(s *policy.Snapshot) (domain.Key, bool) { return s.Keys[name], s.Keys[name].App != "" },
	)
}

func (g *Gate) admit(
	ctx context.Context, via domain.Via, address string, find func(*policy.Snapshot) (domain.Key, bool),
) (domain.Actor, error) {
	key, found := find(g.snapshots.Cached())
	if !found {
		snapshot, err := g.snapshots.Fresh(ctx)
		if err != nil {
			return domain.Actor{}, err
		}
		key, found = find(snapshot)
	}
	if !found || key.Revoked {
		return domain.Actor{}, errNoKey
	}
	if key.EndedBy(g.now()) {
		return domain.Actor{}, domain.Errorf(
			domain.CodeUnauthorized,
			"The key %s expired on %s. Make a new one.",
			key.Name,
			domain.Moment(key.Expires),
		)
	}
	g.noteUse(ctx, key.Name)
	return domain.Actor{Person: key.Person, Key: key.Name, Via: via, Address: address}, nil
}

// MayCall refuses an actor who is no calling key.
func (g *Gate) MayCall(actor domain.Actor) error { return mayCall(g.snapshots.Cached(), actor) }

func mayCall(snapshot *policy.Snapshot, actor domain.Actor) error {
	switch key, found := snapshot.Keys[actor.Key]; {
	case !found || key.Revoked:
		return errNoKey
	case key.Kind != domain.KeyCalls:
		return errDecidesKey
	}
	return nil
}

// snapshotFor gives the latest workspace, in which the actor is a calling key.
func (g *Gate) snapshotFor(ctx context.Context, actor domain.Actor) (*policy.Snapshot, error) {
	snapshot, err := g.snapshots.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return snapshot, mayCall(snapshot, actor)
}
