package domain

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain/exact"
)

// Question is what a server wants to know before it finishes a call. Its words are outside content.
type Question struct {
	Asks  exact.Value `json:"asks"`            // MCP's inputRequests, by key
	State string      `json:"state,omitempty"` // goes back to the server with the answers
	// OnTheLine says that the call is still out, on one replica's connection,
	// as with servers from before MCP 2026-07-28.
	OnTheLine bool      `json:"on_the_line,omitempty"`
	AskedAt   time.Time `json:"asked_at"`
	Until     time.Time `json:"until"`

	// An answer can change what a signed call does, so it needs all who signed.
	Needs      int         `json:"needs,omitempty"`
	Answers    exact.Value `json:"answers,omitzero"` // MCP's inputResponses
	AnsweredBy []Decision  `json:"answered_by,omitempty"`
	Declined   bool        `json:"declined,omitempty"`
	Sent       bool        `json:"sent,omitempty"` // the answers have been claimed for sending
}

// Open reports whether it waits for someone's answer.
func (q Question) Open() bool { return !q.Declined && len(q.AnsweredBy) < q.Needs }

// AnsweredWith adds a person's answers. If they differ from those given so far, they take their place.
func (q Question) AnsweredWith(answers exact.Value, by Decision) Question {
	if q.Answers.Canonical() != answers.Canonical() {
		q.AnsweredBy = nil
	}
	q.AnsweredBy = slices.DeleteFunc(
		slices.Clone(q.AnsweredBy), func(earlier Decision) bool { return earlier.By == by.By },
	)
	q.Answers = answers
	q.AnsweredBy = append(q.AnsweredBy, by)
	return q
}

// TakesValues reports whether an answer can be more than a yes or a no.
func (q Question) TakesValues() bool {
	for _, part := range q.Parts() {
		if slices.ContainsFunc(part.Fields, func(field AskedField) bool { return field.Kind != exact.Bool }) {
			return true
		}
	}
	return false
}

// Words is what it says, for a message.
func (q Question) Words() string {
	var words []string
	for _, ask := range q.Asks.Fields {
		params := ask.Value.At("params")
		words = append(
			words,
			strings.TrimSpace(cmp.Or(params.At("message").Text, ask.Value.At("method").Text)+" "+params.At("url").Text),
		)
	}
	return strings.Join(words, "\n")
}

// AllAnswered gives answers that say the same to each of its parts: "decline" or "cancel".
func (q Question) AllAnswered(action string) exact.Value {
	answers := exact.Value{Kind: exact.Object}
	for _, ask := range q.Asks.Fields {
		answers = answers.With(ask.Name, exact.Value{}.With("action", exact.Text(action)))
	}
	return answers
}

// Abilities are the kinds of question that someone can answer, as MCP's client capabilities. None is no kind.
type Abilities json.RawMessage

// OfAPerson is what a card can ask.
var OfAPerson = Abilities(`{"elicitation":{"form":{},"url":{}}}`)

// AbilitiesIn keeps, of a client's capabilities, those that are about questions.
func AbilitiesIn(capabilities exact.Value) Abilities {
	capabilities.Fields = slices.DeleteFunc(slices.Clone(capabilities.Fields), func(field exact.Field) bool {
		return field.Value.Kind != exact.Object ||
			!slices.Contains([]string{"elicitation", "sampling", "roots"}, field.Name)
	})
	if len(capabilities.Fields) == 0 {
		return nil
	}
	return Abilities(capabilities.String())
}

// Cover reports whether every part of a question is of a kind that can be answered.
func (a Abilities) Cover(asks exact.Value) bool {
	can, _ := exact.Parse(a) // with none, it is null
	return !slices.ContainsFunc(asks.Fields, func(ask exact.Field) bool {
		modes := can.At("elicitation")
		needed := exact.Value{}
		method := ask.Value.At("method").Text
		mode := ask.Value.At("params", "mode").Text
		switch {
		case method == "sampling/createMessage":
			needed = can.At("sampling")
		case method == "roots/list":
			needed = can.At("roots")
		case method != "elicitation/create":
		case mode != "" && mode != "form":
			needed = modes.At(mode)
		case modes.At("url").Kind == exact.Null: // a client that names no mode has forms
			needed = modes
		default:
			needed = modes.At("form")
		}
		return needed.Kind != exact.Object
	})
}
