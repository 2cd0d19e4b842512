package hosted

import (
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

// A model that stops has not always succeeded, and its wording is no guide.
// So one that works on a task reports by a call.
// That call only ends its own run, so it is answered here, and is no tool of the gate's.

// ReportTool is offered to the agent of a task, whatever its modules and skills.
const ReportTool domain.ToolName = "tasks.report"

var reportRules = "When you have finished the task, or cannot go on with it, call " + ReportTool.Published() + ". Without that call, a person has to check your work."

const reportSchema = `{"type":"object","required":["status","summary"],"properties":{
	"status":{"type":"string","enum":["done","blocked"],"description":"blocked if you could not do all of it, or need something from a person"},
	"summary":{"type":"string","description":"What you did, or what is in the way"}}}`

func reportOffer() Offer {
	schema, _ := exact.Parse([]byte(reportSchema)) // every test of a task would fail
	return Offer{
		Tool:        ReportTool,
		Description: "Says how your task has ended, and ends your work on it. Call it alone, as your last step.",
		Schema:      schema,
	}
}

func (r Run) worksOnATask() bool { return r.Via == domain.ViaTask && r.Parent == "" }

// report is how an agent says that its task has ended.
type report struct {
	status  TaskStatus
	summary string
}

// takeReport answers the turn's calls of ReportTool, and gives the report if one of them holds.
func (r Run) takeReport(turn *Turn) (taken report, found bool) {
	for i := range turn.Calls {
		call := &turn.Calls[i]
		if call.Tool != ReportTool || !r.worksOnATask() {
			continue
		}
		call.AnsweredAt = turn.At
		said, err := readReport(call.Args)
		switch {
		case len(turn.Calls) > 1:
			call.Result = failed(
				"Nothing was reported. Read the results of your other calls first, and then report with no other call.",
			)
		case err != nil:
			call.Result = failed("Nothing was reported: " + err.Error() + ".")
		default:
			call.Result = gate.Result{
				Status: domain.StatusDone,
				Text:   "The task is reported as " + string(said.status) + ".",
			}
			return said, true
		}
	}
	return report{}, false
}

func readReport(text string) (report, error) {
	args, err := exact.ParseArgs([]byte(text))
	if err != nil {
		return report{}, err
	}
	status, err := domain.ParseChoice("status", args.At("status").Text, TaskDone, TaskBlocked)
	return report{status, domain.Storable(strings.TrimSpace(args.At("summary").Text))}, err
}

// ending is how the run that made the report ends.
func (r report) ending() (status Status, why string) {
	if r.status == TaskBlocked {
		return Stopped, "Its agent reports that it is blocked."
	}
	return Done, ""
}
