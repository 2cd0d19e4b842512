package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// SaveRule adds a rule that has no ID, or replaces the one that was seen.
func (s *Service) SaveRule(ctx context.Context, actor domain.Actor, seen ETag, rule domain.Rule) error {
	rule.ID = cmp.Or(rule.ID, domain.RuleID(secret.NewToken()))
	return s.changeAs(ctx, actor, domain.RightToRules, func(draft *domain.Workspace, by domain.Person) error {
		before := draft.Rules[rule.ID]
		err := cmp.Or(policy.MayRemove(draft, by, before), policy.MaySave(draft, by, rule), checkSound(draft, rule))
		if err != nil {
			return err
		}
		if rule.Routes() {
			if err := CheckRouting(policy.NewSnapshot(draft), rule); err != nil {
				return err
			}
		}
		if rule.ExpiredAt(time.Now()) && !rule.Expires.Equal(before.Expires) {
			return domain.InField("expires_at", domain.Errorf(domain.CodeInvalid, "That time has passed already."))
		}
		return put(domain.NounRule, draft.Rules, rule.ID, seen, rule)
	})
}

func checkSound(draft *domain.Workspace, rule domain.Rule) error {
	switch {
	case !draft.Knows(rule.For):
		return domain.InField(
			"for", domain.Errorf(domain.CodeInvalid, "there is no %s %q", rule.For.Kind, rule.For.Name),
		)
	case draft.Tools[rule.Tool].Base != "":
		return domain.InField(
			"about",
			domain.Errorf(
				domain.CodeInvalid,
				"Its calls are judged as %s, so make the rule about that.",
				draft.Tools[rule.Tool].Base,
			),
		)
	case CheckParts(rule) != nil:
		return CheckParts(rule)
	case rule.Tool == "" && len(rule.When) > 0:
		return domain.InField(
			"about", domain.Errorf(domain.CodeInvalid, "Only a rule about one tool can have conditions."),
		)
	}
	if err := policy.WhyMatchesNothing(draft, rule); err != nil {
		return err
	}
	for id, other := range draft.Rules {
		switch {
		case id == rule.ID || RuleIdentity(other) != RuleIdentity(rule):
		case rule.Name != "":
			return domain.InField("name", domain.Errorf(domain.CodeInvalid, "Another rule has that name."))
		default:
			return domain.Errorf(domain.CodeInvalid, "There is a rule that says the same already.")
		}
	}
	return nil
}

// CheckRouting refuses a rule whose requests could never be signed.
// One that only asks for two signatures may come before its people.
func CheckRouting(snapshot *policy.Snapshot, rule domain.Rule) error {
	waits := cmp.Or(rule.Waits, snapshot.Settings.RequestTTL)
	err := cmp.Or(
		checkNamed(snapshot.Workspace, "approvers", rule.Approvers...),
		checkNamed(snapshot.Workspace, "escalate", rule.Escalate.To...),
	)
	switch {
	case err != nil || !rule.Routes() || rule.OnlyWantsTwo():
		return err
	case rule.Effect != domain.Ask:
		return InvalidAt("effect", "only a rule that asks can say who signs")
	case rule.Escalate.IsZero() != (rule.Escalate.After == 0):
		return InvalidAt("escalate", "an escalation needs both a time and the further people")
	case rule.Escalate.After >= waits:
		return InvalidAt(
			"escalate",
			"its requests expire after %s, so they would never escalate after %s",
			waits,
			rule.Escalate.After,
		)
	case !rule.Narrows(), slices.ContainsFunc(rule.Approvers, func(who domain.Who) bool {
		group, _ := who.Group()
		return snapshot.Groups[group].FromSSO != "" // its members come as they sign in
	}):
		return nil
	}
	return domain.InField("signatures", snapshot.OutlookOf(rule).WhyUnsatisfied())
}

