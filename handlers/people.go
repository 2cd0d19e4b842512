package handlers

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// People lists them.
func (p PeoplePages) People(v Visit) error {
	withPassword, err := p.Accounts.WithPassword(v.ctx(), v.actor())
	withIdentity, failed := p.withIdentity(v)
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	return v.show(http.StatusOK, views.People(append(withPassword, withIdentity...)))
}

// NewPerson adds someone, and invites them: with a link to choose a password, unless they have single sign-on.
func (p PeoplePages) NewPerson(v Visit) error {
	return v.edit(editor{values: formValues("role", string(domain.RoleMember)), view: views.NewPerson, save: func(in *Input) error {
		email := readField(in, "email", domain.ParseEmail)
		if err := p.savePerson(v, in, email); err != nil {
			return err
		}
		if !v.Workspace.Settings.SSO.On() {
			return p.showLink(v, notify.Invited, email)
		}
		if err := p.mailLink(v, notify.Invited, email, ""); err != nil {
			return err
		}
		return v.goToDone(views.Invited, views.About("/person", email))
	}})
}

func (p PeoplePages) savePerson(v Visit, in *Input, email domain.Email) error {
	person := domain.Person{
		Email: email, Name: readIfGiven(in, "name", workspace.ParseName[string]), Role: readField(in, "role", domain.ParseRole),
		Modules: readAll(in, "modules", workspace.ParseModuleName), Active: !in.on("deactivated"),
	}
	if in.err != nil {
		return in.err
	}
	return p.Workspace.SavePerson(v.ctx(), v.actor(), in.seen(), person)
}

// Person changes someone.
func (p PeoplePages) Person(v Visit) error {
	person, err := named(v, domain.NounPerson, v.Workspace.People)
	if err != nil {
		return err
	}
	withIdentity, err := p.withIdentity(v)
	if err != nil {
		return err
	}
	unconfirmed, err := p.Passkeys.Unconfirmed(v.ctx(), person.Email)
	if err != nil {
		return err
	}
	values := formValues("name", person.Name, "role", string(person.Role), "deactivated", checkbox(!person.Active))
	values["modules"] = texts(person.Modules)
	return v.edit(editor{
		values: values, etag: workspace.ETagOf(person),
		view: func(f views.Form) templ.Component {
			return views.Person(person, slices.Contains(withIdentity, person.Email), unconfirmed, f)
		},
		save: func(in *Input) error {
			if err := p.savePerson(v, in, person.Email); err != nil {
				return err
			}
			if person.Email == v.Person.Email {
				return v.goToDone(views.Saved, "/account") // they may have just given up this page
			}
			return v.goToDone(views.Saved, "/people")
		},
	})
}

// PasswordLink makes a new link for someone.
func (p PeoplePages) PasswordLink(v Visit) error {
	return p.showLink(v, notify.Reset, domain.Email(v.QueryParam("name")))
}

func (p PeoplePages) showLink(v Visit, kind notify.Kind, person domain.Email) error {
	link, err := p.Accounts.NewLink(v.ctx(), v.actor(), account.ForPassword, person)
	if err == nil {
		err = p.mailLink(v, kind, person, link)
	}
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Invitation(person, link.URL(v.Site.PublicURL)))
}

func (p PeoplePages) mailLink(v Visit, kind notify.Kind, person domain.Email, link account.LinkToken) error {
	if !v.Workspace.Settings.Offers(domain.ChannelMail) {
		return nil
	}
	return p.Notices.MailLink(v.ctx(), kind, person, link.URL(v.Site.PublicURL))
}

// ConfirmPasskey is the owner's word for someone's first passkey.
func (p PeoplePages) ConfirmPasskey(v Visit) error {
	if err := p.Passkeys.Confirm(v.ctx(), v.actor(), v.FormValue("id")); err != nil {
		return err
	}
	return v.goToDone(views.Saved, views.About("/person", v.QueryParam("name")))
}

// ForgetIdentity unties a person from their account at the provider.
func (p PeoplePages) ForgetIdentity(v Visit) error {
	person := domain.Email(v.QueryParam("name"))
	if err := p.SSO.Forget(v.ctx(), v.actor(), person); err != nil {
		return err
	}
	return v.goToDone(views.Saved, views.About("/person", person))
}

func (p PeoplePages) withIdentity(v Visit) ([]domain.Email, error) {
	if !v.Workspace.Settings.SSO.On() {
		return nil, nil
	}
	return p.SSO.WithIdentity(v.ctx(), v.actor())
}
