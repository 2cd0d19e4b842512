package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/standin"
)

// Anthropic's Messages. A thinking block's signature covers all that came before it.

const thought = "Let me think."

var fitProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

func checkSchema(schema exact.Value) error {
	return standin.Demand(
		len(schema.Fields) == len(schema.Without("anyOf", "oneOf", "allOf").Fields),
		"a schema must not have oneOf, allOf or anyOf at the top level",
	)
}

func readMessages(body exact.Value) (h Heard, err error) {
	h.System = body.At("system").Items[0].At("text").Text
	for _, tool := range body.At("tools").Items {
		h.Tools = append(h.Tools, tool.At("name").Text)
		err = cmp.Or(
			err,
			standin.Demand(tool.At("input_schema", "type").Text == "object", "input_schema must be an object"),
			checkSchema(tool.At("input_schema")),
		)
		for _, property := range tool.At("input_schema", "properties").Fields {
			err = cmp.Or(
				err,
				standin.Demand(
					fitProperty.MatchString(property.Name),
					"Property keys should match pattern "+fitProperty.String(),
				),
			)
		}
	}
	err = cmp.Or(
		err,
		standin.Demand(body.At("max_tokens").Text != "", "max_tokens is required"),
		standin.Demand(body.At("temperature").Text == "", "temperature is removed"),
	)
	var pairs pairing
	prefix := body.At("system").Canonical() + body.At("tools").Canonical()
	for _, message := range body.At("messages").Items {
		blocks := message.At("content").Items
		if message.At("role").Text == "assistant" {
			h.answers++
			sealed := len(blocks) > 0 && blocks[0].At("thinking").Text == thought &&
				blocks[0].At("signature").Text == secret.Hash(prefix)
			err = cmp.Or(
				err,
				pairs.close(&h),
				standin.Demand(sealed, "a thinking block, or what came before it, has been changed"),
			)
		}
		for _, block := range blocks {
			switch block.At("type").Text {
			case "tool_use":
				pairs.open = append(pairs.open, block.At("id").Text)
				err = cmp.Or(err, standin.Demand(block.At("input").Kind == exact.Object, "input must be an object"))
			case "tool_result":
				pairs.answer(block.At("tool_use_id").Text, block.At("content").Items[0].At("text").Text)
				h.Images += strings.Count(block.String(), `"media_type":"image/png"`)
			case "text":
				err = cmp.Or(err, standin.Demand(block.At("text").Text != "", "text must not be empty"))
				if message.At("role").Text == "user" {
					err = cmp.Or(err, pairs.close(&h))
					h.hear(block.At("text").Text)
				}
			}
		}
		prefix += message.Canonical()
	}
	h.seal = secret.Hash(prefix)
	err = cmp.Or(err, pairs.close(&h))
	return h, err
}

func writeMessage(send func(event, data string), h Heard, t Turn, midway func()) {
	send(
		"message_start",
		`"message":{"id":"msg_1","type":"message","role":"assistant","content":[],"usage":{"input_tokens":70,"cache_read_input_tokens":10,"output_tokens":1}}`,
	)
	send("ping", `"n":1`)
	start := func(i int, block string) {
		send("content_block_start", fmt.Sprintf(`"index":%d,"content_block":%s`, i, block))
	}
	delta := func(i int, kind, field string, value exact.Value) {
		send("content_block_delta", fmt.Sprintf(`"index":%d,"delta":{"type":%q,%q:%s}`, i, kind, field, value))
	}
	stop := func(i int) { send("content_block_stop", fmt.Sprintf(`"index":%d`, i)) }
	start(0, `{"type":"thinking","thinking":"","signature":""}`)
	delta(0, "thinking_delta", "thinking", exact.Text(thought))
	delta(0, "signature_delta", "signature", exact.Text(h.seal))
	stop(0)
	start(1, `{"type":"text","text":""}`)
	delta(1, "text_delta", "text", halves(t.Text)[0])
	midway()
	delta(1, "text_delta", "text", halves(t.Text)[1])
	stop(1)
	t.each(h, func(i int, id, name, args string) {
		start(i+2, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, name))
		for _, half := range halves(args) {
			delta(i+2, "input_json_delta", "partial_json", half)
		}
		stop(i + 2)
	})
	send(
		"message_delta",
		fmt.Sprintf(
			`"delta":{"stop_reason":%q},"usage":{"output_tokens":20}`,
			t.ending("max_tokens", "tool_use", "end_turn"),
		),
	)
	send("message_stop", `"n":1`)
}

// OpenAI's Responses. With nothing stored there, a message must come with its encrypted reasoning.

func readResponses(body exact.Value) (h Heard, err error) {
	h.System = body.At("instructions").Text
	for _, tool := range body.At("tools").Items {
		h.Tools = append(h.Tools, tool.At("name").Text)
		err = cmp.Or(
			err,
			standin.Demand(tool.At("strict").Text == "false", "a strict schema must require every property"),
			checkSchema(tool.At("parameters")),
		)
	}
	var pairs pairing
	var before exact.Value
	for _, item := range body.At("input").Items {
		switch kind := item.At("type").Text; {
		case kind == "function_call":
			pairs.open = append(pairs.open, item.At("call_id").Text)
		case kind == "function_call_output":
			pairs.answer(
				item.At("call_id").Text,
				append(item.At("output").Items, exact.Value{}.With("text", item.At("output")))[0].At("text").Text,
			)
			h.Images += strings.Count(item.String(), `"type":"input_image","image_url":"data:image/png;base64,`)
		case item.At("role").Text == "assistant":
			h.answers++
			err = cmp.Or(
				err,
				pairs.close(&h),
				standin.Demand(
					before.At("encrypted_content").Text == thought,
					"a message was provided without its reasoning item",
				),
			)
		case item.At("role").Text == "user":
			err = cmp.Or(err, pairs.close(&h))
			h.hear(item.At("content").Text)
		}
		before = item
	}
	if body.At("store").Text == "false" &&
		strings.Contains(body.At("include").String(), "reasoning.encrypted_content") {
		h.seal = thought
	}
	err = cmp.Or(err, pairs.close(&h))
	return h, err
}

