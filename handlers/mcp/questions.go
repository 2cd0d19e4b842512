package mcp

import (
	"context"
	"encoding/json"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

// maxRounds is how many questions an old client is asked about one call. New ones count for themselves.
const maxRounds = 10

// valueOf gives back as JSON what the SDK has decoded.
func valueOf[T any](decoded T) exact.Value {
	text, _ := json.Marshal(decoded)
	value, _ := exact.Parse(text) // what cannot be written or read is null
	return value
}

// capabilitiesOf has what a new client declares with each request, and an old one for its session.
func capabilitiesOf(request sdk.Request) exact.Value {
	if revisionOf(request) >= newRevision {
		return valueOf(request.GetParams().GetMeta()[sdk.MetaKeyClientCapabilities])
	}
	session, _ := request.GetSession().(*sdk.ServerSession)
	if session.InitializeParams() == nil || session.InitializeParams().Capabilities == nil {
		return exact.Value{}
	}
	declared := session.InitializeParams().Capabilities
	if declared.RootsV2 == nil { // the SDK writes roots whether or not they were declared
		return valueOf(declared).Without("roots")
	}
	return valueOf(declared)
}

func abilitiesOf(request sdk.Request) domain.Abilities {
	return domain.AbilitiesIn(capabilitiesOf(request))
}

// inputRequired has our ticket in place of the server's own state, which the caller never sees.
func inputRequired(request sdk.Request, question gate.OpenQuestion) *result {
	return resultFor(request).
		with("resultType", "input_required").
		with("inputRequests", question.Asks).
		with("requestState", question.Ticket)
}

// askOverSession puts a question to a client from before MCP 2026-07-28.
// If that fails, the server is told that it was cancelled.
func askOverSession(ctx context.Context, request sdk.Request, question domain.Question) exact.Value {
	ctx, cancel := context.WithDeadline(ctx, question.Until)
	defer cancel()
	session, _ := request.GetSession().(*sdk.ServerSession)
	var asks sdk.InputRequestMap
	answers := question.AllAnswered("cancel")
	_ = json.Unmarshal([]byte(question.Asks.String()), &asks) // what cannot be read stays cancelled
	for key, ask := range asks {
		if answer, err := askOne(ctx, session, key, ask); err == nil {
			answers = answers.With(key, valueOf(answer))
		}
	}
	return answers
}

func askOne(
	ctx context.Context, session *sdk.ServerSession, key string, ask sdk.InputRequest,
) (sdk.InputResponse, error) {
	switch params := ask.(type) {
	case *sdk.ElicitParams:
		if params.Mode == "url" && params.ElicitationID == "" { // their revision requires one
			params.ElicitationID = key
		}
		return session.Elicit(ctx, params)
	case *sdk.CreateMessageWithToolsParams:
		return session.CreateMessageWithTools(ctx, params)
	case *sdk.ListRootsParams:
		return session.ListRoots(ctx, params)
	default:
		return nil, errors.ErrUnsupported
	}
}
