package hosted

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func TestWhatAnAgentReportsOfItsTask(t *testing.T) {
	task := Run{Origin: Origin{Via: domain.ViaTask}}
	reporting := func(args string) Call { return Call{Tool: ReportTool, Args: args} }
	done := reporting(`{"status":"done","summary":"Blocked-user list is cleaned up."}`)
	for name, c := range map[string]struct {
		run    Run
		turn   Turn
		want   report
		answer string
	}{
		"done":            {task, Turn{Calls: []Call{done}}, report{TaskDone, "Blocked-user list is cleaned up."}, "reported as done"},
		"blocked":         {task, Turn{Calls: []Call{reporting(`{"status":"Blocked"}`)}}, report{status: TaskBlocked}, "reported as blocked"},
		"only words":      {task, Turn{Text: "Done: it is sent."}, report{}, ""},
		"another status":  {task, Turn{Calls: []Call{reporting(`{"status":"partly"}`)}}, report{}, "use one of done, blocked"},
		"no JSON":         {task, Turn{Calls: []Call{reporting(`{"status":`)}}, report{}, "Nothing was reported"},
		"before a result": {task, Turn{Calls: []Call{done, {Tool: "shop.refund"}}}, report{}, "other calls first"},
		"in no task":      {Run{}, Turn{Calls: []Call{done}}, report{}, ""},
	} {
		got, found := c.run.takeReport(&c.turn)
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.want != report{}, found, name)
		if c.answer != "" {
			assert.Contains(t, c.turn.Calls[0].Result.Text, c.answer, name)
		}
	}
}
