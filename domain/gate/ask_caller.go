package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
)

// This file takes the question of an allowed call's server to the caller, and the answers back.

const callerAnswersWithin = 10 * time.Minute

// OpenQuestion is a question that has been passed on to a caller. Its ticket works once, and only for the same call.
type OpenQuestion struct {
	domain.Question
	Ticket      string           `json:"-"`
	Fingerprint string           `json:"-"`
	Version     int64            `json:"-"` // of the workspace that the call was sent in
	Call        domain.RequestID `json:"call"`
	Run         string           `json:"run,omitempty"`
}

var errNoQuestion = domain.Errorf(
	domain.CodeInvalid,
	"No question is open for this call: it has been answered, is over 10 minutes old, or was for other arguments. "+
		"Nothing was sent.",
)

func (g *Gate) askCaller(
	ctx context.Context, a *attempt, verdict recorded, out *callOut, question domain.Question,
) error {
	question.AskedAt = g.now()
	question.Until = g.now().Add(callerAnswersWithin)
	open := OpenQuestion{
		Question:    question,
		Ticket:      secret.NewToken(),
		Fingerprint: a.fingerprintIn(""),
		Version:     verdict.snapshot.Version,
		Call:        a.id,
		Run:         a.Run,
	}
	err := g.store.Transact(ctx, func(tx Tx) error {
		if err := tx.AddQuestion(ctx, open); err != nil {
			return err
		}
		return tx.Append(ctx, verdict.outcome(g.now(), "asked", "Its server asked the caller a question."))
	})
	a.asked = &open
	if err != nil || !question.OnTheLine {
		return err
	}
	taken := make(chan *callOut)
	g.lines.Store(open.Ticket, taken)
	g.asking.Go(func() {
		select {
		case taken <- out:
			return
		case <-time.After(callerAnswersWithin):
		case <-g.closing:
		}
		g.lines.Delete(open.Ticket)
		close(taken)
		g.endUnanswered(verdict, out, question)
	})
	return nil
}

func (g *Gate) endUnanswered(verdict recorded, out *callOut, question domain.Question) {
	reply := out.cancel(question)
	g.store.AppendSoon(verdict.outcome(g.now(), string(reply.Status), reply.Message))
}

// resumeWithAnswers takes a call up again with its caller's answers.
func (g *Gate) resumeWithAnswers(ctx context.Context, a *attempt) (Answer, error) {
	g.busy.RLock()
	defer g.busy.RUnlock()
	open, verdict, err := g.judgeAnswered(ctx, a)
	if err != nil {
		return Answer{}, err
	}
	ctx = context.WithoutCancel(ctx)
	var out *callOut
	if taken, ours := g.lines.LoadAndDelete(open.Ticket); ours {
		out = <-taken.(chan *callOut)
	}
	var reply Reply
	switch {
	case open.OnTheLine && out == nil:
		return Answer{}, failure(
			domain.StatusUnknown,
			"The call was out on another replica, or before a restart, so its answers cannot be passed on.",
			"",
		)
	case verdict.Effect == domain.Deny:
		g.endUnanswered(verdict, out, open.Question)
		return Answer{Verdict: verdict.Verdict}, nil
	case open.OnTheLine:
		out.answer(open.Answers)
		reply = g.awaitAllowed(ctx, a, verdict, out)
	default:
		a.answering = &open.Question
		reply = g.sendAllowed(ctx, a, verdict)
	}
	return verdict.answerWith(reply, a.asked)
}

// judgeAnswered uses up the ticket, and records a new verdict.
// That knows no taint, or the call's own question would stop it.
func (g *Gate) judgeAnswered(ctx context.Context, a *attempt) (open OpenQuestion, verdict recorded, err error) {
	err = g.transact(ctx, func(t *txn) error {
		if err := mayCall(t.snapshot, a.actor); err != nil {
			return err
		}
		open, err = t.TakeQuestion(ctx, domain.Storable(a.Ticket), a.fingerprintIn(""))
		if err != nil {
			return err
		}
		if _, err := t.refresh(ctx, domain.Request{}); err != nil || !t.now.Before(open.Until) {
			return cmp.Or(err, error(errNoQuestion))
		}
		a.id = open.Call
		a.Run = open.Run
		ruling, err := judgeInRun(ctx, t, t.snapshot, a, nil, t.now)
		if err != nil {
			return err
		}
		_, retired := whyRetired(
			t.snapshot.Workspace,
			domain.Request{Caller: a.caller(t.snapshot), Tool: a.tool, WorkspaceVersion: open.Version},
		)
		if ruling.Effect == domain.Ask || ruling.Effect == domain.Allow && retired {
			ruling.Verdict = denyVerdict(
				ruling.Class,
				domain.ReasonCancelled,
				"The workspace has changed since its server asked. Make the call anew.",
			)
		}
		verdict = recorded{Ruling: ruling, snapshot: t.snapshot, entry: a.entry(t.snapshot, ruling, t.now)}
		verdict.entry.Message = "With its caller's answers: " + verdict.entry.Message
		return t.Append(ctx, verdict.entry)
	})
	open.Answers = exact.Value{
		Kind: exact.Object,
		Fields: slices.DeleteFunc(slices.Clone(a.Answers.Fields), func(answer exact.Field) bool {
			return open.Asks.At(answer.Name).Kind == exact.Null
		}),
	}
	return open, verdict, err
}
