// Package modeltest stands in for the model providers.
package modeltest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/web/standin"
)

// ModelKey is the one key that the stand-in takes.
const ModelKey = "sesame-key"

// Turn is what a scripted model does when it is asked.
type Turn struct {
	Text  string
	Calls []string // each a published name, a space, and the arguments
	Fault string   // happens the first time only
}

// Calling is a turn in which the model calls tools.
func Calling(calls ...string) Turn { return Turn{Text: "I have my reasons.", Calls: calls} }

// Heard is a request to a model, whichever API it came by.
type Heard struct {
	model   string
	System  string
	Tools   []string
	Said    []string // by people
	answers int      // of the model's, since the script was named
	Results []string // of all calls so far, in the order of the calls
	Images  int
	script  string
	seal    string // what a thinking block that is made now must carry
}

// Provider stands in for the model providers, none of which a test can reach. It speaks their three wire
// formats, and refuses what they refuse. It follows the script that a person's message last named, and
// at the end of that it answers with the results that it has been given.
type Provider struct {
	*httptest.Server
	t                *testing.T
	Hanging, Release chan struct{}

	mu      sync.Mutex
	scripts map[string][]Turn
	heard   []Heard
}

// wire is one API's format.
type wire struct {
	read  func(body exact.Value) (Heard, error)
	write func(send func(event, data string), h Heard, t Turn, midway func())
}

var wires = map[string]wire{
	"/v1/messages":         {readMessages, writeMessage},
	"/v1/responses":        {readResponses, writeResponse},
	"/v1/chat/completions": {ReadChat, writeChat},
}

// NewProvider serves until the test ends.
func NewProvider(t *testing.T) *Provider {
	p := &Provider{t: t, scripts: map[string][]Turn{}, Hanging: make(chan struct{}, 10), Release: make(chan struct{})}
	p.Server = standin.NewServer(p)
	t.Cleanup(func() { close(p.Release); p.Close() })
	return p
}

// Script returns the word that a prompt names it by.
func (p *Provider) Script(turns ...Turn) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := fmt.Sprintf("script#%d#", len(p.scripts))
	p.scripts[name] = turns
	return name
}

// Last is the latest request that followed a script.
func (p *Provider) Last(script string) (last Heard) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range p.heard {
		if h.script == script {
			last = h
		}
	}
	return last
}

var scriptName = regexp.MustCompile(`script#\d+#`)

func (h *Heard) hear(text string) {
	h.Said = append(h.Said, text)
	if scriptName.MatchString(text) {
		h.script = scriptName.FindString(text)
		h.answers = 0
	}
}

func (p *Provider) next(h Heard) Turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heard = append(p.heard, h)
	script := p.scripts[h.script]
	if h.answers >= len(script) {
		return Turn{Text: "Results: " + strings.Join(h.Results, " | ")}
	}
	next := script[h.answers]
	script[h.answers].Fault = ""
	return next
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	refuse := func(status int, code, message string) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(
			w,
			`{"type":"error","error":{"type":"invalid_request_error","code":%q,"message":%q}}`,
			code,
			message,
		)
	}
	if given := r.Header.Get("Authorization"); given != "Bearer "+ModelKey {
		refuse(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key: "+given)
		return
	}
	if r.URL.Path == "/v1/models" {
		_, _ = io.WriteString(w, `{"data":[{"id":"small"},{"id":"large"}],"has_more":false}`)
		return
	}
	text, _ := io.ReadAll(r.Body)
	body, _ := exact.Parse(text)
	h, err := wires[r.URL.Path].read(body)
	switch model := body.At("model").Text; {
	case model == "terse" && body.At("max_tokens").Text != "" && exact.Compare(body.At("max_tokens"), exact.Value{Kind: exact.Number, Text: "4096"}) > 0:
		const why = " > 4096, which is the maximum allowed number of output tokens for terse"
		refuse(http.StatusBadRequest, "", "max_tokens: "+body.At("max_tokens").Text+why)
		return
	case model == "blind" && h.Images > 0:
		refuse(http.StatusBadRequest, "", "This model does not support image input")
		return
	case len(h.Tools) > 128 && r.URL.Path != "/v1/messages":
		refuse(
			http.StatusBadRequest,
			"array_above_max_length",
			"Invalid 'tools': array too long. Expected an array with maximum length 128",
		)
		return
	}
	err = cmp.Or(
		err,
		checkTools(h.Tools),
		standin.Demand(body.At("stream").Text == "true", "only streams are served here"),
	)
	if err != nil {
		p.t.Errorf("%s would refuse: %v\n%s", r.URL.Path, err, text)
		refuse(http.StatusBadRequest, "", err.Error())
		return
	}
	switch t := p.next(h); t.Fault {
	case "overloaded":
		w.Header().Set("Retry-After-Ms", "1")
		refuse(529, "", "Overloaded")
	case "no such model":
		refuse(http.StatusNotFound, "model_not_found", "There is no such model")
	case "full":
		if r.URL.Path == "/v1/messages" {
			refuse(http.StatusBadRequest, "", "prompt is too long: 200001 tokens > 200000 maximum")
		} else {
			refuse(http.StatusBadRequest, "context_length_exceeded", "Your input is too long")
		}
	default:
		p.stream(w, r, h, t)
	}
}

