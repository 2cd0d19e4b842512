package file

import (
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
)

func (m *merger) mergePeople() {
	hadOwner := len(m.draft.Owners()) > 0
	for _, e := range m.root.entries("people", "a person", "email", "name", "role", "modules", "active", "away") {
		var email domain.Email
		if !need(e, "email", &email, domain.ParseEmail) || !m.claim(e, domain.NounPerson, string(email)) {
			continue
		}
		person, known := m.draft.People[email]
		if known {
			read(e, "role", &person.Role, domain.ParseRole)
		} else {
			person = domain.Person{Email: email, Active: true}
			need(e, "role", &person.Role, domain.ParseRole)
		}
		readOrClear(e, "name", &person.Name, workspace.ParseName)
		readList(e, "modules", &person.Modules, workspace.ParseModuleName)
		if active := true; read(e, "active", &active, workspace.ParseSwitch) {
			person = person.SetByHand(active)
		}
		readAway(e, &person.Away)
		m.repeated[named{domain.NounPerson, string(email)}] = person.Away == m.draft.People[email].Away
		m.draft.People[email] = person
	}
	if hadOwner && len(m.draft.Owners()) == 0 {
		m.add(m.root.lineOf("people"), "%v", workspace.ErrLastOwner)
	}
}
