package handlers

import (
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

const limitsPage = "/money/limits"

// Limits lists the money tools, who signs for money, and the caps.
func (p MoneyPages) Limits(v Visit) error {
	if err := gate.MaySeeTotals(v.Workspace.Workspace, v.Person); err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Limits())
}

// NewMoneySigner lets a group or a person sign for money.
func (p MoneyPages) NewMoneySigner(v Visit) error {
	return p.editMoneySigner(v, domain.MoneySigner{}, workspace.AsNew)
}

// MoneySigner changes their limit.
func (p MoneyPages) MoneySigner(v Visit) error {
	who := domain.Who(v.QueryParam("name"))
	signer, etag, err := opened(v, domain.NounMoneySigner, v.Workspace.MoneySigners, who, domain.MoneySigner{Who: who})
	if err != nil {
		return err
	}
	return p.editMoneySigner(v, signer, etag)
}

func (p MoneyPages) editMoneySigner(v Visit, stored domain.MoneySigner, etag workspace.ETag) error {
	view := func(f views.Form) templ.Component { return views.MoneySigner(stored, f) }
	upTo := workspace.LimitsAsTyped(stored.UpTo)
	if upTo == "" && etag != workspace.AsNew {
		upTo = "any"
	}
	return v.edit(editor{values: formValues("up_to", upTo), etag: etag, view: view, save: func(in *Input) error {
		signer := domain.MoneySigner{Who: stored.Who}
		if signer.Who == "" {
			signer.Who = readField(in, "who", domain.ParseWho)
		}
		signer.UpTo = readField(in, "up_to", workspace.ParseRight).UpTo
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.SaveMoneySigner(v.ctx(), v.actor(), in.seen(), signer); err != nil {
			return err
		}
		return v.goToDone(views.Saved, limitsPage)
	}})
}

// RemoveMoneySigner takes them off the list.
func (p MoneyPages) RemoveMoneySigner(v Visit) error {
	who := domain.Who(v.QueryParam("name"))
	asked := views.Removal{What: v.Workspace.WhoLabel(who) + " from those who sign for money", Section: limitsPage, Back: views.About("/money/signer", who)}
	return p.Removals.remove(v, workspace.MoneySignerRemoval(who), asked, nil)
}

// NewCap adds a cap.
func (p MoneyPages) NewCap(v Visit) error {
	return p.editCap(v, domain.Cap{For: domain.Subject{Kind: domain.ForEveryone}, Per: domain.PerDay}, workspace.AsNew)
}

// Cap changes one.
func (p MoneyPages) Cap(v Visit) error {
	name := domain.CapName(v.QueryParam("name"))
	stored, etag, err := opened(v, domain.NounCap, v.Workspace.Caps, name, domain.Cap{Name: name})
	if err != nil {
		return err
	}
	return p.editCap(v, stored, etag)
}

func (p MoneyPages) editCap(v Visit, stored domain.Cap, etag workspace.ETag) error {
	values := formValues("max", workspace.LimitsAsTyped(stored.Max), "per", string(stored.Per), "for", stored.For.String(), "each", checkbox(stored.Each != ""))
	if stored.Tool != "" {
		values.Set("tool", views.AboutTool+string(stored.Tool))
	} else if stored.Module != "" {
		values.Set("tool", views.AboutModule+string(stored.Module))
	}
	return v.edit(editor{values: values, etag: etag, view: func(f views.Form) templ.Component { return views.Cap(stored, f) }, save: func(in *Input) error {
		c := readCap(in, stored.Name)
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.SaveCap(v.ctx(), v.actor(), in.seen(), c); err != nil {
			return inField(err, "module", "tool")
		}
		return v.goToDone(views.Saved, limitsPage)
	}})
}

func readCap(in *Input, name domain.CapName) domain.Cap {
	c := domain.Cap{Name: name}
	if name == "" {
		c.Name = readField(in, "name", workspace.ParseName[domain.CapName])
	}
	if tool, isTool := strings.CutPrefix(in.Get("tool"), views.AboutTool); isTool {
		c.Tool = domain.ToolName(tool)
	} else if module, isModule := strings.CutPrefix(in.Get("tool"), views.AboutModule); isModule {
		c.Module = domain.ModuleName(module)
	} else {
		in.fail("tool", errors.New("choose the tool or the module that the cap is on"))
	}
	c.Max, c.Per, c.For = readField(in, "max", workspace.ParseLimits), readField(in, "per", domain.ParsePeriod), readField(in, "for", domain.ParseSubject)
	if in.on("each") {
		c.Each = domain.EachPayee
	}
	return c
}

// RemoveCap removes one.
func (p MoneyPages) RemoveCap(v Visit) error {
	name := domain.CapName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.CapRemoval(name), views.Removal{What: "the cap " + string(name), Section: limitsPage, Back: views.About("/cap", name)}, nil)
}
