package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

// result stands in for the SDK's own, whose types would respell numbers and drop what they do not know.
type result struct {
	sdk.ResultBase
	fields map[string]any
}

func (r *result) MarshalJSON() ([]byte, error) {
	fields := maps.Clone(r.fields)
	if len(r.Meta) > 0 {
		fields["_meta"] = r.Meta
	}
	return json.Marshal(fields)
}

func resultFor(request sdk.Request) *result {
	r := &result{fields: map[string]any{}}
	if revisionOf(request) >= newRevision {
		r.with("resultType", "complete")
	}
	return r
}

func (r *result) with(name string, value any) *result {
	r.fields[name] = value
	return r
}

// uncached is for what depends on the key, and can change at any time.
func (r *result) uncached() *result { return r.with("ttlMs", 0).with("cacheScope", "private") }

func textBlock(text string) json.RawMessage {
	block, _ := json.Marshal(&sdk.TextContent{Text: text}) // any string can be written
	return block
}

// notRun is an error with nothing but text, since only so does every client take it from a tool
// that has an output schema.
func notRun(request sdk.Request, why string) *result {
	return resultFor(request).with("isError", true).with("content", []json.RawMessage{textBlock(why)})
}

// relayed passes a server's answer on digit for digit.
func relayed(request sdk.Request, answer gate.Answer) (*result, error) {
	var fields, meta map[string]json.RawMessage
	if err := json.Unmarshal(answer.Result, &fields); err != nil {
		return nil, err
	}
	r := resultFor(request)
	_ = json.Unmarshal(fields["_meta"], &meta) // it may have none
	delete(fields, "_meta")
	r.Meta = sdk.Meta{}
	for key, value := range meta {
		r.Meta[key] = value
	}
	for name, value := range fields {
		r.with(name, value)
	}
	return r, nil
}

// toolResult is relayed, in a form that the client's revision accepts.
func toolResult(request sdk.Request, answer gate.Answer) (*result, error) {
	r, err := relayed(request, answer)
	if err != nil {
		return nil, err
	}
	blocks := []json.RawMessage{}
	revision := revisionOf(request)
	if content, given := r.fields["content"].(json.RawMessage); given {
		err = json.Unmarshal(content, &blocks)
	}
	for i, block := range blocks {
		blocks[i] = blockFor(revision, block)
	}
	// Any value may be structured content now. Once it had to be an object, and before that there was none.
	structured, given := r.fields["structuredContent"].(json.RawMessage)
	if given && (revision < "2025-06-18" || revision < newRevision && structured[0] != '{') {
		delete(r.fields, "structuredContent")
		if len(blocks) == 0 {
			blocks = append(blocks, textBlock(string(structured)))
		}
	}
	if answer.Stored {
		blocks = append(
			blocks,
			textBlock("Countersign: this is the stored answer to an earlier request. "+answer.Message),
		)
	}
	return r.with("content", blocks), err
}

// blockFor mends, or puts into words, a block over which the client would refuse the whole result.
func blockFor(revision string, block json.RawMessage) json.RawMessage {
	var content struct{ Type, Name, URI, MimeType string }
	_ = json.Unmarshal(block, &content)
	switch { // it leaves out only what has the wrong type
	case !slices.Contains([]string{"text", "image", "audio", "resource", "resource_link"}, content.Type):
		return textBlock(fmt.Sprintf("[Left out: content of the type %.40q, which MCP does not have]", content.Type))
	case content.Type == "resource_link" && revision < "2025-06-18":
		return textBlock(fmt.Sprintf("[A link to the resource %s: %s]", content.Name, content.URI))
	case content.Type == "audio" && revision < "2025-03-26":
		return textBlock(
			fmt.Sprintf("[Left out: audio, %s, which this revision of MCP cannot carry]", content.MimeType),
		)
	case !bytes.Contains(block, []byte("null")):
		return block
	}
	// Some servers write null for a field that they mean to leave out.
	fields, err := exact.Parse(block)
	if err != nil {
		return block
	}
	fields.Fields = slices.DeleteFunc(
		fields.Fields, func(field exact.Field) bool { return field.Value.Kind == exact.Null },
	)
	return json.RawMessage(fields.String())
}
