package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/reader/paths"
	"github.com/countersign/countersign/domain/reader/shell"
)

// A call of a tool that says what it takes is judged by its parts.
// Each gets a verdict, and the call gets the strictest.

// part is a command or a redirect of a shell line, or a file that a tool is given.
type part struct {
	shell.Part
	class  domain.Class
	ofLine bool
}

// maxFiles is how many files of one call are judged one by one. The rest could be any.
const maxFiles = 1000

// lineArg is the argument that is read as a shell line: the one that the tool takes,
// or else one that a rule has a command condition on.
func (t *trial) lineArg() string { return cmp.Or(t.tool.Takes.Shell, t.commandArgs[t.Tool]) }

// split gives the call's parts, or none if it is judged whole.
func (t *trial) split() (parts []part) {
	takes := t.tool.Takes
	t.place = paths.NewPlace(t.Cwd, t.Project)
	if takes.Cwd != "" {
		if folders := t.filesAt(takes.Cwd, false); len(folders) > 0 {
			t.place.Cwd = folders[0]
		}
	}
	if arg := t.lineArg(); arg != "" {
		line, plain := plainlyAt(t.Args, arg)
		switch {
		case plain && line.Kind == exact.String:
			parts = t.partsOfLine(shell.Read(line.Text, t.place))
		case takes.Shell != "":
			parts = t.partsOfLine(shell.Unreadable())
		}
	}
	reads := t.tool.Class == domain.ClassRead
	var files []paths.Path
	for _, arg := range takes.Path.Paths() {
		files = append(files, t.filesAt(arg, reads)...)
	}
	// A search that names no file is of the current folder, and any other call could be of any file.
	if takes.Path != "" && len(files) == 0 && reads {
		files = []paths.Path{t.place.Cwd}
	} else if takes.Path != "" && len(files) == 0 {
		files = []paths.Path{paths.Anywhere}
	}
	if takes.Patch != "" {
		files = append(files, t.filesInPatch()...)
	}
	if len(files) > maxFiles {
		files = append(files[:maxFiles], paths.Anywhere)
	}
	for _, file := range files {
		parts = append(parts, t.partForFile(file))
	}
	return parts
}

func (t *trial) partsOfLine(read []shell.Part) []part {
	parts := make([]part, len(read))
	for i := range read {
		parts[i] = part{Part: read[i], class: t.tool.Class, ofLine: true}
		if t.tool.Takes.Shell != "" && !t.tool.Money() { // no reading of a line makes a money call anything else
			parts[i].class = read[i].Class(t.tool.Class)
		}
	}
	return parts
}

// filesAt reads an argument that names files. Those of a search may be globs.
func (t *trial) filesAt(arg string, search bool) (files []paths.Path) {
	value, plain := plainlyAt(t.Args, arg)
	if plain && value.Kind == exact.Null {
		return nil
	}
	for _, item := range oneOrMany(value) {
		if !plain || item.Kind != exact.String {
			return []paths.Path{paths.Anywhere}
		}
		names := []string{paths.Literal(item.Text)}
		if search {
			names = paths.Globs(names[0])
		}
		for _, name := range names {
			files = append(files, t.place.Resolve(t.place.Cwd, t.place.ExpandHome(name)))
		}
	}
	return files
}

var (
	// The headers of Codex's patches, and of unified diffs.
	patchHeader = regexp.MustCompile(
		`^(?:\s*\*\*\* (?:Add File|Update File|Delete File|Move to):|(?:rename|copy) (?:from|to) )(.*)$`,
	)
	diffHeader = regexp.MustCompile(`^(?:\+\+\+|---) (?:[ab]/)?([^\t]*)`)
)

func (t *trial) filesInPatch() (files []paths.Path) {
	patch, plain := plainlyAt(t.Args, t.tool.Takes.Patch)
	unified := !strings.HasPrefix(strings.TrimSpace(patch.Text), "*** Begin Patch")
	for line := range strings.Lines(patch.Text) {
		line = strings.TrimRight(line, "\r\n")
		header := patchHeader.FindStringSubmatch(line)
		if header == nil && unified {
			header = diffHeader.FindStringSubmatch(line)
		}
		switch {
		case unified && strings.HasSuffix(line, " mode 120000"), header != nil && strings.HasPrefix(header[1], `"`):
			// a link, or a name with escapes
			files = append(files, paths.Anywhere)
		case header != nil && header[1] != "/dev/null":
			files = append(
				files,
				t.place.Resolve(t.place.Cwd, t.place.ExpandHome(paths.Literal(strings.TrimSpace(header[1])))),
			)
		}
	}
	if !plain || len(files) == 0 {
		return []paths.Path{paths.Anywhere}
	}
	return slices.Compact(files)
}

// partForFile makes a tool that writes a file a write inside the project, and irreversible outside it.
// Other classes stay.
func (t *trial) partForFile(file paths.Path) part {
	p := part{class: t.tool.Class}
	p.Name = "The file"
	p.InProject = t.place.InProject(file)
	p.Files = []paths.File{{Path: file, Access: paths.Changed}}
	switch writes := p.class == domain.ClassWrite || p.class == domain.ClassIrreversible; {
	case p.class == domain.ClassRead:
		p.Files[0].Access = paths.Read
		p.Files[0].Recursive = true
	case p.InProject && writes:
		p.class = domain.ClassWrite
	case !p.InProject:
		p.class = graver(p.class, domain.ClassIrreversible)
		p.Why = "is not known to be in the project"
	}
	return p
}

