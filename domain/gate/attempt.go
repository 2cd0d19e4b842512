package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// Call is a tool call as it comes in, unchecked.
type Call struct {
	Tool           string
	Args           json.RawMessage // none is the same as {}
	Note           string
	Run            string
	Plan           bool
	Wait           time.Duration // how long to stay for a decision
	IdempotencyKey string
	Report         func(Progress) // hears of an allowed call's progress, and must not block
}

// attempt is a well-formed call on its way through the gate.
type attempt struct {
	Call
	id          domain.RequestID
	actor       domain.Actor
	tool        domain.ToolName
	args        exact.Value
	fingerprint string

	unreachable error            // why the connector could not be asked about a tool that we do not know
	following   domain.RequestID // the request that this attempt has been waiting for
	hosted      *Hosted          // nil for a key's call
}

func newAttempt(actor domain.Actor, call Call) (*attempt, error) {
	if len(call.Args) == 0 {
		call.Args = json.RawMessage("{}")
	}
	tool, err := domain.ParseToolName(call.Tool)
	for _, err := range []error{
		err,
		domain.CheckText("note", call.Note, 10_000),
		domain.CheckText("name of the run", call.Run, 200),
		domain.CheckText("idempotency key", call.IdempotencyKey, 255),
	} {
		if err != nil {
			return nil, err
		}
	}
	args, err := exact.ParseArgs(call.Args)
	if err != nil {
		return nil, invalidArgs(err)
	}
	return &attempt{
		Call: call, id: domain.RequestID(secret.NewToken()), actor: actor, tool: tool, args: args,
		fingerprint: fingerprint(scopeOf(actor.Key, actor.Person, call.Run), tool, args),
	}, nil
}

func invalidArgs(cause error) error {
	code := domain.CodeInvalid
	if errors.Is(cause, exact.ErrTooLarge) {
		code = domain.CodeTooLarge
	}
	return domain.Errorf(code, "The arguments are refused: %v.", cause)
}

// scopeOf is what a call can be a repeat within. A person's own calls have neither key nor run.
func scopeOf(key domain.KeyName, person domain.Email, run string) RunKey {
	if key == "" && run == "" {
		return RunKey{Name: string(person)}
	}
	return RunKey{key, run}
}

// fingerprint is the same for two calls exactly when one repeats the other.
func fingerprint(run RunKey, tool domain.ToolName, args exact.Value) string {
	return secret.Hash("call 1\n" + string(run.Key) + "\n" + strconv.Itoa(len(run.Name)) + ":" + run.Name + "\n" + string(tool) + "\n" + args.Canonical())
}

// digest commits to one request: which it is, who asks, and the call. Names hold no line breaks.
func digest(id domain.RequestID, caller domain.Caller, fingerprint string) string {
	return secret.Hash(fmt.Sprintf("request 1\n%s\n%s\n%s\n%s", id, caller.Person, caller.Agent, fingerprint))
}

func (a *attempt) runKey() RunKey { return RunKey{a.actor.Key, a.Run} }

// judge gives the attempt its verdict. If it has a key, that must be known to be a calling key.
func (a *attempt) judge(snapshot *policy.Snapshot, taint *domain.Taint, now time.Time) policy.Ruling {
	call := policy.Call{Caller: a.caller(snapshot), Tool: a.tool, Args: a.args, Run: policy.Run{Plan: a.Plan, Taint: taint}, At: now}
	if a.hosted != nil {
		call.Tool, call.Run = a.hosted.Tool, a.hosted.Profile
	}
	return snapshot.Judge(call)
}

func (a *attempt) caller(snapshot *policy.Snapshot) domain.Caller {
	if a.hosted != nil {
		return a.hosted.Caller
	}
	return callerOf(snapshot.Keys[a.actor.Key])
}

func callerOf(key domain.Key) domain.Caller {
	return domain.Caller{Person: key.Person, Agent: key.Agent, Key: key.Name}
}

// check refuses a call that gets no verdict: its tool does not exist, or its arguments do not fit.
func (a *attempt) check(snapshot *policy.Snapshot, ruling policy.Ruling) error {
	target := ruling.Target
	_, listed := snapshot.Tools[a.tool]
	mayExist := listed || a.unreachable != nil
	switch {
	case !target.Relayed() || !target.Available():
		return nil
	case target.Served():
		if err := snapshot.CheckArgs(a.tool, a.args); err != nil {
			return invalidArgs(err)
		}
		return nil
	case ruling.Effect == domain.Deny && mayExist:
		return nil
	case a.unreachable != nil:
		return a.unreachable
	case target.Module.BuiltIn:
		return domain.Errorf(domain.CodeInvalid, "The built-in module %s has no tool named %q.", target.Module.Name, a.tool.Short())
	default:
		return domain.Errorf(domain.CodeInvalid, "Connector %s has no tool named %q.", target.Module.Name, a.tool.Short())
	}
}

func (a *attempt) entry(snapshot *policy.Snapshot, verdict policy.Ruling, now time.Time) domain.Entry {
	return domain.Entry{
		At: now, Kind: domain.EntryVerdict, Event: verdict.Effect.String(), Actor: a.actor, Message: verdict.Message,
		Call: a.id, Agent: a.caller(snapshot).Agent, Run: a.Run, Tool: a.tool, Class: verdict.Class,
		Reason: verdict.Reason, Rule: verdict.Rule, Args: a.Args,
	}
}
