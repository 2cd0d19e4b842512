package handlers

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// ToolTakes says which of a tool's arguments Countersign can read.
func (p ModulesPages) ToolTakes(v Visit) error {
	tool, err := named(v, domain.NounTool, v.Workspace.Tools)
	if err != nil {
		return err
	}
	stored, parseArg := tool.Takes, workspace.ParseName[string]
	return v.edit(editor{
		values: formValues("shell", stored.Shell, "path", strings.Join(stored.Path.Paths(), ", "), "patch", stored.Patch, "url", stored.URL, "cwd", stored.Cwd),
		etag:   workspace.ETagOf(stored),
		view:   func(f views.Form) templ.Component { return views.ToolTakes(tool, f) },
		save: func(in *Input) error {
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
			return v.goToDone(views.Saved, views.About("/module", tool.Name.Module()))
		},
	})
}
