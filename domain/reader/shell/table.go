package shell

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
)

//go:embed programs/*.yaml
var tableFiles embed.FS

// program is one entry of the table: some programs or subcommands that are read alike.
// programs/README.md explains the fields.
type program struct {
	Names   string
	Class   effect
	Why     string
	Aliases map[string]string

	Flags, Write, External, Own, Destructive string
	Inline, Recursive, Diverts, Version      string
	Style                                    string
	Inert, Lenient, Global, Open, Stops      bool

	Operands     string
	WithOperands effect `yaml:"with_operands"`
	Listing      string
	Needs        string
	Otherwise    effect
	Here         bool
	Elsewhere    bool
	Plumbing     bool
	Fetches      string
	Prints       string
	Check        string
	Wraps        string
	Skip         int
	Stem         *int
	Script       int
	Exact        bool

	Tests map[string][]string

	flags       map[string]flag
	hasChildren bool
}

// flag is an option that the table knows.
type flag struct {
	name   string // the first of its spellings
	value  valueKind
	effect effect
}

// valueKind is what follows a flag.
type valueKind string

const (
	noValue       valueKind = ""
	textValue     valueKind = "="
	optionalValue valueKind = "=?" // only if it is joined on
	twoValues     valueKind = "=="
	inputFile     valueKind = "=IN"
	outputFile    valueKind = "=OUT"
	workingDir    valueKind = "=DIR"
	nameGlob      valueKind = "=GLOB" // limits the files that are read
	commandValue  valueKind = "=CMD"  // words up to ; or +
	passedFile    valueKind = "=DATA" // may name a file, perhaps behind an @
)

var effectsByName = map[string]effect{
	"read":        read,
	"write":       write,
	"external":    external,
	"own":         own,
	"destructive": destructive,
}

// UnmarshalText reads an effect's name.
func (e *effect) UnmarshalText(text []byte) error {
	named, known := effectsByName[string(text)]
	*e = named
	if !known {
		return fmt.Errorf("%q is no class of the table", text)
	}
	return nil
}

// table gives the entries by name. A subcommand's name is its words: "git stash list".
var table = sync.OnceValue(func() map[string]*program {
	programs, err := loadTable()
	if err != nil {
		panic(err) // the files are part of this program, and every test reads them
	}
	return programs
})

func loadTable() (map[string]*program, error) {
	files, err := tableFiles.ReadDir("programs")
	if err != nil {
		return nil, err
	}
	programs := map[string]*program{}
	for _, file := range files {
		text, err := tableFiles.ReadFile("programs/" + file.Name())
		if err != nil {
			return nil, err
		}
		var entries []*program
		if err := yaml.UnmarshalWithOptions(text, &entries, yaml.Strict()); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		for _, entry := range entries {
			entry.indexFlags()
			for _, name := range entry.names() {
				if programs[name] != nil {
					return nil, fmt.Errorf("%s: %s is listed twice", file.Name(), name)
				}
				programs[name] = entry
			}
		}
	}
	addGroups(programs)
	return programs, nil
}

// names expands "git log|show, ls" to three names.
func (p *program) names() (names []string) {
	for phrase := range strings.SplitSeq(p.Names, ",") {
		starts := []string{""}
		for choices := range strings.FieldsSeq(phrase) {
			var longer []string
			for _, start := range starts {
				for choice := range strings.SplitSeq(choices, "|") {
					longer = append(longer, strings.TrimSpace(start+" "+choice))
				}
			}
			starts = longer
		}
		names = append(names, starts...)
	}
	return names
}

// addGroups gives "gh pr" an entry, since there is one for "gh pr view".
// A group alone, or with any other word, is not understood.
func addGroups(programs map[string]*program) {
	parents := map[string]bool{}
	for name := range programs {
		for at := strings.LastIndex(name, " "); at > 0; at = strings.LastIndex(name[:at], " ") {
			parents[name[:at]] = true
		}
	}
	for name := range parents {
		group := program{Class: own}
		if listed := programs[name]; listed != nil {
			group = *listed // which may stand for other names too
		}
		group.hasChildren = true
		programs[name] = &group
	}
}

var joinedLetters = regexp.MustCompile(`^-[\w@.]{2,}$`)

func (p *program) indexFlags() {
	p.flags = map[string]flag{}
	for i, list := range [...]string{read: p.Flags, write: p.Write, external: p.External, own: p.Own + " " + p.Inline + " " + p.Diverts, destructive: p.Destructive} {
		for token := range strings.FieldsSeq(list) {
			p.indexFlag(token, effect(i))
		}
	}
}

func (p *program) indexFlag(token string, effect effect) {
	if joinedLetters.MatchString(token) && p.Style != styleWords {
		for _, letter := range token[1:] {
			p.indexFlag("-"+string(letter), effect)
		}
		return
	}
	var value valueKind
	if at := strings.IndexByte(token, '='); at >= 0 {
		value = valueKind(token[at:])
		token = token[:at]
	}
	spellings := strings.Split(token, "|")
	for _, spelling := range spellings {
		p.flags[spelling] = flag{spellings[0], value, effect}
	}
}

// The styles of options, beside the usual one in which -ab is -a -b.
const (
	styleWords = "words" // -name is one option
	styleNone  = "none"  // every argument is text
)

var versioned = regexp.MustCompile(`^(python|pip|ruby|perl|php|node)[\d.]*$`)

// programName is what a word runs, as the table and the rules call it: /usr/bin/python3.12 is python.
func programName(text string) string {
	name := strings.TrimSuffix(strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:]), ".exe")
	return versioned.ReplaceAllString(name, "$1")
}
