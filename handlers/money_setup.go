package handlers

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// SetUpMoney asks a few questions about a money tool: what it pays, who signs, and within what limits.
func (p MoneyPages) SetUpMoney(v Visit) error {
	tool, err := named(v, domain.NounTool, v.Workspace.Tools)
	if err != nil {
		return err
	}
	stored := workspace.MoneySetupOf(v.Workspace.Workspace, tool.Name)
	shown := stored
	if stored.Takes.Amount == "" {
		shown.Takes = policy.ProposeTakes(tool.Pinned)
	}
	view := func(f views.Form) templ.Component { return views.MoneySetup(tool, f) }
	return v.edit(editor{values: setupFields(shown), etag: workspace.ETagOf(stored), view: view, save: func(in *Input) error {
		if in.on(views.RedrawField) {
			return v.show(http.StatusOK, view(views.Form{Values: in.Values}))
		}
		setup := readMoneySetup(in, len(stored.Routes))
		if err := cmp.Or(in.unchanged(workspace.ETagOf(stored)), in.err); err != nil { // it may have been for other rules
			return err
		}
		if err := p.Workspace.SetUpMoney(v.ctx(), v.actor(), tool.Name, in.seen(), setup); err != nil {
			return inField(err, "tool", "amount")
		}
		return v.goToDone(views.Saved, limitsPage)
	}})
}

func setupFields(setup workspace.MoneySetup) url.Values {
	takes := setup.Takes
	values := formValues("amount", takes.Amount, "currency", takes.Currency, "minor_units", cmp.Or(string(takes.MinorUnits), "no"), "payee", takes.Payee,
		"max", workspace.LimitsAsTyped(setup.Max), "per", string(setup.Per), "context", setup.Context.Tool)
	for i, route := range setup.Routes {
		values[workspace.RouteField("signers", i)] = texts(route.Signers)
		values.Set(workspace.RouteField("signatures", i), strconv.Itoa(route.Signatures))
		values.Set(workspace.RouteField("not_own", i), ownAsTyped(route.NotOwn, route.SignsOwn))
	}
	for _, pair := range setup.Context.Args.Pairs() {
		values.Set(views.LookupField+pair.Name, pair.Value.Text)
	}
	return values
}

func readMoneySetup(in *Input, routes int) workspace.MoneySetup {
	parseArg := workspace.ParseName[string]
	setup := workspace.MoneySetup{
		Takes: domain.Takes{
			Amount: readIfGiven(in, "amount", parseArg), Currency: readIfGiven(in, "currency", parseArg),
			MinorUnits: readIfGiven(in, "minor_units", workspace.ParseMinorUnits), Payee: readIfGiven(in, "payee", parseArg),
		},
		Right: readIfGiven(in, "up_to", workspace.ParseRight),
		Max:   readIfGiven(in, "max", workspace.ParseLimits), Per: readField(in, "per", domain.ParsePeriod),
	}
	for i := range routes {
		own := in.Get(workspace.RouteField("not_own", i))
		setup.Routes = append(setup.Routes, workspace.Route{
			Signers:    readAll(in, workspace.RouteField("signers", i), domain.ParseWho),
			Signatures: readField(in, workspace.RouteField("signatures", i), workspace.ParseSignatures),
			NotOwn:     own == views.On,
			SignsOwn:   own == views.Off,
		})
	}
	if setup.Context.Tool = readIfGiven(in, "context", parseArg); setup.Context.Tool != "" {
		filled := map[string]string{}
		for field := range in.Values {
			if name, isArg := strings.CutPrefix(field, views.LookupField); isArg && strings.TrimSpace(in.Get(field)) != "" {
				filled[name] = readField(in, field, parseArg)
			}
		}
		setup.Context.Args = domain.NewArgMap(filled)
	}
	return setup
}