func gravity(class domain.Class) int { return slices.Index(domain.Classes(), class) }

func graver(a, b domain.Class) domain.Class {
	if gravity(b) > gravity(a) {
		return b
	}
	return a
}

// judged is a part with its own verdict.
type judged struct {
	*part
	Ruling
}

func (t *trial) judgeEach(parts []part) []judged {
	each := make([]judged, len(parts))
	for i := range parts {
		own := *t
		own.part = &parts[i]
		own.tool.Class = parts[i].class
		each[i] = judged{&parts[i], own.judgeWhole()}
	}
	if t.tool.Takes.Shell != "" {
		return each
	}
	// A tool that takes no line has one class for all parts.
	// So that "pnpm test | tail" runs under a rule for "pnpm test", the plumbing goes with it.
	if slices.ContainsFunc(each, func(j judged) bool { return j.byCommand && j.Steps[1].Effect == domain.Allow }) {
		return slices.DeleteFunc(each, func(j judged) bool { return j.Plumbing && !j.byCommand })
	}
	return each
}

// strictest makes the verdict of a call from those of its parts.
func (t *trial) strictest(each []judged) Ruling {
	decisive := slices.MinFunc(each, func(a, b judged) int {
		return cmp.Or(
			cmp.Compare(a.Effect, b.Effect),
			cmp.Compare(gravity(b.class), gravity(a.class)),
			cmp.Compare(b.Rule, a.Rule),
		)
	})
	ruling := decisive.Ruling
	ruling.Grounds = slices.Clone(ruling.Grounds)
	ruling.Demands = nil
	ruling.SkipClientPrompt = ruling.Effect == domain.Allow
	for _, j := range each {
		ruling.Class = graver(ruling.Class, j.class)
		ruling.SkipClientPrompt = ruling.SkipClientPrompt &&
			(j.SkipClientPrompt || j.InProject && gravity(j.class) <= gravity(domain.ClassWrite))
		if ruling.SkipClientPrompt && !j.SkipClientPrompt {
			ruling.Files = append(ruling.Files, literalFiles(j.part.Files)...)
		}
		if j.Effect == domain.Ask && ruling.Effect == domain.Ask {
			ruling.addAsking(j)
		}
	}
	ruling.Target.Class = ruling.Class
	if len(each) > 1 && decisive.ofLine && ruling.Effect == domain.Deny {
		ruling.Message = decisive.Name + " is denied. " + ruling.Message
	}
	if !ruling.SkipClientPrompt || t.tool.Takes.Coding() == (domain.Takes{}) {
		ruling.SkipClientPrompt = ruling.SkipClientPrompt && decisive.SkipClientPrompt
		ruling.Files = nil
	}
	return ruling
}

func literalFiles(files []paths.File) (names []string) {
	for _, file := range files {
		if !paths.HasWildcard(string(file.Path)) {
			names = append(names, string(file.Path))
		}
	}
	return names
}

// addAsking notes a part that asks, and why.
func (r *Ruling) addAsking(j judged) {
	const most = 50
	for _, why := range j.Grounds {
		if !slices.Contains(r.Grounds, why) {
			r.Grounds = append(r.Grounds, why)
		}
	}
	for _, demand := range j.Demands {
		if !slices.ContainsFunc(r.Demands, func(d domain.Demand) bool { return d.Rule == demand.Rule }) {
			r.Demands = append(r.Demands, demand)
		}
	}
	asking := domain.Part{From: j.From, To: j.To, Name: j.Name, Class: j.class, Why: cmp.Or(j.Why, j.class.Does())}
	if j.Reason == domain.ReasonRule && j.class == domain.ClassRead {
		asking.Why = "is, or may read, something that a rule asks about"
	}
	same := func(p domain.Part) bool { return p.From == asking.From && p.To == asking.To && p.Name == asking.Name }
	if j.Target.Takes.Coding() != (domain.Takes{}) && len(r.Parts) < most && !slices.ContainsFunc(r.Parts, same) {
		r.Parts = append(r.Parts, asking)
	}
}

// outsideContent says whether the call brings content that nobody has vouched for, and from where if that is known.
func (t *trial) outsideContent(parts []part) (taints bool, source string) {
	var sources []string
	note := func(address string) {
		hasIt := func(trusted string) bool { return isWebPage(address) && inDomain(address, trusted) == yes }
		if !slices.ContainsFunc(t.tool.Module.TrustedDomains, hasIt) {
			taints = true
			sources = append(sources, domain.Cut(address, 200, "…"))
		}
	}
	if address, _ := plainlyAt(t.Args, t.tool.Takes.URL); t.tool.Takes.URL != "" && t.tool.Taints() {
		note(address.Text)
	} else {
		taints = t.tool.Taints()
	}
	for _, p := range parts {
		for _, address := range p.Fetches {
			if t.tool.Takes.Shell == "" {
				continue
			}
			if !isWebPage(address) {
				address = p.Name
			}
			note(address)
		}
	}
	return taints, strings.Join(slices.Compact(sources), " ")
}

var webPage = regexp.MustCompile(`^(?i)https?://[^\s\\]+$`)

func isWebPage(address string) bool { return webPage.MatchString(address) }
