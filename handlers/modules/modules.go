package modules

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/modules"
	"github.com/countersign/countersign/views/ui"
)

// Modules lists them.
func (p Pages) Modules(v page.Visit) error {
	return v.Show(http.StatusOK, views.Modules(p.All(v)))
}

// All gives every module as a page shows it, by name.
func (p Pages) All(v page.Visit) (modules []views.Module) {
	for _, name := range slices.Sorted(maps.Keys(v.Workspace.Modules)) {
		modules = append(modules, p.moduleOf(v, v.Workspace.Modules[name]))
	}
	return modules
}

func (p Pages) moduleOf(v page.Visit, module domain.Module) views.Module {
	shown := views.Module{
		Module:      module,
		Health:      p.Connectors.Health(v.Workspace.Workspace, module.Name),
		HeaderNames: p.Workspace.HeaderNames(module.Headers),
	}
	shown.Report = p.Connectors.Report(v.Workspace.Workspace, module.Name)
	for _, tool := range v.Workspace.Tools {
		if tool.Name.Module() == module.Name {
			shown.Tools = append(shown.Tools, tool)
		}
	}
	slices.SortFunc(shown.Tools, func(a, b domain.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return shown
}

// NewModule adds a caller-run module.
func (p Pages) NewModule(v page.Visit) error {
	return v.Edit(page.Editor{
		View: views.NewModule,
		Save: func(in *page.Input) error {
			module := domain.NewModule(page.ReadField(in, "name", workspace.ParseModuleName))
			module.Sensitivity = page.ReadField(in, "sensitivity", domain.ParseSensitivity)
			return p.saveModule(v, in, module, nil)
		},
	})
}

func (p Pages) saveModule(
	v page.Visit, in *page.Input, module domain.Module, offered map[domain.ToolName]domain.Definition,
) error {
	if in.Err != nil {
		return in.Err
	}
	if err := p.Workspace.SaveModule(v.Ctx(), v.Actor(), in.Seen(), module, offered); err != nil {
		return err
	}
	if before := v.Workspace.Modules[module.Name].URL; before != "" && before != module.URL {
		return v.GoToDone(ui.Repointed, ui.About("/module", module.Name))
	}
	return v.GoToDone(ui.Saved, ui.About("/module", module.Name))
}

// ModuleSettings is the Settings tab.
func (p Pages) ModuleSettings(v page.Visit) error {
	module, err := page.Named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	return v.Edit(page.Editor{
		Values: page.FormValues(
			"state",
			string(module.State),
			"sensitivity",
			cmp.Or(string(module.Sensitivity), "none"),
			"url",
			module.URL,
			"header",
			append(p.Workspace.HeaderNames(module.Headers), usualHeader)[0],
			"trusted",
			page.Checkbox(module.Trusted),
			"timeout",
			module.Timeout.String(),
			"keep",
			strconv.Itoa(module.Keep),
			"trusted_domains",
			strings.Join(module.TrustedDomains, "\n"),
			"private_arguments",
			strings.Join(module.Private.Arguments, "\n"),
			"private_answers",
			strings.Join(module.Private.Answers, "\n"),
			"start_timeout",
			domain.Duration(module.TimeToStart()).String(),
			"credentials",
			page.Checkbox(module.Credentials != ""),
			"token_in",
			module.TokenIn,
			"sessions",
			page.Checkbox(module.Sessions != ""),
			"client_id",
			module.OAuth.ID,
			"scopes",
			module.OAuth.Scopes,
			"guidance",
			module.Guidance,
			"no_lookups",
			page.Checkbox(module.NoLookups),
			"token_url",
			module.API.TokenURL,
			"audience",
			module.API.Audience,
			"idempotency_header",
			module.API.IdempotencyHeader,
		),
		ETag: workspace.ETagOf(module),
		View: func(f ui.Form) templ.Component { return views.ModuleSettings(p.moduleOf(v, module), f) },
		Save: func(in *page.Input) error {
			next := module
			next.State = page.ReadField(in, "state", domain.ParseModuleState)
			next.Sensitivity = page.ReadField(in, "sensitivity", domain.ParseSensitivity)
			if module.URL != "" {
				next.Endpoint = p.readEndpoint(v, in, module.Endpoint)
			}
			next.NoLookups = module.IsConnector() && in.On("no_lookups")
			if module.IsMCP() {
				readConnectorSettings(in, &next)
			}
			if module.Answers() {
				next.Trusted = in.On("trusted")
				next.Timeout = page.ReadField(in, "timeout", workspace.ParseTimeout)
				next.Keep = page.ReadField(in, "keep", workspace.ParseKeep)
			}
			next.Guidance = page.ReadIfGiven(in, "guidance", workspace.ParseGuidance)
			next.TrustedDomains = page.ReadWords(in, "trusted_domains", policy.ParseDomain)
			next.Private.Arguments = page.ReadWords(in, "private_arguments", workspace.ParsePrivateField)
			next.Private.Answers = page.ReadWords(in, "private_answers", workspace.ParsePrivateField)
			if err := workspace.CheckPrivate(v.Workspace.Workspace, next); err != nil {
				return err
			}
			if !module.IsAPI() {
				return p.saveModule(v, in, next, nil)
			}
			readAPISettings(in, &next.Endpoint, module.API)
			document, err := p.Workspace.Document(v.Ctx(), module.API.Document)
			if err != nil {
				return err
			}
			return p.saveAPI(v, in, next, document)
		},
	})
}

func readConnectorSettings(in *page.Input, module *domain.Module) {
	personal := func(field string) domain.Sharing {
		if in.On(field) {
			return domain.Personal
		}
		return ""
	}
	limit := page.ReadIfGiven(in, "start_timeout", workspace.ParseStartTimeout)
	if time.Duration(limit) != module.TimeToStart() {
		module.StartTimeout = limit
	}
	module.Sessions = personal("sessions")
	if module.URL != "" {
		module.Credentials = personal("credentials")
		module.TokenIn = strings.TrimSuffix(in.Text("token_in", 100), ":")
	}
	if module.Credentials == "" {
		module.TokenIn = ""
	}
}

// ModuleLog shows what a connector's server has said outside the protocol.
func (p Pages) ModuleLog(v page.Visit) error {
	module, err := page.Named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.ModuleLog(p.moduleOf(v, module)))
}

// CheckModule asks a connector for its tools now. Its page then shows how that went.
func (p Pages) CheckModule(v page.Visit) error {
	module, err := page.Named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	_ = p.Connectors.Refresh(v.Ctx(), v.Workspace.Workspace, module.Name) // a failure becomes its health
	return v.GoTo(ui.About("/module", module.Name))
}

// RemoveModule says what that affects, and then does it.
func (p Pages) RemoveModule(v page.Visit) error {
	name := domain.ModuleName(v.QueryParam("name"))
	asked := confirm.Removal{What: "module " + string(name), Section: "/modules", Back: ui.About("/module", name)}
	return p.Removals.Remove(v, workspace.ModuleRemoval(name), asked, &gate.Match{Module: name})
}