func (p *Provider) stream(w http.ResponseWriter, r *http.Request, h Heard, t Turn) {
	w.Header().Set("Content-Type", "text/event-stream")
	var broken bool
	wires[r.URL.Path].write(func(event, data string) {
		if broken {
			return
		}
		if event != "" {
			_, _ = fmt.Fprintf(w, "event: %s\n", event)
			data = fmt.Sprintf(`{"type":%q,%s}`, event, data)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}, h, t, func() {
		if t.Fault == "overloaded midway" {
			_, _ = io.WriteString(w, overloadedMidway[r.URL.Path])
		}
		broken = t.Fault == "break off" || t.Fault == "overloaded midway"
		if t.Fault == "hang" {
			p.Hanging <- struct{}{}
			select {
			case <-p.Release:
			case <-r.Context().Done():
			}
		}
	})
}

var overloadedMidway = map[string]string{
	"/v1/messages":         "event: error\n" + `data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}` + "\n\n",
	"/v1/responses":        "event: error\n" + `data: {"type":"error","code":"server_error","message":"An error occurred"}` + "\n\n",
	"/v1/chat/completions": `data: {"error":{"code":503,"message":"Try later"}}` + "\n\n",
}

var fitName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func checkTools(names []string) (err error) {
	for i, name := range names {
		err = cmp.Or(
			err,
			standin.Demand(fitName.MatchString(name), "a tool's name does not match the pattern: "+name),
			standin.Demand(slices.Index(names, name) == i, "tool names must be unique"),
		)
	}
	return err
}

// pairing checks that each call gets exactly one result, before anything else is said.
type pairing struct {
	open    []string
	results map[string]string
	err     error
}

func (p *pairing) answer(id, text string) {
	_, twice := p.results[id]
	p.err = cmp.Or(p.err, standin.Demand(slices.Contains(p.open, id) && !twice, "a result answers no call: "+id))
	if p.results == nil {
		p.results = map[string]string{}
	}
	p.results[id] = text
}

func (p *pairing) close(h *Heard) error {
	for _, id := range p.open {
		text, answered := p.results[id]
		h.Results = append(h.Results, text)
		p.err = cmp.Or(p.err, standin.Demand(answered, "a call has no result: "+id))
	}
	p.open = nil
	p.results = nil
	return p.err
}

func (t Turn) each(h Heard, visit func(i int, id, name, args string)) {
	for i, call := range t.Calls {
		name, args, _ := strings.Cut(call, " ")
		visit(i, fmt.Sprintf("call_%d_%d_%d", len(h.Said), h.answers, i), name, args)
	}
}

// halves are how text and arguments are streamed.
func halves(text string) [2]exact.Value {
	runes := []rune(text)
	return [2]exact.Value{exact.Text(string(runes[:len(runes)/2])), exact.Text(string(runes[len(runes)/2:]))}
}

func (t Turn) ending(cut, withCalls, plain string) string {
	switch {
	case t.Fault == "cut off":
		return cut
	case t.Fault == "odd ending":
		return strings.Replace(
			strings.NewReplacer("max_tokens", "odd", "max_output_tokens", "odd").Replace(cut),
			"length",
			"odd",
			1,
		)
	case len(t.Calls) > 0:
		return withCalls
	default:
		return plain
	}
}

// Reporting is how the agent of a task ends it.
func Reporting(status hosted.TaskStatus, summary string) Turn {
	return Calling(fmt.Sprintf(`tasks__report {"status":%q,"summary":%q}`, status, summary))
}
