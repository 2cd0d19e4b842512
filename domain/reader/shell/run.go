package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/reader/paths"
)

// call is a simple command, with all that bears on what it does.
type call struct {
	words   []word
	at      span
	state   state
	input   word
	inShell bool   // the shell runs it itself, so a built-in command takes effect
	altered string // a variable that is set for it, and may change what it does
	forms   []form // of the wrappers around it
}

func (c *call) setting(name string, value word) {
	if !harmlessToExport(name, value) {
		c.altered = name
	}
}

var (
	systemProgram = regexp.MustCompile(`^(/usr)?/bin/[^/]+$`)
	usualWhy      = [...]string{
		write:       "changes files",
		external:    "sends or publishes",
		own:         "runs code, or is not understood",
		destructive: "deletes, or throws work away",
	}
)

// run reads one command by the table.
func (r *reader) run(c call) outcome {
	first := c.words[0]
	r.budget -= len(c.words) / 8
	if !first.exact() || first.filled && !strings.HasPrefix(first.text, "/") || r.functions[first.text] ||
		r.budget < 0 {
		part := opaque(c.at, "A command whose name is not known", "could be any command")
		part.forms = c.forms
		if first.exact() { // all the same, it is most likely what it says
			part.forms = append(part.forms, formOf(c.words))
		}
		r.pass(&part, c.state.dirs, c.words[1:]...)
		r.parts = append(r.parts, part)
		c.state.dirs = []paths.Path{paths.Anywhere}
		return unchanged(c.state)
	}

	in := parse(c.words, false)
	c.forms = append(slices.Clone(c.forms), formOf(c.words))
	part := Part{From: c.at.from, To: c.at.to, Name: shown(in.name()), forms: c.forms, written: c.words, plain: c.words}
	// A file of the project's can have any name.
	genuine := systemProgram.MatchString(first.text) ||
		programName(first.text) == versioned.ReplaceAllString(first.text, "$1")
	if !genuine {
		part.raise(own, "is a program given by its path, which could do anything")
		r.name(&part, c.state.dirs, first, paths.Listed, false)
	} else if in.listed && !in.broad {
		part.plain = slices.Concat(wordsOf(in.path), c.words[in.afterPath:])
	}
	if c.altered != "" {
		part.altered = true
		part.raise(own, "runs with "+shown(c.altered)+" set, which may change what it does")
	}
	for _, o := range in.options {
		if o.value == workingDir {
			c.state.dirs = r.resolve(c.state.dirs, o.arg)
			c.inShell = false
			r.name(&part, c.state.dirs, word{text: "."}, paths.Listed, false)
		}
	}
	if genuine && asksForHelp(c.words, in) {
		r.parts = append(r.parts, part)
		return unchanged(c.state)
	}

	r.classify(&part, c, &in)
	o := unchanged(c.state)
	switch {
	case in.entry.Wraps != "" && r.unwrap(&part, c, in, &o):
		return o
	case part.effect <= write:
		o.output = r.output(c, in, part)
	}
	r.add(part, &in, c.state.dirs...)
	if c.inShell && first.text == in.path[0] {
		changed := r.changeShell(c, in, &r.parts[len(r.parts)-1])
		o.ok = changed.ok
		o.failed = changed.failed
	}
	return o
}

func wordsOf(texts []string) []word {
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i].text = text
	}
	return words
}

// asksForHelp reports whether a known program is asked for its version or its help, and nothing else.
func asksForHelp(words []word, in invocation) bool {
	last := words[len(words)-1].text
	if !in.listed || len(words) != len(in.path)+1 || in.entry.Class == destructive {
		return false
	}
	// Behind a subcommand, some programs pass these on to a script.
	return len(in.path) == 1 && (last == "--version" || in.has("--version") || lists(in.entry.Version, last)) ||
		last == "--help" &&
			(len(in.path) == 1 || slices.Contains([]string{"git", "gh", "docker", "kubectl", "helm"}, in.path[0]))
}

