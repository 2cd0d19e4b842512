package people

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/people"
	"github.com/countersign/countersign/views/ui"
)

// Connect approves a key that "connect --url" has made on the visitor's machine.
// With none in the address, it says how to get one.
func (p Pages) Connect(v page.Visit) error {
	connection := workspace.Connection{
		Client:  v.QueryParam("client"),
		Person:  v.Person.Email,
		Machine: v.QueryParam("name"),
		KeyHash: v.QueryParam("hash"),
	}
	if connection.Client == "" && connection.KeyHash == "" {
		return v.Show(http.StatusOK, views.HowToConnect())
	}
	if err := connection.CheckLink(); err != nil {
		return err
	}
	view := func(f ui.Form) templ.Component { return views.Connect(connection, f) }
	return v.Edit(page.Editor{
		Values: page.FormValues("level", string(domain.LevelSemi)),
		View:   view,
		Save: func(in *page.Input) error {
			connection.Level = page.ReadIfGiven(in, "level", domain.ParseLevel)
			if in.Err != nil {
				return in.Err
			}
			if _, err := p.Workspace.Connect(v.Ctx(), v.Actor(), connection); err != nil {
				return err
			}
			return v.GoToDone(ui.Connected, "/keys")
		},
	})
}
