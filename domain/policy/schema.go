package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// inputSchema is nil inside where there is no schema that can be checked here. No verdict
// relies on the schema, and the tool's server still checks its own input.
type inputSchema struct{ *jsonschema.Schema }

func compileSchema(definition domain.Definition) inputSchema {
	const location = "urn:countersign:input"
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(definition.Value().At("inputSchema").String()))
	if err != nil {
		return inputSchema{}
	}
	compiler := jsonschema.NewCompiler()
	// The default loader would let a server's $ref read files on this machine.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, document); err != nil {
		return inputSchema{}
	}
	schema, _ := compiler.Compile(location)
	return inputSchema{schema}
}

// compilePattern lets everything match a pattern that Go cannot compile, such as one
// with a look-ahead, so that the rest of the schema is still checked.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if compiled, err := regexp.Compile(pattern); err == nil {
		return compiled, nil
	}
	return regexp.MustCompile(""), nil
}

// CheckArgs refuses arguments that do not fit the tool's pinned input schema.
func (s *Snapshot) CheckArgs(tool domain.ToolName, args exact.Value) error {
	compiled, listed := s.schemas[tool]
	if !listed || compiled().Schema == nil {
		return nil
	}
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(args.String()))
	if err != nil {
		return err
	}
	if misfit, ok := errors.AsType[*jsonschema.ValidationError](compiled().Validate(instance)); ok {
		faults := firstFaults(misfit, nil)
		slices.Sort(faults)
		return fmt.Errorf("they do not fit the input schema of %s: %s", tool, strings.Join(faults, "; "))
	}
	return nil
}

func firstFaults(misfit *jsonschema.ValidationError, faults []string) []string {
	const enough = 5
	if len(misfit.Causes) == 0 {
		return append(faults, fmt.Sprintf("%.300s", strings.TrimPrefix(misfit.Error(), "at '': ")))
	}
	for _, cause := range misfit.Causes {
		if len(faults) < enough {
			faults = firstFaults(cause, faults)
		}
	}
	return faults
}
