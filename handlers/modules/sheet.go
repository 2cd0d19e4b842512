package modules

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
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/modules"
	"github.com/countersign/countersign/views/ui"
)

// Sheet shows a module's tools, and saves their lines.
func (p Pages) Sheet(v page.Visit) error {
	module, err := page.Named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	stored := workspace.SheetOf(v.Workspace.Workspace, module.Name)
	values := url.Values{}
	for tool, line := range stored {
		maps.Copy(
			values,
			page.FormValues(
				views.SheetField("class", tool),
				string(line.Class),
				views.SheetField("mode", tool),
				string(line.Mode),
				views.SheetField("outside", tool),
				page.Checkbox(line.Outside),
			),
		)
	}
	return v.Edit(page.Editor{
		Values: values,
		ETag:   workspace.ETagOf(stored),
		View:   func(f ui.Form) templ.Component { return views.Sheet(p.moduleOf(v, module), f) },
		Save: func(in *page.Input) error {
			lines := workspace.Sheet{}
			for _, tool := range page.ReadAll(in, "tool", domain.ParseToolName) {
				lines[tool] = readLine(in, tool, stored[tool])
			}
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.SaveSheet(v.Ctx(), v.Actor(), module.Name, in.Seen(), lines); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, ui.About("/module", module.Name))
		},
	})
}

// readLine counts a class that was changed as confirmed.
func readLine(in *page.Input, tool domain.ToolName, stored workspace.Line) workspace.Line {
	line := workspace.Line{
		Class:   page.ReadField(in, views.SheetField("class", tool), domain.ParseClass),
		Mode:    page.ReadField(in, views.SheetField("mode", tool), workspace.ParseMode),
		Outside: in.On(views.SheetField("outside", tool)),
	}
	line.Confirmed = stored.Confirmed || line.Class != stored.Class || in.On(views.SheetField("confirmed", tool)) ||
		in.Has("confirm")
	return line
}

// AcceptChange pins the changed definition that the sheet showed.
func (p Pages) AcceptChange(v page.Visit) error {
	tool := domain.ToolName(v.QueryParam("name"))
	if err := p.Workspace.AcceptChange(v.Ctx(), v.Actor(), tool, v.FormValue("mark")); err != nil {
		return err
	}
	return v.GoToDone(ui.Saved, ui.About("/module", tool.Module()))
}

// PlaceTool puts a caller-run tool into its module, from the module's page or from a card.
func (p Pages) PlaceTool(v page.Visit) error {
	return v.Edit(page.Editor{
		View: views.PlaceTool,
		Save: func(in *page.Input) error {
			tool := page.ReadField(in, "tool", domain.ParseToolName)
			module := domain.ModuleName(in.Get("module"))
			if module != "" && !strings.EqualFold(string(tool.Module()), string(module)) {
				tool = module.Tool(string(tool))
			}
			if in.Get("class") == "" {
				in.Fail("class", errors.New("choose what the tool does"))
			}
			class := page.ReadField(in, "class", domain.ParseClass)
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.PlaceTool(v.Ctx(), v.Actor(), tool, class, in.On("outside")); err != nil {
				return err
			}
			if request := domain.RequestID(url.PathEscape(in.Get("request"))); request != "" {
				return v.GoToDone(ui.Placed, request.Path())
			}
			return v.GoToDone(
				ui.Placed,
				ui.About("/module", cmp.Or(v.Workspace.ModuleLike(tool.Module()).Name, tool.Module())),
			)
		},
	})
}

// RemoveTool says what that affects, and then does it.
func (p Pages) RemoveTool(v page.Visit) error {
	tool := domain.ToolName(v.QueryParam("name"))
	return p.Removals.Remove(
		v,
		workspace.ToolRemoval(tool),
		confirm.Removal{What: "tool " + string(tool), Section: "/modules", Back: ui.About("/module", tool.Module())},
		&gate.Match{Tool: tool},
	)
}
