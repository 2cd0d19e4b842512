package gate

import (
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

const (
	// A caller whose connection broke just as it collected comes back at once. After that, the same call is a new one.
	collectAgainFor  = time.Minute
	refusalStandsFor = 10 * time.Minute
)

// earlier is what is on record of a call before an attempt at it.
type earlier struct {
	request domain.Request // zero if there is none
	link    link
	release release       // whether that request's signature may be used now
	stored  *storedAnswer // the final answer that the attempt's idempotency key has had, if any

	askedAgainAt time.Time // by a person
}

// link is how an attempt comes to an earlier request.
type link uint8

const (
	sameCall  link = iota // a key makes the same call again
	sameRun               // a hosted run does
	awaited               // the attempt has been waiting for this very request
	sameRetry             // the attempt's idempotency key belongs to it
)

// repeatAction is what an attempt gets from what came before it.
type repeatAction string

const (
	judgeAnew       repeatAction = "judge anew" // nothing: it gets a verdict of its own
	keepWaiting     repeatAction = "keep waiting"
	cancelEarlier   repeatAction = "cancel the earlier request" // and then ask again
	useGrant        repeatAction = "use the grant"
	collectResult   repeatAction = "collect the result"
	reportUnknown   repeatAction = "report the unknown outcome"
	reportEnd       repeatAction = "report how it ended" // refused, expired, cancelled, or used by another caller
	replayAnswer    repeatAction = "replay the answer"
	withholdGoAhead repeatAction = "withhold the go-ahead"
)

// onRepeat decides what an earlier request or answer means for a call, given the ruling that the call would get now.
// It is the only place that does, for keys, idempotent retries and hosted runs alike.
func onRepeat(e earlier, ruling policy.Ruling, now time.Time) repeatAction {
	r := e.request
	denied := ruling.Effect == domain.Deny
	switch {
	case ruling.Reason == domain.ReasonNotPermitted && !r.Status.Open(), e.link == sameRun && denied:
		return judgeAnew
	case e.stored != nil:
		return onStoredAnswer(e, ruling)
	case r.Status.Open():
		return onOpenRequest(e, denied)
	}

	// An attempt that the request belongs to gets its end, however long ago that was.
	belongs := e.link == awaited || e.link == sameRetry
	switch r.Status {
	case domain.StatusDone, domain.StatusFailed:
		if r.CallerRun && belongs {
			return reportEnd
		}
		if belongs || e.link == sameCall && collectable(r, now) {
			return collectResult
		}
	case domain.StatusUnknown:
		if belongs || r.Finding.At.IsZero() {
			return reportUnknown
		}
	case domain.StatusRefused:
		if belongs || now.Before(r.Decision.At.Add(refusalStandsFor)) && !e.askedAgainAt.After(r.Decision.At) {
			return reportEnd
		}
	case domain.StatusExpired, domain.StatusCancelled:
		if belongs {
			return reportEnd
		}
	}
	return judgeAnew
}

// onStoredAnswer replays a result freely, as it only tells of the past. A go-ahead has its caller act.
func onStoredAnswer(e earlier, ruling policy.Ruling) repeatAction {
	switch {
	case !e.stored.isGoAhead():
		return replayAnswer
	case ruling.Effect == domain.Deny:
		return judgeAnew
	case ruling.Target.Relayed(), e.request.ID != "" && e.release.action != releaseGo:
		return withholdGoAhead
	default:
		return replayAnswer
	}
}

func onOpenRequest(e earlier, denied bool) repeatAction {
	isGrant := e.request.Status == domain.StatusSigned
	switch {
	case e.request.Running():
		return keepWaiting
	case e.release.action == releaseCancel && (isGrant || !denied):
		return cancelEarlier
	case denied: // the request keeps: a pause ends, and a signer is told of a deny rule
		return judgeAnew
	case isGrant && e.release.action == releaseGo:
		return useGrant
	default:
		return keepWaiting
	}
}

// collectable reports whether a request's result still answers the same call.
func collectable(r domain.Request, now time.Time) bool {
	switch {
	case r.CallerRun:
		return false
	case r.CollectedAt.IsZero():
		return now.Before(r.Outcome.At.Add(r.ExpiresAt.Sub(r.CreatedAt)))
	default:
		return now.Before(r.CollectedAt.Add(collectAgainFor))
	}
}
