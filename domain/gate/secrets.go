package gate

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// This file keeps a call's secrets out of all that is stored. Only its verdict and its server get the real ones.

// conceal works out the attempt as it is stored under a workspace, which says what is secret.
func (a *attempt) conceal(snapshot *policy.Snapshot) error {
	if a.concealedIn == snapshot {
		return nil
	}
	a.secrets = mask.NewSet(snapshot.Secrets)
	a.masked = snapshot.Conceal(a.tool, a.args, a.secrets)
	a.stored = a.Args
	if !a.secrets.IsEmpty() {
		a.stored = json.RawMessage(a.masked.String())
	}
	if len(a.stored) > exact.MaxArgsBytes {
		return invalidArgs(exact.ErrTooLarge)
	}
	a.concealedIn = snapshot
	a.canonical = a.masked.Canonical()
	a.identify()
	return nil
}

var errHoldsAMask = domain.Errorf(
	domain.CodeInvalid,
	"The arguments hold a mask (•••…), which stands for a value that was withheld or is no longer kept. "+
		"Its server would get the mask itself, so the call was not sent. Leave that field out, or ask for the real value.",
)

// holdsAMask reports whether the caller has sent one, as when it writes back a record with private fields.
func (a *attempt) holdsAMask() bool { return !a.secrets.IsEmpty() && mask.In(a.args.AllText()) }

// concealed takes the secrets out of what a ruling says of its call.
func (a *attempt) concealed(snapshot *policy.Snapshot, call policy.Call, ruling policy.Ruling) policy.Ruling {
	if a.secrets.IsEmpty() {
		return ruling
	}
	if len(ruling.Parts) > 0 { // they point into the line as it is stored
		call.Args = a.masked
		ruling.Parts = snapshot.Judge(call).Parts
	}
	ruling.Message = a.secrets.Known(ruling.Message)
	ruling.Source = a.secrets.Text(ruling.Source)
	for i, ground := range ruling.Grounds {
		ruling.Grounds[i].Message = a.secrets.Known(ground.Message)
	}
	return ruling
}

// sealedSecrets is empty unless the arguments have some.
func (a *attempt) sealedSecrets() secret.Sealed {
	if !mask.In(string(a.stored)) {
		return ""
	}
	return a.secrets.Seal()
}

// unmasked gives the real arguments of an open request, and its secrets.
func unmasked(key secret.Key, r domain.Request, stored exact.Value) (args exact.Value, secrets *mask.Set, whole bool) {
	if r.Secrets == "" {
		return stored, mask.NewSet(key), !r.HasSecrets()
	}
	secrets, err := mask.Open(key, r.Secrets)
	args, whole = secrets.Unmask(stored)
	return args, secrets, whole && err == nil
}

// toSend gives a signed request's arguments as its server gets them. The claim has checked that they open.
func toSend(key secret.Key, r domain.Request) (json.RawMessage, *mask.Set) {
	if r.Secrets == "" {
		return r.Args, mask.NewSet(key)
	}
	stored, _ := exact.ParseArgs(r.Args)
	args, secrets, _ := unmasked(key, r, stored)
	return json.RawMessage(args.String()), secrets
}

// concealer masks what comes of one call.
type concealer struct {
	secrets *mask.Set // those of its arguments, which an answer may repeat
	fields  mask.Fields
}

func concealerOf(snapshot *policy.Snapshot, tool domain.ToolName, secrets *mask.Set) concealer {
	return concealer{secrets, snapshot.SecretAnswers(tool)}
}

// result gives the very same text if that has no secret.
func (c concealer) result(result json.RawMessage) json.RawMessage {
	if result == nil {
		return nil
	}
	parsed, err := exact.Parse(result)
	if err != nil { // what is left of it after a parser that minds less
		var loose any
		_ = json.Unmarshal(result, &loose)
		text, _ := json.Marshal(loose)
		parsed, _ = exact.Parse(text)
	}
	masked := c.secrets.Answer(parsed, c.fields)
	if c.secrets.IsEmpty() || masked.String() == parsed.String() {
		return result
	}
	return json.RawMessage(masked.String())
}

// reply also gives the real result, sealed, if that differs.
func (c concealer) reply(key secret.Key, reply Reply) (masked Reply, whole secret.Sealed) {
	masked = reply
	masked.Result = c.result(reply.Result)
	masked.Message = c.secrets.Text(reply.Message)
	masked.Complaint = c.secrets.Text(reply.Complaint)
	if !bytes.Equal(masked.Result, reply.Result) {
		whole = key.SealOne(string(reply.Result))
	}
	return masked, whole
}

// realResult is what a request's own caller gets. It has masks if the real one is no longer kept.
func realResult(key secret.Key, r domain.Request) json.RawMessage {
	if whole, err := key.OpenOne(r.Secrets); err == nil && whole != "" && r.Outcome.Result != nil {
		return json.RawMessage(whole)
	}
	return r.Outcome.Result
}

// masked is for what a person has typed about a request.
func (t *txn) masked(r domain.Request, text string) string {
	secrets := mask.NewSet(t.snapshot.Secrets)
	if r.Status.Open() {
		secrets, _ = mask.Open(t.snapshot.Secrets, r.Secrets) // if they do not open, it has none
	}
	return secrets.Text(text)
}

// Secret is one of a call's, as its signer may see it.
type Secret struct{ Argument, Mask, Value string }

// ShowSecrets gives those of a waiting call to someone who may sign it, and logs that.
func (g *Gate) ShowSecrets(ctx context.Context, actor domain.Actor, id domain.RequestID) (shown []Secret, err error) {
	err = g.decide(ctx, actor, id, func(t *txn, r domain.Request, card Card) (*domain.Error, error) {
		if why := card.WhyCannotShowSecrets(); why != nil {
			return why, nil
		}
		secrets, err := mask.Open(t.snapshot.Secrets, r.Secrets)
		if err != nil {
			return domain.Errorf(domain.CodeUnreadable, "Its secrets were stored under another secret key."), nil
		}
		args, err := exact.ParseArgs(r.Args)
		if err != nil {
			return nil, err
		}
		masks := mask.All(args.String())
		shown = nil
		for _, m := range masks {
			value, _ := secrets.Value(m)
			at := slices.IndexFunc(
				args.Fields,
				func(field exact.Field) bool { return strings.Contains(field.Name+field.Value.String(), m) },
			)
			shown = append(shown, Secret{args.Fields[max(at, 0)].Name, m, value})
		}
		return nil, t.Append(
			ctx,
			entryAbout(r, actor, t.now, domain.EntryComment, "showed_secrets", strings.Join(masks, " ")),
		)
	})
	if err != nil {
		return nil, err
	}
	return shown, nil
}

// WhyCannotShowSecrets is nil for someone who has signed the waiting call, or could.
func (c Card) WhyCannotShowSecrets() *domain.Error {
	switch {
	case c.WhyCannotRefuse != nil:
		return c.WhyCannotRefuse
	case c.WhyCannotSign != nil && c.WhyCannotSign.Code == domain.CodeForbidden:
		return c.WhyCannotSign
	case !c.HasSecrets():
		return domain.Errorf(domain.CodeNotFound, "This call has no secret to show.")
	}
	return nil
}
