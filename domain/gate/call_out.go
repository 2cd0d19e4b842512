package gate

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// callOut is a call that has been let through, whose server may ask questions before it answers.
type callOut struct {
	asked, answered chan exact.Value
	ended           chan struct{}
	reply           Reply // set before ended closes
}

func (g *Gate) startCall(ctx context.Context, snapshot *policy.Snapshot, deadline time.Time, call Invocation) *callOut {
	c := &callOut{ended: make(chan struct{})}
	send := func() {
		defer close(c.ended)
		c.reply = g.send(ctx, snapshot, deadline, call)
	}
	if call.CanAnswer == nil || snapshot.Modules[call.Tool.Module()].BuiltIn {
		send()
		return c
	}
	call.Ask = c.ask
	c.asked = make(chan exact.Value)
	c.answered = make(chan exact.Value)
	go send()
	return c
}

func (c *callOut) ask(ctx context.Context, asks exact.Value) (answers exact.Value) {
	select {
	case c.asked <- asks:
	case <-ctx.Done():
		return answers
	}
	select {
	case answers = <-c.answered:
	case <-ctx.Done():
	}
	return answers
}

// next waits for the call's end, or for a question.
func (c *callOut) next() Reply {
	select {
	case asks := <-c.asked:
		return Reply{Status: domain.StatusPending, Question: &domain.Question{Asks: asks, OnTheLine: true}}
	case <-c.ended:
		return c.reply
	}
}

// answer is for a question that is on the line. Its server may have given up on it.
func (c *callOut) answer(answers exact.Value) {
	select {
	case c.answered <- answers:
	case <-c.ended:
	}
}

// cancel leaves a question, and any further one, unanswered. It gives what the call comes to without.
func (c *callOut) cancel(question domain.Question) Reply {
	for question.OnTheLine {
		c.answer(question.AllAnswered("cancel"))
		reply := c.next()
		if reply.Question == nil {
			return reply
		}
		question = *reply.Question
	}
	return Reply{
		Status:  domain.StatusFailed,
		Message: "Its server asked a question, which could not be put to anyone. The call did not finish.",
	}
}
