package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

func TestTheGateIsNoStricterThanServers(t *testing.T) {
	for _, c := range []struct{ schema, value, fault string }{
		{`{"type":"integer"}`, `"42"`, ""},
		{`{"type":"number","minimum":1}`, `"-1.5e3"`, ""},
		{`{"type":"boolean"}`, `"True"`, ""},
		{`{"type":"integer","enum":[1,2]}`, `"2"`, ""},
		{`{"const":true}`, `"true"`, ""},
		{`{"type":"array","items":{"$ref":"#/$defs/count"}}`, `["7"]`, ""},
		{`{"oneOf":[{"type":"integer"},{"type":"string"}]}`, `"42"`, ""},
		{`{"type":"string","not":{"type":"integer"}}`, `"42"`, ""},
		{`{"type":"string","nullable":true,"enum":["a"]}`, `null`, ""},
		{`{"nullable":true,"allOf":[{"$ref":"#/$defs/count"}]}`, `null`, ""},
		{`{"type":"string","format":"date-time"}`, `"2027-01-01T10:00:00"`, ""},
		{`{"type":"string","pattern":"^(?!x)"}`, `"y"`, ""},
		{`{"type":"string","not":{"pattern":"(?<=a)b"}}`, `"y"`, ""},
		{`{"patternProperties":{"^(?!x)":{"type":"string"}},"additionalProperties":false}`, `{"x":1}`, ""},

		{`{"type":"integer"}`, `"many"`, "got string, want number"},
		{`{"type":"integer"}`, `[1]`, "got array, want integer"},
		{`{"type":"integer"}`, `null`, "got null"},
		{`{"type":"boolean"}`, `"perhaps"`, "want boolean"},
		{`{"type":"integer","enum":[1,2]}`, `"3"`, "one of"},
		{`{"type":"integer","maximum":5}`, `6`, "maximum"},
		{`{"type":"string","pattern":"^a"}`, `"b"`, "pattern"},
		{`{"type":"string","pattern":"^(?!x)","minLength":2}`, `"y"`, "minLength"},
		{`{"type":"string","required":true}`, `1`, "want string"},
		{`{"oneOf":[{"required":["x"]},{"required":["y"]}]}`, `{"x":1,"y":1}`, "oneOf"},
		{`{"properties":{"format":{"type":"string"}}}`, `{"format":1}`, "want string"},
	} {
		for _, draft := range []string{"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"} {
			workspace := domain.NewWorkspace()
			workspace.Tools["m.t"] = domain.Tool{Name: "m.t", Pinned: domain.Definition(
				`{"inputSchema":{"$schema":"` + draft + `","$defs":{"count":{"type":"integer"}},"properties":{"a":` + c.schema + `}}}`,
			)}
			args, err := exact.ParseArgs([]byte(`{"a":` + c.value + `}`))
			require.NoError(t, err)
			if err := NewSnapshot(workspace).CheckArgs("m.t", args); c.fault == "" {
				assert.NoError(t, err, c.schema)
			} else {
				assert.ErrorContains(t, err, c.fault, c.schema)
			}
		}
	}
}
