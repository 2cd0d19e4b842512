package hosted

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// A run's turns are stored with masks. Its model gets the real values, which are kept sealed until the run ends.

// vault masks what is added to one run.
type vault struct {
	*mask.Set
	snapshot *policy.Snapshot
	had      int
}

type secretsReader interface {
	Secrets(ctx context.Context, holder domain.Topic) ([]secret.Sealed, error)
}

func (e *Engine) openVault(ctx context.Context, from secretsReader, run domain.RunID) (vault, error) {
	sealed, err := from.Secrets(ctx, run.Topic())
	snapshot := e.workspace.Cached()
	secrets, _ := mask.Open(snapshot.Secrets, sealed...) // what does not open stays masked
	return vault{secrets, snapshot, secrets.Len()}, err
}

// masking has work mask what it stores of a locked run, and keeps the secrets that this finds.
func (e *Engine) masking(ctx context.Context, tx Tx, run domain.RunID, work func(vault) error) error {
	v, err := e.openVault(ctx, tx, run)
	if err != nil {
		return err
	}
	if err := work(v); err != nil || v.Len() == v.had {
		return err
	}
	if err := tx.DropSecrets(ctx, run.Topic()); err != nil {
		return err
	}
	return tx.KeepSecrets(ctx, run.Topic(), v.Seal())
}

// masked is for words that no model needs again.
func (e *Engine) masked(text string) string {
	return mask.NewSet(e.workspace.Cached().Secrets).Text(text)
}

func (e *Engine) addTurn(ctx context.Context, tx Tx, run domain.RunID, turn Turn) error {
	return e.masking(ctx, tx, run, func(v vault) error { return tx.AddTurn(ctx, run, v.maskedTurn(turn)) })
}

func (v vault) maskedTurn(turn Turn) Turn {
	turn.Calls = slices.Clone(turn.Calls)
	for i, call := range turn.Calls {
		turn.Calls[i].Args = v.maskedArgs(call)
	}
	turn.Text = v.Text(turn.Text)
	if raw, err := exact.Parse(turn.Raw); err == nil {
		if masked := v.Answer(raw, func(mask.Path) mask.Treatment { return mask.Scanned }).
			String(); masked != raw.String() {
			// A provider signs some of its words, so it must get the very same back.
			whole := exact.Value{}.With("masked", exact.Text(masked)).
				With("whole", exact.Text(v.Hide(string(turn.Raw))))
			turn.Raw = json.RawMessage(exact.Value{}.With(maskedRaw, whole).String())
		}
	}
	return turn
}

// maskedRaw is the only field of a provider's message that had secrets.
const maskedRaw = "countersign/masked"

func (v vault) maskedArgs(call Call) string {
	args, err := exact.Parse([]byte(call.Args))
	if err != nil {
		return v.Text(call.Args)
	}
	if masked := v.snapshot.Conceal(call.Tool, args, v.Set).String(); masked != args.String() {
		return masked
	}
	return call.Args
}

// maskedResult reads the fields of one that is JSON, as most are.
func (v vault) maskedResult(call Call) gate.Result {
	result := call.Result
	answer := exact.Value{}.With("text", exact.Text(result.Text))
	result.Text = v.Answer(answer, v.snapshot.SecretAnswers(call.Tool)).At("text").Text
	return result
}

// realTurns gives a run's turns as its model has had them. Once the run has ended, they keep their masks.
func (e *Engine) realTurns(ctx context.Context, run domain.RunID) ([]Turn, error) {
	turns, err := e.store.Turns(ctx, run)
	if err != nil {
		return nil, err
	}
	v, err := e.openVault(ctx, e.store, run)
	for i := range turns {
		turn := &turns[i]
		turn.Text = v.Unmasked(turn.Text)
		turn.Raw = v.realRaw(turn.Raw)
		for j := range turn.Calls {
			call := &turn.Calls[j]
			call.Args = v.realJSON(call.Args)
			call.Result.Text = v.realJSON(call.Result.Text)
		}
	}
	return turns, err
}

func (v vault) realJSON(text string) string {
	if !mask.In(text) {
		return text
	}
	parsed, err := exact.Parse([]byte(text))
	if err != nil {
		return v.Unmasked(text)
	}
	unmasked, _ := v.Unmask(parsed)
	return unmasked.String()
}

func (v vault) realRaw(raw json.RawMessage) json.RawMessage {
	if !bytes.HasPrefix(raw, []byte(`{"`+maskedRaw)) {
		return raw
	}
	parsed, _ := exact.Parse(raw) // we wrote it
	whole, _ := v.Value(parsed.At(maskedRaw, "whole").Text)
	return json.RawMessage(cmp.Or(whole, parsed.At(maskedRaw, "masked").Text))
}
