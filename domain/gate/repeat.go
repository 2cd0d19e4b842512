package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

const (
	// A caller whose connection broke just as it collected comes back at once. After that, the same call is a new wish.
	collectAgainFor  = time.Minute
	refusalStandsFor = 10 * time.Minute
)

// lockEarlier finds the request that may answer an attempt: the one that it has been waiting for, or
// else the latest for the same call. It is zero if there is none.
func (t *txn) lockEarlier(ctx context.Context, a *attempt, now time.Time) (domain.Request, error) {
	if err := t.LockKey(ctx, a.runKey(), now); err != nil {
		return domain.Request{}, err
	}
	if a.following != "" {
		followed, err := t.lock(ctx, a.following)
		if usedByAnother := followed.CallerRun && followed.Status == domain.StatusDone; err != nil || !usedByAnother {
			return followed, err
		}
		a.following, a.id = "", domain.RequestID(secret.NewToken())
	}
	latest, err := t.LockLatest(ctx, a.fingerprint)
	if err != nil {
		return latest, err
	}
	return t.catchUp(ctx, latest)
}

// repeat lets an earlier request answer the attempt, if it still speaks for the call.
// The ruling is the verdict that the call would get now.
func (t *txn) repeat(ctx context.Context, a *attempt, r domain.Request, ruling policy.Ruling) (next step, answered bool, err error) {
	denied, waitedFor := ruling.Effect == domain.Deny, a.following != ""
	switch {
	case r.ID == "", ruling.Reason == domain.ReasonNotPermitted && !r.Status.Open():
		return step{}, false, nil

	case r.Running(), r.Status == domain.StatusPending && !denied:
		return step{held: &r}, true, nil

	case r.Status == domain.StatusSigned:
		return t.useGrant(ctx, a, r, ruling)

	case collectable(r, t.now):
		next, err = t.collect(ctx, a, r)
		return next, true, err

	case r.Status == domain.StatusUnknown && r.Finding.At.IsZero():
		why := fmt.Sprintf("%s A person must note what happened to request %s.", r.Outcome.Message, r.ID)
		return step{failure: failure(r.Status, why, "")}, true, nil

	case r.Status == domain.StatusRefused && (waitedFor || t.now.Before(r.Decision.At.Add(refusalStandsFor))):
		return t.deny(ctx, a, r, domain.ReasonRefused, refusalWords(t.snapshot, r))

	case r.Status == domain.StatusExpired && waitedFor:
		return t.deny(ctx, a, r, domain.ReasonExpired, "The request expired. "+r.Outcome.Message)

	case r.Status == domain.StatusCancelled && waitedFor:
		return t.deny(ctx, a, r, domain.ReasonCancelled, "The request was cancelled. "+r.Outcome.Message)
	}
	return step{}, false, nil
}

func refusalWords(snapshot *policy.Snapshot, r domain.Request) string {
	return fmt.Sprintf("%s refused: %s", snapshot.Label(r.Decision.By), r.Decision.Reason)
}

func collectable(r domain.Request, now time.Time) bool {
	switch {
	case r.CallerRun, r.Status != domain.StatusDone && r.Status != domain.StatusFailed:
		return false
	case r.CollectedAt.IsZero():
		return now.Before(r.Outcome.At.Add(r.ExpiresAt.Sub(r.CreatedAt)))
	default:
		return now.Before(r.CollectedAt.Add(collectAgainFor))
	}
}

func (t *txn) collect(ctx context.Context, a *attempt, r domain.Request) (step, error) {
	if r.CollectedAt.IsZero() {
		r.CollectedAt = t.now
		if err := t.UpdateRequest(ctx, r); err != nil {
			return step{}, err
		}
	}
	if err := t.taintIf(ctx, a, answerTaints(t.snapshot, r)); err != nil {
		return step{}, err
	}
	if r.Outcome.Result == nil {
		message := fmt.Sprintf("It was signed, and failed at %s. %s", domain.Moment(r.Outcome.At), r.Outcome.Message)
		return step{failure: failure(r.Status, message, r.Outcome.Excerpt)}, nil
	}
	return step{answer: Answer{
		Verdict: signedVerdict(t.snapshot, r, "It ran at "+domain.Moment(r.Outcome.At)+"."),
		Result:  r.Outcome.Result, RanAt: r.Outcome.At, Stored: a.following == "",
	}}, nil
}

// answerTaints reports whether the request holds outside content. The answer of a connector that has since been removed counts.
func answerTaints(snapshot *policy.Snapshot, r domain.Request) bool {
	target := policy.Resolve(snapshot.Workspace, r.Tool)
	answered := r.Outcome.Result != nil || r.Outcome.Excerpt != ""
	return answered && (r.Outcome.Taint != "" || target.Taints() || !target.Relayed())
}

// useGrant uses up the signature on a caller-run call.
func (t *txn) useGrant(ctx context.Context, a *attempt, r domain.Request, ruling policy.Ruling) (next step, answered bool, err error) {
	switch {
	case ruling.Reason == domain.ReasonPaused, ruling.Reason == domain.ReasonPlan:
		return step{}, false, nil // this attempt is denied, and the grant keeps
	case ruling.Effect == domain.Deny:
		return step{}, false, t.cancel(ctx, r, a.actor, noLongerAllowed(ruling.Message).Message)
	case ruling.Target.Relayed(), ruling.Target.Money() && !r.Money:
		return step{}, false, t.cancel(ctx, r, a.actor, changedSinceSigning)
	}
	verdict := signedVerdict(t.snapshot, r, "Go ahead, once.")
	r.Status, r.CollectedAt = domain.StatusDone, t.now
	r.Outcome = domain.Outcome{At: t.now, Message: "The caller was told to go ahead."}
	if err := t.appendRepeat(ctx, a, r, verdict); err != nil {
		return step{}, false, err
	}
	if err := t.end(ctx, r, a.actor); err != nil {
		return step{}, false, err
	}
	return step{answer: Answer{Verdict: verdict}}, true, t.taintIf(ctx, a, ruling.Target.Taints())
}

func signedVerdict(snapshot *policy.Snapshot, r domain.Request, then string) domain.Verdict {
	message := fmt.Sprintf("%s signed it. %s", snapshot.Label(r.Decision.By), then)
	return domain.Verdict{Effect: domain.Allow, Class: r.Class, Ground: domain.Ground{Reason: domain.ReasonSigned, Message: message}}
}

func (t *txn) deny(ctx context.Context, a *attempt, r domain.Request, reason domain.Reason, message string) (next step, answered bool, err error) {
	verdict := domain.Verdict{Effect: domain.Deny, Class: r.Class, Ground: domain.Ground{Reason: reason, Message: message}}
	return step{answer: Answer{Verdict: verdict}}, true, t.appendRepeat(ctx, a, r, verdict)
}

// appendRepeat logs a verdict that a request gave. Its arguments are in the log already.
func (t *txn) appendRepeat(ctx context.Context, a *attempt, r domain.Request, verdict domain.Verdict) error {
	entry := a.entry(t.snapshot, policy.Ruling{Verdict: verdict}, t.now)
	entry.Call, entry.Args = r.ID, nil
	return t.Append(ctx, entry)
}
