package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/web/outbound"
)

// fault is an error in our own words.
type fault string

func (f fault) Error() string { return string(f) }

var (
	errCutOff    = fault("it reached the most that it may write in one turn, which is a setting of its agent")
	errDeclined  = fault("it declined to answer")
	errBrokenOff = fault("its answer broke off before the end")

	// Only OpenAI has a code for it. These are the words of Anthropic, vLLM and llama.cpp.
	contextFull = regexp.MustCompile(
		`(?i)context_length_exceeded|prompt is too long|maximum context length|context window|context size|exceed context limit`,
	)
	overloaded = regexp.MustCompile(
		`(?i)overload|api_error|server_error|rate_limit|timeout_error|unavailable|"code":\s*"?(429|5\d\d)`,
	)
	tooManyTools = regexp.MustCompile(`(?i)tools.*(array too long|\b128\b)|\b128\b.*(tools|functions)`)
)

// errStoppedFor is for a reason that we do not know. What came before it may be half an answer.
func errStoppedFor(reason string) error {
	return fault(fmt.Sprintf("it stopped with the reason %.100q", reason))
}

// refusal is an error in a server's own words.
// Its status is 200 if it came inside the stream, and zero for any other error.
type refusal struct {
	status int
	words  string
}

func (r refusal) Error() string {
	if r.status == http.StatusOK {
		return "its server said: " + r.words
	}
	answered := fmt.Sprintf("its server answered %d %s.", r.status, http.StatusText(r.status))
	words := strings.TrimSpace(r.words)
	if strings.HasPrefix(words, "<") || strings.HasPrefix(words, "{") { // a page or a record, rather than a sentence
		return domain.WithDetail(answered, words)
	}
	return strings.TrimSpace(answered + " " + words)
}

func refusalIn(err error) refusal {
	if said, ok := errors.AsType[*anthropic.Error](err); ok && said.StatusCode == http.StatusOK {
		return refusal{said.StatusCode, said.Message + " " + string(said.Type())}
	} else if ok {
		return refusal{said.StatusCode, said.Message}
	}
	if said, ok := errors.AsType[*openai.Error](err); ok && said.Message == "" && said.Response != nil {
		// not every server has OpenAI's form
		body, _ := io.ReadAll(io.LimitReader(said.Response.Body, 4096)) // the SDK keeps it in memory
		said.Message = string(body)
		return refusal{said.StatusCode, said.Message}
	} else if ok {
		return refusal{said.StatusCode, said.Message + " " + said.Code}
	}
	if said, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return refusal{http.StatusOK, string(said.Event.Data)}
	}
	said, _ := errors.AsType[refusal](err)
	return said
}

// explain words an error for a person, without the key, which some servers quote.
func explain(err error, key string) error {
	if err == nil || errors.Is(err, hosted.ErrContextFull) {
		return err
	}
	said := refusalIn(err)
	text := err.Error()
	if _, unreached := errors.AsType[*url.Error](err); said.status != 0 {
		text = said.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		text = domain.NoAnswerInTime
	} else if unreached {
		text = domain.WithDetail("its server cannot be reached: "+outbound.Why(err), outbound.Detail(err))
	} else if _, isOurs := errors.AsType[fault](err); !isOurs {
		text = domain.WithDetail(domain.NotUnderstood, text)
	}
	if key != "" {
		text = strings.ReplaceAll(text, key, "[the key]")
	}
	text = fmt.Sprintf("%.500s", strings.TrimSpace(text))
	switch {
	case contextFull.MatchString(text):
		return hosted.ErrContextFull
	case said.status == http.StatusOK && overloaded.MatchString(said.words):
		// before the stream, the SDK has tried again itself
		return hosted.Overloaded(text)
	case said.status == http.StatusBadRequest && tooManyTools.MatchString(said.words):
		text += " Limit the agent to some modules or skills."
	}
	return errors.New(text)
}