func writeResponse(send func(event, data string), h Heard, t Turn, midway func()) {
	send("response.created", `"response":{"id":"resp_1","status":"in_progress","output":[]}`)
	send("response.output_text.delta", `"delta":`+halves(t.Text)[0].String())
	midway()
	send("response.output_text.delta", `"delta":`+halves(t.Text)[1].String())
	output := fmt.Sprintf(`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":%q},`+
		`{"type":"message","id":"msg_1","role":"assistant","status":"completed","content":[{"type":"output_text","text":%s,"annotations":[]}]}`, h.seal, exact.Text(t.Text))
	t.each(h, func(_ int, id, name, args string) {
		output += fmt.Sprintf(
			`,{"type":"function_call","id":"fc_1","call_id":%q,"name":%q,"arguments":%s}`,
			id,
			name,
			exact.Text(args),
		)
	})
	status := t.ending("incomplete", "completed", "completed")
	send(
		"response."+status,
		fmt.Sprintf(
			`"response":{"status":%q,"incomplete_details":%s,"output":[%s],"usage":{"input_tokens":80,"output_tokens":20,"total_tokens":100}}`,
			status,
			t.ending(`{"reason":"max_output_tokens"}`, "null", "null"),
			output,
		),
	)
}

// Chat Completions. Like Ollama, it reads the arguments of earlier calls.
// Like DeepSeek and Gemini, it wants its thoughts back.
// Like some, it gives every call the same index, and for the model "terse" it reports no usage.

// ReadChat reads a request for a chat completion.
func ReadChat(body exact.Value) (h Heard, err error) {
	for _, tool := range body.At("tools").Items {
		h.Tools = append(h.Tools, tool.At("function", "name").Text)
		err = cmp.Or(err, checkSchema(tool.At("function", "parameters")))
	}
	h.model = body.At("model").Text
	var pairs pairing
	for _, message := range body.At("messages").Items {
		content := message.At("content").Text
		switch message.At("role").Text {
		case "system":
			h.System = content
		case "tool":
			pairs.answer(message.At("tool_call_id").Text, content)
			err = cmp.Or(
				err,
				standin.Demand(message.At("content").Kind == exact.String, "a tool's message can have only text"),
			)
		case "user":
			err = cmp.Or(err, pairs.close(&h))
			h.hear(content)
			h.Images += strings.Count(message.String(), `"url":"data:image/png;base64,`)
		case "assistant":
			h.answers++
			err = cmp.Or(err, pairs.close(&h))
			for _, call := range message.At("tool_calls").Items {
				pairs.open = append(pairs.open, call.At("id").Text)
				err = cmp.Or(
					err,
					standin.Demand(
						json.Valid([]byte(call.At("function", "arguments").Text)),
						"invalid tool call arguments",
					),
				)
				if body.At("stream").Text == "true" { // only then has it sent any
					err = cmp.Or(
						err,
						standin.Demand(
							message.At("reasoning_content").Text == thought,
							"reasoning_content must be passed back",
						),
						standin.Demand(
							call.At("extra_content", "google", "thought_signature").Text == call.At("id").Text,
							"a function call is missing a thought_signature",
						),
					)
				}
			}
		}
	}
	err = cmp.Or(err, pairs.close(&h))
	return h, err
}

func writeChat(send func(event, data string), h Heard, t Turn, midway func()) {
	delta := func(format string, args ...any) {
		send(
			"",
			`{"id":"chatcmpl-1","object":"chat.completion.chunk","choices":[{"index":0,"delta":`+fmt.Sprintf(
				format,
				args...)+`}]}`,
		)
	}
	delta(`{"role":"assistant","reasoning_content":%s}`, halves(thought)[0])
	delta(`{"reasoning_content":%s,"content":%s}`, halves(thought)[1], halves(t.Text)[0])
	midway()
	delta(`{"content":%s}`, halves(t.Text)[1])
	t.each(h, func(_ int, id, name, args string) {
		delta(
			`{"tool_calls":[{"index":0,"id":%q,"type":"function","extra_content":{"google":{"thought_signature":%[1]q}},"function":{"name":%q,"arguments":%s}}]}`,
			id,
			name,
			halves(args)[0],
		)
		delta(`{"tool_calls":[{"index":0,"function":{"arguments":%s}}]}`, halves(args)[1])
	})
	delta(`{},"finish_reason":%q`, t.ending("length", "tool_calls", "stop"))
	if h.model != "terse" {
		send(
			"",
			`{"id":"chatcmpl-1","choices":[],"usage":{"prompt_tokens":80,"completion_tokens":20,"total_tokens":100}}`,
		)
	}
	send("", "[DONE]")
}
