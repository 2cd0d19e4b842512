package gate

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/secret"
)

// This file takes a module's private fields out of its answers, before anything else reads them.

const withheld = "[Withheld: this module has private fields, and they cannot be found in an answer that is not JSON.]"

// withoutPrivate keeps the reply's status: the call has run, whatever can be told of it.
func withoutPrivate(key secret.Key, module domain.Module, reply Reply) Reply {
	if len(module.Private.Answers) == 0 {
		return reply
	}
	if reply.Complaint != "" {
		reply.Complaint = withheld
	}
	if reply.Result == nil {
		return reply
	}
	result, err := exact.Parse(reply.Result)
	if err != nil {
		result = exact.Value{}.With("content", exact.Value{Kind: exact.List, Items: []exact.Value{{}}})
		result = result.With(
			"isError",
			exact.Value{Kind: exact.Bool, Text: strconv.FormatBool(reply.Status != domain.StatusDone)},
		)
	}
	private := mask.Names(module.Private.Answers)
	result = mask.NewSet(key).Only(readableParts(result), func(path mask.Path) mask.Treatment {
		if private.Cover(withinAnswer(path)) {
			return mask.Secret
		}
		return mask.Plain
	})
	reply.Result = json.RawMessage(result.String())
	return reply
}

// withinAnswer leaves out the names that MCP itself puts around what a server says.
func withinAnswer(path mask.Path) mask.Path {
	for _, around := range []mask.Path{{"structuredContent"}, {"content", "resource", "text"}, {"content", "text"}, {"contents", "text"}} {
		if len(path) >= len(around) && slices.Equal(path[:len(around)], around) {
			return path[len(around):]
		}
	}
	return nil
}

// readableParts keeps those of a result in which fields can be told apart.
func readableParts(result exact.Value) exact.Value {
	readable := result.Only("isError", "structuredContent")
	note := exact.Value{}.With("type", exact.Text("text")).With("text", exact.Text(withheld))
	for list, replace := range map[string]func(exact.Value) exact.Value{
		"content": func(block exact.Value) exact.Value {
			if _, isJSON := mask.Embedded(block.At("text")); isJSON {
				return block.Only("type", "text")
			} else if _, isJSON := mask.Embedded(block.At("resource", "text")); isJSON {
				return block.Only("type").With("resource", block.At("resource").Only("uri", "mimeType", "text"))
			}
			return note
		},
		"contents": func(resource exact.Value) exact.Value {
			if _, isJSON := mask.Embedded(resource.At("text")); isJSON {
				return resource.Only("uri", "mimeType", "text")
			}
			return resource.Only("uri").With("text", exact.Text(withheld))
		},
		"messages": func(message exact.Value) exact.Value { return message.Only("role").With("content", note) },
	} {
		if items, has := result.Field(list); has {
			items.Items = slices.Clone(items.Items)
			for i, item := range items.Items {
				items.Items[i] = replace(item)
			}
			readable = readable.With(list, exact.Value{Kind: exact.List, Items: items.Items})
		}
	}
	if _, completes := result.Field("completion"); completes {
		readable = readable.With("completion", exact.Value{}.With("values", exact.Value{Kind: exact.List}))
	}
	return readable
}
