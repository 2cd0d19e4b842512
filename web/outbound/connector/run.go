package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound"
)

// Run has the server run a call at most once, and only if it offers the tool as pinned in this workspace.
func (p *Pool) Run(ctx context.Context, workspace *domain.Workspace, asked gate.Invocation) gate.Reply {
	c := call{module: workspace.Modules[asked.Tool.Module()], tool: workspace.Tools[asked.Tool], Invocation: asked}
	link, err := p.linkTo(workspace, c.module.Name)
	if err != nil {
		return c.unsent(err)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.module.Timeout))
	defer cancel()
	reply, sessionWasDead := c.send(ctx, link)
	if sessionWasDead {
		reply, _ = c.send(ctx, link)
	}
	reply.Complaint = link.scrub(reply.Complaint)
	return reply
}

type call struct {
	gate.Invocation
	module domain.Module
	tool   domain.Tool
}

// metaCallID is the key in a call's _meta under which a server gets the request's ID, to recognise a repeat by.
const metaCallID = "countersign/request-id"

// send reports a dead session only where it is certain that the call did not run.
func (c call) send(ctx context.Context, link *link) (reply gate.Reply, sessionWasDead bool) {
	s, err := link.connect(ctx)
	if err == nil && s.listedAfter.Load() != s.announcements.Load() {
		s, err = link.refresh(ctx)
	}
	if err != nil {
		return c.unsent(err), false
	}
	if offered := (*s.offered.Load())[c.tool.Name]; offered == "" || offered != c.tool.Pinned {
		return c.unsent(plainFault{fmt.Errorf("it no longer offers %s as it was pinned", c.tool.Name)}), false
	}
	s.callsOut.Add(1)
	defer s.callsOut.Add(-1)
	params := &mcp.CallToolParams{Name: c.tool.Name.Short(), Arguments: c.Args, Meta: mcp.Meta{metaCallID: c.ID}}
	watch := &tap{tooLate: c.TooLate}
	if c.Report != nil {
		watch.report, watch.token = c.Report, secret.NewToken()
		params.SetProgressToken(watch.token)
	}
	_, seen, err := tapped(ctx, watch, func(ctx context.Context) (*mcp.CallToolResult, error) { return s.client.CallTool(ctx, params) })
	if seen.heldBack {
		return gate.NotSentInTime(), false
	}
	// By the MCP specification, 404 is what a server answers to a session that it does not know.
	if forgotten := seen.status == http.StatusNotFound && s.client.ID() != ""; forgotten || !seen.sent {
		s.drop()
		return c.unsent(err), true
	}
	if seen.status == http.StatusBadRequest {
		s.drop() // some servers answer that instead; the next call gets a new session
	}
	return c.reply(seen, err), false
}

func (c call) unsent(cause error) gate.Reply {
	reply := c.failed("Connector %s cannot be used, so the call was not sent: %s.", inOurWords(cause))
	reply.Unsent = true
	return reply
}

func (c call) failed(format string, args ...any) gate.Reply {
	return gate.Reply{Status: domain.StatusFailed, Message: fmt.Sprintf(format, append([]any{c.module.Name}, args...)...)}
}

func (c call) unknown(format string, args ...any) gate.Reply {
	reply := c.failed(format, args...)
	reply.Status = domain.StatusUnknown
	return reply
}

// reply tells what came of a call that was sent. Only the server's own word makes it done or failed.
func (c call) reply(seen wire, err error) gate.Reply {
	switch response := seen.answer(); {
	case seen.tooLarge, response != nil && len(response.Result) > maxAnswerBytes:
		return c.failed("Connector %s ran the call, but %v.", errTooLarge)
	case response != nil && response.Error != nil:
		reply := c.failed("Connector %s answered with an error.")
		reply.Complaint = fmt.Sprintf("%.4000s", response.Error)
		return reply
	case response != nil:
		return c.result(response.Result)
	case seen.status >= 300 && seen.status < 500 && seen.status != http.StatusRequestTimeout:
		return c.failed("Connector %s turned the call down: %v.", outbound.Answered(seen.status))
	case seen.status >= 300:
		return c.unknown("The call was sent to connector %s, and %v.", outbound.Answered(seen.status))
	case errors.Is(err, context.DeadlineExceeded):
		return c.unknown("The call was sent to connector %s, which did not answer within %s.", c.module.Timeout)
	default:
		return c.unknown("The call was sent to connector %s, and no answer came back that could be read.")
	}
}

// result passes a tool's result on digit for digit, without what belongs to the connection that it came by.
func (c call) result(text json.RawMessage) gate.Reply {
	var result struct {
		Content           []json.RawMessage          `json:"content"`
		StructuredContent json.RawMessage            `json:"structuredContent,omitempty"`
		IsError           bool                       `json:"isError,omitempty"`
		Meta              map[string]json.RawMessage `json:"_meta,omitempty"`
		ResultType        string                     `json:"resultType,omitempty"`
	}
	if err := json.Unmarshal([]byte(domain.Storable(string(text))), &result); err != nil || len(text) == 0 || text[0] != '{' {
		return c.unknown("The call was sent to connector %s, whose answer is no tool result.")
	}
	if result.ResultType != "" && result.ResultType != "complete" {
		return c.unknown("The call was sent to connector %s, which wants a further exchange that Countersign does not make.")
	}
	delete(result.Meta, mcp.MetaKeyServerInfo)
	result.Content, result.ResultType = append([]json.RawMessage{}, result.Content...), ""
	reply := gate.Reply{Status: domain.StatusDone}
	if result.IsError {
		reply = c.failed("Connector %s ran the tool, which reported an error.")
	}
	reply.Result, _ = json.Marshal(result) // every part has just been parsed
	return reply
}
