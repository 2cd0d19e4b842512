package policy

import (
	"encoding/json"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The validator cannot be stopped, and a schema that refers to itself through anyOf doubles its
// work with each level of an argument.
// So its steps are counted first, as if every branch were tried. The budget is about a tenth of a second.
const checkingBudget = 200_000

func affordable(s *jsonschema.Schema, value any) bool {
	left := budget(checkingBudget)
	return left.covers(s, value, 0)
}

type budget int

func (b *budget) covers(s *jsonschema.Schema, value any, depth int) bool {
	if s == nil {
		return true
	}
	// A step copies its path, and an error quotes it.
	*b -= budget(1 + depth/16 + ownCost(s, value))
	if *b < 0 {
		return false
	}
	all := func(value any, schemas ...*jsonschema.Schema) bool {
		return !slices.ContainsFunc(
			schemas, func(sub *jsonschema.Schema) bool { return !b.covers(sub, value, depth+1) },
		)
	}
	if s.DynamicRef != nil || s.RecursiveRef != nil { // where those lead depends on the way to them
		return false
	}
	within := all(value, s.Ref, s.Not, s.If, s.Then, s.Else) && all(value, s.AllOf...) && all(value, s.AnyOf...) &&
		all(value, s.OneOf...)
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			within = within && all(name, s.PropertyNames) &&
				all(value, s.DependentSchemas[name], asSchema(s.Dependencies[name])) &&
				all(member, s.Properties[name], asSchema(s.AdditionalProperties), s.UnevaluatedProperties)
			for _, sub := range s.PatternProperties {
				within = within && all(member, sub)
			}
		}
	case []any:
		tuple, _ := s.Items.([]*jsonschema.Schema)
		tuple = slices.Concat(tuple, s.PrefixItems)
		for i, item := range value {
			within = within &&
				all(
					item,
					asSchema(s.Items),
					asSchema(s.AdditionalItems),
					s.Items2020,
					s.Contains,
					s.UnevaluatedItems,
				) &&
				(i >= len(tuple) || all(item, tuple[i]))
		}
	}
	return within
}

func asSchema(keyword any) *jsonschema.Schema {
	s, _ := keyword.(*jsonschema.Schema) // it may also be a boolean or a list
	return s
}

// ownCost is what a schema's own keywords take, beyond one step.
func ownCost(s *jsonschema.Schema, value any) (steps int) {
	switch value := value.(type) {
	case map[string]any:
		steps = len(value) / 8
		for pattern := range s.PatternProperties {
			for name := range value {
				steps += 1 + matchingCost(pattern, name)
			}
		}
	case []any:
		steps = len(value) / 8
	case string:
		steps = len(value)/1000 + matchingCost(s.Pattern, value)
	case json.Number: // it is worked out in full, as a fraction
		_, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		digits, _ := strconv.ParseInt(exponent, 10, 32) // none is 0, and too many are the most
		size := len(value) + int(max(digits, -digits))
		steps = size / 100 * (size / 100)
	}
	if s.Enum != nil {
		steps += len(s.Enum.Values) * (1 + steps) / 8
	}
	return steps
}

// sizedPattern knows the length of its program, which a count such as {1,1000} multiplies.
type sizedPattern struct {
	*regexp.Regexp
	size int
}

func compilePattern(text string) (jsonschema.Regexp, error) {
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(text)
	return sizedPattern{compiled, len(program.Inst)}, err
}

// matchingCost is for the worst case, in which each character meets each instruction.
func matchingCost(pattern jsonschema.Regexp, text string) int {
	sized, _ := pattern.(sizedPattern) // no pattern costs nothing
	return len(text) * sized.size / 50
}
