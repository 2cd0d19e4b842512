package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// The requests that hold no call: drafts, and pipelines' gates.

var signedWords = map[domain.Kind]string{
	domain.KindDraft: "It is marked as read. No mail was sent.",
	domain.KindGate:  "The pipeline goes on, as the signer.",
}

// GateTool is what a pipeline's gate is listed under. It is no tool's name, as it has no module.
const GateTool domain.ToolName = "pass_gate"

var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// DraftOf is the draft that a call files, if it does.
func DraftOf(call domain.RequestID) domain.RequestID { return call + "-draft" }

// FileDraft puts the draft from a call of mail.draft in the queue.
func (g *Gate) FileDraft(ctx context.Context, call Invocation) (domain.RequestID, error) {
	draft := domain.Request{
		ID:        DraftOf(call.ID),
		Kind:      domain.KindDraft,
		Caller:    call.Caller,
		Via:       call.Via,
		Run:       call.Run,
		TaintedBy: call.TaintedBy,
		Tool:      call.Tool,
		Module:    call.Tool.Module(),
		Class:     domain.ClassRead,
		Args:      call.Args,
		ExpiresAt: never,
		Grounds: []domain.Ground{
			{Reason: domain.ReasonDraft, Message: "This is a draft. Countersign sends no mail."},
		},
	}
	return draft.ID, g.transact(ctx, func(t *txn) error { return t.holdCard(ctx, draft) })
}

// Passage is a pipeline's arrival at one of its gates.
type Passage struct {
	ID        domain.RequestID
	Run       domain.RunID
	Person    domain.Email
	Passers   []domain.Email
	Shown     json.RawMessage // what a passer signs for
	TaintedBy domain.ToolName
}

// AskToPass gives the request for a gate as it stands, and files it if this is the first time of asking.
func (g *Gate) AskToPass(ctx context.Context, p Passage) (r domain.Request, result Result, err error) {
	err = g.transact(ctx, func(t *txn) (err error) {
		if err := t.holdRun(ctx, p.Run); err != nil {
			return err
		}
		r, err = t.lock(ctx, p.ID)
		if !errors.Is(err, domain.ErrNoRequest) {
			result = t.resultOfRequest(r)
			return err
		}
		return t.holdCard(ctx, domain.Request{
			ID:        p.ID,
			Kind:      domain.KindGate,
			Caller:    domain.Caller{Person: p.Person},
			Via:       domain.ViaPipeline,
			Run:       string(p.Run),
			Demands:   domain.Demands{domain.GateDemand(p.Passers)},
			TaintedBy: p.TaintedBy,
			Tool:      GateTool,
			Class:     domain.ClassWrite,
			Args:      p.Shown,
			ExpiresAt: t.clock().Add(time.Duration(t.snapshot.Settings.RequestTTL)),
			Grounds:   []domain.Ground{{Reason: domain.ReasonGate, Message: "The pipeline has reached a gate."}},
		})
	})
	return r, result, err
}

func (t *txn) holdCard(ctx context.Context, r domain.Request) error {
	args, err := exact.ParseArgs(r.Args)
	if err != nil {
		return invalidArgs(err)
	}
	if r.TaintedBy != "" {
		why := fmt.Sprintf(
			"Its run has read outside content from %s, which may have steered what it says.", r.TaintedBy,
		)
		r.Grounds = append(r.Grounds, domain.Ground{Reason: domain.ReasonTainted, Message: why})
	}
	r.Status = domain.StatusPending
	r.CreatedAt = t.clock()
	r.Digest = digestWith(r, args)
	r.WorkspaceVersion = t.snapshot.Version
	r.Fingerprint = r.Digest // no call is a repeat of it
	return t.hold(ctx, r)
}
