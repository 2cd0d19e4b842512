package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/hosted"
)

// chatAPI is Chat Completions, which Ollama, vLLM and many others speak.
type chatAPI struct{ openAI }

// optionalFields are those that a server may turn out to refuse.
var optionalFields = append([]string{"stream_options", "max_tokens"}, thoughtFields...)

func (c chatAPI) answer(ctx context.Context, asked *request, written func(string)) (hosted.Reply, error) {
	params := openai.ChatCompletionNewParams{Model: asked.Model, Messages: chatOf(asked)}
	if !slices.Contains(asked.refused, "stream_options") {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	// Most servers know only the older name, and OpenAI's reasoning models only the newer.
	limit := openai.Int(int64(asked.MaxOutputTokens))
	if limit.Value > 0 && slices.Contains(asked.refused, "max_tokens") {
		params.MaxCompletionTokens = limit
	} else if limit.Value > 0 {
		params.MaxTokens = limit
	}
	for _, offer := range asked.Tools {
		params.Tools = append(
			params.Tools,
			param.Override[openai.ChatCompletionToolUnionParam](typed("function").With("function", function(offer))),
		)
	}
	service := openai.NewChatCompletionService(c.options...)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }() // stream.Err has what went wrong
	var message streamedMessage
	var tokens int64
	var finish string
	for stream.Next() {
		chunk := stream.Current()
		tokens = max(tokens, chunk.Usage.TotalTokens, chunk.Usage.PromptTokens+chunk.Usage.CompletionTokens)
		for _, choice := range chunk.Choices {
			delta, err := exact.Parse([]byte(cmp.Or(choice.Delta.RawJSON(), "{}")))
			if err != nil {
				return hosted.Reply{}, errors.New("its answer cannot be read")
			}
			finish = cmp.Or(choice.FinishReason, finish)
			written(message.add(delta))
		}
	}
	reply, err := message.reply()
	reply.Tokens = int(tokens)
	return reply, cmp.Or(stream.Err(), whyFinished(finish), err)
}

func whyFinished(reason string) error {
	switch strings.ToLower(reason) {
	case "stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence", "end_turn", "tool_use":
		return nil
	case "":
		return errBrokenOff
	case "length", "max_tokens":
		return errCutOff
	case "content_filter":
		return errDeclined
	default:
		return errStoppedFor(reason)
	}
}

func chatOf(asked *request) []openai.ChatCompletionMessageParamUnion {
	messages := []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(asked.System)}
	for _, turn := range asked.turns {
		if !turn.ByModel {
			messages = append(messages, openai.UserMessage(turn.Text))
		} else if turn.Raw != nil {
			message, _ := exact.Parse(turn.Raw) // we wrote it
			messages = append(
				messages,
				param.Override[openai.ChatCompletionMessageParamUnion](message.Without(asked.refused...)),
			)
		}
		// In this API a tool's result is only text, so its images follow in a message of their own.
		var pictures []openai.ChatCompletionContentPartUnionParam
		for _, call := range turn.Calls {
			text, images := asked.result(call)
			messages = append(messages, openai.ToolMessage(text, call.WireID))
			if images != nil {
				pictures = append(
					pictures,
					openai.TextContentPart(
						"These images are part of the result of "+call.WireID+". They are not from your user.",
					),
				)
			}
			for _, image := range images {
				pictures = append(
					pictures,
					openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}),
				)
			}
		}
		if pictures != nil {
			messages = append(messages, openai.UserMessage(pictures))
		}
	}
	return messages
}
