package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/handlers/problem"
)

// result is what every result of ours has.
type result struct {
	sdk.ResultBase
	ResultType string `json:"resultType,omitempty"`
}

func resultFor(request sdk.Request) result {
	if request.GetExtra().Header.Get(versionHeader) >= newRevision {
		return result{ResultType: "complete"}
	}
	return result{}
}

// toolResult stands in for the SDK's, so that an answer passes through digit for digit.
type toolResult struct {
	result
	Content           []json.RawMessage `json:"content"`
	StructuredContent json.RawMessage   `json:"structuredContent,omitempty"`
	IsError           bool              `json:"isError,omitempty"`
}

func (r *toolResult) say(text string) *toolResult {
	block, _ := json.Marshal(&sdk.TextContent{Text: text}) // any string can be written
	r.Content = append(r.Content, block)
	return r
}

func (s *Server) callTool(ctx context.Context, request *sdk.CallToolRequest) (sdk.Result, error) {
	// A caller who has hung up must not collect an answer that it will never see.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(visitOf(request).ctx, cancel)()

	answer, err := s.ask(ctx, request)
	// Only as an error with nothing but text does every client take it from a tool that has an output schema.
	notRun := &toolResult{result: resultFor(request), IsError: true}
	switch _, unknownTool := errors.AsType[*jsonrpc.Error](err); {
	case unknownTool:
		return nil, err
	case err != nil:
		return notRun.say(problem.Shown(ctx, err).Message), nil
	case answer.Held != nil:
		return notRun.say(s.heldText(answer)), nil
	case answer.Result == nil:
		return notRun.say(fmt.Sprintf("Denied (%s): this call has not run. %s", answer.Reason, answer.Message)), nil
	}
	return relayed(request, answer)
}

func (s *Server) ask(ctx context.Context, request *sdk.CallToolRequest) (gate.Answer, error) {
	tool, err := s.toolNamed(ctx, request.Params.Name)
	if err != nil {
		return gate.Answer{}, err
	}
	call := gate.Call{Tool: string(tool), Run: request.Extra.Header.Get(runHeader), Wait: s.Hold}
	if string(request.Params.Arguments) != "null" { // some clients' way to send none
		call.Args = request.Params.Arguments
	}
	if request.Params.GetProgressToken() != nil {
		var stop func()
		call.Report, stop = reportProgress(ctx, request)
		defer stop()
	}
	return s.Gate.Call(ctx, visitOf(request).actor, call)
}

func relayed(request *sdk.CallToolRequest, answer gate.Answer) (sdk.Result, error) {
	var stored struct {
		toolResult
		Meta map[string]json.RawMessage `json:"_meta"`
	}
	if err := json.Unmarshal(answer.Result, &stored); err != nil {
		return nil, err
	}
	ran := &stored.toolResult
	ran.result = resultFor(request)
	ran.Meta = sdk.Meta{}
	for key, value := range stored.Meta {
		ran.Meta[key] = value
	}
	if answer.Stored {
		ran.say("Countersign: this is the stored answer to an earlier request. " + answer.Message)
	}
	return ran, nil
}

func (s *Server) heldText(answer gate.Answer) string {
	const repeat = "To get the answer, repeat this call with exactly the same arguments. That never runs it twice."
	link := s.PublicURL + answer.Held.ID.Path()
	if answer.Held.Running() {
		return fmt.Sprintf("This call is signed, and has not finished yet: %s\n%s", link, repeat)
	}
	return fmt.Sprintf("This call has not run. It is waiting for a person to sign it, until %s: %s\nWhy: %s\n%s",
		domain.Moment(answer.Held.ExpiresAt), link, answer.Message, repeat)
}
