package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/secret"
)

// thoughtFields are where servers put a model's reasoning, or its signature.
// They want those back, and refuse the next turn without.
var thoughtFields = []string{"reasoning_content", "reasoning_details", "reasoning", "extra_content", "thinking_blocks"}

// streamedMessage gathers the deltas of a Chat Completions answer. The SDK's own way drops the fields
// that OpenAI does not have, and tells calls apart only by an index that not every server counts.
type streamedMessage struct {
	text     strings.Builder
	refused  bool
	thoughts exact.Value
	calls    []*streamedCall
}

type streamedCall struct {
	index, id, name string
	args            []byte
	more            exact.Value
}

// add gives the text that the delta brings.
func (m *streamedMessage) add(delta exact.Value) (text string) {
	text = delta.At("content").Text
	for _, part := range delta.At("content").Items {
		text += part.At("text").Text
	}
	m.text.WriteString(text)
	m.refused = m.refused || delta.At("refusal").Text != ""
	for _, name := range thoughtFields {
		if value := delta.At(name); value.Kind != exact.Null {
			m.thoughts = m.thoughts.With(name, joined(m.thoughts.At(name), value))
		}
	}
	for _, piece := range delta.At("tool_calls").Items {
		call := m.callOf(piece)
		args := piece.At("function", "arguments")
		if name := piece.At("function", "name").Text; name != call.name { // some servers repeat it
			call.name += name
		}
		if args.Kind == exact.Object {
			args.Text = args.String()
		}
		call.id = cmp.Or(call.id, piece.At("id").Text)
		call.args = append(call.args, args.Text...)
		call.more = overlaid(call.more, piece.Without("index", "id", "type", "function"))
	}
	return text
}

// callOf finds the call that a piece belongs to, or begins a new one.
func (m *streamedMessage) callOf(piece exact.Value) *streamedCall {
	index := piece.At("index").Text
	id := piece.At("id").Text
	named := piece.At("function", "name").Text != ""
	var found *streamedCall
	for _, call := range m.calls {
		if (call.index == index || index == "") && (found == nil || id == "" || found.id != id || call.id == id) {
			found = call
		}
	}
	// Only a piece with a name can begin a call: it has another ID,
	// or brings arguments for a call that has all of its own.
	args := piece.At("function", "arguments")
	if found == nil ||
		named &&
			(id != "" && found.id != "" && found.id != id || json.Valid(found.args) && (args.Text != "" || args.Kind == exact.Object)) {
		found = &streamedCall{index: index}
		m.calls = append(m.calls, found)
	}
	return found
}

// joined continues text and lists, which come in pieces.
func joined(before, more exact.Value) exact.Value {
	if before.Kind == more.Kind && (more.Kind == exact.String || more.Kind == exact.List) {
		return exact.Value{Kind: more.Kind, Text: before.Text + more.Text, Items: append(before.Items, more.Items...)}
	}
	return overlaid(before, more)
}

func overlaid(before, more exact.Value) exact.Value {
	if more.Kind != exact.Object && more.Kind != exact.Null {
		return more
	}
	for _, field := range more.Fields {
		if field.Value.Kind != exact.Null {
			before = before.With(field.Name, overlaid(before.At(field.Name), field.Value))
		}
	}
	return before
}

func (m *streamedMessage) reply() (reply hosted.Reply, err error) {
	reply.Text = m.text.String()
	if m.refused {
		return reply, errDeclined
	}
	message := m.thoughts.With("role", exact.Text("assistant"))
	calls := exact.Value{Kind: exact.List}
	for _, call := range m.calls {
		// Every result needs an ID of its own to go back under, and not every server gives one.
		if call.id == "" ||
			slices.ContainsFunc(reply.Calls, func(other hosted.Asked) bool { return other.ID == call.id }) {
			call.id = "call_" + secret.NewToken()
		}
		reply.Calls = append(reply.Calls, hosted.Asked{ID: call.id, Name: call.name, Args: string(call.args)})
		// Servers that parse the history would refuse every later request over it. The run keeps what was written.
		if !json.Valid(call.args) {
			call.args = []byte("{}")
		}
		function := exact.Value{}.With("name", exact.Text(call.name)).With("arguments", exact.Text(string(call.args)))
		calls.Items = append(
			calls.Items,
			overlaid(typed("function").With("id", exact.Text(call.id)).With("function", function), call.more),
		)
	}
	if reply.Text != "" {
		message = message.With("content", exact.Text(reply.Text))
	}
	if reply.Calls != nil {
		message = message.With("tool_calls", calls)
	}
	if reply.Text != "" || reply.Calls != nil {
		reply.Raw = json.RawMessage(message.String())
	}
	return reply, nil
}
