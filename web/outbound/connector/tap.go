package connector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain/gate"
)

const (
	maxAnswerBytes = 8 << 20
	// The envelope, and any progress messages before it, come on top of the answer.
	maxWireBytes = maxAnswerBytes + 1<<20
)

var errTooLarge = errors.New("its answer is larger than the limit of 8 MiB")

// tap watches one request on the wire. The SDK decodes answers through float64, which would
// respell their numbers, and its errors do not say whether the request left.
type tap struct {
	token   string // of the progress that is asked for, if any
	report  func(gate.Progress)
	tooLate func() bool // nil for a request with no deadline

	mu    sync.Mutex
	heard int // how much of the body has been looked through for progress
	wire
}

// wire is what a tap has seen.
type wire struct {
	sent     bool // it may have reached the server
	heldBack bool // its deadline came first, and none of it was written
	tooLarge bool

	response *jsonrpc.Response // over stdio

	exchanged bool // over HTTP: the request itself has been made, redirects and all
	status    int
	body      []byte // one message, or a stream of events
}

type tapKey struct{}

// tapped makes one request through the SDK. It returns when ctx ends, even if the SDK is
// stuck writing to a child that has stopped reading.
func tapped[T any](ctx context.Context, t *tap, request func(context.Context) (T, error)) (result T, seen wire, err error) {
	type returned struct {
		result T
		err    error
	}
	done := make(chan returned, 1)
	go func() {
		result, err := request(context.WithValue(ctx, tapKey{}, t))
		done <- returned{result, err}
	}()
	var abandoned bool
	select {
	case r := <-done:
		result, err = r.result, r.err
	case <-ctx.Done():
		abandoned, err = true, ctx.Err()
	}
	t.note(func(w *wire) { seen = *w })
	seen.sent = seen.sent || abandoned // nothing says that the SDK is not sending it this instant
	return result, seen, err
}

// tapIn gives a tap that nobody reads for a request that has none.
func tapIn(ctx context.Context) (t *tap, watched bool) {
	if t, watched = ctx.Value(tapKey{}).(*tap); !watched {
		t = &tap{}
	}
	return t, watched
}

func (t *tap) note(change func(*wire)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.wire)
}

var errTooLate = errors.New("the call's deadline has come")

// checkInTime holds back a call whose deadline has come. It lets through what follows a call that has left, such as its cancellation.
func (t *tap) checkInTime() (err error) {
	t.note(func(w *wire) {
		if !w.exchanged && t.tooLate != nil && t.tooLate() {
			w.heldBack, err = true, errTooLate
		}
	})
	return err
}

// answer is the server's response as it was sent, or nil.
func (w wire) answer() *jsonrpc.Response {
	if w.response != nil {
		return w.response
	}
	if response := asResponse(w.body); response != nil {
		return response
	}
	for _, data := range events(append(bytes.Clone(w.body), "\n\n"...)) {
		if response := asResponse(data); response != nil {
			return response
		}
	}
	return nil
}

// events gives the data of each whole event in a stream, with where that event ends.
func events(stream []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var data []byte
		var end int
		for line := range bytes.Lines(stream) {
			end += len(line)
			if part, isData := bytes.CutPrefix(line, []byte("data:")); isData {
				data = append(data, part...)
			} else if string(line) == "\n" || string(line) == "\r\n" {
				if !yield(end, data) {
					return
				}
				data = nil
			}
		}
	}
}

// hearEvents passes on the progress that has come over HTTP since it last looked.
func (t *tap) hearEvents() {
	if t.report == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	start := min(t.heard, len(t.body))
	for end, data := range events(t.body[start:]) {
		message, _ := jsonrpc.DecodeMessage(data) // what is no message is no progress either
		t.hear(message)
		t.heard = start + end
	}
}

// hear passes a message on if it is this request's progress. The SDK's own handler can be overtaken by the answer.
func (t *tap) hear(message jsonrpc.Message) {
	var params mcp.ProgressNotificationParams
	notification, _ := message.(*jsonrpc.Request)
	if t.report != nil && notification != nil && notification.Method == "notifications/progress" &&
		json.Unmarshal(notification.Params, &params) == nil && params.ProgressToken == t.token {
		t.report(gate.Progress{Done: params.Progress, Total: params.Total, Message: params.Message})
	}
}

// asResponse does without the SDK's decoder, which takes 32 KiB each time.
func asResponse(text []byte) *jsonrpc.Response {
	var message struct {
		Method string
		Result json.RawMessage
		Error  *jsonrpc.Error
	}
	switch {
	case json.Unmarshal(text, &message) != nil, message.Method != "":
		return nil
	case message.Error != nil:
		return &jsonrpc.Response{Error: message.Error}
	case message.Result != nil:
		return &jsonrpc.Response{Result: message.Result}
	default:
		return nil
	}
}
