package client

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// SSE reaches a server by the transport of revision 2024-11-05: answers come on one stream,
// whose first event says where to post.
func SSE(client *http.Client, url string) Transport {
	return &sse{overHTTP: overHTTP{client: client, url: url}}
}

type sse struct {
	overHTTP
	endpoint string
}

const errElsewhere Fault = "it wants its messages sent to another server, which must not get its credentials"

func (t *sse) open(ctx context.Context, conn *Conn) error {
	t.conn = conn
	named := make(chan error, 1)
	go func() { conn.end(t.readStream(named)) }()
	ctx, cancel := context.WithTimeoutCause(ctx, 3*Patience, ErrSilent)
	defer cancel()
	select {
	case <-conn.Ended():
		return conn.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-named:
		return err
	}
}

func (t *sse) setEndpoint(place string) error {
	stream, _ := url.Parse(t.url) // it has just been fetched
	endpoint, err := stream.Parse(place)
	if err != nil || endpoint.Scheme != stream.Scheme || !strings.EqualFold(endpoint.Host, stream.Host) {
		return errElsewhere
	}
	t.endpoint = endpoint.String()
	return nil
}

func (t *sse) readStream(named chan<- error) error {
	body, err := t.openStream(t.conn.life, nil)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }() // it has been read
	// However it ends, the session ends with it.
	_ = new(eventStream).read(body, func(e event) {
		switch {
		case e.name == "endpoint" && named != nil:
			named <- t.setEndpoint(string(e.data))
			named = nil
		case e.isMessage() && named == nil:
			t.conn.receive(e.data, nil)
		}
	})
	return errClosed
}

func (t *sse) send(ctx context.Context, m *outgoing) error {
	ctx, done := t.exchange(ctx)
	defer done()
	response, err := t.post(ctx, t.endpoint, m, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	if response.StatusCode == http.StatusNotFound {
		return t.forgotten(m)
	}
	return t.readWhole(response, m)
}

func (t *sse) giveUp(m *outgoing) { t.conn.cancel(m) }

func (t *sse) close() {}
