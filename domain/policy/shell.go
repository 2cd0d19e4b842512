package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/countersign/countersign/domain/exact"
)

// maxShellLine bounds the parser, which recurses once for each opening bracket.
const maxShellLine = 32 << 10

// runsOnly tests whether each simple command of a shell line starts with one of the given commands.
func runsOnly(line string, allowed []exact.Value) truth {
	commands, plain := simpleCommands(line)
	if !plain {
		return unclear
	}
	starts := make([][]string, len(allowed))
	for i, command := range allowed {
		starts[i] = commandWords(command)
	}
	return unanimous(commands, func(words []string) truth {
		return truthOf(slices.ContainsFunc(starts, func(start []string) bool {
			return len(start) > 0 && len(words) >= len(start) && slices.Equal(words[:len(start)], start)
		}))
	})
}

// commandWords reads a condition's value. It is nil unless that is one plain command.
func commandWords(value exact.Value) []string {
	commands, plain := simpleCommands(value.Text)
	if value.Kind != exact.String || !plain || len(commands) != 1 {
		return nil
	}
	return commands[0]
}

// simpleCommands splits a line into the words of its commands. The line is not plain if
// a shell would do anything to it but remove quotes and run those commands.
func simpleCommands(line string) (commands [][]string, plain bool) {
	// The parser takes a carriage return for space and drops NUL; shells do not.
	if len(line) > maxShellLine || strings.ContainsAny(line, "\r\x00") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	var calls []*syntax.CallExpr
	for node := range syntax.Preorder(file) {
		if !isPlain(node) {
			return nil, false
		}
		if call, ok := node.(*syntax.CallExpr); ok {
			calls = append(calls, call)
		}
	}
	for _, call := range calls {
		words, err := expand.Fields(&expand.Config{}, call.Args...)
		if err != nil {
			return nil, false
		}
		commands = append(commands, words)
	}
	return commands, true
}

// isPlain lists what is harmless, so that syntax nobody thought of is unclear.
func isPlain(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.File, *syntax.Stmt, *syntax.CallExpr, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block,
		*syntax.IfClause, *syntax.Lit:
		return true
	case *syntax.SglQuoted:
		return !node.Dollar
	case *syntax.DblQuoted:
		return !node.Dollar
	case *syntax.Word:
		return !expands(node)
	default:
		return false
	}
}

// expands reports whether the word has an unquoted glob, tilde or brace list.
func expands(word *syntax.Word) bool {
	var bare strings.Builder
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			bare.WriteString(literal.Value)
		} else {
			bare.WriteByte('_')
		}
	}
	split := syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(&split)
	hasBraces := slices.ContainsFunc(split.Parts, func(part syntax.WordPart) bool {
		_, is := part.(*syntax.BraceExp)
		return is
	})
	return hasBraces || strings.HasPrefix(bare.String(), "~") || pattern.HasMeta(bare.String(), 0)
}
