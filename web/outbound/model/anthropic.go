package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

// messagesAPI is Anthropic's.
type messagesAPI struct{ client anthropic.Client }

func newAnthropic(client *http.Client, url, key string) messagesAPI {
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithHTTPClient(client),
		option.WithAPIKey(key),
	}
	if url != "" { // the SDK adds the version, and people paste it too
		options = append(options, option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(url, "/"), "/v1")))
	}
	return messagesAPI{anthropic.NewClient(options...)}
}

func (a messagesAPI) models(ctx context.Context) (names []string, err error) {
	page, err := a.client.Models.List(ctx, anthropic.ModelListParams{Limit: anthropic.Int(1000)})
	if err != nil {
		return nil, err
	}
	for _, model := range page.Data {
		names = append(names, model.ID)
	}
	return names, nil
}

func (a messagesAPI) answer(ctx context.Context, asked *request, written func(string)) (hosted.Reply, error) {
	params := anthropic.MessageNewParams{
		Model:        asked.Model,
		MaxTokens:    int64(asked.outputTokens()),
		System:       []anthropic.TextBlockParam{{Text: asked.System}},
		Messages:     messagesOf(asked),
		CacheControl: anthropic.NewCacheControlEphemeralParam(),
	}
	for _, offer := range asked.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        offer.Tool.Published(),
			Description: anthropic.String(offer.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](json.RawMessage(offer.Schema.String())),
		}})
	}
	stream := a.client.Messages.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }() // stream.Err has what went wrong
	var message anthropic.Message
	// The SDK turns arguments that are no JSON into {}, and a call must not run with those.
	inputs := map[int64]string{}
	for stream.Next() {
		event := stream.Current()
		if err := message.Accumulate(event); err != nil {
			return hosted.Reply{}, err
		}
		inputs[event.Index] += event.Delta.PartialJSON
		written(event.Delta.Text)
	}
	reply, err := replyOf(message, inputs)
	return reply, cmp.Or(stream.Err(), whyStopped(message.StopReason), err)
}

func messagesOf(asked *request) (messages []anthropic.MessageParam) {
	for _, turn := range asked.turns {
		if !turn.ByModel {
			messages = append(messages, anthropic.NewUserMessage(anthropic.NewTextBlock(turn.Text)))
		} else if turn.Raw != nil {
			messages = append(
				messages,
				param.Override[anthropic.MessageParam](
					json.RawMessage(`{"role":"assistant","content":`+string(turn.Raw)+`}`),
				),
			)
		}
		var results []anthropic.ContentBlockParamUnion
		for _, call := range turn.Calls {
			text, images := asked.result(call)
			result := anthropic.NewToolResultBlock(call.WireID, text, call.Result.Status != domain.StatusDone)
			for _, image := range images {
				if call.Result.Status == domain.StatusDone { // the API takes nothing but text with an error
					block := anthropic.NewImageBlockBase64(image.Type, image.Data).OfImage
					result.OfToolResult.Content = append(
						result.OfToolResult.Content,
						anthropic.ToolResultBlockParamContentUnion{OfImage: block},
					)
				}
			}
			results = append(results, result)
		}
		if results != nil {
			messages = append(messages, anthropic.NewUserMessage(results...))
		}
	}
	return messages
}

func replyOf(message anthropic.Message, inputs map[int64]string) (reply hosted.Reply, err error) {
	usage := message.Usage
	reply.Tokens = int(
		usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens + usage.OutputTokens,
	)
	var blocks []json.RawMessage
	for i, block := range message.Content {
		if block.Type == "tool_use" {
			reply.Calls = append(
				reply.Calls,
				hosted.Asked{ID: block.ID, Name: block.Name, Args: cmp.Or(inputs[int64(i)], string(block.Input))},
			)
		}
		reply.Text += block.Text
		if block.Type != "text" || strings.TrimSpace(block.Text) != "" { // the API takes no blank text back
			blocks = append(blocks, json.RawMessage(block.RawJSON()))
		}
	}
	reply.Raw, err = rawList(blocks)
	return reply, err
}

func whyStopped(reason anthropic.StopReason) error {
	switch reason {
	case anthropic.StopReasonEndTurn, anthropic.StopReasonToolUse, anthropic.StopReasonStopSequence:
		return nil
	case anthropic.StopReasonMaxTokens:
		return errCutOff
	case anthropic.StopReasonRefusal:
		return errDeclined
	case anthropic.StopReasonModelContextWindowExceeded:
		return hosted.ErrContextFull
	case "":
		return errBrokenOff
	default: // pause_turn comes only with the provider's own tools, and none is offered
		return errStoppedFor(string(reason))
	}
}
