package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/reader/paths"
)

// invocation is a command's words, sorted into subcommands,
// options and operands by what the table knows of its program.
type invocation struct {
	entry    *program
	listed   bool     // the table has the program
	path     []string // the program and its subcommands
	options  []option
	operands []word
	values   []bool // for each operand: it follows an unknown option, and may be that one's value
	unknown  []string
	commands []foundCommand
	wild     bool // some word could turn out to be an option

	afterPath   int // the index of the first word behind the path
	afterDashes int // the index of the first operand behind --, or -1
	globals     []*program
	broad       bool // some option before the subcommand is more than harmless
}

type option struct {
	flag
	arg word
}

var unlisted = &program{Class: own, Why: "is not a program that is known to be harmless"}

func (in *invocation) name() string { return strings.Join(in.path, " ") }

// has reports whether any of the options is given, by their first spellings.
func (in *invocation) has(names ...string) bool {
	return slices.ContainsFunc(in.options, func(o option) bool { return slices.Contains(names, o.name) })
}

func (in *invocation) args(name string) (args []word) {
	for _, o := range in.options {
		if o.name == name {
			args = append(args, o.arg)
		}
	}
	return args
}

// parse sorts a command's words.
// Unless told to go through all of them, it leaves those of a command that this one runs as operands.
func parse(words []word, throughAll bool) invocation {
	in := invocation{entry: unlisted, path: []string{programName(words[0].text)}, afterPath: 1, afterDashes: -1}
	if entry := table()[in.path[0]]; entry != nil {
		in.entry = entry
		in.listed = true
	}
	var optionsOver, mayBeValue bool
	for i := 1; i < len(words); i++ {
		w := words[i]
		if !optionsOver && in.entry.Style != styleNone {
			in.wild = in.wild || w.mayBeFlag()
			if w.text == "--" {
				optionsOver = true
				in.afterDashes = len(in.operands)
				continue
			}
			if len(w.text) > 1 && w.text[0] == '-' {
				unknownBefore := len(in.unknown)
				i += in.option(w, words[i+1:])
				mayBeValue = len(in.unknown) > unknownBefore && !strings.Contains(w.text, "=")
				continue
			}
			if in.descend(w) {
				in.afterPath = i + 1
				mayBeValue = false
				continue
			}
		}
		in.operands = append(in.operands, w)
		in.values = append(in.values, mayBeValue)
		stops := (in.entry.Stops || in.entry.Wraps != "") && len(in.operands) > in.entry.Skip
		mayBeValue = false
		optionsOver = optionsOver || stops && !throughAll
	}
	return in
}

// descend goes on to a subcommand, if the word is one.
func (in *invocation) descend(w word) bool {
	if !in.entry.hasChildren || !w.exact() || slices.Contains(in.values, false) || strings.Contains(w.text, " ") {
		return false
	}
	name := w.text
	if meant, isAlias := in.entry.Aliases[name]; isAlias {
		name = meant
	}
	child := table()[in.name()+" "+name]
	if child == nil {
		return false
	}
	if in.entry.Global {
		in.globals = append(in.globals, in.entry)
	}
	in.broad = in.broad || len(in.unknown) > 0 || in.wild ||
		slices.ContainsFunc(in.options, func(o option) bool { return o.effect >= own })
	in.entry = child
	in.path = append(in.path, strings.Fields(name)...)
	in.operands = nil
	in.values = nil
	return true
}

func (in *invocation) lookUp(spelling string) (flag, bool) {
	for _, entry := range append([]*program{in.entry}, in.globals...) {
		if f, known := entry.flags[spelling]; known {
			return f, true
		}
	}
	return flag{}, false
}

var number = regexp.MustCompile(`^-\d+$`)

// option reads one word of options, and says how many of the following words are their values.
func (in *invocation) option(w word, following []word) (taken int) {
	if _, counts := in.lookUp("-#"); counts && number.MatchString(w.text) {
		return 0
	}
	if strings.HasPrefix(w.text, "--") || in.entry.Style == styleWords {
		spelling, joined, isJoined := strings.Cut(w.text, "=")
		f, known := in.lookUp(spelling)
		w.text = joined
		if !known || isJoined && f.value == noValue {
			in.unknownOption(spelling, w)
			return 0
		}
		if f.value == commandValue {
			return in.takeCommand(spelling, following)
		}
		return in.take(f, w, isJoined, following)
	}
	for at, letter := range w.text[1:] {
		switch f, known := in.lookUp("-" + string(letter)); {
		case !known:
			in.unknownOption("-"+string(letter), word{})
		case f.value == noValue:
			in.options = append(in.options, option{flag: f})
		default:
			w.text = w.text[at+2:]
			return in.take(f, w, w.text != "", following)
		}
	}
	return 0
}

