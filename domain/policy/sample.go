package policy

import (
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// SampleCall is a mild call of the key's that would wait for a signature.
// Failing that it is a read, or a tool that is in no module.
func (s *Snapshot) SampleCall(key domain.Key, now time.Time) Call {
	call := Call{Caller: domain.Caller{Person: key.Person, Agent: key.Agent, Key: key.Name}, At: now}
	tools := slices.DeleteFunc(s.Offered(call.Caller, Run{}), func(tool Target) bool { return tool.Module.BuiltIn })
	for _, class := range []domain.Class{domain.ClassWrite, domain.ClassExternal, domain.ClassRead} {
		for _, tool := range tools {
			call.Tool = tool.Name
			call.Args = sampleOf(tool.Pinned.InputSchema())
			fits := tool.Class == class && tool.Relayed() == tool.Served() && s.CheckArgs(call.Tool, call.Args) == nil
			if fits && (class == domain.ClassRead || s.Judge(call).Effect == domain.Ask) {
				return call
			}
		}
	}
	call.Tool = "example.send_greeting"
	call.Args = exact.Value{Kind: exact.Object}
	return call
}

// sampleOf fills in what a schema requires.
func sampleOf(schema exact.Value) exact.Value {
	if choices := schema.At("enum").Items; len(choices) > 0 {
		return choices[0]
	}
	switch schema.At("type").Text {
	case "string":
		return exact.Text("example")
	case "number", "integer":
		return exact.Value{Kind: exact.Number, Text: "0"}
	case "boolean":
		return exact.Value{Kind: exact.Bool, Text: "false"}
	case "array":
		return exact.Value{Kind: exact.List}
	}
	object := exact.Value{Kind: exact.Object}
	for _, name := range schema.At("required").Items {
		object.Fields = append(
			object.Fields, exact.Field{Name: name.Text, Value: sampleOf(schema.At("properties", name.Text))},
		)
	}
	return object
}
