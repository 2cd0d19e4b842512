package ui

import (
	"cmp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
)

// A status has one word, colour and icon, on whichever page it is shown.

// VerdictLooks has the look of each verdict.
var VerdictLooks = map[domain.Effect]Look{
	domain.Allow: {"Allowed", ToneGood, IconCheck},
	domain.Ask:   {"Asked", ToneCalm, IconClock},
	domain.Deny:  {"Denied", ToneDanger, IconBan},
}

// StatusLooks has the look of each status of a request.
var StatusLooks = map[domain.Status]Look{
	domain.StatusPending:   {"Pending", ToneCalm, IconClock},
	domain.StatusSigned:    {"Signed", ToneGood, IconCheck},
	domain.StatusDone:      {"Done", ToneGood, IconCheck},
	domain.StatusFailed:    {"Failed", ToneDanger, IconAlert},
	domain.StatusUnknown:   {"Unknown", ToneMoney, IconAlert},
	domain.StatusRefused:   {"Refused", ToneCalm, IconBan},
	domain.StatusExpired:   {"Expired", ToneCalm, IconClock},
	domain.StatusCancelled: {"Cancelled", ToneCalm, IconBan},
}

var running = Look{"Running", ToneCalm, IconClock}

// RunLooks has the look of each status of a run.
var RunLooks = map[hosted.Status]Look{
	hosted.Running:   running,
	hosted.Waiting:   {"Waiting", ToneCalm, IconClock},
	hosted.Done:      StatusLooks[domain.StatusDone],
	hosted.Stopped:   {"Stopped", ToneCalm, IconBan},
	hosted.Cancelled: StatusLooks[domain.StatusCancelled],
	hosted.Failed:    StatusLooks[domain.StatusFailed],
}

// LookOf is how a request stands.
func LookOf(c gate.Card) Look {
	if c.AwaitsAnswer {
		return Look{"Has a question", ToneMoney, IconChat}
	}
	if c.Running() {
		return running
	}
	return StatusLooks[c.Status]
}

// LookOfCall is how a hosted run's call stands, with the run that it handed work to, if any.
func LookOfCall(call hosted.Call, handed hosted.Run) Look {
	ruled := !call.Ruled.At.IsZero()
	status := call.Result.Status
	switch {
	case handed.Status == hosted.Stopped: // its model is told that as a refusal
		return RunLooks[hosted.Stopped]
	case status == domain.StatusFailed && !ruled:
		return Look{"Invalid", ToneDanger, IconAlert}
	case status == domain.StatusFailed && call.Ruled.Effect == domain.Deny:
		return VerdictLooks[domain.Deny]
	case status == "" && call.Ruled.Effect == domain.Ask:
		return StatusLooks[domain.StatusPending]
	default:
		return cmp.Or(StatusLooks[status], running)
	}
}

// TaskLooks has the look of each status of a task.
var TaskLooks = map[hosted.TaskStatus]Look{
	hosted.TaskOpen:       {"Open", ToneCalm, ""},
	hosted.TaskWorking:    RunLooks[hosted.Running],
	hosted.TaskWaiting:    RunLooks[hosted.Waiting],
	hosted.TaskBlocked:    {"Blocked", ToneDanger, IconAlert},
	hosted.TaskUnreported: {"Needs a look", ToneMoney, IconAlert},
	hosted.TaskDone:       RunLooks[hosted.Done],
}
