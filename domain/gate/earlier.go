package gate

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// This file finds what came before an attempt, and carries out what onRepeat makes of it.

// lockEarlier finds the request that may answer a key's attempt: its idempotency key's, the one that it
// has been waiting for, or else the latest for the same call.
func (t *txn) lockEarlier(ctx context.Context, a *attempt) (e earlier, err error) {
	if err := t.LockKey(ctx, a.runKey(), t.clock()); err != nil {
		return e, err
	}
	owned, stored, err := t.openRetry(ctx, a)
	if err != nil {
		return e, err
	}
	switch {
	case !t.snapshot.People[a.actor.Person].Active: // it is denied, and told nothing of the past
		e.link = sameRetry
		_, err = t.refresh(ctx, domain.Request{})
	case owned != "":
		e.link = sameRetry
		e.stored = stored
		e.request, err = t.lock(ctx, owned)
	case stored != nil:
		e.link = sameRetry
		e.stored = stored
		_, err = t.refresh(ctx, domain.Request{})
	case a.awaited != "":
		e.link = awaited
		e.request, err = t.lock(ctx, a.awaited)
		if usedByAnother := e.request.CallerRun && e.request.Status == domain.StatusDone; err == nil && usedByAnother {
			a.awaited = ""
			a.id = domain.RequestID(secret.NewToken())
			return t.lockLatest(ctx, a, sameCall)
		}
	default:
		return t.lockLatest(ctx, a, sameCall)
	}
	return e, err
}

func (t *txn) lockLatest(ctx context.Context, a *attempt, link link) (earlier, error) {
	latest, err := t.LockLatest(ctx, a.fingerprint)
	if err == nil {
		latest, err = t.refresh(ctx, latest)
	}
	return earlier{request: latest, link: link}, err
}

// actionOnRepeat asks onRepeat. If that says to cancel the earlier request, it does so and asks again.
func (t *txn) actionOnRepeat(ctx context.Context, a *attempt, e *earlier, ruling policy.Ruling) (repeatAction, error) {
	if e.request.Status.Open() || e.request.ID != "" && e.stored != nil {
		e.release = checkRelease(t.snapshot, e.request, t.now)
	}
	if action := onRepeat(*e, ruling, t.now); action != cancelEarlier {
		return action, nil
	}
	e.request = cancelled(e.request, e.release.why.Message, t.now)
	return onRepeat(*e, ruling, t.now), t.end(ctx, e.request, a.actor)
}

// answerRepeat gives a key's attempt what an earlier request or answer has for it.
func (t *txn) answerRepeat(
	ctx context.Context, a *attempt, e earlier, ruling policy.Ruling, action repeatAction,
) (step, error) {
	r := e.request
	switch action {
	case useGrant:
		return t.useGrant(ctx, a, r, ruling)
	case collectResult:
		return t.collect(ctx, a, r)
	case replayAnswer:
		return t.replay(ctx, a, e, ruling)
	case withholdGoAhead:
		why := "The tool has changed since, so the first go-ahead for this Idempotency-Key no longer holds."
		return t.logVerdict(ctx, a, r.ID, denyVerdict(ruling.Class, domain.ReasonCancelled, why))
	case reportEnd:
		verdict := endVerdict(t.snapshot, r)
		if e.link == sameRetry && r.Status != domain.StatusRefused {
			verdict.Message += " To ask again, use a new Idempotency-Key."
		}
		return t.logVerdict(ctx, a, r.ID, verdict)
	case reportUnknown:
		why := r.Outcome.Message
		if r.Finding.At.IsZero() {
			why += fmt.Sprintf(" A person must note what happened to request %s.", r.ID)
		}
		return step{failure: failure(r.Status, why, "")}, nil
	default:
		return step{held: &r}, nil
	}
}

// useGrant uses up the signature on a caller-run call.
func (t *txn) useGrant(ctx context.Context, a *attempt, r domain.Request, ruling policy.Ruling) (step, error) {
	next, err := t.logVerdict(ctx, a, r.ID, signedVerdict(t.snapshot, r, "Go ahead, once."))
	if err != nil {
		return next, err
	}
	r.Status = domain.StatusDone
	r.CollectedAt = t.now
	r.Outcome = domain.Outcome{At: t.now, Message: "The caller was told to go ahead."}
	if err := t.end(ctx, r, a.actor); err != nil {
		return next, err
	}
	next.answer.SkipClientPrompt = true
	return next, t.taintBy(ctx, a, ruling)
}

