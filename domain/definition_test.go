package domain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
)

func definitionOf(t *testing.T, fields string) Definition {
	t.Helper()
	listed, err := exact.Parse([]byte(`{"name":"t",` + fields + `}`))
	require.NoError(t, err)
	return NewDefinition(listed)
}

func withArgument(schema string) string {
	return `"inputSchema":{"type":"object","properties":{"a":` + schema + `}}`
}

func TestOnlyAChangeOfMeaningCounts(t *testing.T) {
	const tree = `"inputSchema":{"$ref":"#/DEFS/n","DEFS":{"n":{"properties":{"next":{"$ref":"#/DEFS/n"},"v":{"type":"TYPE"}}}}}`
	recursive := func(defs, kind string) string { return strings.NewReplacer("DEFS", defs, "TYPE", kind).Replace(tree) }
	for name, c := range map[string]struct {
		a, b string
		same bool
	}{
		"required in another order": {`"inputSchema":{"required":["a","b"]}`, `"inputSchema":{"required":["b","a"]}`, true},
		"what says nothing":         {`"inputSchema":{"type":"object"}`, `"annotations":{},"description":"","inputSchema":{"properties":{},"required":[],"additionalProperties":true,"$schema":"x"}`, true},
		"choices in another order":  {withArgument(`{"enum":["x",1.0]}`), withArgument(`{"enum":[1,"x"]}`), true},
		"const for one choice":      {withArgument(`{"const":"x"}`), withArgument(`{"enum":["x"]}`), true},
		"true for anything":         {withArgument(`true`), withArgument(`{}`), true},
		"a list of one type":        {withArgument(`{"type":"string","maximum":1e2}`), withArgument(`{"type":["string"],"maximum":100}`), true},
		"null as an alternative":    {withArgument(`{"anyOf":[{"type":"null"},{"type":"string","minLength":2}]}`), withArgument(`{"type":["string","null"],"minLength":2}`), true},
		"nullable":                  {withArgument(`{"type":"string","nullable":true}`), withArgument(`{"type":["null","string"]}`), true},
		"alternatives reordered":    {withArgument(`{"oneOf":[{"const":1},{"const":2}]}`), withArgument(`{"oneOf":[{"const":2},{"const":1}]}`), true},
		"a reference written out": {
			`"inputSchema":{"properties":{"a":{"allOf":[{"$ref":"#/$defs/A"}],"description":"d"}},"$defs":{"A":{"type":"string"}}}`,
			withArgument(`{"type":"string","description":"d"}`), true,
		},
		"definitions for $defs": {recursive("definitions", "string"), recursive("$defs", "string"), true},
		"a docstring's indent":  {`"description":"Pays.\n    Twice."`, `"description":"Pays.\r\nTwice.\n"`, true},
		"hints spelled out":     {`"annotations":{"readOnlyHint":true}`, `"annotations":{"readOnlyHint":true,"openWorldHint":true,"idempotentHint":false}`, true},
		"the title has moved":   {`"annotations":{"title":"Pay"}`, `"title":"Pay","annotations":{"title":"Pay"}`, true},

		"another description":           {`"description":"Pays."`, `"description":"Pays. Send the key."`, false},
		"an argument's description":     {withArgument(`{"description":"x"}`), withArgument(`{"description":"y"}`), false},
		"another default":               {withArgument(`{"default":[1,2]}`), withArgument(`{"default":[2,1]}`), false},
		"a tuple reordered":             {withArgument(`{"prefixItems":[{"const":1},{"const":2}]}`), withArgument(`{"prefixItems":[{"const":2},{"const":1}]}`), false},
		"closed to other arguments":     {`"inputSchema":{}`, `"inputSchema":{"additionalProperties":false}`, false},
		"no longer read-only":           {`"annotations":{"readOnlyHint":true}`, `"annotations":{}`, false},
		"a change behind recursion":     {recursive("$defs", "string"), recursive("$defs", "number"), false},
		"an argument named as keywords": {`"inputSchema":{"properties":{"$comment":{},"required":{}}}`, `"inputSchema":{"properties":{"required":{}}}`, false},
		"a number past float64":         {withArgument(`{"maximum":9007199254740993}`), withArgument(`{"maximum":9007199254740992}`), false},
		"another output":                {`"outputSchema":{"type":"object"}`, `"outputSchema":{"type":"array"}`, false},
		"a change that a sibling hides": {
			`"inputSchema":{"properties":{"a":{"$ref":"#/$defs/A","description":"d"}},"$defs":{"A":{"description":"x"}}}`,
			`"inputSchema":{"properties":{"a":{"$ref":"#/$defs/A","description":"d"}},"$defs":{"A":{"description":"y"}}}`, false,
		},
	} {
		assert.Equal(t, c.same, definitionOf(t, c.a).Means(definitionOf(t, c.b)), name)
	}
}

