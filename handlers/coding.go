package handlers

import (
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Connect approves a key that "connect --url" has made on the visitor's machine. With none in the address, it says how to get one.
func (p Pages) Connect(v Visit) error {
	connection := workspace.Connection{Client: v.QueryParam("client"), Person: v.Person.Email, Machine: v.QueryParam("name"), KeyHash: v.QueryParam("hash")}
	if connection.Client == "" && connection.KeyHash == "" {
		return p.show(v, http.StatusOK, views.HowToConnect())
	}
	if err := connection.CheckLink(); err != nil {
		return err
	}
	view := func(f views.Form) templ.Component { return views.Connect(connection, f) }
	return p.edit(v, editor{values: fields("level", string(domain.LevelSemi)), view: view, save: func(in *typed) error {
		if connection.Level = readIfGiven(in, "level", domain.ParseLevel); in.err != nil {
			return in.err
		}
		if _, err := p.Workspace.Connect(v.ctx(), v.actor(), connection); err != nil {
			return err
		}
		return v.done(views.Connected, "/keys")
	}})
}

// ToolTakes says which of a tool's arguments Countersign can read.
func (p Pages) ToolTakes(v Visit) error {
	tool, err := named(v, domain.NounTool, v.Workspace.Tools)
	if err != nil {
		return err
	}
	stored, parseArg := tool.Takes, workspace.ParseName[string]
	return p.edit(v, editor{
		values: fields("shell", stored.Shell, "path", strings.Join(stored.Path.Paths(), ", "), "patch", stored.Patch, "url", stored.URL, "cwd", stored.Cwd),
		mark:   workspace.MarkOf(stored),
		view:   func(f views.Form) templ.Component { return views.ToolTakes(tool, f) },
		save: func(in *typed) error {
			takes := domain.Takes{
				Shell: readIfGiven(in, "shell", parseArg), Path: domain.NewArgSet(readWords(in, "path", parseArg)),
				Patch: readIfGiven(in, "patch", parseArg), URL: readIfGiven(in, "url", parseArg), Cwd: readIfGiven(in, "cwd", parseArg),
			}
			if in.err != nil {
				return in.err
			}
			if err := p.Workspace.SetTakes(v.ctx(), v.actor(), tool.Name, in.seen(), takes); err != nil {
				return err
			}
			return v.done(views.Saved, views.About("/module", tool.Name.Module()))
		},
	})
}
