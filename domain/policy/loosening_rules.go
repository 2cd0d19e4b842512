package policy

import (
	"maps"
	"reflect"
	"slices"

	"github.com/countersign/countersign/domain"
)

// This file finds what is looser about the rules. Each rule that differs gets one line at most.

// A file may change 100,000 rules at once. Past this many pairs, a changed rule is taken to loosen.
const maxRulePairs = 2_000_000

type ruleComparison struct {
	comparison
	before, after map[topic][]domain.Rule // those in force
	pairsLeft     int
}

func (c comparison) compareRules() {
	r := &ruleComparison{c, c.inForce(c.was), c.inForce(c.is), maxRulePairs}
	changed := maps.Clone(c.was.Rules)
	maps.Copy(changed, c.is.Rules)
	maps.DeleteFunc(
		changed,
		func(id domain.RuleID, _ domain.Rule) bool { return reflect.DeepEqual(c.was.Rules[id], c.is.Rules[id]) },
	)
	for _, id := range slices.Sorted(maps.Keys(changed)) {
		r.compareRule(c.was.Rules[id], c.is.Rules[id])
	}
}

func (c comparison) counts(s *Snapshot, rule domain.Rule) bool {
	return rule.ID != "" && !rule.ExpiredAt(c.now) && CheckRule(s.Workspace, rule) == nil
}

func (c comparison) inForce(s *Snapshot) map[topic][]domain.Rule {
	byTopic := map[topic][]domain.Rule{}
	for _, rule := range s.Rules {
		if about := (topic{rule.Tool, rule.Class}); c.counts(s, rule) {
			byTopic[about] = append(byTopic[about], rule)
		}
	}
	return byTopic
}

func (r *ruleComparison) compareRule(was, is domain.Rule) {
	existed := r.counts(r.was, was) && r.is.Knows(was.For)
	exists := r.counts(r.is, is)
	var kind LooseningKind
	switch {
	case existed && was.Demand().Narrows() && !r.stillDemanded(was), exists && r.opensSigning(is):
		kind = LoosensSigner
	case existed && !r.stillRestricted(was), exists && r.permitsMore(is):
		kind = LoosensCalls
	case exists && r.checksLess(was, is):
		kind = LoosensBrakes
	default:
		return
	}
	switch {
	case !exists:
		r.note(kind, "The rule to %s no longer holds", lasting(was))
	case !existed && kind == LoosensSigner:
		r.noteUntil(
			is.Expires,
			kind,
			"More people may see and sign the calls of a new rule, which says to %s",
			lasting(is),
		)
	case !existed:
		r.noteUntil(is.Expires, kind, "A new rule says to %s", lasting(is))
	case !was.ForGood().SaysTheSame(is.ForGood()), was.SpotCheck != is.SpotCheck:
		r.noteUntil(is.Expires, kind, "A rule says to %s, where it said to %s", lasting(is), lasting(was))
	case was.Yields != is.Yields:
		r.noteUntil(is.Expires, kind, "The rule to %s no longer gives way as it did", lasting(is))
	case is.Expires.IsZero():
		r.note(kind, "The rule to %s no longer expires", lasting(is))
	default:
		r.noteUntil(is.Expires, kind, "The rule to %s holds for another length of time", lasting(is))
	}
}

// lasting words a rule without its expiry.
func lasting(rule domain.Rule) string { return rule.ForGood().Sentence() }

// search looks among the rules that could be about some of the same calls as one.
// If it gives up, the answer is ifUnsure.
func (r *ruleComparison) search(
	among map[topic][]domain.Rule, rule domain.Rule, ifUnsure bool, fits func(domain.Rule) bool,
) bool {
	topics := []topic{{tool: rule.Tool}, {}}
	for _, class := range domain.Classes() { // a part of a call can be of any
		topics = append(topics, topic{class: class})
	}
	if rule.Tool == "" {
		topics = slices.Collect(maps.Keys(among))
	}
	for _, about := range topics {
		r.pairsLeft -= 1 + len(among[about])
		if r.pairsLeft < 0 {
			return ifUnsure
		}
		if slices.ContainsFunc(among[about], fits) {
			return true
		}
	}
	return false
}

// standsIn reports whether one rule is for all the calls of another, for at least as long.
func (r *ruleComparison) standsIn(wide, narrow domain.Rule) bool {
	lasts := wide.Expires.IsZero() || !narrow.Expires.IsZero() && !wide.Expires.Before(narrow.Expires)
	sameCalls := wide.Class == narrow.Class ||
		wide.Class != "" && narrow.Tool != "" && !r.is.MayHaveParts(narrow.Tool)
	return lasts && sameCalls && r.is.covers(wide, narrow)
}

