package views

import (
	"cmp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
)

// A status has one word, colour and icon, on whichever page it is shown.

var verdictLooks = map[domain.Effect]look{
	domain.Allow: {"Allowed", toneGood, iconCheck},
	domain.Ask:   {"Asked", toneCalm, iconClock},
	domain.Deny:  {"Denied", toneDanger, iconBan},
}

var statusLooks = map[domain.Status]look{
	domain.StatusPending:   {"Pending", toneCalm, iconClock},
	domain.StatusSigned:    {"Signed", toneGood, iconCheck},
	domain.StatusDone:      {"Done", toneGood, iconCheck},
	domain.StatusFailed:    {"Failed", toneDanger, iconAlert},
	domain.StatusUnknown:   {"Unknown", toneMoney, iconAlert},
	domain.StatusRefused:   {"Refused", toneCalm, iconBan},
	domain.StatusExpired:   {"Expired", toneCalm, iconClock},
	domain.StatusCancelled: {"Cancelled", toneCalm, iconBan},
}

var running = look{"Running", toneCalm, iconClock}

var runLooks = map[hosted.Status]look{
	hosted.Running:   running,
	hosted.Waiting:   {"Waiting", toneCalm, iconClock},
	hosted.Done:      statusLooks[domain.StatusDone],
	hosted.Stopped:   {"Stopped", toneCalm, iconBan},
	hosted.Cancelled: statusLooks[domain.StatusCancelled],
	hosted.Failed:    statusLooks[domain.StatusFailed],
}

func lookOf(c gate.Card) look {
	if c.AwaitsAnswer {
		return look{"Has a question", toneMoney, iconChat}
	}
	if c.Running() {
		return running
	}
	return statusLooks[c.Status]
}

func lookOfCall(call hosted.Call, handed hosted.Run) look {
	switch ruled, status := !call.Ruled.At.IsZero(), call.Result.Status; {
	case handed.Status == hosted.Stopped: // its model is told that as a refusal
		return runLooks[hosted.Stopped]
	case status == domain.StatusFailed && !ruled:
		return look{"Invalid", toneDanger, iconAlert}
	case status == domain.StatusFailed && call.Ruled.Effect == domain.Deny:
		return verdictLooks[domain.Deny]
	case status == "" && call.Ruled.Effect == domain.Ask:
		return statusLooks[domain.StatusPending]
	default:
		return cmp.Or(statusLooks[status], running)
	}
}

var taskLooks = map[hosted.TaskStatus]look{
	hosted.TaskOpen: {"Open", toneCalm, ""}, hosted.TaskWorking: runLooks[hosted.Running], hosted.TaskWaiting: runLooks[hosted.Waiting],
	hosted.TaskBlocked: {"Blocked", toneDanger, iconAlert}, hosted.TaskUnreported: {"Needs a look", toneMoney, iconAlert}, hosted.TaskDone: runLooks[hosted.Done],
}