func (t *txn) collect(ctx context.Context, a *attempt, r domain.Request) (step, error) {
	if r.CollectedAt.IsZero() {
		r.CollectedAt = t.now
		if err := t.UpdateRequest(ctx, r); err != nil {
			return step{}, err
		}
	}
	if err := t.taintBy(ctx, a, policy.Ruling{Taints: answerTaints(t.snapshot, r)}); err != nil {
		return step{}, err
	}
	result := realResult(t.snapshot.Secrets, r)
	switch {
	case result != nil:
	case r.Status == domain.StatusDone: // an allow without a result would read as a go-ahead
		result = json.RawMessage(`{"content":[{"type":"text","text":"The call ran. Its result is no longer kept."}]}`)
	default:
		message := fmt.Sprintf("It was signed, and failed at %s. %s", domain.Moment(r.Outcome.At), r.Outcome.Message)
		return step{failure: failure(r.Status, message, r.Outcome.Excerpt)}, nil
	}
	verdict := signedVerdict(t.snapshot, r, "It ran at "+domain.Moment(r.Outcome.At)+".")
	return step{answer: Answer{Verdict: verdict, Result: result, RanAt: r.Outcome.At, Stored: a.awaited == ""}}, nil
}

// answerTaints reports whether the request holds outside content. The answer of a server
// that its module no longer points at counts, as nothing says any more whether it was trusted.
func answerTaints(snapshot *policy.Snapshot, r domain.Request) bool {
	target := policy.Resolve(snapshot.Workspace, r.Tool)
	_, retired := snapshot.RetiredSince(r.WorkspaceVersion, domain.RefTo(domain.NounModule, r.Module))
	answered := r.Outcome.Result != nil || r.Outcome.Excerpt != ""
	return answered &&
		(r.Outcome.Taint != "" || target.Takes.Shell != "" || target.Taints() || !target.Relayed() || retired)
}

// logVerdict logs a verdict that comes from a request, and answers with it.
// The request's arguments are in the log already.
func (t *txn) logVerdict(ctx context.Context, a *attempt, from domain.RequestID, verdict domain.Verdict) (step, error) {
	entry := a.entry(t.snapshot, policy.Ruling{Verdict: verdict}, t.now)
	if from != "" {
		entry.Call = from
		entry.Args = nil
		entry.Surroundings = domain.Surroundings{}
	}
	return step{answer: Answer{Verdict: verdict}}, t.Append(ctx, entry)
}

func askVerdict(r domain.Request) domain.Verdict {
	return domain.Verdict{Effect: domain.Ask, Class: r.Class, Ground: r.Grounds[0]}
}

func signedVerdict(snapshot *policy.Snapshot, r domain.Request, then string) domain.Verdict {
	message := fmt.Sprintf("%s signed it. %s", snapshot.Label(r.Decision.By), then)
	return domain.Verdict{
		Effect: domain.Allow,
		Class:  r.Class,
		Ground: domain.Ground{Reason: domain.ReasonSigned, Message: message},
	}
}

// endVerdict is for a request that has ended with nothing for its caller to collect.
func endVerdict(snapshot *policy.Snapshot, r domain.Request) domain.Verdict {
	switch r.Status {
	case domain.StatusRefused:
		return denyVerdict(
			r.Class,
			domain.ReasonRefused,
			fmt.Sprintf("%s refused: %s", snapshot.Label(r.Decision.By), r.Decision.Reason),
		)
	case domain.StatusCancelled:
		return denyVerdict(r.Class, domain.ReasonCancelled, "The request was cancelled. "+r.Outcome.Message)
	case domain.StatusExpired:
		return denyVerdict(r.Class, domain.ReasonExpired, "The request expired. "+r.Outcome.Message)
	default:
		return denyVerdict(r.Class, domain.ReasonExpired, "The signature has been used by another repeat of this call.")
	}
}

func denyVerdict(class domain.Class, reason domain.Reason, message string) domain.Verdict {
	return domain.Verdict{Effect: domain.Deny, Class: class, Ground: domain.Ground{Reason: reason, Message: message}}
}
