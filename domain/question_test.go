package domain

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
)

func asking(t *testing.T, method, params string) Question {
	asks, err := exact.Parse([]byte(`{"q":{"method":"` + method + `","params":` + params + `}}`))
	require.NoError(t, err)
	return Question{Asks: asks}
}

func TestWhatAnAnswerMustFit(t *testing.T) {
	for _, c := range []struct {
		schema    string
		typed     []string
		want, why string
	}{
		{schema: `{"type":"string"}`, typed: []string{"42"}, want: `"42"`},
		{schema: `{"type":"string"}`, typed: []string{" "}, why: "needs an answer"},
		{schema: `{"type":"string","maxLength":2}`, typed: []string{"ééé"}, why: "at most 2 characters"},
		{schema: `{"type":"number"}`, typed: []string{" 1.10 "}, want: `1.10`},
		{schema: `{"type":"number"}`, typed: []string{"1,500"}, why: "point for decimals"},
		{schema: `{"type":"integer","minimum":1}`, typed: []string{"0"}, why: "at least 1"},
		{schema: `{"type":"integer"}`, typed: []string{"1.5"}, why: "whole number"},
		{schema: `{"type":"boolean"}`, typed: []string{"false"}, want: `false`},
		{schema: `{"oneOf":[{"const":"a","title":"A"}]}`, typed: []string{"A"}, why: "one of the choices"},
		{schema: `{"type":"array","items":{"enum":["a","b"]}}`, typed: []string{"b", "a"}, want: `["b","a"]`},
		{schema: `{"type":"array","minItems":1,"items":{"enum":["a"]}}`, why: "at least 1 choices"},
	} {
		question := asking(
			t,
			"elicitation/create",
			`{"requestedSchema":{"properties":{"x":`+c.schema+`},"required":["x"]}}`,
		)
		answers, err := question.Accept(map[string][]string{"q.x": c.typed, "q.unasked": {"1"}})
		if c.why != "" {
			assert.ErrorContains(t, err, c.why)
		} else if assert.NoError(t, err) {
			assert.Equal(t, `{"q":{"action":"accept","content":{"x":`+c.want+`}}}`, answers.String())
		}
	}
}

func TestWhoCanAnswerWhat(t *testing.T) {
	form := asking(t, "elicitation/create", `{}`)
	visit := asking(t, "elicitation/create", `{"mode":"url"}`)
	sample := asking(t, "sampling/createMessage", `{}`)
	for abilities, want := range map[string][3]bool{
		``: {}, `{"elicitation":{}}`: {true}, `{"elicitation":{"url":{}}}`: {false, true}, string(OfAPerson): {true, true}, `{"sampling":{}}`: {false, false, true},
	} {
		can := Abilities(abilities)
		assert.Equal(t, want, [3]bool{can.Cover(form.Asks), can.Cover(visit.Asks), can.Cover(sample.Asks)}, abilities)
	}
}

func TestAllSignersMustGiveTheSameAnswer(t *testing.T) {
	ann, bob := Decision{By: "ann@example.com"}, Decision{By: "bob@example.com"}
	question := Question{Needs: 2}.AnsweredWith(exact.Text("a"), ann)
	assert.True(t, question.AnsweredWith(exact.Text("a"), ann).Open())
	assert.False(t, question.AnsweredWith(exact.Text("a"), bob).Open())
	differing := question.AnsweredWith(exact.Text("b"), bob)
	assert.True(t, differing.Open())
	assert.False(t, differing.AnsweredWith(exact.Text("b"), ann).Open())
}
