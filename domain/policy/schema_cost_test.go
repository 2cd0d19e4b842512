package policy

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
)

func TestWhatIsTooCostlyToCheck(t *testing.T) {
	const branch = `{"type":"object","properties":{"of":{"$ref":"#/$defs/filter"},"n":{"type":"integer"}}}`
	filter := compileSchema(
		domain.Definition(`{"inputSchema":{"type":"object","properties":{"of":{"$ref":"#/$defs/filter"},
		"mail":{"pattern":"[a-z]{1,1000}@"},"tags":{"patternProperties":{"[a-z]{1,1000}@":{}}},
		"list":{"type":"array","items":{"type":"integer"}}},"$defs":{"filter":{"anyOf":[` + branch + `,` + branch + `,` + branch + `]}}}}`),
	)
	require.NotNil(t, filter.Schema)
	nested := func(depth int) string {
		return strings.Repeat(`{"of":`, depth) + `{"n":1}` + strings.Repeat("}", depth)
	}
	for args, want := range map[string]bool{
		`{"mail":"a@"}`: true, `{"mail":"` + strings.Repeat("x", 100_000) + `"}`: false,
		`{"tags":{"a@":1}}`: true, `{"tags":{"` + strings.Repeat("x", 100_000) + `":1}}`: false,
		nested(5): true, nested(20): false,
		`{"list":[` + strings.Repeat("1,", 10_000) + `1]}`: true,
		`{"list":[1e999999]}`:                              false,
	} {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(args))
		require.NoError(t, err)
		assert.Equal(t, want, affordable(filter.Schema, value), "%.80s", args)
	}
}
