package file

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

func (m *merger) mergeModules() {
	for _, e := range m.root.entries("modules", "a module", "name", "mcp", "openapi", "preset", "trusted", "sensitivity", "state", "timeout", "start_timeout", "keep", "tools", "database", "change_database", "trusted_domains", "guidance", "context", "private") {
		var name domain.ModuleName
		if !need(e, "name", &name, workspace.ParseModuleName) || !m.claim(e, domain.NounModule, string(name)) {
			continue
		}
		module, known := m.draft.Modules[name]
		if module.BuiltIn && m.replacesBuiltIn(e, name) {
			m.warn(e.line, "this module takes the place of the built-in module %s", name)
			maps.DeleteFunc(
				m.draft.Tools,
				func(tool domain.ToolName, _ domain.Tool) bool { return tool.Module() == name },
			)
			known = false
		}
		if !known {
			module = domain.NewModule(name)
		}
		m.mergeDatabase(e, &module)
		m.mergeChangeDatabase(e, &module)
		m.mergeEndpoint(e, &module)
		read(e, "trusted", &module.Trusted, workspace.ParseSwitch)
		readList(e, "trusted_domains", &module.TrustedDomains, policy.ParseDomain)
		readOrClear(e, "sensitivity", &module.Sensitivity, domain.ParseSensitivity)
		read(e, "state", &module.State, domain.ParseModuleState)
		read(e, "timeout", &module.Timeout, workspace.ParseTimeout)
		readOrClear(e, "start_timeout", &module.StartTimeout, workspace.ParseStartTimeout)
		read(e, "keep", &module.Keep, workspace.ParseKeep)
		readOrClear(e, "guidance", &module.Guidance, workspace.ParseGuidance)
		readNoLookups(e, &module.NoLookups)
		m.mergeAPI(e, &module) // last, since its tools are pinned as the module now is
		m.draft.Modules[name] = module

		var preset []domain.Tool
		if read(e, "preset", &preset, workspace.ParsePreset) && module.IsConnector() {
			m.add(e.lineOf("preset"), "a preset is for tools that the caller runs, so it cannot go with mcp or openapi")
		}
		workspace.AddPreset(m.draft, name, preset)
		for _, tool := range e.entries("tools", "a tool", "name", "class", "enabled", "outside", "hints", "self_written", "takes", "operations", "context", "guidance", "sent_as", "guess") {
			m.mergeTool(tool, name)
		}
		m.mergePrivate(e, name)
	}
}

func (m *merger) mergePrivate(e entry, name domain.ModuleName) {
	if !e.has("private") {
		return
	}
	module := m.draft.Modules[name]
	module.Private = domain.Private{}
	private := e.entry("private", "arguments", "answers")
	readList(private, "arguments", &module.Private.Arguments, workspace.ParsePrivateField)
	readList(private, "answers", &module.Private.Answers, workspace.ParsePrivateField)
	m.draft.Modules[name] = module
	if err := workspace.CheckPrivate(m.draft, module); err != nil {
		m.add(e.lineOf("private"), "%s", err)
	}
}

// replacesBuiltIn reports whether an entry describes a module of its own, and does not just set a built-in one.
func (m *merger) replacesBuiltIn(e entry, module domain.ModuleName) bool {
	tools, _ := e.child("tools")
	return e.has("mcp") || e.has("openapi") || e.has("preset") ||
		slices.ContainsFunc(tools.items, func(tool node) bool {
			return slices.ContainsFunc(tool.items, func(field node) bool {
				return field.key == "name" && m.draft.Tools[module.Tool(field.text)].Name == ""
			})
		})
}

func (m *merger) mergeDatabase(e entry, module *domain.Module) {
	var url string
	if !read(e, "database", &url, m.secretAt(e.lineOf("database"))) {
		return
	}
	if !module.IsData() {
		m.add(e.lineOf("database"), "only the built-in module data takes a database")
	}
	if module.Env == "" {
		module.State = domain.ModuleEnabled
	}
	m.seal(&module.Env, map[string]string{workspace.DatabaseSecret: strings.TrimSpace(url)})
}

func (m *merger) mergeChangeDatabase(e entry, module *domain.Module) {
	if !e.has("change_database") {
		return
	}
	had := module.ChangeURL
	m.readSecret(e, "change_database", &module.ChangeURL, parseText)
	if n, _ := e.child("change_database"); m.testing() && n.kind != exact.Null {
		module.ChangeURL = "unread" // a test judges its calls, and makes none
	}
	if !module.IsData() {
		m.add(e.lineOf("change_database"), "only the built-in module data takes a change_database")
	} else if had == "" && module.ChangeURL != "" && module.State == domain.ModuleNotInstalled {
		module.State = domain.ModuleEnabled
	}
}

// unpin forgets what a server offered, once its module is no connector any more.
func unpin(draft *domain.Workspace, module domain.ModuleName) {
	for name, tool := range draft.Tools {
		if name.Module() == module {
			tool.Pinned = ""
			tool.Changed = ""
			tool.Gone = false
			tool.Gained = false
			tool.DroppedArgs = ""
			draft.Tools[name] = tool
		}
	}
}

func (m *merger) mergeTool(e entry, module domain.ModuleName) {
	var name domain.ToolName
	inModule := func(short string) (domain.ToolName, error) {
		// Taken as written, the entry would class a tool that does not exist, and leave the real one a guess.
		rest, doubled := strings.CutPrefix(short, string(module)+".")
		if doubled && m.draft.Tools[module.Tool(short)].Pinned == "" {
			m.warn(e.line, "this names the tool %s: to mean %s, write only %s", module.Tool(short), short, rest)
		}
		return domain.ParseToolName(string(module.Tool(strings.TrimSpace(short))))
	}
	if !need(e, "name", &name, inModule) || !m.claim(e, domain.NounTool, string(name)) {
		return
	}
	tool := workspace.ToolOrNew(m.draft, name)
	if tool.Pinned == "" && workspace.HasPins(m.draft, module) {
		m.warn(e.line, "the server of %s offers no tool named %q", module, name.Short())
	}
	if e.has("class") {
		readOrClear(e, "class", &tool.Class, domain.ParseClass)
		tool.Confirmed = tool.Class != ""
	}
	read(e, "enabled", &tool.Enabled, workspace.ParseSwitch)
	readOrClear(e, "sent_as", &tool.SentAs, workspace.ParseModuleName)
	if tool.SentAs != "" && !strings.EqualFold(string(tool.SentAs), string(module)) {
		m.add(e.lineOf("sent_as"), "sent_as must be %s, in another letter case", module)
	}
	read(e, "outside", &tool.Outside, workspace.ParseSwitch)
	read(e, "self_written", &tool.SelfWritten, workspace.ParseSwitch)
	if e.has("takes") {
		tool.Takes = readTakes(e.entry("takes", slices.Concat(readerKeys, moneyKeys)...))
		m.warnOfUnknownArguments(e, tool, tool.Takes)
	}
	m.mergeOperations(e, &tool)
	m.readGuess(e, &tool)
	readContext(e, module, &tool.Context)
	readOrClear(e, "guidance", &tool.Guidance, workspace.ParseGuidance)
	hints := e.entry("hints", "read_only", "destructive")
	readOrClear(hints, "read_only", &tool.Hints.ReadOnly, parseHint)
	readOrClear(hints, "destructive", &tool.Hints.Destructive, parseHint)
	m.draft.Tools[name] = tool
}
