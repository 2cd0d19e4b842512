// Package model speaks to model providers, through their own SDKs. Those try a request three times
// if the connection fails, or the answer is 408, 409, 429 or 5xx, and honour Retry-After.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/runs"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/web/outbound"
)

// maxTurnBytes bounds what a server that never stops can make us keep.
const maxTurnBytes = 8 << 20

// Client asks any connection's models.
type Client struct {
	secrets secret.Key
	clients outbound.Clients
}

// New makes a client.
func New(secrets secret.Key, clients outbound.Clients) *Client { return &Client{secrets, clients} }

type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		const framing = 8 // a stream wraps every few characters in an event
		response.Body = http.MaxBytesReader(nil, response.Body, framing*maxTurnBytes)
	}
	return response, err
}

// provider is one API, with a connection's address and key. It takes neither from the environment.
type provider interface {
	answer(ctx context.Context, setup runs.Setup, turns []runs.Turn, written func(string)) (runs.Reply, error)
	models(ctx context.Context) ([]string, error)
}

func (c *Client) open(connection domain.Model) (p provider, key string, err error) {
	secrets, err := c.secrets.Open(connection.Key)
	key = secrets[workspace.ModelSecret]
	client := *c.clients.For(connection.Typed)
	client.Transport = bounded{client.Transport}
	switch {
	case err != nil:
		return nil, "", err
	case connection.API == domain.APIAnthropic:
		return newAnthropic(&client, connection.URL, key), key, nil
	case connection.API == domain.APIOpenAI:
		return responsesAPI{newOpenAI(&client, connection.URL, key)}, key, nil
	case connection.URL == "":
		return nil, "", fmt.Errorf("the connection %s has no URL", connection.Name)
	default:
		return chatAPI{newOpenAI(&client, connection.URL, key)}, key, nil
	}
}

// Answer asks for a run's next turn.
func (c *Client) Answer(ctx context.Context, connection domain.Model, setup runs.Setup, turns []runs.Turn, written func(string)) (runs.Reply, error) {
	p, key, err := c.open(connection)
	if err != nil {
		return runs.Reply{}, err
	}
	reply, err := p.answer(ctx, setup, turns, written)
	if len(reply.Raw) > maxTurnBytes {
		err = errors.New("its answer is larger than the limit of 8 MiB")
	}
	return reply, explain(err, key)
}

// Models tests a connection by listing its models, which costs nothing.
func (c *Client) Models(ctx context.Context, connection domain.Model) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	p, key, err := c.open(connection)
	if err != nil {
		return nil, err
	}
	names, err := p.models(ctx)
	return names, explain(err, key)
}

var (
	errCutOff    = errors.New("it reached the most that it may write in one turn")
	errDeclined  = errors.New("it declined to answer")
	errBrokenOff = errors.New("its answer broke off before the end")

	// Only OpenAI has a code for it. These are the words of Anthropic, vLLM and llama.cpp.
	contextFull = regexp.MustCompile(`(?i)context_length_exceeded|prompt is too long|maximum context length|context window|context size`)
)

// explain words an error for a person, without the key, which some servers quote.
func explain(err error, key string) error {
	if err == nil || errors.Is(err, runs.ErrContextFull) {
		return err
	}
	text := err.Error()
	if said, ok := errors.AsType[*anthropic.Error](err); ok {
		text = saidBy(said.StatusCode, said.Message)
	} else if said, ok := errors.AsType[*openai.Error](err); ok {
		text = saidBy(said.StatusCode, said.Message+" "+said.Code)
	} else if errors.Is(err, context.DeadlineExceeded) {
		text = "it did not answer in time"
	} else if _, unreached := errors.AsType[*url.Error](err); unreached {
		text = "its server cannot be reached: " + outbound.Why(err)
	}
	if key != "" {
		text = strings.ReplaceAll(text, key, "[the key]")
	}
	if contextFull.MatchString(text) {
		return runs.ErrContextFull
	}
	return fmt.Errorf("%.500s", text)
}

func saidBy(status int, message string) string {
	if status == http.StatusOK { // the error came inside the stream
		return "its server said: " + message
	}
	return strings.TrimSpace(fmt.Sprintf("its server answered %d %s. %s", status, http.StatusText(status), message))
}

// resultText is never empty, which some servers refuse.
func resultText(call runs.Call) string { return cmp.Or(call.Result.Text, "(no text)") }

func rawList(items []json.RawMessage) (json.RawMessage, error) {
	if len(items) == 0 {
		return nil, nil // an empty turn cannot be sent back
	}
	return json.Marshal(items)
}