// classify gives a part its effect and its files.
func (r *reader) classify(part *Part, c call, in *invocation) {
	entry := in.entry
	class := entry.Class
	if entry.Needs != "" && !in.has(strings.Fields(entry.Needs)...) {
		class = cmp.Or(entry.Otherwise, own)
	}
	part.raise(class, cmp.Or(entry.Why, usualWhy[class]))
	if len(in.operands) > 0 && !in.has(strings.Fields(entry.Listing)...) {
		part.raise(entry.WithOperands, usualWhy[entry.WithOperands])
	}
	if in.broad {
		part.raise(own, "has an option before its subcommand that is not known to be harmless")
	}
	for _, o := range in.options {
		part.raise(o.effect, "with "+shown(o.name)+" "+usualWhy[o.effect])
		part.Inline = part.Inline || lists(entry.Inline, o.name)
		part.diverted = part.diverted ||
			slices.ContainsFunc(
				append([]*program{entry}, in.globals...),
				func(p *program) bool { return lists(p.Diverts, o.name) },
			)
	}
	if len(in.unknown) > 0 && !entry.Lenient {
		part.raise(own, "has the option "+shown(in.unknown[0])+", which is not known to be harmless")
	}
	if in.wild && !entry.Inert {
		part.raise(own, "has a word that could turn out to be an option")
		mayBeAnyFlag := func(w word) bool { return strings.Contains(w.text, paths.Unknown) && w.mayBeFlag() }
		if entry.Destructive != "" && slices.ContainsFunc(c.words, mayBeAnyFlag) {
			part.raise(destructive, "has a word that could turn out to be an option that deletes")
		}
	}
	if in.path[0] == "git" {
		checkGitSettings(part, *in)
	}
	if check := checks[entry.Check]; check != nil {
		check(r, part, c, in)
	}
	if entry.Wraps == "" {
		r.nameFiles(part, c.state.dirs, *in)
		for _, w := range c.words {
			if w.secret != "" && entry.Check != "test" {
				part.raise(own, showsVariable(w.secret))
			}
		}
	}
	if entry.Fetches != "" && len(part.Fetches) == 0 {
		part.Fetches = []string{entry.Fetches}
		if slices.ContainsFunc(c.words, mayNameHost) {
			part.Fetches = []string{""}
		}
	}
	part.stem = stemOf(*in, part)
}

// lists reports whether a list of options in the table has one.
func lists(options, name string) bool {
	return slices.Contains(
		strings.FieldsFunc(options, func(r rune) bool { return r == ' ' || r == '|' || r == '=' }), name,
	)
}

var hostInWord = regexp.MustCompile(`://|^[\w-]+\.[\w.-]+/[^/]+/`)

func mayNameHost(w word) bool { return !w.literal() || hostInWord.MatchString(w.text) }

// stemOf counts the words that say what a command is, as "npm run test" does.
func stemOf(in invocation, part *Part) int {
	start := len(part.plain) - len(part.written) + in.afterPath
	leading := slices.IndexFunc(
		part.plain[start:], func(w word) bool { return strings.HasPrefix(w.text, "-") || !w.exact() },
	)
	if leading < 0 {
		leading = len(part.plain) - start
	}
	switch entry := in.entry; {
	case entry.Exact, part.effect == destructive, in.broad, part.diverted:
		return 0
	case part.effect < own:
		return start
	case entry.Class != own: // it is something else than it usually is
		return 0
	case entry.Check == "python" && len(part.plain) > start+1 && part.plain[start].text == "-m":
		module := Part{plain: part.plain[start+1:], written: part.plain[start+1:], effect: own}
		if stem := stemOf(parse(module.plain, false), &module); stem > 0 {
			return start + 1 + stem
		}
	case entry.Stem != nil && leading >= *entry.Stem:
		return start + *entry.Stem
	case entry.Stem == nil && leading > entry.Script:
		// a script's name alone does not say which of its commands is meant
		return start + leading
	}
	return 0
}

// add keeps a part, now that all its files are known. The folders are those that it may run in.
func (r *reader) add(part Part, in *invocation, dirs ...paths.Path) {
	part.InProject = part.effect <= write && len(part.Fetches) == 0 && (in == nil || !in.entry.Elsewhere)
	for _, file := range part.Files {
		part.InProject = part.InProject && r.place.InProject(file.Path)
		if file.Access != paths.Changed {
			continue
		}
		part.raise(write, usualWhy[write])
		part.Strays = part.Strays || !r.place.Near(file.Path)
		part.outside = part.outside || !r.place.Writable(file.Path)
		if part.outside && part.effect == write {
			part.Why = "changes a file that is not known to be in the project"
		}
	}
	// Code in the temporary folder, or beside the project, is not the project's.
	if part.effect > write && slices.ContainsFunc(dirs, func(dir paths.Path) bool { return !r.place.Local(dir) }) ||
		part.effect == own && slices.ContainsFunc(part.written, r.climbsOut(dirs)) {
		part.Strays = true
	}
	part.Plumbing = in != nil && in.entry.Plumbing && part.effect == read && len(part.Files) == 0
	r.parts = append(r.parts, part)
}

func (r *reader) climbsOut(dirs []paths.Path) func(word) bool {
	return func(w word) bool {
		return strings.HasPrefix(w.text, "../") &&
			slices.ContainsFunc(r.resolve(dirs, w), func(file paths.Path) bool { return !r.place.Local(file) })
	}
}
