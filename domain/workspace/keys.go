package workspace

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// CreateKey saves a key, and returns its token, which cannot be had again.
// Only the operator makes one for someone else.
func (s *Service) CreateKey(ctx context.Context, actor domain.Actor, key domain.Key) (token string, err error) {
	key.Hash = ""
	return s.createKey(ctx, actor, key, func(*domain.Workspace, domain.Person) error { return nil })
}

// WithSuffix makes a name for a key that nobody has named, since no name is used twice.
func WithSuffix(name string) domain.KeyName {
	return domain.KeyName(name + "-" + secret.NewToken()[:6])
}

func (s *Service) createKey(
	ctx context.Context,
	actor domain.Actor,
	key domain.Key,
	prepare func(*domain.Workspace, domain.Person) error,
) (token string, err error) {
	key.Name, err = ParseName[domain.KeyName](string(key.Name))
	if err != nil {
		return "", domain.InField("name", err)
	}
	if key.Hash == "" {
		token = "cs_" + secret.NewToken()
		key.Hash = secret.Hash(token)
	}
	err = s.changeAs(ctx, actor, domain.RightToLook, func(draft *domain.Workspace, by domain.Person) error {
		if actor != domain.Operator && key.Person != by.Email {
			return domain.Errorf(domain.CodeForbidden, "Everyone makes their own keys.")
		}
		if err := prepare(draft, by); err != nil {
			return err
		}
		if err := checkNewKey(draft, key); err != nil {
			return err
		}
		if err := checkRoomForKey(draft, actor, key.Person); err != nil {
			return err
		}
		draft.Keys[key.Name] = key
		return domain.InField("use", MayMakeKey(draft, by, key))
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Every replica holds every key in memory, and a revoked one stays, so that its name is never used again.
const maxWorkingKeys, maxKeysEver = 1000, 10_000

func checkRoomForKey(workspace *domain.Workspace, actor domain.Actor, person domain.Email) error {
	var working, ever int
	for _, key := range workspace.Keys {
		if key.Person == person {
			ever++
			if !key.Revoked {
				working++
			}
		}
	}
	switch {
	case working >= maxWorkingKeys:
		return domain.Errorf(
			domain.CodeInvalid,
			"%s has reached the limit of 1,000 keys and apps. Revoke some first.",
			person,
		)
	case ever >= maxKeysEver && actor != domain.Operator:
		return domain.Errorf(
			domain.CodeInvalid,
			"%s has reached the limit of 10,000 keys, counting revoked ones. "+
				"The server's operator can still make one, with “countersign key create”.",
			person,
		)
	}
	return nil
}

func checkNewKey(workspace *domain.Workspace, key domain.Key) error {
	_, taken := workspace.Keys[key.Name]
	_, isPerson := workspace.People[key.Person]
	_, isAgent := workspace.Agents[key.Agent]
	switch {
	case taken:
		return domain.InField(
			"name",
			domain.Errorf(
				domain.CodeInvalid,
				"the key name %q is taken; names are never reused, even after a key is revoked",
				key.Name,
			),
		)
	case slices.ContainsFunc(slices.Collect(maps.Values(workspace.Keys)), func(other domain.Key) bool { return other.Hash == key.Hash }):
		return domain.Errorf(
			domain.CodeAlreadyDecided, "This link has been used. To connect again, run the command again.",
		)
	case key.EndedBy(time.Now()):
		return InvalidAt("expires", "the key would have expired already: give a time that is still to come")
	case !isPerson:
		return domain.Errorf(domain.CodeNotFound, "there is no person %s", key.Person)
	case !workspace.People[key.Person].Active:
		return domain.Errorf(domain.CodeInvalid, "%s is deactivated", key.Person)
	case key.Agent != "" && key.Kind != domain.KeyCalls:
		return domain.Errorf(domain.CodeInvalid, "a key that calls tools for an agent can never decide")
	case key.Agent != "" && !isAgent:
		return domain.Errorf(domain.CodeNotFound, "there is no agent %q", key.Agent)
	case key.Kind == domain.KeyReadsLog,
		key.Kind == domain.KeyApplies: // not even the operator makes one that cannot work
		return domain.InField("use", MayMakeKey(workspace, workspace.People[key.Person], key))
	}
	return nil
}

// MayMakeKey says why not, if the person may not make such a key. Whatever it was
// made for, a key is also checked against its person's role each time that it is used.
func MayMakeKey(workspace *domain.Workspace, by domain.Person, key domain.Key) error {
	switch {
	case key.Agent != "" && !workspace.Agents[key.Agent].OpenToKeys && !by.Has(domain.RightToAgents):
		return domain.Errorf(
			domain.CodeForbidden,
			"Agent %s is not open to everyone's keys. An editor can open it.",
			key.Agent,
		)
	case key.Kind == domain.KeyReadsLog:
		return by.May(domain.RightToLog)
	case key.Kind == domain.KeyApplies:
		return by.May(domain.RightToApply)
	case key.Kind.Decides() && !by.Role.AtLeast(domain.RoleMember):
		return domain.Errorf(domain.CodeForbidden, "Your role does not allow signing.")
	case key.Kind == domain.KeyDecidesMoney && !workspace.MoneyRightOf(by).Any():
		return domain.Errorf(domain.CodeForbidden, "Your role does not allow signing for money.")
	}
	return nil
}

// RevokeKey ends a key for good.
func (s *Service) RevokeKey(ctx context.Context, actor domain.Actor, name domain.KeyName) error {
	return s.changeAs(ctx, actor, domain.RightToLook, func(draft *domain.Workspace, by domain.Person) error {
		key, err := Find(domain.NounKey, draft.Keys, name)
		if err != nil {
			return err
		}
		key.Revoked = true
		key.Disconnected = false
		draft.Keys[name] = key
		return MayRevoke(draft, by, key)
	})
}

// MayRevoke says why not, if the person may not revoke the key.
func MayRevoke(workspace *domain.Workspace, by domain.Person, key domain.Key) error {
	if key.Person == by.Email {
		return nil
	}
	return by.MayManage(workspace.People[key.Person])
}

// DisconnectApp revokes an app's key on the app's own word, or because its token was stolen.
// Unlike a person's revoking, that can be undone.
func (s *Service) DisconnectApp(ctx context.Context, actor domain.Actor, name domain.KeyName) error {
	_, err := s.change(ctx, actor, func(draft *domain.Workspace) error {
		if key := draft.Keys[name]; key.App != "" && !key.Revoked {
			key.Revoked = true
			key.Disconnected = true
			draft.Keys[name] = key
		}
		return nil
	})
	return err
}

// MayReconnect reports whether a person can give an app at this place the key that it had before, and so its rules.
func MayReconnect(workspace *domain.Workspace, by domain.Person, key domain.Key, place string) bool {
	_, hasAgent := workspace.Agents[key.Agent]
	return key.App == place && key.Person == by.Email && (!key.Revoked || key.Disconnected) && hasAgent &&
		MayMakeKey(workspace, by, key) == nil
}

// ReconnectApp starts a new connection of an app's key. The tokens of earlier ones stop working.
func (s *Service) ReconnectApp(
	ctx context.Context, actor domain.Actor, name domain.KeyName, place string,
) (key domain.Key, err error) {
	err = s.changeAs(ctx, actor, domain.RightToLook, func(draft *domain.Workspace, by domain.Person) error {
		key = draft.Keys[name]
		if !MayReconnect(draft, by, key, place) {
			return domain.InField(
				"use",
				domain.Errorf(
					domain.CodeForbidden,
					"That app cannot be connected again. Pick an agent, to connect it anew.",
				),
			)
		}
		key.Revoked = false
		key.Disconnected = false
		key.Reconnected++
		draft.Keys[name] = key
		return nil
	})
	return key, err
}

// ParseKeyExpiry reads a time from now, or a date in UTC.
func ParseKeyExpiry(text string) (time.Time, error) {
	if at, err := domain.ParseTime(text, time.UTC); err == nil {
		return at, nil
	}
	lasts, err := durationUpTo(10 * 365 * 24 * time.Hour)(text)
	if err != nil {
		return time.Time{}, domain.Errorf(
			domain.CodeInvalid,
			"%.80q is no expiry: write it as 90d, 12h or 2027-06-30",
			text,
		)
	}
	return time.Now().Add(time.Duration(lasts)).UTC().Truncate(time.Microsecond), nil
}