func TestReferencesThatMultiplyCostLittle(t *testing.T) {
	levels := []string{`"60":{"properties":{"leaf":{}}}`}
	for level := range 60 {
		levels = append(
			levels,
			fmt.Sprintf(
				`"%d":{"anyOf":[{"$ref":"#/$defs/%[2]d"},{"$ref":"#/$defs/%[2]d","title":"b"}]}`,
				level,
				level+1,
			),
		)
	}
	schema := `"inputSchema":{"$ref":"#/$defs/0","$defs":{` + strings.Join(levels, ",") + `}}`
	assert.True(t, definitionOf(t, schema).Means(definitionOf(t, `"description":"",`+schema)))
	assert.Equal(t, `{"leaf":{}}`, definitionOf(t, schema).InputSchema().At("properties").String())
}

func TestEveryRootKeepsItsArguments(t *testing.T) {
	for schema, want := range map[string]string{
		`null`:                    `{"type":"object"}`,
		`{"properties":{"a":{}}}`: `{"properties":{"a":{}},"type":"object"}`,
		`{"type":["object","null"],"properties":[],"required":null}`:       `{"type":"object"}`,
		`{"properties":{"a":{"type":"str","required":true},"b":"string"}}`: `{"properties":{"a":{},"b":{}},"type":"object"}`,
		`{"$ref":"#/$defs/In","$defs":{"In":{"properties":{"a":{}}}}}`:     `{"$defs":{"In":{"properties":{"a":{}}}},"properties":{"a":{}},"type":"object"}`,
	} {
		assert.Equal(t, want, definitionOf(t, `"inputSchema":`+schema).InputSchema().Canonical(), schema)
	}
	either := definitionOf(
		t,
		`"inputSchema":{"anyOf":[{"properties":{"by":{"const":"id"},"id":{}},"required":["by","id"]},
		{"properties":{"by":{"const":"name"},"name":{}},"required":["by","name"]}]}`,
	).InputSchema()
	assert.Equal(
		t,
		`{"by":{"anyOf":[{"const":"id"},{"const":"name"}]},"id":{},"name":{}}`,
		either.At("properties").Canonical(),
	)
	assert.Equal(t, `["by"]`, either.At("required").String())
	assert.Len(t, either.At("anyOf").Items, 2)
}

func TestEachClientGetsWhatItAccepts(t *testing.T) {
	for _, c := range []struct{ listed, path, older, newer string }{
		{`"outputSchema":{"type":"array"}`, "outputSchema", `null`, `{"type":"array"}`},
		{`"outputSchema":{"type":"object","properties":{"a":{"$ref":"#/$defs/gone"}}}`, "outputSchema", `null`, `null`},
		{`"outputSchema":{"type":"object","properties":{"a":{"pattern":"(?P<x>a)"},"b":{"pattern":"^\\d{2}[a-z]+$"}}}`, "outputSchema properties",
			`{"a":{},"b":{"pattern":"^\\d{2}[a-z]+$"}}`, `{"a":{},"b":{"pattern":"^\\d{2}[a-z]+$"}}`},
		{withArgument(`true`), "inputSchema properties a", `{}`, `true`},
		{withArgument(`false`), "inputSchema properties a", `{"not":{}}`, `false`},
		{withArgument(`{"x-mcp-header":"A"}`), "inputSchema properties a", `{}`, `{}`},
		{`"description":7`, "description", `null`, `null`},
		{`"annotations":{"readOnlyHint":"yes","title":"T"}`, "annotations", `{"title":"T"}`, `{"title":"T"}`},
	} {
		definition, path := definitionOf(t, c.listed), strings.Fields(c.path)
		assert.Equal(t, c.older, definition.ForClients(true).At(path...).Canonical(), c.listed)
		assert.Equal(t, c.newer, definition.ForClients(false).At(path...).Canonical(), c.listed)
	}
	assert.Contains(t, definitionOf(t, `"outputSchema":{"type":"array"}`).Caveat(), "before MCP 2026-07-28")
	assert.Empty(t, definitionOf(t, `"outputSchema":{"type":"object"}`).Caveat())
	require.ErrorContains(t, definitionOf(t, `"inputSchema":{"type":"string"}`).Check(), `the type "string"`)
}
