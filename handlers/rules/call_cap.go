package rules

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/rules"
	"github.com/countersign/countersign/views/ui"
)

// NewCallCap adds a cap on calls.
func (p Pages) NewCallCap(v page.Visit) error {
	counted := domain.CountedCalls{
		For:   domain.Subject{Kind: domain.ForEveryone},
		Class: domain.ClassWrite,
		Per:   domain.PerHour,
	}
	return p.editCallCap(v, domain.CallCap{CountedCalls: counted}, workspace.AsNew)
}

// CallCap changes one.
func (p Pages) CallCap(v page.Visit) error {
	name := domain.CapName(v.QueryParam("name"))
	stored, etag, err := page.Opened(v, domain.NounCallCap, v.Workspace.CallCaps, name, domain.CallCap{Name: name})
	if err != nil {
		return err
	}
	return p.editCallCap(v, stored, etag)
}

func (p Pages) editCallCap(v page.Visit, stored domain.CallCap, etag workspace.ETag) error {
	values := page.FormValues("for", stored.For.String(), "class", string(stored.Class), "per", string(stored.Per))
	values.Set("max_calls", page.UnlessZero(stored.MaxCalls))
	if stored.Tool != "" {
		values.Set("tool", ui.AboutTool+string(stored.Tool))
	} else if stored.Module != "" {
		values.Set("tool", views.AboutModule+string(stored.Module))
	}
	return v.Edit(page.Editor{
		Values: values,
		ETag:   etag,
		View:   func(f ui.Form) templ.Component { return views.CallCap(stored, f) },
		Save: func(in *page.Input) error {
			c := readCallCap(in, stored.Name)
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.SaveCallCap(v.Ctx(), v.Actor(), in.Seen(), c); err != nil {
				return page.InField(err, "module", "tool")
			}
			return v.GoToDone(ui.Saved, "/rules")
		},
	})
}

func readCallCap(in *page.Input, name domain.CapName) domain.CallCap {
	c := domain.CallCap{Name: name}
	c.For = page.ReadField(in, "for", domain.ParseCallers)
	c.Class = page.ReadIfGiven(in, "class", domain.ParseClass)
	if tool, isTool := strings.CutPrefix(in.Get("tool"), ui.AboutTool); isTool {
		c.Tool = domain.ToolName(tool)
	} else {
		c.Module = domain.ModuleName(strings.TrimPrefix(in.Get("tool"), views.AboutModule))
	}
	c.MaxCalls = page.ReadField(in, "max_calls", workspace.ParseCalls)
	c.Per = page.ReadField(in, "per", domain.ParseCallPeriod)
	return c
}

// RemoveCallCap removes one.
func (p Pages) RemoveCallCap(v page.Visit) error {
	name := domain.CapName(v.QueryParam("name"))
	asked := confirm.Removal{What: "this cap", Section: "/rules", Back: ui.About("/call-cap", name)}
	return p.Removals.Remove(v, workspace.CallCapRemoval(name), asked, nil)
}
