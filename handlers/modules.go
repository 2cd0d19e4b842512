package handlers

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
	"github.com/countersign/countersign/views"
)

// Modules lists them.
func (p ModulesPages) Modules(v Visit) error {
	return v.show(http.StatusOK, views.Modules(p.modules(v)))
}

func (p ModulesPages) modules(v Visit) (modules []views.Module) {
	for _, name := range slices.Sorted(maps.Keys(v.Workspace.Modules)) {
		modules = append(modules, p.moduleOf(v, v.Workspace.Modules[name]))
	}
	return modules
}

func (p ModulesPages) moduleOf(v Visit, module domain.Module) views.Module {
	shown := views.Module{Module: module, Health: p.Connectors.Health(v.Workspace.Workspace, module.Name), HeaderNames: p.Workspace.HeaderNames(module.Headers)}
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
func (p ModulesPages) NewModule(v Visit) error {
	return v.edit(editor{view: views.NewModule, save: func(in *Input) error {
		module := domain.NewModule(readField(in, "name", workspace.ParseModuleName))
		module.Sensitivity = readField(in, "sensitivity", domain.ParseSensitivity)
		return p.saveModule(v, in, module, nil)
	}})
}

func (p ModulesPages) saveModule(v Visit, in *Input, module domain.Module, offered map[domain.ToolName]domain.Definition) error {
	if in.err != nil {
		return in.err
	}
	if err := p.Workspace.SaveModule(v.ctx(), v.actor(), in.seen(), module, offered); err != nil {
		return err
	}
	if before := v.Workspace.Modules[module.Name].URL; before != "" && before != module.URL {
		return v.goToDone(views.Repointed, views.About("/module", module.Name))
	}
	return v.goToDone(views.Saved, views.About("/module", module.Name))
}

// ModuleSettings is the Settings tab.
func (p ModulesPages) ModuleSettings(v Visit) error {
	module, err := named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	return v.edit(editor{
		values: formValues("state", string(module.State), "sensitivity", cmp.Or(string(module.Sensitivity), "none"), "url", module.URL, "header", append(p.Workspace.HeaderNames(module.Headers), usualHeader)[0],
			"trusted", checkbox(module.Trusted), "timeout", module.Timeout.String(), "keep", strconv.Itoa(module.Keep),
			"trusted_domains", strings.Join(module.TrustedDomains, "\n"), "start_timeout", domain.Duration(module.TimeToStart()).String(),
			"credentials", checkbox(module.Credentials != ""), "token_in", module.TokenIn, "sessions", checkbox(module.Sessions != ""),
			"client_id", module.OAuth.ID, "scopes", module.OAuth.Scopes),
		etag: workspace.ETagOf(module),
		view: func(f views.Form) templ.Component { return views.ModuleSettings(p.moduleOf(v, module), f) },
		save: func(in *Input) error {
			next := module
			next.State, next.Sensitivity = readField(in, "state", domain.ParseModuleState), readField(in, "sensitivity", domain.ParseSensitivity)
			if module.URL != "" {
				next.Endpoint = p.readEndpoint(v, in, module.Endpoint)
			}
			if module.IsConnector() {
				readConnectorSettings(in, &next)
			}
			if module.Answers() {
				next.Trusted, next.Timeout, next.Keep = in.on("trusted"), readField(in, "timeout", workspace.ParseTimeout), readField(in, "keep", workspace.ParseKeep)
			}
			next.TrustedDomains = readWords(in, "trusted_domains", policy.ParseDomain)
			return p.saveModule(v, in, next, nil)
		},
	})
}

func readConnectorSettings(in *Input, module *domain.Module) {
	personal := func(field string) domain.Sharing {
		if in.on(field) {
			return domain.Personal
		}
		return ""
	}
	if limit := readIfGiven(in, "start_timeout", workspace.ParseStartTimeout); time.Duration(limit) != module.TimeToStart() {
		module.StartTimeout = limit
	}
	if module.Sessions = personal("sessions"); module.URL != "" {
		module.Credentials, module.TokenIn = personal("credentials"), strings.TrimSuffix(in.text("token_in", 100), ":")
	}
	if module.Credentials == "" {
		module.TokenIn = ""
	}
}

// ModuleLog shows what a connector's server has said outside the protocol.
func (p ModulesPages) ModuleLog(v Visit) error {
	module, err := named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, views.ModuleLog(p.moduleOf(v, module)))
}

// CheckModule asks a connector for its tools now. Its page then shows how that went.
func (p ModulesPages) CheckModule(v Visit) error {
	module, err := named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	_ = p.Connectors.Refresh(v.ctx(), v.Workspace.Workspace, module.Name) // a failure becomes its health
	return v.redirect(views.About("/module", module.Name))
}

// RemoveModule says what that affects, and then does it.
func (p ModulesPages) RemoveModule(v Visit) error {
	name := domain.ModuleName(v.QueryParam("name"))
	asked := views.Removal{What: "module " + string(name), Section: "/modules", Back: views.About("/module", name)}
	return p.Removals.remove(v, workspace.ModuleRemoval(name), asked, &gate.Match{Module: name})
}

// ConnectDatabase gives the data module the user's own PostgreSQL, once that has been tested.
func (p ModulesPages) ConnectDatabase(v Visit) error {
	module := v.Workspace.Modules[domain.ModuleData]
	view := func(f views.Form) templ.Component { return views.Database(p.moduleOf(v, module), f) }
	return v.edit(editor{view: view, save: func(in *Input) error {
		address := strings.TrimSpace(in.Get("secret"))
		if in.on("remove") {
			address = ""
		} else if in.fail("secret", p.Database.Test(v.ctx(), address)); in.err != nil {
			return in.err
		}
		if err := p.Workspace.ConnectDatabase(v.ctx(), v.actor(), address); err != nil {
			return err
		}
		return v.goToDone(views.Saved, views.About("/module", module.Name))
	}})
}
