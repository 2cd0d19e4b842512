package gate

import (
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

// finalAnswer is what is kept under an idempotency key.
type finalAnswer struct {
	Answer Answer      `json:"answer"`
	Code   domain.Code `json:"code,omitempty"`
	Detail string      `json:"detail,omitempty"`
}

var errClaimed = errors.New("another attempt with this idempotency key is out")

// answerOnce gives every attempt with one idempotency key the first final answer.
func (g *Gate) answerOnce(ctx context.Context, a *attempt) (Answer, error) {
	snapshot, err := g.snapshotFor(ctx, a.actor)
	if err != nil {
		return Answer{}, err
	}
	if !snapshot.People[a.actor.Person].Active {
		return g.answer(ctx, a, g.act) // denied, and given no stored answer
	}
	id := domain.Topic("retry:" + secret.Hash(fmt.Sprintf("%s\n%s", a.actor.Key, a.IdempotencyKey)))
	body := secret.Hash(fmt.Sprintf("%s\n%t\n%s", a.fingerprint, a.Plan, a.Note))
	changed, stop := g.watcher.Watch(id)
	defer stop()
	for {
		retry, err := g.store.OpenRetry(ctx, id, body, g.now())
		switch {
		case err != nil:
			return Answer{}, err
		case retry.Body != body:
			return Answer{}, domain.Errorf(domain.CodeIdempotencyMismatch, "This Idempotency-Key was first used with another body.")
		case retry.Answer != nil:
			return g.replay(ctx, a, retry.Answer)
		case retry.Deadline.IsZero():
			if answer, err := g.answerAndKeep(ctx, a, id); !errors.Is(err, errClaimed) {
				return answer, err
			}
			continue
		case !g.now().Before(retry.Deadline):
			return Answer{}, failure(domain.StatusUnknown, "The first call with this Idempotency-Key was started, and no answer was stored.", "")
		}
		select {
		case <-changed:
		case <-time.After(retry.Deadline.Sub(g.now())):
		case <-ctx.Done():
			return Answer{}, ctx.Err()
		}
	}
}

func (g *Gate) answerAndKeep(ctx context.Context, a *attempt, id domain.Topic) (Answer, error) {
	var relayed bool
	answer, err := g.answer(ctx, a, func(ctx context.Context, a *attempt, verdict recorded) (Answer, error) {
		if relayed = verdict.runsHere(); !relayed {
			return g.act(ctx, a, verdict)
		}
		return g.claimAndRelay(ctx, a, verdict, id)
	})
	if !relayed && err == nil && answer.Effect != domain.Ask {
		g.keep(ctx, id, &finalAnswer{Answer: answer})
	}
	return answer, err
}

func (g *Gate) claimAndRelay(ctx context.Context, a *attempt, verdict recorded, id domain.Topic) (Answer, error) {
	g.busy.RLock()
	defer g.busy.RUnlock()
	if claimed, err := g.store.ClaimRetry(ctx, id, deadline(g.now(), verdict.Target.Module)); err != nil {
		return Answer{}, err
	} else if !claimed {
		return Answer{}, errClaimed
	}
	reply := g.relayAllowed(ctx, a, verdict)
	answer, err := verdict.answer(reply)
	switch {
	case reply.Unsent:
		g.keep(ctx, id, nil)
	case err != nil:
		g.keep(ctx, id, &finalAnswer{Code: domain.Coded(err).Code, Detail: err.Error()})
	default:
		g.keep(ctx, id, &finalAnswer{Answer: answer})
	}
	return answer, err
}

// keep only logs a failure: the caller is owed this answer, and a claim that is left standing turns unknown.
func (g *Gate) keep(ctx context.Context, id domain.Topic, final *finalAnswer) {
	var encoded json.RawMessage
	var err error
	if final != nil {
		encoded, err = json.Marshal(final)
	}
	if err == nil {
		err = g.store.CloseRetry(context.WithoutCancel(ctx), id, encoded)
	}
	if err != nil {
		slog.ErrorContext(ctx, "cannot keep the answer for an idempotency key", "error", err)
	}
}

func (g *Gate) replay(ctx context.Context, a *attempt, encoded json.RawMessage) (Answer, error) {
	var final finalAnswer
	if err := json.Unmarshal(encoded, &final); err != nil {
		return Answer{}, err
	}
	hasContent := final.Answer.Effect == domain.Allow || final.Code != ""
	if hasContent && policy.Resolve(g.snapshots.Cached().Workspace, a.tool).Taints() {
		if err := g.store.AddTaint(ctx, a.runKey(), domain.Taint{Tool: a.tool, At: g.now()}); err != nil {
			return Answer{}, err
		}
	}
	if final.Code != "" {
		return Answer{}, domain.Errorf(final.Code, "%s", final.Detail)
	}
	return final.Answer, nil
}
