package domain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/countersign/countersign/domain/exact"
)

// Feature is something that a server offers beside its tools. Each is relayed as a reading tool of its
// connector, named for the MCP method, so that it has a line on the sheet, rules, a verdict and taint like any other.
type Feature string

// The features.
const (
	ReadResource Feature = "resources/read"
	GetPrompt    Feature = "prompts/get"
	Complete     Feature = "completion/complete"
)

var features = map[Feature]struct{ capability, description, schema string }{
	ReadResource: {
		"resources",
		"Reads one of the server's resources.",
		`"properties":{"uri":{"type":"string"}},"required":["uri"]`,
	},
	GetPrompt: {
		"prompts",
		"Fills in one of the server's prompts.",
		`"properties":{"arguments":{"type":"object"},"name":{"type":"string"}},"required":["name"]`,
	},
	Complete: {
		"completions",
		"Suggests values for an argument of a prompt or a resource.",
		`"properties":{"argument":{"type":"object"},"context":{"type":"object"},"ref":{"type":"object"}},"required":["argument","ref"]`,
	},
}

// Features lists them.
func Features() []Feature { return []Feature{ReadResource, GetPrompt, Complete} }

// Capability is what a server declares if it has the feature.
func (f Feature) Capability() string { return features[f].capability }

// Subject names what a call of the feature is about.
func (f Feature) Subject(args exact.Value) string {
	return cmp.Or(
		args.At("uri").Text,
		args.At("name").Text,
		args.At("ref", "name").Text,
		args.At("ref", "uri").Text,
		string(f),
	)
}

// ResultFields are the fields that its result has. The first is required.
func (f Feature) ResultFields() []string {
	return map[Feature][]string{ReadResource: {"contents"}, GetPrompt: {"messages", "description"}, Complete: {"completion"}}[f]
}

// Definition must never change, or the feature would be switched off wherever it is pinned.
func (f Feature) Definition() Definition {
	return Definition(
		fmt.Sprintf(
			`{"description":%q,"inputSchema":{"additionalProperties":false,%s,"type":"object"},"name":%q}`,
			features[f].description,
			features[f].schema,
			f,
		),
	)
}

// Of names a connector's feature as a tool.
func (f Feature) Of(module ModuleName) ToolName { return module.Tool(string(f)) }

// Feature gives the feature that the name stands for, if it does.
func (n ToolName) Feature() (feature Feature, isOne bool) {
	feature = Feature(n.Short())
	return feature, slices.Contains(Features(), feature)
}

// Catalog is one of a server's lists of what a feature can be asked for.
type Catalog struct {
	Method, Field string // the MCP method, and the field of its result that has the list
	Key           string // the field that identifies an item
	Feature       Feature
}

// The catalogs.
var (
	Resources         = Catalog{"resources/list", "resources", "uri", ReadResource}
	ResourceTemplates = Catalog{"resources/templates/list", "resourceTemplates", "uriTemplate", ReadResource}
	Prompts           = Catalog{"prompts/list", "prompts", "name", GetPrompt}
)
