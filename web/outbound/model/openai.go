package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/hosted"
)

// openAI is what its two APIs share.
// Its services are made one by one, since a whole client reads a key from the environment.
type openAI struct{ options []option.RequestOption }

func newOpenAI(client *http.Client, url, key string) openAI {
	options := []option.RequestOption{
		option.WithEnvironmentProduction(),
		option.WithHTTPClient(client),
		option.WithAPIKey(key),
	}
	if url != "" {
		options = append(options, option.WithBaseURL(url))
	}
	return openAI{options}
}

func (o openAI) models(ctx context.Context) (names []string, err error) {
	service := openai.NewModelService(o.options...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, model := range page.Data {
		names = append(names, model.ID)
	}
	return names, nil
}

// function is a tool as both APIs take it. Strict, the default of one of them, would refuse most servers' schemas.
func function(offer hosted.Offer) exact.Value {
	return exact.Value{}.With("name", exact.Text(offer.Tool.Published())).
		With("description", exact.Text(offer.Description)).
		With("parameters", offer.Schema).
		With("strict", exact.Value{Kind: exact.Bool, Text: "false"})
}

// responsesAPI is OpenAI's own. Its reasoning models take tools only here.
type responsesAPI struct{ openAI }

func (r responsesAPI) answer(ctx context.Context, asked *request, written func(string)) (hosted.Reply, error) {
	input, err := itemsOf(asked)
	if err != nil {
		return hosted.Reply{}, err
	}
	// Nothing is stored there, so the reasoning comes along, encrypted, to be sent back.
	params := responses.ResponseNewParams{
		Model:        asked.Model,
		Instructions: openai.String(asked.System),
		Input:        responses.ResponseNewParamsInputUnion{OfInputItemList: input},
		Store:        openai.Bool(false),
		Include:      []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
	}
	if asked.MaxOutputTokens > 0 {
		params.MaxOutputTokens = openai.Int(int64(asked.MaxOutputTokens))
	}
	for _, offer := range asked.Tools {
		params.Tools = append(
			params.Tools,
			param.Override[responses.ToolUnionParam](function(offer).With("type", exact.Text("function"))),
		)
	}
	service := responses.NewResponseService(r.options...)
	stream := service.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }() // stream.Err has what went wrong
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_text.delta":
			written(event.Delta)
		case "response.completed", "response.incomplete", "response.failed":
			return replyOfResponse(event.Response)
		case "error":
			return hosted.Reply{}, refusal{http.StatusOK, event.Message + " " + event.Code}
		}
	}
	return hosted.Reply{}, cmp.Or[error](stream.Err(), errBrokenOff)
}

func itemsOf(asked *request) (items responses.ResponseInputParam, err error) {
	for _, turn := range asked.turns {
		var raw []json.RawMessage
		if !turn.ByModel {
			items = append(
				items,
				responses.ResponseInputItemParamOfMessage(turn.Text, responses.EasyInputMessageRoleUser),
			)
		} else if turn.Raw != nil {
			err = cmp.Or(err, json.Unmarshal(turn.Raw, &raw))
		}
		for _, item := range raw {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](item))
		}
		for _, call := range turn.Calls {
			output := typed("function_call_output").
				With("call_id", exact.Text(call.WireID)).
				With("output", outputOf(asked.result(call)))
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](output))
		}
	}
	return items, err
}

func typed(kind string) exact.Value { return exact.Value{}.With("type", exact.Text(kind)) }

func outputOf(text string, images []domain.Image) exact.Value {
	if images == nil {
		return exact.Text(text)
	}
	parts := exact.Value{Kind: exact.List, Items: []exact.Value{typed("input_text").With("text", exact.Text(text))}}
	for _, image := range images {
		parts.Items = append(parts.Items, typed("input_image").With("image_url", exact.Text(dataURL(image))))
	}
	return parts
}

func replyOfResponse(response responses.Response) (reply hosted.Reply, err error) {
	reply.Text = response.OutputText()
	reply.Tokens = int(response.Usage.TotalTokens)
	switch {
	case response.Status == responses.ResponseStatusFailed:
		return reply, refusal{http.StatusOK, response.Error.Message + " " + string(response.Error.Code)}
	case response.IncompleteDetails.Reason == "max_output_tokens":
		return reply, errCutOff
	case response.IncompleteDetails.Reason == "content_filter":
		return reply, errDeclined
	case response.Status != responses.ResponseStatusCompleted:
		return reply, errStoppedFor(cmp.Or(response.IncompleteDetails.Reason, string(response.Status)))
	}
	var items []json.RawMessage
	for _, item := range response.Output {
		if len(item.Content) > 0 && item.Content[0].Type == "refusal" {
			return reply, errDeclined
		}
		items = append(items, json.RawMessage(item.RawJSON()))
		if item.Type == "function_call" {
			call := item.AsFunctionCall()
			reply.Calls = append(reply.Calls, hosted.Asked{ID: call.CallID, Name: call.Name, Args: call.Arguments})
		}
	}
	reply.Raw, err = rawList(items)
	return reply, err
}
