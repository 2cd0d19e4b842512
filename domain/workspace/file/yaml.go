package file

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/countersign/countersign/domain/exact"
)

// maxNodes and maxUnfoldedBytes stop a few lines of aliases from unfolding into billions of values,
// or into many copies of a long text.
const maxNodes, maxUnfoldedBytes = 5_000_000, 2 * maxFileBytes

// node is a YAML value with its line, its anchors resolved and its numbers as written.
// Decoding into structs would lose the lines and the digits, and which keys were left out.
type node struct {
	line  int
	key   string // under which it stands in a mapping
	kind  exact.Kind
	text  string
	items []node // of a list or a mapping
	size  int    // how many values it unfolds to
	bytes int    // and how much text the values within it have
}

func (n node) blank() bool { return n.kind == exact.Null && n.text == "" }

func (n node) child(key string) (node, bool) {
	at := slices.IndexFunc(n.items, func(item node) bool { return item.key == key })
	if at < 0 || n.kind != exact.Object {
		return node{}, false
	}
	return n.items[at], true
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

// unfolder turns a syntax tree into nodes.
type unfolder struct {
	*problems
	anchors map[string]node
	merged  *int // how many values << has brought so far
}

// plainCauses stand in for the parser's words on the slips that people make most.
var plainCauses = map[string]string{
	"found character '\t' that cannot start any token": "this line is indented with a tab: YAML takes only spaces",
	"mapping value is not allowed in this context": "this line is indented too far, or a value with “: " +
		"” in it needs quotes",
	"value is not allowed in this context": "this line does not line up with those above it: " +
		"check its indentation",
	"',' or '}' must be specified": "a { on this line or above is not closed, " +
		"a comma is missing, or a value such as ${VARIABLE} needs quotes",
	"',' or ']' must be specified": "a [ on this line or above is not closed, " +
		"a comma is missing, or a value such as ${VARIABLE} needs quotes",
}

func parseYAML(text string, problems *problems) node {
	if countMarks(text) > maxMarks {
		problems.add(
			1,
			"the file has more than the limit of %d colons, commas and other punctuation marks: "+
				"split it, and apply each part",
			maxMarks,
		)
		return node{}
	}
	// YAML reads every line break as LF, but the parser counts the lines of CRLF comments twice.
	tokens := lexer.Tokenize(strings.ReplaceAll(text, "\r\n", "\n"))
	if line, why := whyTooCostly(tokens); why != "" {
		problems.add(line, "%s", why)
		return node{}
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		problems.add(
			syntax.GetToken().Position.Line,
			"%s",
			cmp.Or(plainCauses[syntax.GetMessage()], syntax.GetMessage()),
		)
		return node{}
	} else if err != nil {
		problems.add(0, "%v", err)
		return node{}
	}
	documents := slices.DeleteFunc(parsed.Docs, func(document *ast.DocumentNode) bool {
		return document.Body == nil || document.Body.Type() == ast.DirectiveType
	})
	if len(documents) == 0 {
		problems.add(1, "the file is empty")
		return node{}
	}
	if len(documents) > 1 {
		problems.add(
			documents[1].Body.GetToken().Position.Line,
			"a second document starts here: a workspace file holds one",
		)
	}
	return unfolder{problems, map[string]node{}, new(int)}.unfold(documents[0].Body)
}

func (u unfolder) unfold(from ast.Node) node {
	at := from.GetToken()
	n := node{line: at.Position.Line, kind: exact.String, text: at.Value, size: 1}
	switch from := from.(type) {
	case *ast.AnchorNode:
		n = u.unfold(from.Value)
		u.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if anchored, defined := u.anchors[name]; defined {
			return anchored
		}
		u.add(n.line, "the alias *%s has no anchor above it", name)
	case *ast.MappingNode:
		n.kind = exact.Object
		n.text = ""
		u.adopt(&n, u.members(from))
	case *ast.SequenceNode:
		n.kind = exact.List
		n.text = ""
		items := make([]node, len(from.Values))
		for i, item := range from.Values {
			items[i] = u.unfold(item)
		}
		u.adopt(&n, items)
	case *ast.LiteralNode:
		n.text = from.Value.Value
	case *ast.StringNode:
		// The parser calls a number that fits no Go type a string.
		if at.Type == token.StringType && jsonNumber.MatchString(n.text) {
			n.kind = exact.Number
		}
	case *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		n.kind = exact.Number
	case *ast.BoolNode:
		n.kind = exact.Bool
	case *ast.NullNode:
		n.kind = exact.Null
		if at.Type == token.ImplicitNullType {
			n.text = ""
		}
	default:
		u.add(n.line, "%q is YAML that a workspace file has no use for: put it in quotes if it is text", at.Value)
	}
	return n
}

func (u unfolder) adopt(parent *node, items []node) {
	for _, item := range items {
		parent.size += item.size
		parent.bytes = parent.bytes + item.bytes + len(item.key) + len(item.text)
	}
	switch {
	case parent.size > maxNodes:
		u.add(parent.line, "this unfolds to more than the limit of %d values", maxNodes)
	case parent.bytes > maxUnfoldedBytes:
		u.add(parent.line, "this unfolds to more than the limit of %d MiB of text", maxUnfoldedBytes>>20)
	default:
		parent.items = items
		return
	}
	parent.size = 1
	parent.bytes = 0
}

// members lists a mapping's own entries, and then those from `<<` that it does not override.
func (u unfolder) members(mapping *ast.MappingNode) []node {
	own := node{kind: exact.Object}
	var inherited []node
	for _, pair := range mapping.Values {
		value := u.unfold(pair.Value)
		switch {
		case !pair.Key.IsMergeKey():
			key := u.unfold(pair.Key)
			value.key = key.text
			value.line = key.line
			own.items = append(own.items, value)
		case value.kind == exact.List:
			inherited = append(inherited, value.items...)
		default:
			inherited = append(inherited, value)
		}
	}
	if len(inherited) == 0 {
		return own.items
	}
	has := map[string]bool{}
	for _, member := range own.items {
		has[member.key] = true
	}
	for _, base := range inherited {
		if base.kind != exact.Object {
			u.add(base.line, "<< can only merge a mapping")
			continue
		}
		*u.merged += len(base.items)
		if *u.merged > maxNodes {
			u.add(mapping.GetToken().Position.Line, "<< merges more than the limit of %d values", maxNodes)
			break
		}
		for _, member := range base.items {
			if !has[member.key] {
				has[member.key] = true
				own.items = append(own.items, member)
			}
		}
	}
	return own.items
}
