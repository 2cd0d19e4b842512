package handlers

import (
	"cmp"
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Groups lists them.
func (p PeoplePages) Groups(v Visit) error { return v.show(http.StatusOK, views.Groups()) }

// NewGroup adds one.
func (p PeoplePages) NewGroup(v Visit) error { return p.editGroup(v, domain.Group{}, workspace.AsNew) }

// Group changes one's members.
func (p PeoplePages) Group(v Visit) error {
	name := domain.GroupName(v.QueryParam("name"))
	group, etag, err := opened(v, domain.NounGroup, v.Workspace.Groups, name, domain.Group{Name: name})
	if err != nil {
		return err
	}
	return p.editGroup(v, group, etag)
}

func (p PeoplePages) editGroup(v Visit, stored domain.Group, etag workspace.ETag) error {
	view := func(f views.Form) templ.Component { return views.Group(stored, f) }
	values := formValues("from_sso", stored.FromSSO, "slack_channel", stored.SlackChannel)
	values["members"] = texts(stored.Members)
	return v.edit(editor{values: values, etag: etag, view: view, save: func(in *Input) error {
		group := domain.Group{
			Name: stored.Name, Members: readAll(in, "members", domain.ParseEmail),
			FromSSO: readIfGiven(in, "from_sso", workspace.ParseName[string]), SlackChannel: readIfGiven(in, "slack_channel", workspace.ParseSlackChannel),
		}
		if group.Name == "" {
			group.Name = readField(in, "name", workspace.ParseName[domain.GroupName])
		}
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.SaveGroup(v.ctx(), v.actor(), in.seen(), group); err != nil {
			return err
		}
		return v.goToDone(views.Saved, "/groups")
	}})
}

// RemoveGroup removes one that nothing names.
func (p PeoplePages) RemoveGroup(v Visit) error {
	name := domain.GroupName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.GroupRemoval(name), views.Removal{What: name.Who().Label(), Section: "/groups", Back: views.About("/group", name)}, nil)
}

// Away sets or ends someone's absence.
func (p PeoplePages) Away(v Visit) error {
	person, err := named(v, domain.NounPerson, v.Workspace.People)
	if err != nil {
		return err
	}
	back := "/account"
	if person.Email != v.Person.Email {
		if err := v.Person.MayManage(person); err != nil {
			return err
		}
		back = views.About("/person", person.Email)
	}
	return v.edit(editor{
		values: formValues("from", string(person.Away.From), "to", string(person.Away.To), "cover", string(person.Away.Cover)),
		etag:   workspace.ETagOf(person.Away),
		view:   func(f views.Form) templ.Component { return views.Away(person, back, f) },
		save: func(in *Input) error {
			var away domain.Absence
			if !in.on("end") {
				away = domain.Absence{From: readField(in, "from", domain.ParseDate), To: readField(in, "to", domain.ParseDate), Cover: readIfGiven(in, "cover", domain.ParseEmail)}
			}
			if err := cmp.Or(in.err, in.unchanged(workspace.ETagOf(person.Away))); err != nil {
				return err
			}
			if err := p.Workspace.SetAway(v.ctx(), v.actor(), person.Email, away); err != nil {
				return err
			}
			return v.goToDone(views.Saved, back)
		},
	})
}

// Vouch is the owner's word that only the person themselves has their password.
func (p PeoplePages) Vouch(v Visit) error {
	person := domain.Email(v.QueryParam("name"))
	if err := p.Workspace.Vouch(v.ctx(), v.actor(), person); err != nil {
		return err
	}
	return v.goToDone(views.Saved, views.About("/person", person))
}
