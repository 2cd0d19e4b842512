package file

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

func (m *merger) mergeRules() {
	ids := map[string]domain.RuleID{}
	for id, rule := range m.draft.Rules {
		ids[workspace.RuleIdentity(rule)] = id
	}
	keys := []string{
		"name",
		"effect",
		"for",
		"tool",
		"class",
		"when",
		"expires",
		"command",
		"path",
		"operation",
		"statement",
		"table",
		"repository",
		"branch",
		"script",
		"level_only",
		"trust_sandbox",
		"exactly",
		"changes_only",
		"up_to",
		"yields",
		"spot_check",
		"signatures",
		"approvers",
		"not_own",
		"escalate",
		"waits",
	}
	for _, e := range m.root.entries("rules", "a rule", keys...) {
		rule, sound := m.readRule(e)
		if !sound {
			continue
		}
		same := workspace.RuleIdentity(rule)
		if ids[same] == "" {
			ids[same] = domain.RuleID(secret.NewToken())
		}
		rule.ID = ids[same]
		if first, twice := m.source(domain.NounRule, string(rule.ID)); !twice {
			m.claim(e, domain.NounRule, string(rule.ID))
		} else if rule.Name != "" {
			m.add(e.line, "a rule named %q is already on line %d", rule.Name, m.inItsFile(first.line))
		}
		m.unchanged[rule.ID] = workspace.ETagOf(m.draft.Rules[rule.ID]) == workspace.ETagOf(rule)
		m.draft.Rules[rule.ID] = rule
	}
}

func (m *merger) readRule(e entry) (rule domain.Rule, sound bool) {
	problemsBefore := len(m.errors)
	rule.For.Kind = domain.ForEveryone
	read(e, "name", &rule.Name, workspace.ParseName)
	need(e, "effect", &rule.Effect, domain.ParseEffect)
	read(e, "for", &rule.For, domain.ParseSubject)
	read(e, "tool", &rule.Tool, m.parseTool)
	read(e, "class", &rule.Class, domain.ParseClass)
	readOrClear(e, "expires", &rule.Expires, parseTime)
	rule = readRouting(e, rule)
	for _, condition := range e.entries("when", "a condition", "arg", "op", "value") {
		rule.When = append(rule.When, m.readCondition(condition))
	}
	rule.Commands = readOneOrMany(e, "command")
	rule.Paths = readOneOrMany(e, "path")
	rule.Operations = readPatterns(e, "operation", policy.ParseOperationPattern)
	rule.Statements = readPatterns(e, "statement", policy.ParseStatementKind)
	rule.Tables = readPatterns(e, "table", policy.ParseTablePattern)
	rule.Repositories = readPatterns(e, "repository", policy.ParseRepositoryPattern)
	rule.Branches = readPatterns(e, "branch", policy.ParseBranchPattern)
	read(e, "script", &rule.Script, workspace.ParseName)
	read(e, "level_only", &rule.LevelOnly, workspace.ParseSwitch)
	read(e, "trust_sandbox", &rule.DistrustsSandbox, parseTrust)
	read(e, "exactly", &rule.Exactly, workspace.ParseSwitch)
	read(e, "changes_only", &rule.ChangesOnly, workspace.ParseSwitch)
	read(e, "up_to", &rule.UpTo, domain.ParseClass)
	read(e, "yields", &rule.Yields, workspace.ParseSwitch)
	readOrClear(e, "spot_check", &rule.SpotCheck, domain.ParseShare)
	if err := workspace.CheckParts(rule); err != nil {
		m.add(e.lineOf(domain.Coded(err).Field), "%v", err)
	}
	switch when, given := e.child("when"); {
	case slices.ContainsFunc([]string{"tool", "command", "path", "operation", "statement", "table"}, e.has) == e.has("class"):
		m.add(
			e.line,
			"a rule is about either one tool or one class, or else about a command, a path, an operation, a statement or a table",
		)
	case !e.has("tool") && len(rule.When) > 0:
		m.add(when.line, "only a rule about one tool can have conditions")
	case given && when.blank():
		m.add(when.line, "when is blank: give it a condition, or leave it out to cover every call")
	}
	return rule, len(m.errors) == problemsBefore
}

