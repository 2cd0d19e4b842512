package workspace

import (
	"context"
	"io"
	"maps"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

const maxFileBytes = 32 << 20

// File is a workspace file whose syntax is sound.
type File struct {
	name, text string
	root       node
}

// ReadFile parses a workspace file. The name is for messages.
func ReadFile(name string, from io.Reader) (*File, error) {
	text, err := readText(name, from)
	if err != nil {
		return nil, err
	}
	problems := &problems{file: name, text: text}
	root := parseYAML(text, problems)
	return &File{name, text, root}, problems.err()
}

func readText(name string, from io.Reader) (string, error) {
	bytes, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return "", err
	}
	text := string(bytes)
	problems := &problems{file: name, text: text}
	if len(text) > maxFileBytes {
		problems.add(0, "the file is larger than the limit of 32 MiB")
	} else if at := strings.IndexAny(text, "\uFFFD\x00"); at >= 0 {
		problems.add(1+strings.Count(text[:at], "\n"), "this line is not UTF-8: save the file as UTF-8")
	}
	return text, problems.err()
}

// ApplyOptions say how a file is applied.
type ApplyOptions struct {
	DryRun    bool
	Prune     bool                        // remove the rules, skills, agents, modules, groups and caps that the file does not name
	LookupEnv func(string) (string, bool) // for ${VARIABLE}
}

// Applied is what a file changed, or would change.
type Applied struct {
	Changes    []domain.Change
	Loosenings []policy.Loosening
	Warnings   []string
	After      *domain.Workspace
}

// Apply adds or updates what the file names, for the operator, all or nothing.
func (s *Service) Apply(ctx context.Context, file *File, options ApplyOptions) (applied Applied, err error) {
	var before *domain.Workspace
	edit := func(draft *domain.Workspace) error {
		before = draft.Clone()
		m := newMerger(file, draft)
		m.secrets, m.options = &s.secrets, options
		m.merge()
		applied.Warnings, applied.After = m.lines(m.warnings), draft
		return m.err()
	}
	if options.DryRun {
		applied.Changes, err = s.preview(ctx, edit)
	} else {
		applied.Changes, err = s.change(ctx, domain.Operator, edit)
	}
	if err == nil && len(applied.Changes) > 0 {
		applied.Loosenings = policy.Loosenings(before, applied.After, time.Now())
	}
	return applied, err
}

// merger lays a file over a draft workspace.
type merger struct {
	*problems
	root      entry
	draft     *domain.Workspace
	options   ApplyOptions
	exported  bool            // the draft is an export that tests run against
	secrets   *secret.Key     // nil when the file is only being tested
	named     map[named]entry // everything that the file names
	pruned    map[named]bool
	unchanged map[domain.RuleID]bool // the rules that it only repeats
	repeated  map[named]bool         // likewise, of caps and absences
}

type named struct {
	noun domain.Noun
	id   string
}

func newMerger(file *File, draft *domain.Workspace) *merger {
	problems := &problems{file: file.name, text: file.text}
	root := problems.entryOf(file.root, "the file", "settings", "people", "groups", "modules", "models", "skills", "agents", "rules", "caps", "tests")
	return &merger{
		problems: problems, root: root, draft: draft, named: map[named]entry{}, pruned: map[named]bool{}, unchanged: map[domain.RuleID]bool{}, repeated: map[named]bool{},
	}
}

func (m *merger) testing() bool { return m.secrets == nil }

func (m *merger) merge() {
	m.mergeSettings()
	m.mergePeople()
	m.mergeGroups()
	m.mergeModules()
	m.mergeModels()
	m.mergeSkills()
	m.mergeAgents()
	m.mergeRules()
	m.mergeCaps()
	if m.options.Prune {
		m.prune()
	}
	guessClasses(m.draft)
	m.checkReferences()
	m.warnOfTwins()
	m.checkRules()
	m.checkTeams()
}

// parseTool also takes the name that models and MCP clients know a tool by.
func (m *merger) parseTool(text string) (domain.ToolName, error) {
	name, err := domain.ParseToolName(text)
	return m.draft.AsCalled(name), err
}

// claim notes that the file names a thing, which it may do only once.
func (m *merger) claim(e entry, noun domain.Noun, id string) bool {
	if first, twice := m.named[named{noun, id}]; twice {
		m.add(e.line, "%s %s is already on line %d", noun, id, first.line)
		return false
	}
	m.named[named{noun, id}] = e
	return true
}

// source is the entry that names a thing. For one that the file leaves alone it has no line.
func (m *merger) source(noun domain.Noun, id string) (e entry, inFile bool) {
	e, inFile = m.named[named{noun, id}]
	return e, inFile
}

func (m *merger) mergePeople() {
	hadOwner := len(m.draft.Owners()) > 0
	for _, e := range m.root.entries("people", "a person", "email", "name", "role", "modules", "active", "away") {
		var email domain.Email
		if !need(e, "email", &email, domain.ParseEmail) || !m.claim(e, domain.NounPerson, string(email)) {
			continue
		}
		person, known := m.draft.People[email]
		if known {
			read(e, "role", &person.Role, domain.ParseRole)
		} else {
			person = domain.Person{Email: email, Active: true}
			need(e, "role", &person.Role, domain.ParseRole)
		}
		readOrClear(e, "name", &person.Name, ParseName)
		readList(e, "modules", &person.Modules, ParseModuleName)
		if active := true; read(e, "active", &active, parseSwitch) {
			person = person.SetByHand(active)
		}
		readAway(e, &person.Away)
		m.repeated[named{domain.NounPerson, string(email)}] = person.Away == m.draft.People[email].Away
		m.draft.People[email] = person
	}
	if hadOwner && len(m.draft.Owners()) == 0 {
		m.add(m.root.lineOf("people"), "%v", errLastOwner)
	}
}

func (m *merger) prune() {
	// A file that says nothing of groups or caps leaves them alone: pruning a cap by oversight would lift it.
	if m.root.has("groups") {
		dropUnnamed(m, domain.NounGroup, m.draft.Groups, func(domain.Group) bool { return false })
	}
	if m.root.has("caps") {
		dropUnnamed(m, domain.NounCap, m.draft.Caps, func(domain.Cap) bool { return false })
	}
	dropUnnamed(m, domain.NounRule, m.draft.Rules, func(domain.Rule) bool { return false })
	dropUnnamed(m, domain.NounSkill, m.draft.Skills, func(domain.Skill) bool { return false })
	dropUnnamed(m, domain.NounAgent, m.draft.Agents, func(agent domain.Agent) bool { return agent.Name == domain.Assistant })
	dropUnnamed(m, domain.NounModule, m.draft.Modules, func(module domain.Module) bool { return module.BuiltIn })
	maps.DeleteFunc(m.draft.Tools, func(name domain.ToolName, _ domain.Tool) bool {
		_, kept := m.draft.Modules[name.Module()]
		return !kept
	})
	dropWhatAgentsLeft(m.draft)
}

func dropUnnamed[ID ~string, T any](m *merger, noun domain.Noun, all map[ID]T, builtIn func(T) bool) {
	maps.DeleteFunc(all, func(id ID, thing T) bool {
		_, inFile := m.source(noun, string(id))
		m.pruned[named{noun, string(id)}] = !inFile && !builtIn(thing)
		return m.pruned[named{noun, string(id)}]
	})
}
