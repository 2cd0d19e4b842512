package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// This file keeps the record of idempotency keys.
// Each is read and written in the transaction that gives its call a verdict.

// storedAnswer is the first final answer under an idempotency key.
type storedAnswer struct {
	Answer Answer      `json:"answer"`
	Code   domain.Code `json:"code,omitempty"`
	Detail string      `json:"detail,omitempty"`
}

func (s storedAnswer) isGoAhead() bool {
	return s.Answer.Effect == domain.Allow && s.Answer.Result == nil
}

func (a *attempt) storeAnswer(ctx context.Context, in Retries, answer Answer, failure error) error {
	stored := storedAnswer{Answer: answer}
	if failure != nil {
		stored.Code = domain.Coded(failure).Code
		stored.Detail = failure.Error()
	}
	whole, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	stored.Answer.Result = concealerOf(a.concealedIn, a.tool, a.secrets).result(answer.Result)
	stored.Detail = a.secrets.Text(stored.Detail)
	masked, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	var sealed secret.Sealed
	if !bytes.Equal(masked, whole) {
		sealed = a.concealedIn.Secrets.SealOne(string(whole))
	}
	return in.CloseRetry(ctx, a.retryID, masked, sealed)
}

// ErasedAnswer takes the place of one that is erased. Its idempotency key stays used, so nothing runs twice.
func ErasedAnswer() json.RawMessage {
	answer, _ := json.Marshal(storedAnswer{ // it is plain data
		Code:   domain.CodeExpired,
		Detail: "The first answer for this Idempotency-Key has been erased. Its call may have run, and was not sent again.",
	})
	return answer
}

func retryID(key domain.KeyName, idempotencyKey string) domain.Topic {
	if idempotencyKey == "" {
		return ""
	}
	return domain.Topic("retry:" + secret.Hash(fmt.Sprintf("%s\n%s", key, idempotencyKey)))
}

// inFlightError says that another attempt with the same idempotency key has been sent, and has no answer yet.
type inFlightError struct{ deadline time.Time }

func (inFlightError) Error() string { return "another attempt with this idempotency key is out" }

// tryInTurn is try for an attempt with an idempotency key, which waits for any other with that key that is out.
func (g *Gate) tryInTurn(ctx context.Context, a *attempt) (Answer, error) {
	changed, stop := g.watcher.Watch(a.retryID)
	defer stop()
	for {
		answer, err := g.try(ctx, a)
		other, inFlight := errors.AsType[inFlightError](err)
		if !inFlight {
			return answer, err
		}
		select {
		case <-changed:
		case <-time.After(other.deadline.Sub(g.now())):
		case <-ctx.Done():
			return Answer{}, ctx.Err()
		}
	}
}

// openRetry gives the request that the attempt's idempotency key belongs to, and the answer that it has had.
// It may have neither.
func (t *txn) openRetry(ctx context.Context, a *attempt) (owned domain.RequestID, stored *storedAnswer, err error) {
	if a.retryID == "" {
		return "", nil, nil
	}
	body := secret.Hash(fmt.Sprintf("%s\n%t\n%s", a.fingerprint, a.Plan, a.secrets.Text(a.Note)))
	now := t.clock()
	retry, err := t.OpenRetry(ctx, a.retryID, body, now)
	switch {
	case err != nil:
	case retry.Body != body:
		err = domain.Errorf(domain.CodeIdempotencyMismatch, "This Idempotency-Key was first used with another body.")
	case retry.Answer != nil:
		whole, _ := t.snapshot.Secrets.OpenOne(retry.Sealed) // if it does not open, the masks are all there is
		err = json.Unmarshal([]byte(cmp.Or(whole, string(retry.Answer))), &stored)
	case retry.Deadline.IsZero():
	case now.Before(retry.Deadline):
		err = inFlightError{retry.Deadline}
	default:
		err = failure(
			domain.StatusUnknown,
			"The first call with this Idempotency-Key was started, and no answer was stored.",
			"",
		)
	}
	return retry.Request, stored, err
}

// noteRetry records under the attempt's idempotency key what the attempt has come to.
func (t *txn) noteRetry(ctx context.Context, a *attempt, e earlier, action repeatAction, next step) error {
	switch {
	case a.retryID == "", e.stored != nil:
		return nil
	case e.link == sameRetry && action == judgeAnew: // it is denied for now, and its request has the last word
		return nil
	case e.link == sameCall && action == reportUnknown:
		// that is another call's outcome, and this one may go on after a finding
		return nil
	case next.held != nil:
		return t.BindRetry(ctx, a.retryID, next.held.ID)
	case next.send != nil:
		claimed, err := t.ClaimRetry(ctx, a.retryID, next.send.deadline())
		if err == nil && !claimed {
			return inFlightError{t.now}
		}
		return err
	case action == useGrant:
		if err := t.BindRetry(ctx, a.retryID, e.request.ID); err != nil {
			return err
		}
	}
	return a.storeAnswer(ctx, t, next.answer, next.failure)
}

// closeRetry stores the answer to a call that was claimed and sent, or frees the key if it never left. It only logs
// its own failure: the caller is owed this answer, and a claim that is left standing turns unknown.
func (g *Gate) closeRetry(ctx context.Context, a *attempt, reply Reply, answer Answer, failure error) {
	var err error
	switch {
	case a.retryID == "":
	case reply.Unsent:
		err = g.store.CloseRetry(context.WithoutCancel(ctx), a.retryID, nil, "")
	default:
		err = a.storeAnswer(context.WithoutCancel(ctx), g.store, answer, failure)
	}
	if err != nil {
		slog.ErrorContext(ctx, "cannot keep the answer for an idempotency key", "error", err)
	}
}

// replay gives the stored answer again. A go-ahead is logged again too, since its caller may act on it.
func (t *txn) replay(ctx context.Context, a *attempt, e earlier, ruling policy.Ruling) (step, error) {
	answer := e.stored.Answer
	answer.Replayed = true
	if e.stored.isGoAhead() {
		logged := answer.Verdict
		logged.Message = "Replayed for the same Idempotency-Key: " + logged.Message
		if _, err := t.logVerdict(ctx, a, e.request.ID, logged); err != nil {
			return step{}, err
		}
	}
	next := step{answer: answer}
	if e.stored.Code != "" {
		next = step{failure: &domain.Error{Code: e.stored.Code, Message: e.stored.Detail, Replayed: true}}
	}
	hasContent := answer.Result != nil || next.failure != nil
	ruling.Taints = answer.Effect == domain.Allow && ruling.Taints ||
		hasContent && (ruling.Taints || !ruling.Target.Relayed())
	return next, t.taintBy(ctx, a, ruling)
}