// unknownOption also looks for a graver option that it may be short for, since many programs take any prefix.
func (in *invocation) unknownOption(spelling string, joined word) {
	in.unknown = append(in.unknown, spelling)
	f := flag{name: spelling, value: passedFile}
	for long, candidate := range in.entry.flags {
		if len(spelling) > 2 && strings.HasPrefix(long, spelling) && candidate.effect > f.effect {
			f.effect = candidate.effect
		}
	}
	in.options = append(in.options, option{f, joined})
}

func (in *invocation) take(f flag, joined word, isJoined bool, following []word) (taken int) {
	o := option{flag: f}
	switch {
	case isJoined:
		o.arg = joined
	case f.value == twoValues:
		taken = min(2, len(following))
	case f.value != noValue && f.value != optionalValue && len(following) > 0:
		o.arg = following[0]
		taken = 1
	}
	// A value that is several words spills over into the next places.
	for _, value := range following[:taken] {
		in.wild = in.wild || value.splits || value.many && value.mayBeFlag()
		if value.many || value.splits {
			in.operands = append(in.operands, value)
			in.values = append(in.values, true)
		}
	}
	in.options = append(in.options, o)
	return taken
}

// form is a command as rules that ask or deny see it, however it is spelt.
type form struct {
	program    string
	flags      []string
	wild       bool
	positional []positional
	open       bool // its subcommand could be an alias for any other, or an unknown option's value
}

// positional is a subcommand or an operand.
type positional struct {
	word
	loose bool // a rule need not name it to find what follows it
}

func formOf(words []word) form {
	in := parse(words, true)
	f := form{
		program: in.path[0],
		wild:    in.wild,
		open:    in.entry.Open && len(in.operands) > 0 || in.broad && len(in.unknown) > 0,
	}
	for _, o := range in.options {
		f.flags = append(f.flags, o.name)
	}
	for _, subcommand := range in.path[1:] {
		// docker takes either
		f.positional = append(
			f.positional,
			positional{word{text: subcommand}, subcommand == "image" || subcommand == "container"},
		)
	}
	for i, operand := range in.operands {
		f.positional = append(
			f.positional,
			positional{
				operand,
				in.values[i] || in.listed && !in.entry.hasChildren || strings.HasPrefix(operand.text, "+"),
			},
		)
	}
	for _, unknown := range in.unknown {
		for long, known := range in.entry.flags {
			if len(unknown) > 2 && strings.HasPrefix(long, unknown) {
				f.flags = append(f.flags, known.name)
			}
		}
	}
	if forcesByRefspec(in) {
		f.flags = append(f.flags, "-f")
	}
	return f
}

// finds says whether a command has all that a rule's has.
func (rule form) finds(f form) paths.Match {
	if rule.program != f.program {
		return paths.No
	}
	match := findInOrder(rule.positional, f.positional)
	if match == paths.No && f.open {
		return paths.Maybe
	}
	for _, wanted := range rule.flags {
		switch {
		case slices.Contains(f.flags, wanted):
		case f.wild:
			match = min(match, paths.Maybe)
		default:
			return paths.No
		}
	}
	return match
}

func findInOrder(wanted, given []positional) paths.Match {
	match := paths.Yes
	for _, p := range given {
		switch {
		case len(wanted) == 0:
		case p.literal() && sameOperand(p.text, wanted[0].text):
			wanted = wanted[1:]
		case !p.literal() && (p.splits || paths.MayBe(p.text, wanted[0].text)):
			match = paths.Maybe
			if p.splits || p.many {
				return match
			}
			wanted = wanted[1:]
		case !p.loose:
			return paths.No
		}
	}
	if len(wanted) > 0 {
		return paths.No
	}
	return match
}

func sameOperand(a, b string) bool {
	tidy := func(text string) string { return strings.TrimSuffix(strings.TrimPrefix(text, "./"), "/") }
	return a == b || tidy(a) == tidy(b) && tidy(a) != ""
}
