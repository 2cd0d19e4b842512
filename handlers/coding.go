package handlers

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Connect approves a key that "connect --url" has made on the visitor's machine. With none in the address, it says how to get one.
func (p PeoplePages) Connect(v Visit) error {
	connection := workspace.Connection{Client: v.QueryParam("client"), Person: v.Person.Email, Machine: v.QueryParam("name"), KeyHash: v.QueryParam("hash")}
	if connection.Client == "" && connection.KeyHash == "" {
		return v.show(http.StatusOK, views.HowToConnect())
	}
	if err := connection.CheckLink(); err != nil {
		return err
	}
	view := func(f views.Form) templ.Component { return views.Connect(connection, f) }
	return v.edit(editor{values: formValues("level", string(domain.LevelSemi)), view: view, save: func(in *Input) error {
		if connection.Level = readIfGiven(in, "level", domain.ParseLevel); in.err != nil {
			return in.err
		}
		if _, err := p.Workspace.Connect(v.ctx(), v.actor(), connection); err != nil {
			return err
		}
		return v.goToDone(views.Connected, "/keys")
	}})
}
