package gate

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func rulingOf(effect domain.Effect, reason domain.Reason) policy.Ruling {
	return policy.Ruling{Verdict: domain.Verdict{Effect: effect, Ground: domain.Ground{Reason: reason}}}
}

var (
	allowed      = rulingOf(domain.Allow, domain.ReasonRule)
	asks         = rulingOf(domain.Ask, domain.ReasonLevel)
	denied       = rulingOf(domain.Deny, domain.ReasonRule)
	notPermitted = rulingOf(domain.Deny, domain.ReasonNotPermitted)
)

// endedAgo is a request with a life of a day, which came to its status some time before noon.
func endedAgo(status domain.Status, ago time.Duration, changes ...func(*domain.Request)) domain.Request {
	at := noon.Add(-ago)
	r := domain.Request{ID: "r", Status: status, CreatedAt: at, ExpiresAt: at.Add(24 * time.Hour)}
	r.Decision.At, r.Outcome.At = at, at
	for _, change := range changes {
		change(&r)
	}
	return r
}

func callerRun(r *domain.Request) { r.CallerRun = true }
func collected(r *domain.Request) { r.CollectedAt = r.Outcome.At }
func noted(r *domain.Request)     { r.Finding.At = noon }

func TestWhatAnEarlierRequestMeansForACall(t *testing.T) {
	// An action for each link: the same call, the same run, a caller that has waited, the same idempotency key.
	type actions = [4]repeatAction
	all := func(action repeatAction) actions { return actions{action, action, action, action} }
	const anew, wait, result, unknown, end = judgeAnew, keepWaiting, collectResult, reportUnknown, reportEnd
	const day = 24 * time.Hour

	for name, c := range map[string]struct {
		request          domain.Request
		release          releaseAction
		passing, denying actions // when the call would now be allowed or ask, and when it would be denied
	}{
		"none":                     {domain.Request{}, "", all(anew), all(anew)},
		"pending":                  {endedAgo(domain.StatusPending, 0), releaseGo, all(wait), all(anew)},
		"pending and paused":       {endedAgo(domain.StatusPending, 0), releaseWait, all(wait), all(anew)},
		"pending for a lost cause": {endedAgo(domain.StatusPending, 0), releaseCancel, all(cancelEarlier), all(anew)},
		"running":                  {endedAgo(domain.StatusSigned, 0), releaseCancel, all(wait), actions{wait, anew, wait, wait}},
		"a grant":                  {endedAgo(domain.StatusSigned, 0, callerRun), releaseGo, all(useGrant), all(anew)},
		"a paused grant":           {endedAgo(domain.StatusSigned, 0, callerRun), releaseWait, all(wait), all(anew)},
		"a void grant": {endedAgo(domain.StatusSigned, 0, callerRun), releaseCancel,
			all(cancelEarlier), actions{cancelEarlier, anew, cancelEarlier, cancelEarlier}},
		"a used grant":              {endedAgo(domain.StatusDone, 0, callerRun), "", actions{anew, anew, end, end}, actions{anew, anew, end, end}},
		"done, and not collected":   {endedAgo(domain.StatusDone, day-1), "", actions{result, anew, result, result}, actions{result, anew, result, result}},
		"done, and never collected": {endedAgo(domain.StatusDone, day), "", actions{anew, anew, result, result}, actions{anew, anew, result, result}},
		"done, and just collected": {endedAgo(domain.StatusDone, time.Minute-1, collected), "",
			actions{result, anew, result, result}, actions{result, anew, result, result}},
		"done, and collected a minute ago": {endedAgo(domain.StatusDone, time.Minute, collected), "",
			actions{anew, anew, result, result}, actions{anew, anew, result, result}},
		"failed":                  {endedAgo(domain.StatusFailed, 0), "", actions{result, anew, result, result}, actions{result, anew, result, result}},
		"unknown":                 {endedAgo(domain.StatusUnknown, 99*day), "", all(unknown), actions{unknown, anew, unknown, unknown}},
		"unknown, and noted":      {endedAgo(domain.StatusUnknown, 0, noted), "", actions{anew, anew, unknown, unknown}, actions{anew, anew, unknown, unknown}},
		"just refused":            {endedAgo(domain.StatusRefused, 10*time.Minute-1), "", all(end), actions{end, anew, end, end}},
		"refused ten minutes ago": {endedAgo(domain.StatusRefused, 10*time.Minute), "", actions{anew, anew, end, end}, actions{anew, anew, end, end}},
		"expired":                 {endedAgo(domain.StatusExpired, 0), "", actions{anew, anew, end, end}, actions{anew, anew, end, end}},
		"cancelled":               {endedAgo(domain.StatusCancelled, 0), "", actions{anew, anew, end, end}, actions{anew, anew, end, end}},
	} {
		for i, link := range []link{sameCall, sameRun, awaited, sameRetry} {
			e, where := earlier{
				request: c.request,
				link:    link,
				release: release{action: c.release},
			}, fmt.Sprintf(
				"%s, by link %d", name, i,
			)
			assert.Equal(t, c.passing[i], onRepeat(e, allowed, noon), "%s, allowed", where)
			assert.Equal(t, c.passing[i], onRepeat(e, asks, noon), "%s, asking", where)
			assert.Equal(t, c.denying[i], onRepeat(e, denied, noon), "%s, denied", where)
			if !c.request.Status.Open() {
				assert.Equal(
					t,
					anew,
					onRepeat(e, notPermitted, noon),
					"%s: someone who has lost the right is told nothing",
					where,
				)
			}
		}
	}
}

func TestWhatAStoredAnswerMeansForARetry(t *testing.T) {
	goAhead := &storedAnswer{Answer: Answer{Verdict: allowed.Verdict}}
	result := &storedAnswer{Answer: Answer{Verdict: allowed.Verdict, Result: json.RawMessage(`{}`)}}
	used, relayed := endedAgo(domain.StatusDone, 0, callerRun), asks
	relayed.Target.Module.URL = "https://shop.example"

	for name, c := range map[string]struct {
		earlier earlier
		ruling  policy.Ruling
		want    repeatAction
	}{
		"a result":                        {earlier{stored: result}, asks, replayAnswer},
		"a result, though denied":         {earlier{stored: result}, denied, replayAnswer},
		"a result, to a lost right":       {earlier{stored: result}, notPermitted, judgeAnew},
		"a denial, though allowed":        {earlier{stored: &storedAnswer{}}, allowed, replayAnswer},
		"a failure":                       {earlier{stored: &storedAnswer{Code: domain.CodeUpstreamFailed}}, denied, replayAnswer},
		"a go-ahead":                      {earlier{stored: goAhead}, asks, replayAnswer},
		"a go-ahead that is denied":       {earlier{stored: goAhead}, denied, judgeAnew},
		"a go-ahead for a connector":      {earlier{stored: goAhead}, relayed, withholdGoAhead},
		"a signed go-ahead":               {earlier{stored: goAhead, request: used, release: release{action: releaseGo}}, asks, replayAnswer},
		"a signed go-ahead that is void":  {earlier{stored: goAhead, request: used, release: release{action: releaseCancel}}, asks, withholdGoAhead},
		"a signed go-ahead during a stop": {earlier{stored: goAhead, request: used, release: release{action: releaseWait}}, denied, judgeAnew},
	} {
		c.earlier.link = sameRetry
		assert.Equal(t, c.want, onRepeat(c.earlier, c.ruling, noon), name)
	}
}
