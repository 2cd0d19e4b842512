package handlers

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Sheet shows a module's tools, and saves their lines.
func (p ModulesPages) Sheet(v Visit) error {
	module, err := named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	stored, values := workspace.SheetOf(v.Workspace.Workspace, module.Name), url.Values{}
	for tool, line := range stored {
		maps.Copy(values, formValues(views.SheetField("class", tool), string(line.Class), views.SheetField("mode", tool), string(line.Mode),
			views.SheetField("outside", tool), checkbox(line.Outside)))
	}
	return v.edit(editor{
		values: values, etag: workspace.ETagOf(stored),
		view: func(f views.Form) templ.Component { return views.Sheet(p.moduleOf(v, module), f) },
		save: func(in *Input) error {
			lines := workspace.Sheet{}
			for _, tool := range readAll(in, "tool", domain.ParseToolName) {
				lines[tool] = readLine(in, tool, stored[tool])
			}
			if in.err != nil {
				return in.err
			}
			if err := p.Workspace.SaveSheet(v.ctx(), v.actor(), module.Name, in.seen(), lines); err != nil {
				return err
			}
			return v.goToDone(views.Saved, views.About("/module", module.Name))
		},
	})
}

// readLine counts a class that was changed as confirmed.
func readLine(in *Input, tool domain.ToolName, stored workspace.Line) workspace.Line {
	line := workspace.Line{
		Class:   readField(in, views.SheetField("class", tool), domain.ParseClass),
		Mode:    readField(in, views.SheetField("mode", tool), workspace.ParseMode),
		Outside: in.on(views.SheetField("outside", tool)),
	}
	line.Confirmed = stored.Confirmed || line.Class != stored.Class || in.on(views.SheetField("confirmed", tool)) || in.Has("confirm")
	return line
}

// AcceptChange pins the changed definition that the sheet showed.
func (p ModulesPages) AcceptChange(v Visit) error {
	tool := domain.ToolName(v.QueryParam("name"))
	if err := p.Workspace.AcceptChange(v.ctx(), v.actor(), tool, v.FormValue("mark")); err != nil {
		return err
	}
	return v.goToDone(views.Saved, views.About("/module", tool.Module()))
}

// PlaceTool puts a caller-run tool into its module, from the module's page or from a card.
func (p ModulesPages) PlaceTool(v Visit) error {
	return v.edit(editor{view: views.PlaceTool, save: func(in *Input) error {
		tool := readField(in, "tool", domain.ParseToolName)
		if module := domain.ModuleName(in.Get("module")); module != "" && !strings.EqualFold(string(tool.Module()), string(module)) {
			tool = module.Tool(string(tool))
		}
		if in.Get("class") == "" {
			in.fail("class", errors.New("choose what the tool does"))
		}
		class := readField(in, "class", domain.ParseClass)
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.PlaceTool(v.ctx(), v.actor(), tool, class, in.on("outside")); err != nil {
			return err
		}
		if request := domain.RequestID(url.PathEscape(in.Get("request"))); request != "" {
			return v.goToDone(views.Placed, request.Path())
		}
		return v.goToDone(views.Placed, views.About("/module", cmp.Or(v.Workspace.ModuleLike(tool.Module()).Name, tool.Module())))
	}})
}

// RemoveTool says what that affects, and then does it.
func (p ModulesPages) RemoveTool(v Visit) error {
	tool := domain.ToolName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.ToolRemoval(tool), views.Removal{What: "tool " + string(tool), Section: "/modules", Back: views.About("/module", tool.Module())}, &gate.Match{Tool: tool})
}
