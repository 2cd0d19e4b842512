package hosted

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

func mailed(verdict domain.Effect, class domain.Class, status domain.Status) Call {
	call := Call{
		ID:     "call",
		Tool:   "shop.send_mail",
		Args:   `{"to": "a@example.com", "n": 1}`,
		Result: gate.Result{Status: status},
	}
	call.Ruled.At, call.Ruled.Effect, call.Ruled.Class = time.Unix(1, 0), verdict, class
	return call
}

func TestWhichCallsARetryIsToldOf(t *testing.T) {
	handOver := mailed(domain.Allow, domain.ClassWrite, domain.StatusDone)
	handOver.Tool = domain.ToolDelegate
	for name, test := range map[string]struct {
		call          Call
		told, certain bool
	}{
		"it ran":                   {mailed(domain.Allow, domain.ClassExternal, domain.StatusDone), true, true},
		"it was signed and ran":    {mailed(domain.Ask, domain.ClassSpend, domain.StatusDone), true, true},
		"its answer was lost":      {mailed(domain.Ask, domain.ClassSpend, domain.StatusUnknown), true, false},
		"allowed, and still out":   {mailed(domain.Allow, domain.ClassExternal, ""), true, false},
		"still waiting to be read": {call: mailed(domain.Ask, domain.ClassExternal, "")},
		"refused":                  {call: mailed(domain.Ask, domain.ClassExternal, domain.StatusRefused)},
		"denied":                   {call: mailed(domain.Deny, domain.ClassExternal, domain.StatusDone)},
		"a read":                   {call: mailed(domain.Allow, domain.ClassRead, domain.StatusDone)},
		"never judged":             {call: Call{Tool: "shop.send_mail"}},
		"a hand-over":              {call: handOver},
	} {
		effect, told := effectOf(Run{}, test.call)
		assert.Equal(t, test.told, told, name)
		assert.Equal(t, test.certain, told && effect.Certain, name)
	}
}

func TestACallWhoseAnswerWasLostIsKnownWhenRepeated(t *testing.T) {
	lost := mailed(domain.Allow, domain.ClassExternal, domain.StatusUnknown)
	for name, test := range map[string]struct {
		earlier Call
		again   string
		want    bool
	}{
		"the same":            {lost, lost.Args, true},
		"written another way": {lost, `{"n":1,"to":"a@example.com"}`, true},
		"other arguments":     {lost, `{"n":2,"to":"a@example.com"}`, false},
		"it was answered":     {mailed(domain.Allow, domain.ClassExternal, domain.StatusDone), lost.Args, false},
		"a read may repeat":   {mailed(domain.Allow, domain.ClassRead, domain.StatusUnknown), lost.Args, false},
	} {
		turns := []Turn{{Calls: []Call{test.earlier}}, {Text: "Go on."}}
		assert.Equal(t, test.want, wasLost(turns, Call{Tool: lost.Tool, Args: test.again}), name)
	}
}
