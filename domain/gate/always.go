package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// Terms limit the rule that Always adds. They name arguments, and the values come from the request.
type Terms struct {
	Only    []string // must have the same values
	Wider   []string // must be in the same folder or domain, or run the same command
	Expires time.Time
}

// Always signs a request, and in the same transaction adds a rule that allows its like from now on.
func (g *Gate) Always(ctx context.Context, actor domain.Actor, id domain.RequestID, digest string, terms Terms) (Card, error) {
	return g.signAnd(ctx, actor, id, signature{digest: digest, also: func(t *txn, r domain.Request) error {
		rule, err := permissionsOf(t.snapshot, actor).ruleFor(r, terms, t.now)
		if err != nil || t.snapshot.Has(rule) {
			return err
		}
		return t.addRule(ctx, actor, rule)
	}})
}

// Covered lists the actor's waiting cards of a tool that the rules would now let through, oldest first.
func (g *Gate) Covered(ctx context.Context, actor domain.Actor, tool domain.ToolName) (covered []domain.RequestID, err error) {
	page, err := g.Cards(ctx, actor, Query{
		Statuses: []domain.Status{domain.StatusPending}, Order: SignableFirst, Limit: maxWaitingPerKey, Match: Match{Signable: true, Tool: tool},
	})
	for _, card := range page.Cards {
		ruling := checkRelease(g.snapshots.Cached(), card.Request, g.now()).ruling
		if card.SignOff == nil && card.TaintedBy == "" && !card.TwoSignatures && ruling.Effect == domain.Allow && len(covered) < MaxBatch {
			covered = append(covered, card.ID)
		}
	}
	return covered, err
}

// RuleFor gives the rule that Always would add, so that it can be shown first.
func (g *Gate) RuleFor(ctx context.Context, actor domain.Actor, card Card, terms Terms) (domain.Rule, error) {
	s, err := g.permissions(ctx, actor)
	if err != nil {
		return domain.Rule{}, err
	}
	return s.ruleFor(card.Request, terms, g.now())
}

func (s permissions) ruleFor(r domain.Request, terms Terms, now time.Time) (domain.Rule, error) {
	if err := s.person.May(domain.RightToRules); err != nil {
		return domain.Rule{}, err
	}
	args, _ := exact.ParseArgs(r.Args) // a request that is unreadable has none to name
	rule := domain.Rule{Effect: domain.Allow, For: r.Subject(), Tool: r.Tool, Expires: terms.Expires.UTC().Truncate(time.Microsecond)}
	for i, arg := range slices.Concat(terms.Only, terms.Wider) {
		condition, found := policy.Exactly(args, arg)
		if i >= len(terms.Only) {
			condition, found = policy.Wider(args, arg)
		}
		if !found {
			return rule, domain.Errorf(domain.CodeCannotHold, "This call has no argument %.200q that a rule could be limited to in that way.", arg)
		}
		rule.When = append(rule.When, condition)
	}
	if rule.ExpiredAt(now) {
		return rule, domain.InField("expires_at", domain.Errorf(domain.CodeCannotHold, "The rule's expiry has passed already."))
	}
	if why := s.whyNoRule(rule, r, args, now); why != nil {
		return rule, why
	}
	return rule, nil
}

// whyNoRule is nil exactly when the actor may save the rule, and it would make this call allowed in an untainted run.
func (s permissions) whyNoRule(rule domain.Rule, r domain.Request, args exact.Value, now time.Time) *domain.Error {
	if r.Kind != domain.KindCall {
		return domain.Errorf(domain.CodeCannotHold, "No call waits behind this card, so there is nothing for a rule to allow.")
	}
	if r.TwoSignatures {
		return domain.Errorf(domain.CodeCannotHold, "This call needs two signatures, so one person cannot allow it for good.")
	}
	if r.Money {
		return domain.Errorf(domain.CodeCannotHold, "Spending always asks, so no rule can allow this call.")
	}
	if err := policy.MaySave(s.snapshot.Workspace, s.person, rule); err != nil {
		return domain.Coded(err)
	}
	if ruling := s.snapshot.JudgeWith(rule, policy.Call{Caller: r.Caller, Tool: r.Tool, Args: args, At: now}); ruling.Effect != domain.Allow {
		return domain.Errorf(domain.CodeCannotHold, "With that rule the call would still ask. %s", ruling.Message)
	}
	return nil
}

// alwaysOff says why each kind of Always is not on offer. Any condition that holds ranks the same, so one stands for all.
func (s permissions) alwaysOff(c Card, now time.Time) (always, onlyWhen *domain.Error) {
	if c.SignOff != nil {
		return c.SignOff, c.SignOff
	}
	args, _ := exact.ParseArgs(c.Args)
	rule := domain.Rule{Effect: domain.Allow, For: c.Subject(), Tool: c.Tool}
	always = s.whyNoRule(rule, c.Request, args, now)
	if rule.When = policy.Choices(args); len(rule.When) == 0 {
		return always, cmp.Or(always, domain.Errorf(domain.CodeCannotHold, "The call has no arguments to limit a rule to."))
	}
	return always, s.whyNoRule(rule, c.Request, args, now)
}

func (t *txn) addRule(ctx context.Context, actor domain.Actor, rule domain.Rule) error {
	rule.ID = domain.RuleID(secret.NewToken())
	if err := t.InsertRule(ctx, t.snapshot.Workspace, rule); err != nil {
		return err
	}
	// The insert has locked the workspace. If anyone got there first, the rule was checked against an old one.
	if version, err := t.WorkspaceVersion(ctx); err != nil || version != t.snapshot.Version+1 {
		return cmp.Or(err, errStale)
	}
	after, err := json.Marshal(rule)
	if err != nil {
		return err
	}
	return t.Append(ctx, domain.Entry{
		At: t.now, Kind: domain.EntryChange, Event: "added", Actor: actor, Message: "added rule (" + rule.Sentence() + ")", After: after,
	})
}