// CheckParts refuses what a rule says of the parts of calls, unless it makes sense.
func CheckParts(rule domain.Rule) error {
	switch {
	case rule.Class != "" && (rule.IsAboutParts() || rule.Exactly || rule.UpTo != ""):
		return InvalidAt(
			"class",
			"a rule about a class cannot also name commands, paths, operations, SQL or another class",
		)
	case len(rule.Operations) > 0 && len(rule.Paths) > 0, rule.IsAboutSQL() && len(rule.Operations)+len(rule.Paths) > 0:
		return InvalidAt("operation", "no part of a call is a file, an operation and SQL at once: make a rule for each")
	case rule.ChangesOnly && len(rule.Paths) == 0:
		return InvalidAt("changes_only", "changes_only goes with a path")
	case rule.SpotCheck > 0 && rule.Effect != domain.Allow:
		return InvalidAt("spot_check", "only a rule that allows has spot checks")
	case rule.LevelOnly && rule.Effect != domain.Allow:
		return InvalidAt("level_only", "only a rule that allows takes level_only")
	case rule.Script != "" && rule.Effect != domain.Allow:
		return InvalidAt("script", "only a rule that allows takes script: an edit must not end one that asks or denies")
	case rule.Exactly && rule.Effect != domain.Allow:
		return InvalidAt(
			"exactly",
			"only a rule that allows takes exactly: the others find their command however it is spelt",
		)
	}
	return policy.CheckPatterns(rule)
}

// RemoveRule removes the rule that was seen.
func (s *Service) RemoveRule(ctx context.Context, actor domain.Actor, id domain.RuleID, seen ETag) error {
	return s.changeAs(ctx, actor, domain.RightToRules, func(draft *domain.Workspace, by domain.Person) error {
		rule, err := Find(domain.NounRule, draft.Rules, id)
		if err := cmp.Or(err, policy.MayRemove(draft, by, rule)); err != nil {
			return err
		}
		if ETagOf(rule) != seen {
			return domain.Errorf(
				domain.CodeChanged,
				"Someone else has changed this rule since you opened it, so it was not removed. It now says to %s.",
				rule.Sentence(),
			)
		}
		delete(draft.Rules, id)
		return nil
	})
}

// OwnRules lists, by what they say, the rules that a key's person may have added for it, and so may remove.
func OwnRules(w *domain.Workspace) map[domain.KeyName][]domain.Rule {
	byKey := map[domain.KeyName][]domain.Rule{}
	for _, rule := range w.Rules {
		if key := domain.KeyName(rule.For.Name); rule.LevelOnly && rule.For.Kind == domain.ForKey {
			byKey[key] = append(byKey[key], rule)
		}
	}
	for _, rules := range byKey {
		slices.SortFunc(rules, func(a, b domain.Rule) int { return cmp.Compare(a.Sentence(), b.Sentence()) })
	}
	return byKey
}

// RemoveOwnRule removes one of those. That can only make calls ask.
func (s *Service) RemoveOwnRule(ctx context.Context, actor domain.Actor, id domain.RuleID) error {
	return s.changeAs(ctx, actor, domain.RightToLook, func(draft *domain.Workspace, by domain.Person) error {
		rule := draft.Rules[id]
		key := draft.Keys[domain.KeyName(rule.For.Name)]
		if !rule.LevelOnly || rule.For.Kind != domain.ForKey || key.Person != by.Email {
			return domain.Errorf(
				domain.CodeNotFound,
				"None of your keys has that rule. It may have been removed already.",
			)
		}
		delete(draft.Rules, id)
		return nil
	})
}

// RuleIdentity is what makes two rules one: their name or, with no name, all that they say but their spot checks.
func RuleIdentity(rule domain.Rule) string {
	if rule.Name != "" {
		return "named " + rule.Name
	}
	rule.Expires = rule.Expires.UTC().Truncate(time.Microsecond) // as it is stored
	rule.SpotCheck = 0
	text, _ := json.Marshal(rule) // it is plain data
	return string(text)
}
