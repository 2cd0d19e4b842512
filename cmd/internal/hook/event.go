package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// input has the fields of every client's hook input, so that one client's can be told from another's.
type input struct {
	Event     string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	Cwd       string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`

	// Claude Code's
	Mode      string                        `json:"permission_mode"`
	MCPServer struct{ Name, Source string } `json:"mcp_server"`
	// Codex's
	Turn string `json:"turn_id"`
	// Gemini's
	MCPContext *struct {
		Tool string `json:"tool_name"`
		URL  string `json:"url"`
	} `json:"mcp_context"`
	// Cursor's
	Conversation string   `json:"conversation_id"`
	Roots        []string `json:"workspace_roots"`
	// Copilot's
	SessionID  string          `json:"sessionId"`
	ToolName   string          `json:"toolName"`
	ToolArgs   json.RawMessage `json:"toolArgs"`
	ToolResult json.RawMessage `json:"toolResult"`
}

// event is a hook's input, in the same form for every client.
type event struct {
	moment             moment
	run, tool          string
	args               json.RawMessage
	cwd, project       string
	promptsSwitchedOff bool
	raw                input
}

// errOtherClient is a hook that stands in the wrong client's settings. That client would not understand a
// denial, so the program must exit with 2, which blocks in all of them.
var errOtherClient = errors.New("this call is blocked")

var errNoEvent = errors.New("its input is not that of a hook")

func (c client) readEvent(from io.Reader) (event, error) {
	var in input
	if err := json.NewDecoder(from).Decode(&in); err != nil {
		return event{}, errNoEvent
	}
	if in.SessionID != "" {
		in = in.fromCopilot()
	}
	e := event{
		moment:             c.momentOf(cmp.Or(in.Event, c.events[0].name)),
		run:                cmp.Or(in.Conversation, in.Session),
		tool:               in.Tool,
		args:               in.ToolInput,
		cwd:                in.Cwd,
		project:            os.Getenv(c.projectEnv),
		promptsSwitchedOff: in.Mode == "bypassPermissions" || in.Mode == "dontAsk",
		raw:                in,
	}
	if len(in.Roots) > 0 {
		e.project = in.Roots[0]
	}
	e.cwd = cmp.Or(e.cwd, e.project)
	switch sender := in.sender().client(); {
	case e.run == "" || e.moment == beforeTool && e.tool == "":
		return e, errNoEvent
	case e.tool != "" && sender.name != c.name:
		return e, fmt.Errorf(
			"%w: the hook is set up for %s, and the event is from %s. There, use “hook %s”",
			errOtherClient,
			c.title,
			sender.title,
			sender.name,
		)
	case e.tool != "" && e.moment == 0:
		return e, fmt.Errorf("%w: the hook answers %s, and not %.40q", errOtherClient, c.events[0].name, in.Event)
	}
	return e, nil
}

// sender is the client that an event about a tool comes from.
func (in input) sender() Client {
	switch {
	case in.SessionID != "":
		return "copilot"
	case in.Conversation != "":
		return "cursor"
	case Client("gemini").client().momentOf(in.Event) != 0:
		return "gemini"
	case in.Turn != "":
		return "codex"
	default:
		return "claude-code"
	}
}

// fromCopilot moves its fields to where the others have them. It does not name its events.
func (in input) fromCopilot() input {
	in.Session = in.SessionID
	in.Tool = in.ToolName
	in.ToolInput = in.ToolArgs
	switch {
	case in.ToolResult != nil:
		in.Event = "postToolUse"
	case in.Tool == "" && in.ToolArgs == nil:
		in.Event = "sessionEnd"
	default:
		in.Event = "preToolUse"
	}
	var text string
	if json.Unmarshal(in.ToolArgs, &text) == nil {
		in.ToolInput = json.RawMessage(text)
		if !json.Valid(in.ToolInput) { // a patch comes as it is
			in.ToolInput = json.RawMessage(`{"input":` + string(in.ToolArgs) + `}`)
		}
	}
	return in
}
