package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/runs"
	"github.com/countersign/countersign/domain/secret"
)

// chatAPI is Chat Completions, which Ollama, vLLM and many others speak.
type chatAPI struct{ openAI }

func (c chatAPI) answer(ctx context.Context, setup runs.Setup, turns []runs.Turn, written func(string)) (runs.Reply, error) {
	params := openai.ChatCompletionNewParams{
		Model: setup.Model, Messages: chatOf(setup.System, turns), StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	for _, offer := range setup.Tools {
		tool := exact.Value{}.With("type", exact.Text("function")).With("function", function(offer))
		params.Tools = append(params.Tools, param.Override[openai.ChatCompletionToolUnionParam](tool))
	}
	service := openai.NewChatCompletionService(c.options...)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }() // stream.Err has what went wrong
	var whole openai.ChatCompletionAccumulator
	var tokens int64
	var finish string
	for stream.Next() {
		chunk := stream.Current()
		chunk.ID = "" // some servers give each chunk its own, and the SDK would drop all but the first
		if !whole.AddChunk(chunk) {
			return runs.Reply{}, errors.New("its answer cannot be read")
		}
		tokens = max(tokens, chunk.Usage.TotalTokens)
		for _, choice := range chunk.Choices {
			finish = cmp.Or(choice.FinishReason, finish)
			written(choice.Delta.Content)
		}
	}
	if err := cmp.Or(stream.Err(), whyFinished(finish)); err != nil {
		return runs.Reply{Tokens: int(tokens)}, err
	}
	reply, err := replyOfMessage(whole.Choices[0].Message)
	reply.Tokens = int(tokens)
	return reply, err
}

func whyFinished(reason string) error {
	return map[string]error{"": errBrokenOff, "length": errCutOff, "content_filter": errDeclined}[reason]
}

func chatOf(system string, turns []runs.Turn) []openai.ChatCompletionMessageParamUnion {
	messages := []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system)}
	for _, turn := range turns {
		if !turn.ByModel {
			messages = append(messages, openai.UserMessage(turn.Text))
		} else if turn.Raw != nil {
			messages = append(messages, param.Override[openai.ChatCompletionMessageParamUnion](turn.Raw))
		}
		for _, call := range turn.Calls {
			messages = append(messages, openai.ToolMessage(resultText(call), call.WireID))
		}
	}
	return messages
}

func replyOfMessage(message openai.ChatCompletionMessage) (reply runs.Reply, err error) {
	if message.Refusal != "" {
		return reply, errDeclined
	}
	reply.Text = message.Content
	for i := range message.ToolCalls {
		call := &message.ToolCalls[i]
		// Every result needs an ID of its own to go back under, and not every server gives one.
		if call.ID == "" || slices.ContainsFunc(reply.Calls, func(other runs.Asked) bool { return other.ID == call.ID }) {
			call.ID = "call_" + secret.NewToken()
		}
		reply.Calls = append(reply.Calls, runs.Asked{ID: call.ID, Name: call.Function.Name, Args: call.Function.Arguments})
		// Servers that parse the history would refuse every later request over it. The run keeps what was written.
		if call.Type = "function"; !json.Valid([]byte(call.Function.Arguments)) {
			call.Function.Arguments = "{}"
		}
	}
	if reply.Text != "" || reply.Calls != nil {
		reply.Raw, err = json.Marshal(message.ToParam())
	}
	return reply, err
}
