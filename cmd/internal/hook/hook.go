package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// Console is what a command reads, and where it writes: results to Out, and the rest to Remarks.
type Console struct {
	In           io.Reader
	Out, Remarks io.Writer
}

func (c Console) remark(format string, args ...any) {
	_, _ = fmt.Fprintf(c.Remarks, format+"\n", args...)
}

// Command is "hook CLIENT".
type Command struct {
	Client Client        `arg:"" help:"claude-code, codex, gemini, cursor or copilot."`
	URL    string        `placeholder:"URL" help:"Where the server is."`
	Key    string        `placeholder:"KEY" help:"A key that calls tools. By default, the one that connect has stored."`
	Wait   time.Duration `default:"9m30s" help:"How long to wait for a decision. Keep it below the hook's own time-out."`
}

// Run answers one event. Clients let a call through when its hook fails, so a failure is answered with a denial.
func (cmd *Command) Run(ctx context.Context, console Console) error {
	c := cmd.Client.client()
	e, err := c.readEvent(console.In)
	if errors.Is(err, errOtherClient) {
		return err
	}
	h := hook{client: c, event: e, console: console, wait: cmd.Wait}
	if err == nil {
		h.server, err = cmd.server()
	}
	if e.moment != beforeTool && !errors.Is(err, errNoEvent) {
		if err == nil {
			err = h.report(ctx)
		}
		if err != nil { // there is nothing left to block
			console.remark("Countersign was not told: %v", err)
		}
		return nil
	}
	var d decision
	if err == nil {
		d, err = h.decide(ctx)
	}
	if err != nil {
		d = decision{deny, fmt.Sprintf("Countersign gave no verdict, so this call has not run: %v", err)}
	}
	if reply := c.reply(d); reply != nil {
		return json.NewEncoder(console.Out).Encode(reply)
	}
	return nil
}

func (cmd *Command) server() (s server, err error) {
	s.key = strings.TrimSpace(cmd.Key)
	if s.key == "" {
		s.key, _ = cmd.Client.client().storedKey() // the error below says what to do
	}
	if cmd.URL == "" || s.key == "" {
		return s, fmt.Errorf(
			"COUNTERSIGN_URL and COUNTERSIGN_KEY must both be set, or else run “connect %s --url URL --write”",
			cmd.Client,
		)
	}
	s.url, err = parseURL(cmd.URL)
	return s, err
}

// hook is one event, on its way to the server and back.
type hook struct {
	client  client
	event   event
	server  server
	console Console
	wait    time.Duration
}

func (h hook) toolName() string { return h.client.name + "." + h.event.tool }

// report tells the server of a call that has run, or of a run that starts or is over.
func (h hook) report(ctx context.Context) (err error) {
	switch h.event.moment {
	case afterTool:
		_, err = h.server.send(
			ctx, "/events", &call{Event: "ran", Run: h.event.run, Tool: h.toolName(), Args: h.event.args},
		)
	case runStarted:
		_, err = h.server.send(ctx, "/events", &call{Event: "started", Run: h.event.run, Cwd: h.event.cwd})
	case runEnded:
		_, err = h.server.send(ctx, "/events", &call{Event: "ended", Run: h.event.run})
	case beforeTool:
	}
	return err
}

// These are a client's own questions to its user, which an allow would skip.
var questions = []string{"AskUserQuestion", "ExitPlanMode", "ask_user", "exit_plan_mode"}

func (h hook) decide(ctx context.Context) (decision, error) {
	if d, ours, err := h.decideOwnTool(ctx); ours || err != nil {
		return d, err
	}
	e := h.event
	c := call{
		Tool:     h.toolName(),
		Args:     e.args,
		Run:      e.run,
		Cwd:      e.cwd,
		Project:  e.project,
		Terminal: h.client.enforcesAsk && !e.promptsSwitchedOff,
	}
	// An interruption must not lose the answer that names the card, or the card could not be cancelled.
	got, err := h.server.judge(context.WithoutCancel(ctx), c)
	switch {
	case err != nil:
		return decision{}, err
	case got.Verdict == ask && got.Reason == "terminal" && c.Terminal:
		return decision{ask, "Countersign: " + strings.TrimPrefix(got.Message, "Left to the terminal. ")}, nil
	case got.Verdict == ask:
		got = h.awaitDecision(ctx, c, got)
	}
	if got.Verdict != allow {
		return decision{deny, got.Message}, nil
	}
	if slices.Contains(questions, e.tool) || !h.maySkipPrompt(got) {
		return decision{}, nil
	}
	return decision{allow, got.Message}, nil
}

// awaitDecision repeats a held call until it has a verdict or the time is up. An interruption cancels its card.
func (h hook) awaitDecision(ctx context.Context, c call, held answer) answer {
	ctx, stop := untilAbandoned(ctx)
	defer stop()
	h.tell("Countersign is holding this call. Sign or refuse it at " + held.Request.URL)
	c.Terminal = false
	for giveUp := time.Now().Add(h.wait); ctx.Err() == nil; {
		c.Wait = min(time.Until(giveUp), 50*time.Second).Seconds()
		if c.Wait <= 0 {
			return answer{Message: "This call has not run. It is waiting for a person to sign it: " + held.Request.URL +
				"\nTell the user. Once it is signed, repeat it with exactly the same input, description and all."}
		}
		got, err := h.server.judge(ctx, c)
		switch {
		case err == nil && got.Verdict != ask:
			return got
		case err == nil:
			held = got
		case got.status/100 == 4 && got.status != 429:
			return answer{Message: "This call has not run: " + err.Error()}
		default: // the server may be restarting, and the request outlives that
			pause(ctx, time.Second)
		}
	}
	_, err := h.server.send(context.WithoutCancel(ctx), "/requests/"+held.Request.ID+"/cancel", &call{})
	if err != nil {
		return answer{
			Message: "This call was interrupted, and has not run. Its card may still be waiting: " + err.Error(),
		}
	}
	return answer{Message: "This call was interrupted, and has not run. Its card is cancelled."}
}

// tell reaches the engineer while the hook runs. Clients show a hook's own output only once it has ended.
func (h hook) tell(message string) {
	h.console.remark("%s", message)
	if h.console.Remarks != io.Writer(os.Stderr) {
		return
	}
	if terminal, err := os.OpenFile(terminalDevice, os.O_WRONLY, 0); err == nil {
		_, _ = fmt.Fprintf(terminal, "\r\n%s\r\n", strings.Map(printable, message))
		_ = terminal.Close()
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func untilAbandoned(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		for ctx.Err() == nil && !isAbandoned() {
			pause(ctx, 200*time.Millisecond)
		}
		stop()
	}()
	return ctx, stop
}

// maySkipPrompt reports whether a go-ahead may take the place of the client's own check.
func (h hook) maySkipPrompt(got answer) bool {
	files := got.Files
	project := cmp.Or(h.event.project, h.event.cwd)
	if !got.SkipClientPrompt { // unless its tool takes no path, so that the server did not look at its file
		var args struct {
			File string `json:"file_path"`
		}
		if json.Unmarshal(h.event.args, &args) != nil || args.File == "" ||
			!slices.Contains([]string{"Read", "Edit", "MultiEdit", "Write"}, h.event.tool) {
			return false
		}
		files = []string{args.File}
		if !isIn(project, args.File) {
			return false
		}
	}
	return !slices.ContainsFunc(files, func(file string) bool {
		return isBehindLink(project, file) || clientsOwn.MatchString(strings.TrimPrefix(file, project))
	})
}
