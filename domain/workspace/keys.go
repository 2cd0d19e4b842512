package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// operator acts from the server's command line, with the owner's rights.
var operator = domain.Actor{Via: domain.ViaCommand}

// CreateKey saves a key for the operator, and returns its token, which cannot be had again.
func (s *Service) CreateKey(ctx context.Context, key domain.Key) (token string, err error) {
	if key.Name, err = parseName[domain.KeyName](string(key.Name)); err != nil {
		return "", err
	}
	token = "cs_" + secret.NewToken()
	key.Hash = secret.Hash(token)
	_, err = s.change(ctx, operator, func(draft *domain.Workspace) error {
		if err := checkNewKey(draft, key); err != nil {
			return err
		}
		draft.Keys[key.Name] = key
		return nil
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// checkNewKey leaves the person's role alone: that is checked each time the key is used.
func checkNewKey(workspace *domain.Workspace, key domain.Key) error {
	_, taken := workspace.Keys[key.Name]
	_, isPerson := workspace.People[key.Person]
	_, isAgent := workspace.Agents[key.Agent]
	switch {
	case taken:
		return domain.Errorf(domain.CodeInvalid, "the key name %q is taken; names are never reused, even after a key is revoked", key.Name)
	case !isPerson:
		return domain.Errorf(domain.CodeNotFound, "there is no person %s", key.Person)
	case key.Agent != "" && key.Kind != domain.KeyCalls:
		return domain.Errorf(domain.CodeInvalid, "a key that calls tools for an agent can never decide")
	case key.Agent != "" && !isAgent:
		return domain.Errorf(domain.CodeNotFound, "there is no agent %q", key.Agent)
	}
	return nil
}

// RevokeKey ends a key for good, for the operator.
func (s *Service) RevokeKey(ctx context.Context, name domain.KeyName) error {
	_, err := s.change(ctx, operator, func(draft *domain.Workspace) error {
		key, found := draft.Keys[name]
		if !found {
			return domain.Errorf(domain.CodeNotFound, "there is no key %q", name)
		}
		key.Revoked = true
		draft.Keys[name] = key
		return nil
	})
	return err
}
