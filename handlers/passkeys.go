package handlers

import (
	"cmp"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

func (p Pages) keyring(v Visit) (k views.Keyring, err error) {
	if k.Passkeys, err = p.Passkeys.Of(v.ctx(), v.Person.Email); err != nil {
		return k, err
	}
	if k.Challenge, k.Off = p.Passkeys.NewChallenge(), p.Passkeys.MayChange(v.Session); k.Off == nil {
		k.Options, err = p.Passkeys.CreationOptions(v.Person.Email, k.Passkeys)
	}
	return k, err
}

// AddPasskey stores the one that the browser has just made.
func (p Pages) AddPasskey(v Visit) error {
	name, err := workspace.ParseName[string](cmp.Or(strings.TrimSpace(v.FormValue("name")), "Passkey"))
	if err != nil {
		return domain.Errorf(domain.CodeInvalid, "%v", err)
	}
	if err := p.Passkeys.Add(v.ctx(), v.actor(), v.Session, name, v.FormValue(views.PasskeyField)); err != nil {
		return err
	}
	return v.done(views.Saved, "/account")
}

// RemovePasskey takes one of the visitor's away.
func (p Pages) RemovePasskey(v Visit) error {
	if err := p.Passkeys.Remove(v.ctx(), v.actor(), v.Session, v.FormValue("id")); err != nil {
		return err
	}
	return v.done(views.Removed, "/account")
}
