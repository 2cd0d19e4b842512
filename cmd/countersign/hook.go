package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain/workspace"
)

// ownTools starts the names that Claude Code gives the tools at /mcp. Those calls get their verdict there.
const ownTools = "mcp__countersign__"

// These are Claude Code's own questions to its user, which an allow would skip.
var questions = []string{"AskUserQuestion", "ExitPlanMode"}

type hookCommand struct {
	URL  string        `placeholder:"URL" help:"Where the server is."`
	Key  string        `placeholder:"KEY" help:"A key that calls tools."`
	Wait time.Duration `default:"9m30s" help:"How long to wait for a decision. Keep it below the hook's own time-out."`
}

// toolUse is what Claude Code tells a PreToolUse hook.
type toolUse struct {
	Session string          `json:"session_id"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	Folder  string          `json:"cwd"`
}

type hookAnswer struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Run never fails: Claude Code lets a call through when its hook does.
func (cmd *hookCommand) Run(ctx context.Context, c console) error {
	answer, err := cmd.decide(ctx, c.in)
	if err != nil {
		answer = hookAnswer{Decision: "deny", Reason: fmt.Sprintf("Countersign gave no verdict, so this call has not run: %v", err)}
	}
	answer.Event = "PreToolUse"
	return json.NewEncoder(c.out).Encode(map[string]hookAnswer{"hookSpecificOutput": answer})
}

func (cmd *hookCommand) decide(ctx context.Context, in io.Reader) (hookAnswer, error) {
	var use toolUse
	switch err := json.NewDecoder(in).Decode(&use); {
	case err != nil || use.Tool == "" || use.Session == "":
		return hookAnswer{}, errors.New("its input is not that of a PreToolUse hook")
	case cmd.URL == "" || cmd.Key == "":
		return hookAnswer{}, errors.New("COUNTERSIGN_URL and COUNTERSIGN_KEY must both be set")
	case strings.HasPrefix(use.Tool, ownTools):
		return hookAnswer{Decision: "allow", Reason: "Countersign judges this call when it arrives."}, nil
	}
	var link string // once the call is held
	for giveUp := time.Now().Add(cmd.Wait); ; {
		var wait time.Duration // the first answer comes at once, and brings the link
		if link != "" {
			wait = min(max(time.Until(giveUp), 0), 50*time.Second)
		}
		got, err := cmd.ask(ctx, use, wait)
		switch link = cmp.Or(got.Request.URL, link); {
		case err != nil && link == "":
			return hookAnswer{}, err
		case err == nil && got.Verdict == "allow" && slices.Contains(questions, use.Tool):
			return hookAnswer{}, nil
		case err == nil && got.Verdict != "ask":
			return hookAnswer{Decision: got.Verdict, Reason: got.Message}, nil
		case !time.Now().Before(giveUp) || ctx.Err() != nil:
			//nolint:nilerr // it denies, and the link is of more use than the error
			return hookAnswer{Decision: "deny", Reason: "This call has not run. It is waiting for a person to sign it: " + link +
				"\nTell the user. Once it is signed, repeat it with exactly the same input, description and all."}, nil
		case err != nil: // the server may be restarting, and the request outlives that
			time.Sleep(time.Second)
		}
	}
}

// hookVerdict is what the hook needs of the API's answer.
type hookVerdict struct {
	Verdict, Message, Detail string
	Request                  struct{ URL string }
}

func (cmd *hookCommand) ask(ctx context.Context, use toolUse, wait time.Duration) (got hookVerdict, err error) {
	const timeToAnswer = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, wait+timeToAnswer)
	defer cancel()
	call := struct {
		Tool string          `json:"tool"`
		Args json.RawMessage `json:"args,omitempty"`
		Run  string          `json:"run"`
		Note string          `json:"note,omitempty"`
		Wait float64         `json:"wait"`
	}{Tool: workspace.ClaudeCode + "." + use.Tool, Args: use.Input, Run: use.Session, Wait: wait.Seconds()}
	if use.Folder != "" {
		call.Note = "Working in " + use.Folder
	}
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // the signer reads && and >, as they were written
	if err := encoder.Encode(call); err != nil {
		return got, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(strings.TrimSpace(cmd.URL), "/")+"/api/v1/calls", &body)
	if err != nil {
		return got, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(cmd.Key))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return got, err
	}
	defer func() { _ = response.Body.Close() }()
	due := map[int]string{http.StatusOK: "allow", http.StatusAccepted: "ask", http.StatusForbidden: "deny"}[response.StatusCode]
	if json.NewDecoder(response.Body).Decode(&got) != nil || got.Verdict == "" || got.Verdict != due {
		return got, fmt.Errorf("the server answered %s. %s", response.Status, got.Detail)
	}
	return got, nil
}
