package account

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/account"
)

// signersOf lists what can sign for a person without their password.
// Whoever had the password could have made any of it.
func (p Pages) signersOf(v page.Visit, person domain.Email) (signers views.Signers, err error) {
	snapshot, err := p.Workspace.Fresh(v.Ctx())
	if err != nil {
		return signers, err
	}
	for _, name := range slices.Sorted(maps.Keys(snapshot.Keys)) {
		if key := snapshot.Keys[name]; key.Person == person && (key.Kind.Decides() || key.Kind == domain.KeyApplies) &&
			!key.Revoked {
			signers.Keys = append(signers.Keys, key)
		}
	}
	contacts, err := p.Notices.ContactsOf(v.Ctx(), domain.Actor{Person: person})
	for _, contact := range contacts {
		if _, signsThere := contact.Channel.Chat(); signsThere {
			signers.Chats = append(signers.Chats, contact)
		}
	}
	return signers, err
}

// endSigners follows a new password, and ends all of them that the form did not say to keep.
func (p Pages) endSigners(v page.Visit, person domain.Email, in *page.Input) error {
	signers, err := p.signersOf(v, person)
	if err != nil {
		return err
	}
	actor := domain.Actor{Person: person, Via: domain.ViaBrowser, Address: v.RealIP()}
	for _, key := range signers.Keys {
		if slices.Contains(in.Values[views.KeepKeyField], string(key.Name)) {
			continue
		}
		if err := p.Workspace.RevokeKey(v.Ctx(), actor, key.Name); err != nil {
			return err
		}
	}
	for _, account := range signers.Chats {
		if in.On(views.KeepChatField(account.Channel)) {
			continue
		}
		if err := p.Notices.RemoveContact(v.Ctx(), actor, account.Channel, account.Address); err != nil {
			return err
		}
	}
	return p.Notices.DropLinkCodes(v.Ctx(), actor)
}
