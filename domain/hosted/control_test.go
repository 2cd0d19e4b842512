package hosted

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func TestWhoMayRetryARun(t *testing.T) {
	const person = "owner@example.com"
	for name, test := range map[string]struct {
		change func(*Run)
		want   bool
	}{
		"it failed":                  {func(*Run) {}, true},
		"it was stopped":             {func(r *Run) { r.Status = Stopped }, true},
		"it is someone else's":       {func(r *Run) { r.Person = "editor@example.com" }, false},
		"it is done":                 {func(r *Run) { r.Status = Done }, false},
		"it still waits":             {func(r *Run) { r.Status = Waiting }, false},
		"another run handed it over": {func(r *Run) { r.Parent = "parent" }, false},
		"it works on a task":         {func(r *Run) { r.Via = domain.ViaTask }, false},
		"its conversation is full":   {func(r *Run) { r.Full = true }, false},
	} {
		run := Run{Person: person, Status: Failed, Origin: Origin{Via: domain.ViaChat}}
		test.change(&run)
		assert.Equal(t, test.want, run.MayRetry(person), name)
	}
}

func TestWhatAModelIsToldOnARetry(t *testing.T) {
	assert.Empty(t, goOn(nil))
	assert.Empty(t, goOn([]Turn{{Text: "Send it."}}), "that is still unanswered")
	assert.Equal(t, "Please try again, from where you were.", goOn([]Turn{{ByModel: true}}))
	refused := Turn{ByModel: true, Calls: []Call{mailed(domain.Ask, domain.ClassExternal, domain.StatusRefused)}}
	assert.Contains(t, goOn([]Turn{refused}), "You may make the refused call again")
}
