package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// resolveCalls takes the calls that have no result through the gate, in the order in which the model made
// them, and gives those that still have none. One that waits holds up no other.
func (w *worker) resolveCalls(ctx context.Context, turns []Turn) (open []Call, err error) {
	for _, turn := range turns {
		for i := range turn.Calls {
			call := &turn.Calls[i]
			if call.Result.Status != "" {
				continue
			}
			call.Result, err = w.pursue(ctx, turns, turn.Text, call)
			if err != nil {
				return nil, err
			}
			if call.Result.Status == "" {
				open = append(open, *call)
			} else if err := w.answer(context.WithoutCancel(ctx), *call); err != nil {
				return nil, err
			}
		}
	}
	// Those with a deadline come first, since nothing else would wake the run for them.
	slices.SortFunc(open, func(a, b Call) int { return b.Ruled.Deadline.Compare(a.Ruled.Deadline) })
	return open, nil
}

func (w *worker) pursue(ctx context.Context, turns []Turn, note string, call *Call) (result gate.Result, err error) {
	switch {
	case !call.Ruled.At.IsZero():
		result, err = w.gate.ResultOf(ctx, call.Ruled)
	case wasLost(turns, *call):
		return gate.Result{
			Status: domain.StatusUnknown,
			Text:   "The same call was made earlier in this run, and may or may not have run. It is not sent again.",
		}, nil
	default:
		result, err = w.submit(ctx, turns, note, call)
	}
	if err != nil || call.Handed() == "" {
		return result, err
	}
	child, err := w.store.Run(context.WithoutCancel(ctx), call.Handed())
	if child.ID == "" {
		return result, err
	}
	return w.resultOfHandOver(context.WithoutCancel(ctx), child)
}

// resultOfHandOver adds what a run that ended early had done by then.
func (w *worker) resultOfHandOver(ctx context.Context, child Run) (gate.Result, error) {
	result := child.asResult()
	if child.Status.Open() || child.Status == Done {
		return result, nil
	}
	effects, err := w.effectsOf(ctx, child.ID)
	alreadyRan, taint := tellEffects(effects)
	result.Text = strings.TrimSpace(result.Text + "\n\n" + alreadyRan)
	result.Taint = cmp.Or(result.Taint, taint)
	return result, err
}

func (w *worker) submit(ctx context.Context, turns []Turn, note string, call *Call) (result gate.Result, err error) {
	lastRan, err := w.lastRan(ctx, turns, *call)
	if err != nil {
		return result, err
	}
	call.Ruled, result, err = w.gate.Submit(ctx, gate.Hosted{
		ID:         call.ID,
		Caller:     w.caller(),
		Via:        w.Via,
		Run:        w.ID,
		HandedBy:   w.HandedBy,
		Tool:       call.Tool,
		Args:       json.RawMessage(call.Args),
		Note:       fmt.Sprintf("%.10000s", note),
		Asked:      lastOfConversation(turns, note),
		Profile:    w.profile(),
		LastRanAt:  lastRan,
		SpokenToAt: lastSpokenTo(turns),
	})
	if refusal, gotNoVerdict := errors.AsType[*domain.Error](err); gotNoVerdict {
		return failed(refusal.Message + " The call has not run."), nil
	}
	return result, err
}

func lastSpokenTo(turns []Turn) (at time.Time) {
	for _, turn := range turns {
		if !turn.ByModel {
			at = turn.At
		}
	}
	return at
}

// wasLost reports whether the same call was allowed earlier, and its outcome is unknown.
// The gate sees to those that were signed.
func wasLost(turns []Turn, call Call) bool {
	return slices.ContainsFunc(turns, func(turn Turn) bool {
		return slices.ContainsFunc(turn.Calls, func(earlier Call) bool {
			return earlier.Result.Status == domain.StatusUnknown && earlier.Ruled.Effect == domain.Allow &&
				earlier.Ruled.Class != domain.ClassRead &&
				earlier.Tool == call.Tool &&
				canonical(earlier.Args) == canonical(call.Args)
		})
	})
}

// answer stores a result together with the taint that it brings. It needs no lease: what has happened has happened.
func (w *worker) answer(ctx context.Context, call Call) error {
	return w.store.ChangeRuns(ctx, func(tx Tx) error {
		run, err := tx.LockRun(ctx, w.ID)
		if err != nil {
			return err
		}
		run.taint(call.Result.Taint, w.now())
		w.Taint = run.Taint
		if run.Status.Open() && run.Lease != w.lease {
			err = tx.WakeRun(ctx, run.ID)
		}
		if err != nil {
			return err
		}
		err = w.masking(
			ctx,
			tx,
			run.ID,
			func(v vault) error { return tx.AnswerCall(ctx, call.ID, v.maskedResult(call), w.now()) },
		)
		if err != nil {
			return err
		}
		return tx.UpdateRun(ctx, run)
	})
}

var resultsOfRuns = map[Status]domain.Status{
	Done:      domain.StatusDone,
	Stopped:   domain.StatusRefused,
	Cancelled: domain.StatusExpired,
	Failed:    domain.StatusFailed,
}

// asResult is what the run comes to for the one that waits for it. Taint passes back up.
func (r Run) asResult() gate.Result {
	if r.Status.Open() {
		return gate.Result{}
	}
	result := gate.Result{Status: resultsOfRuns[r.Status], Text: r.Answer, Taint: r.Taint.Tool}
	if r.Status != Done {
		result.Text = fmt.Sprintf("The run of agent %s ended as %s. %s", r.Agent, r.Status, r.Why)
	}
	return result
}

// lastOfConversation is for a card. It leaves out the words that came with the call, which are its note.
func lastOfConversation(turns []Turn, note string) string {
	const fewTurns = 6
	var said []string
	var hasPerson bool
	for i, turn := range slices.Backward(turns) {
		text := strings.TrimSpace(turn.Text)
		switch {
		case text == "", i == len(turns)-1 && turn.ByModel && turn.Text == note:
		case !turn.ByModel && (len(said) < fewTurns || !hasPerson):
			said = append(said, "User: "+text)
			hasPerson = true
		case len(said) < fewTurns:
			said = append(said, "Agent: "+text)
		}
	}
	slices.Reverse(said)
	whole := []rune(strings.Join(said, "\n"))
	return string(whole[max(0, len(whole)-domain.MaxAsked):])
}
