package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"sync/atomic"
	"time"
)

// Stdio reaches a server by starting its program, and talking over that one's standard input and output.
func Stdio(program Program) Transport {
	return &stdio{program: program, writing: make(chan struct{}, 1), finished: make(chan struct{})}
}

type stdio struct {
	program  Program
	conn     *Conn
	process  *process
	writing  chan struct{} // full while a line is being written
	written  atomic.Int64
	stuck    atomic.Bool
	finished chan struct{} // closed once the program has ended, and every request knows whether it was read
}

// errStuck says that the program was ended because it had stopped reading.
const errStuck Fault = "its program stopped reading its input"

func (t *stdio) open(_ context.Context, conn *Conn) (err error) {
	t.conn = conn
	t.process, err = start(t.program, t.readOutput, t.readErrors)
	if err != nil {
		return err
	}
	go t.finish()
	return nil
}

func (t *stdio) send(ctx context.Context, m *outgoing) error {
	select {
	case t.writing <- struct{}{}:
		defer func() { <-t.writing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	m.lineEnd.Store(t.written.Load() + int64(len(m.text)))
	if err := m.leave(); err != nil {
		return err
	}
	// A write that is stuck ends when the program does, which giveUp or a failed list brings about.
	const pipeBuffer = 4096
	for chunk := range slices.Chunk(m.text, pipeBuffer) {
		n, err := t.process.input.Write(chunk)
		t.written.Add(int64(n))
		if err != nil {
			break // finish tells the request what has become of it
		}
	}
	return nil
}

// isUnread reports whether the program has yet to read the message's last brace, with this much still in the pipe.
func (t *stdio) isUnread(m *outgoing, inPipe int64) bool {
	end := m.lineEnd.Load()
	return end == 0 || t.written.Load()-inPipe < end-1
}

func (t *stdio) awaitTaken(ctx context.Context, m *outgoing) {
	for t.isUnread(m, t.process.unread()) {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}

// giveUp ends a program that has left a call unread for all of its time, unless it is at work on another.
func (t *stdio) giveUp(m *outgoing) {
	inPipe := t.process.unread()
	if !t.isUnread(m, inPipe) ||
		slices.ContainsFunc(t.conn.out(), func(other *outgoing) bool { return !t.isUnread(other, inPipe) }) {
		t.conn.cancel(m)
		return
	}
	t.stuck.Store(true)
	t.close()
}

func (t *stdio) close() {
	t.process.stop()
	<-t.finished
}

// finish waits for the program's end. What is still in its pipe then has certainly not run.
func (t *stdio) finish() {
	defer close(t.finished)
	why := t.process.wait()
	if t.stuck.Load() {
		why = errStuck
	}
	t.writing <- struct{}{}
	defer func() { <-t.writing }()
	left := t.process.drain()
	t.conn.mu.Lock()
	defer t.conn.mu.Unlock()
	for _, m := range t.conn.waiting {
		if t.isUnread(m, left) {
			m.state.Store(withdrawn)
		}
	}
	t.conn.end(why)
}

// A message that follows output with no line break starts with one of its own keys.
var messageStart = regexp.MustCompile(`\{\s*"(jsonrpc|id|result|error)"\s*:`)

// readOutput sorts a program's output into messages and the rest.
func (t *stdio) readOutput(output io.Reader) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessageBytes)
	var block []byte // what may be a message that is spread over several lines
	flush := func() {
		if len(block) > 0 {
			t.conn.receive(block, nil)
		}
		block = nil
	}
	defer flush()
	for lines.Scan() {
		switch line := bytes.TrimRight(lines.Bytes(), " \t"); {
		case t.takeLine(line, flush):
		case string(line) == "{":
			flush()
			block = append(block, line...)
		case block == nil:
			t.conn.listener.Said(string(line))
		default:
			block = append(append(block, '\n'), line...)
			if string(line) == "}" || len(block) > maxMessageBytes {
				flush()
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ErrTooLarge
	}
	return nil
}

// takeLine takes a line that is a message, or that ends in the answer to a request which waits.
func (t *stdio) takeLine(line []byte, first func()) (taken bool) {
	if messages := parse(line); len(messages) > 0 {
		first()
		t.conn.dispatch(messages, nil)
		return true
	}
	at := messageStart.FindIndex(line)
	if at == nil {
		return false
	}
	messages := parse(line[at[0]:])
	if len(messages) != 1 || messages[0].Method != "" || t.conn.waitingFor(messages[0].ID) == nil {
		return false
	}
	first()
	t.conn.listener.Said(string(line[:at[0]]))
	t.conn.dispatch(messages, nil)
	return true
}

// readErrors never stops reading, or the program would stop at its next line.
func (t *stdio) readErrors(output io.Reader) {
	lines := bufio.NewReaderSize(output, 16<<10)
	for inLongLine := false; ; {
		line, goesOn, err := lines.ReadLine()
		if err != nil {
			return
		}
		if !inLongLine {
			t.conn.listener.Said(string(line))
		}
		inLongLine = goesOn
	}
}
