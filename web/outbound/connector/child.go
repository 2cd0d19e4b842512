package connector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// inherited is all of our environment that a child gets. The rest holds the database URL and the secret key.
var inherited = []string{"PATH", "HOME", "LANG", "TMPDIR", "TZ"}

// child reaches a server by starting it, and talking over its standard input and output.
type child struct {
	command []string
	env     map[string]string

	mcp.Connection
	process *exec.Cmd
	exited  chan struct{}
	stderr  tail
	taps    sync.Map // jsonrpc.ID → *tap
}

// Connect starts the program.
func (c *child) Connect(ctx context.Context) (mcp.Connection, error) {
	c.process = exec.CommandContext(context.WithoutCancel(ctx), c.command[0], c.command[1:]...)
	c.process.Env = c.environment()
	c.process.Stderr, c.process.WaitDelay = &c.stderr, time.Second
	// A group of its own takes in what it starts in turn, and keeps a Ctrl-C from cutting a call short.
	c.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := c.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Unlike StdoutPipe, this one is read to its end before Wait returns, so a last answer is not lost.
	stdout, written := io.Pipe()
	c.process.Stdout = written
	if err := c.process.Start(); err != nil {
		return nil, plainFault{fmt.Errorf("its program cannot be started: %w", err)}
	}
	c.exited = make(chan struct{})
	go func() {
		_ = c.process.Wait() // ProcessState says how it ended
		_ = syscall.Kill(-c.process.Process.Pid, syscall.SIGKILL)
		close(c.exited)
		_ = written.Close()
	}()
	// Room to spare, so that an answer past the limit fails its own call rather than the connection.
	c.Connection, err = (&mcp.IOTransport{Reader: stdout, Writer: stdin, MaxLineLength: 8 * maxWireBytes}).Connect(ctx)
	return c, err
}

func (c *child) environment() []string {
	env := []string{}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range c.env {
		env = append(env, name+"="+value)
	}
	return env
}

// Write notes which tap waits for the answer.
func (c *child) Write(ctx context.Context, message jsonrpc.Message) error {
	tap, watched := tapIn(ctx)
	request, isRequest := message.(*jsonrpc.Request)
	if !watched || !isRequest || !request.IsCall() {
		return c.Connection.Write(ctx, message)
	}
	if err := tap.checkInTime(); err != nil {
		return err
	}
	c.taps.Store(request.ID, tap)
	context.AfterFunc(ctx, func() { c.taps.Delete(request.ID) })
	tap.note(func(w *wire) { w.sent = true })
	err := c.Connection.Write(ctx, message)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrClosed) {
		tap.note(func(w *wire) { w.sent = false }) // it had gone before it could read the whole line
	}
	return err
}

// Read shows each answer, and any progress, to its tap.
func (c *child) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if response, isResponse := message.(*jsonrpc.Response); isResponse {
		if waiting, found := c.taps.LoadAndDelete(response.ID); found {
			waiting.(*tap).note(func(w *wire) { w.response = response })
		}
	} else {
		for _, waiting := range c.taps.Range {
			waiting.(*tap).hear(message)
		}
	}
	return message, err
}

// Close ends the program as the MCP specification says: by closing its input, then with SIGTERM, then SIGKILL.
func (c *child) Close() error {
	err := c.Connection.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-c.exited:
			return err
		case <-time.After(time.Second):
			_ = syscall.Kill(-c.process.Process.Pid, signal) // it fails only if the group has just gone
		}
	}
	<-c.exited
	return err
}

func (c *child) explain(err error) error {
	select {
	case <-c.exited:
		ended := plainFault{fmt.Errorf("its program ended (%s)", c.process.ProcessState)}
		if words := c.stderr.String(); words != "" {
			return fmt.Errorf("%w; its last words: %s", ended, words)
		}
		return ended
	default:
		return err
	}
}

// tail keeps the end of what is written to it. It is read only once the writer has ended.
type tail struct{ kept []byte }

func (t *tail) Write(text []byte) (int, error) {
	const enough = 2000
	t.kept = append(t.kept, text...)
	t.kept = t.kept[max(0, len(t.kept)-enough):]
	return len(text), nil
}

func (t *tail) String() string { return strings.TrimSpace(string(t.kept)) }
