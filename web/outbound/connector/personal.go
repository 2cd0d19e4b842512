package connector

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
)

// A person's own link is made by their first call, and goes once it is idle.
const (
	idleLimit        = time.Hour
	maxPersonalLinks = 100 // each may be a program, such as a browser
)

func sameCredentials(a, b domain.SignIn) bool { return a.Grant == b.Grant && a.Token == b.Token }

// ownSignIn gives the person's credentials that a link signs in with, if any. A standing link that has
// nothing borrows an owner's, or else the earliest. It only lists tools with them.
func (k linkKey) ownSignIn(workspace *domain.Workspace) domain.SignIn {
	switch module := workspace.Modules[k.module]; {
	case k.person != "":
		return workspace.SignIns[domain.SignInOf(k.person, k.module)]
	case module.Credentials != domain.Personal || module.Grant != "" || module.Headers != "":
		return domain.SignIn{}
	}
	rank := func(s domain.SignIn) int { return slices.Index(domain.Roles(), workspace.People[s.Person].Role) }
	given := slices.DeleteFunc(
		slices.Collect(maps.Values(workspace.SignIns)),
		func(s domain.SignIn) bool { return s.Module != k.module },
	)
	if len(given) == 0 {
		return domain.SignIn{}
	}
	return slices.MinFunc(given, func(a, b domain.SignIn) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID))
	})
}

// linkFor gives the link that a person's calls go over.
func (p *Pool) linkFor(workspace *domain.Workspace, name domain.ModuleName, person domain.Email) (*link, error) {
	standing, err := p.linkTo(workspace, name)
	module := workspace.Modules[name]
	key := linkKey{name, person}
	switch {
	case err != nil || !module.ForEachPerson():
		return standing, err
	case person == "", module.Credentials == domain.Personal && key.ownSignIn(workspace).ID == "":
		return nil, errNotSignedIn
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// The call may have been judged in an earlier workspace, and must not bring back what has been taken away since.
	if p.ctx.Err() != nil || !key.wantedIn(p.followed) || !p.followed.Modules[name].Same(module.Endpoint) ||
		!sameCredentials(key.ownSignIn(p.followed), key.ownSignIn(workspace)) {
		return nil, errReplaced
	}
	if p.links[key] == nil {
		if !p.makeRoom() {
			return nil, errCrowded
		}
		p.working.Go(p.addLink(key).endWhenIdle)
	}
	p.links[key].usedAt = time.Now()
	return p.links[key], nil
}

// makeRoom ends the link that has been idle for longest, if there are too many.
func (p *Pool) makeRoom() bool {
	personal := slices.DeleteFunc(slices.Collect(maps.Values(p.links)), func(l *link) bool { return l.person == "" })
	if len(personal) < maxPersonalLinks {
		return true
	}
	slices.SortFunc(personal, func(a, b *link) int { return a.usedAt.Compare(b.usedAt) })
	return slices.ContainsFunc(personal, func(l *link) bool { return p.endIfIdle(l, time.Minute) })
}

func (p *Pool) endIfIdle(l *link, idleFor time.Duration) bool {
	if s := l.current.Load(); l.ctx.Err() != nil || time.Since(l.usedAt) < idleFor || s.usable() && s.conn.Busy() {
		return false
	}
	l.retire()
	delete(p.links, l.linkKey)
	return true
}

func (l *link) endWhenIdle() {
	defer l.hangUp()
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-time.After(idleLimit / 10):
			l.pool.mu.Lock()
			l.pool.endIfIdle(l, idleLimit)
			l.pool.mu.Unlock()
		}
	}
}