func parseTrust(text string) (domain.Distrust, error) {
	trusts, err := workspace.ParseSwitch(text)
	return domain.Distrust(!trusts), err
}

func readPatterns(e entry, key string, parse func(string) (string, error)) (patterns domain.Patterns) {
	for _, text := range readOneOrMany(e, key) {
		pattern, err := parse(text)
		if err != nil {
			e.add(e.lineOf(key), "%s: %v", key, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (m *merger) readCondition(e entry) domain.Condition {
	condition := domain.Condition{Value: e.json("value")}
	hasArg := need(e, "arg", &condition.Arg, workspace.ParseName)
	hasOp := need(e, "op", &condition.Op, domain.ParseOp)
	if value, _ := e.child("value"); value.blank() {
		m.add(e.line, "value is missing")
	} else if hasArg && hasOp {
		m.check(value.line, policy.CheckCondition(condition))
	}
	return condition
}

// checkRules refuses the file's rules that cannot hold. Under test they are only warned of, as
// are stored rules that have come to be so: the verdict leaves all of them out.
func (m *merger) checkRules() {
	takingParts := slices.DeleteFunc(
		slices.Collect(maps.Values(m.draft.Tools)),
		func(tool domain.Tool) bool { return tool.Takes.Shell == "" && !tool.Takes.NamesFiles() },
	)
	for id, rule := range m.draft.Rules {
		e, inFile := m.source(domain.NounRule, string(id))
		if err := policy.CheckRule(m.draft, rule); err != nil && inFile && !m.testing() && !m.unchanged[id] {
			m.add(e.line, "%v", err)
		} else if err != nil {
			m.warn(e.line, "%v; it is not honoured", err)
		}
		if !inFile {
			continue
		}
		if err := policy.WhyNoShellLine(m.draft, rule); err != nil && (m.unchanged[id] || m.exported) {
			m.warn(e.lineOf("when"), "%v", err)
		} else if err != nil {
			m.add(e.lineOf("when"), "%v", err)
		}
		m.warnOfIdleRule(e, rule, takingParts)
		if !m.exists(rule.For) && !m.unchanged[id] {
			m.add(e.lineOf("for"), "there is no %s %q", rule.For.Kind, rule.For.Name)
		}
	}
}

// warnOfIdleRule points out the slips that would leave a rule saved, and matching nothing.
func (m *merger) warnOfIdleRule(e entry, rule domain.Rule, takingParts []domain.Tool) {
	tool, listed := m.draft.Tools[rule.Tool]
	if rule.Tool != "" && !listed {
		m.warn(e.lineOf("tool"), "the tool %s is not known yet", rule.Tool)
	}
	if len(rule.Commands)+len(rule.Paths) > 0 && !slices.ContainsFunc(takingParts, func(tool domain.Tool) bool {
		return (rule.Tool == "" || rule.Tool == tool.Name) && (tool.Takes.Shell != "" || len(rule.Commands) == 0)
	}) {
		m.warn(e.line, "this rule matches nothing until a tool says that it takes a shell line or a path")
	}
	if err := policy.WhyMatchesNothing(m.draft, rule); err != nil && (rule.IsAboutSQL() || len(rule.Operations) > 0) {
		m.warn(e.line, "%v", err)
	}
	for _, pattern := range policy.UnlistedOperations(tool, rule) {
		m.warn(e.lineOf("operation"), "none of the listed operations of %s is %q", tool.Name, pattern)
	}
	if rule.ExpiredAt(time.Now()) && !m.testing() {
		m.warn(e.lineOf("expires"), "this rule has expired already")
	}
	named := tool.Pinned.InputSchema().At("properties")
	for _, condition := range rule.When {
		first, _, _ := strings.Cut(condition.Arg, ".")
		if _, found := named.Field(first); !found && len(named.Fields) > 0 {
			m.warn(e.lineOf("when"), "the schema of %s names no argument %q", rule.Tool, first)
		}
	}
}

func (m *merger) exists(subject domain.Subject) bool {
	return m.draft.Knows(subject) || subject.Kind == domain.ForKey && m.testing() // a file cannot make keys
}
