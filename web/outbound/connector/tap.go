package connector

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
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
	mu sync.Mutex
	wire
}

// wire is what a tap has seen.
type wire struct {
	sent     bool // it may have reached the server
	tooLarge bool

	response *jsonrpc.Response // over stdio

	exchanged bool // over HTTP: the request itself has been made, redirects and all
	status    int
	body      []byte // one message, or a stream of events
}

type tapKey struct{}

// tapped makes one request through the SDK. It returns when ctx ends, even if the SDK is
// stuck writing to a child that has stopped reading.
func tapped[T any](ctx context.Context, request func(context.Context) (T, error)) (result T, seen wire, err error) {
	type returned struct {
		result T
		err    error
	}
	t, done := &tap{}, make(chan returned, 1)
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

// answer is the server's response as it was sent, or nil.
func (w wire) answer() *jsonrpc.Response {
	if w.response != nil {
		return w.response
	}
	if response := asResponse(w.body); response != nil {
		return response
	}
	var data []byte
	for line := range bytes.Lines(append(bytes.Clone(w.body), "\n\n"...)) {
		line = bytes.TrimRight(line, "\r\n")
		if part, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			data = append(append(data, part...), '\n')
		} else if len(line) == 0 {
			if response := asResponse(data); response != nil {
				return response
			}
			data = nil
		}
	}
	return nil
}

func asResponse(text []byte) *jsonrpc.Response {
	message, _ := jsonrpc.DecodeMessage(text)
	response, _ := message.(*jsonrpc.Response)
	return response
}