// stillRestricted reports whether the calls that a rule asked for, or denied, get no milder answer now.
func (r *ruleComparison) stillRestricted(was domain.Rule) bool {
	if was.Effect == domain.Allow {
		return !r.uncoversAGuardLifter(was) && (!bool(was.DistrustsSandbox) || r.is.Has(was))
	}
	return r.search(r.after, was, false, func(is domain.Rule) bool {
		if is.Effect > was.Effect || !r.standsIn(is, was) {
			return false
		}
		// A wider rule can rank lower, and so lose to one that the narrower one beat.
		return compareRank(&is, &was) >= 0 || !r.search(r.after, was, true, func(other domain.Rule) bool {
			return other.Effect > was.Effect && outranks(&other, &is) && r.is.overlap(other, was)
		})
	})
}

// checksLess reports whether a rule has lost some of its spot checks, or takes calls from one that has more.
func (r *ruleComparison) checksLess(was, is domain.Rule) bool {
	return is.Effect == domain.Allow && (is.SpotCheck < was.SpotCheck ||
		r.search(r.after, is, false, func(other domain.Rule) bool {
			return other.SpotCheck > is.SpotCheck && outranks(&is, &other) && r.is.overlap(other, is)
		}))
}

// liftsGuards reports whether an allow rule says exactly enough what it is for to get past a
// sensitive module or an unreviewed class.
func liftsGuards(rule domain.Rule) bool {
	return !rule.LevelOnly && (rule.Tool != "" || len(rule.Commands)+len(rule.Operations)+len(rule.Statements) > 0)
}

// uncoversAGuardLifter reports whether an allow rule that lifted no guard stood in front of one that does.
func (r *ruleComparison) uncoversAGuardLifter(was domain.Rule) bool {
	return !liftsGuards(was) && r.search(r.after, was, true, func(other domain.Rule) bool {
		return other.Effect == domain.Allow && liftsGuards(other) && outranks(&was, &other) && r.is.overlap(other, was)
	})
}

// permitsMore reports whether a rule gives some call a milder answer than the earlier rules did.
func (r *ruleComparison) permitsMore(is domain.Rule) bool {
	if is.Effect == domain.Deny {
		return false
	}
	beatsAStricter := r.search(r.after, is, true, func(other domain.Rule) bool {
		return other.Effect < is.Effect && outranks(&is, &other) && r.is.overlap(other, is)
	})
	if is.Effect == domain.Ask && !beatsAStricter {
		return false
	}
	return !r.search(r.before, is, false, func(was domain.Rule) bool {
		asStrong := compareRank(&was, &is) >= 0 && (is.Yields || !was.Yields)
		liftsTheSameGuards := was.Class == is.Class && (liftsGuards(was) || !liftsGuards(is))
		return was.Effect == is.Effect && !IsStale(r.was.Workspace, was) && r.standsIn(was, is) && liftsTheSameGuards &&
			(asStrong || !beatsAStricter)
	})
}

// stillDemanded reports whether some rule asks at least as much of the same calls' signers.
func (r *ruleComparison) stillDemanded(was domain.Rule) bool {
	return r.search(r.after, was, false, func(is domain.Rule) bool {
		if !r.standsIn(is, was) {
			return false
		}
		if is.Effect == domain.Deny {
			return true // whether that wins is a matter of verdicts
		}
		had := domain.Demands{was.Demand()}
		has := domain.Demands{is.Demand()}
		noOthers := len(was.Approvers) == 0 || len(is.Approvers) > 0 && namesNoOthers(is, was) && !r.joinsTeams(is, was)
		return noOthers && has.Signatures() >= had.Signatures() && (has.NotOwn() || !had.NotOwn())
	})
}

// joinsTeams reports whether a rule's approvers now have the seat of another team, where they had one of their own.
func (r *ruleComparison) joinsTeams(is, was domain.Rule) bool {
	return !sameApprovers(is.Demand(), was.Demand()) && r.search(r.before, was, true, func(other domain.Rule) bool {
		return sameApprovers(other.Demand(), is.Demand()) && r.is.overlap(other, was)
	})
}

func namesNoOthers(is, was domain.Rule) bool {
	later := was.Approvers
	if is.Escalate.After >= was.Escalate.After {
		later = was.Named()
	}
	return len(added(was.Approvers, is.Approvers)) == 0 && len(added(later, is.Escalate.To)) == 0
}

// opensSigning reports whether a rule lets someone sign who could not before.
// Being named opens a request to any role that signs.
func (r *ruleComparison) opensSigning(is domain.Rule) bool {
	if !is.SignsOwn && !slices.ContainsFunc(is.Named(), r.is.needsNaming) {
		return false
	}
	return !r.search(r.before, is, false, func(was domain.Rule) bool {
		return r.standsIn(was, is) && namesNoOthers(is, was) && (was.SignsOwn || !is.SignsOwn)
	})
}

// needsNaming reports whether some of these people sign others' calls only where a rule names them.
func (s *Snapshot) needsNaming(who domain.Who) bool {
	email, _ := who.Person()
	people := []domain.Email{email}
	if name, isGroup := who.Group(); isGroup {
		people = s.Groups[name].Members
		if s.Groups[name].FromSSO != "" {
			return true
		}
	}
	return slices.ContainsFunc(people, func(email domain.Email) bool {
		person := s.People[email]
		return person.Role == domain.RoleMember || len(person.Modules) > 0 || person.Away.Cover != ""
	})
}
