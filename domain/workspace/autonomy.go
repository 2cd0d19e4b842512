package workspace

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Watch has an agent watched until a time. A time that has passed ends its watch.
func (s *Service) Watch(ctx context.Context, actor domain.Actor, name domain.AgentName, until time.Time) error {
	return s.changeAgent(ctx, actor, name, func(agent *domain.Agent) error {
		agent.WatchUntil = until
		return CheckWatch(until, time.Now())
	})
}

// CheckWatch refuses one that would last too long.
func CheckWatch(until, now time.Time) error {
	if latest := now.Add(domain.LongestWatch); until.After(latest) {
		return InvalidAt("watch_until", "a watch ends within 14 days, so by %s", domain.Moment(latest))
	}
	return nil
}

// checkWatches lets anyone who may change an agent end its watch, and only the owner start one.
func checkWatches(by domain.Person, before *domain.Workspace, revision Revision) error {
	for name, agent := range revision.Workspace.Agents {
		if agent.WatchedAt(time.Now()) && agent.WatchUntil.After(before.Agents[name].WatchUntil) {
			return by.May(domain.RightToWatch)
		}
	}
	return nil
}

// SetLevel changes nothing else about an agent.
func (s *Service) SetLevel(ctx context.Context, actor domain.Actor, name domain.AgentName, level domain.Level) error {
	return s.changeAgent(ctx, actor, name, func(agent *domain.Agent) error {
		agent.Level = level
		return CheckAssistant(*agent)
	})
}

// TakeBack ends the trust that lets a call run unasked, if that is still the step with the mark that was shown.
func (s *Service) TakeBack(ctx context.Context, actor domain.Actor, call policy.Call, mark string) error {
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, by domain.Person) error {
		back, found := policy.NewSnapshot(draft.Clone()).TakeBackOf(call)
		if !found || back.Mark() != mark {
			return domain.Errorf(
				domain.CodeChanged,
				"Someone has changed what allows this call since you opened the page, so nothing was done.",
			)
		}
		if err := back.WhyNot(draft, by); err != nil {
			return err
		}
		back.Apply(draft)
		return nil
	})
}

// SaveCallCap adds a cap on calls that has no name, or replaces the one that was seen.
// One that is named after what it counts stays so, as a file finds it by that.
func (s *Service) SaveCallCap(ctx context.Context, actor domain.Actor, seen ETag, c domain.CallCap) error {
	return s.changeAs(ctx, actor, domain.RightToRules, func(draft *domain.Workspace, _ domain.Person) error {
		if err := CheckCallCap(draft, c); err != nil {
			return err
		}
		was := draft.CallCaps[c.Name]
		if c.Name != "" {
			if err := put(domain.NounCallCap, draft.CallCaps, c.Name, seen, c); err != nil {
				return err
			}
			if c.Name != domain.CapName(was.Phrase()) {
				return nil
			}
			delete(draft.CallCaps, c.Name)
		}
		c.Name = domain.CapName(c.Phrase())
		if other, taken := draft.CallCaps[c.Name]; taken {
			return InvalidAt("max_calls", "a cap allows %s already: change that one", other.Sentence())
		}
		draft.CallCaps[c.Name] = c
		return nil
	})
}

// CallCapRemoval removes one.
func CallCapRemoval(name domain.CapName) Removal {
	return Removal{domain.RightToRules, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounCallCap, draft.CallCaps, name)
		delete(draft.CallCaps, name)
		return err
	}}
}

// CheckCallCap refuses one that could count nothing.
func CheckCallCap(w *domain.Workspace, c domain.CallCap) error {
	_, listed := w.Tools[c.Tool]
	switch {
	case c.For.Kind != domain.ForKey && !w.Knows(c.For): // a file may come before its keys
		return InvalidAt("for", "there is no %s %q", c.For.Kind, c.For.Name)
	case c.Tool != "" && c.Module != "":
		return InvalidAt("module", "a cap is about either one tool or one module")
	case c.Module != "" && w.Modules[c.Module].Name == "":
		return InvalidAt("module", "there is no module %q", c.Module)
	case c.Tool != "" && !listed && !w.Modules[c.Tool.Module()].IsConnector():
		return InvalidAt("tool", "there is no tool %q", c.Tool)
	case c.Class == domain.ClassSpend, listed && w.Tools[c.Tool].Class == domain.ClassSpend:
		return InvalidAt("max_calls", "money always asks, so a cap on its unasked calls would count nothing")
	case listed && c.Class != "" && w.Tools[c.Tool].Confirmed && !w.Tools[c.Tool].Takes.HasReaders() && w.Tools[c.Tool].Class != c.Class:
		return InvalidAt("class", "%s has the class %s, so this cap would count nothing", c.Tool, w.Tools[c.Tool].Class)
	case w.Caps[c.Name].Name != "":
		return InvalidAt("name", "a cap on money has the name %q", c.Name)
	}
	return nil
}

// Stretch is a part of an agent's track record, from a change that makes its earlier calls say little of its next.
type Stretch struct {
	Agent domain.AgentName
	Since time.Time // zero for its first
	Cause string    // what changed: "model and skills"
}

// stretchesOf lists those that a change starts.
func stretchesOf(before, after *domain.Workspace, now time.Time) (stretches []Stretch) {
	for name, is := range after.Agents {
		was, existed := before.Agents[name]
		var causes []string
		if was.Connection != is.Connection || was.Model != is.Model {
			causes = append(causes, "model")
		}
		if !slices.Equal(strings.Fields(was.Instructions), strings.Fields(is.Instructions)) {
			causes = append(causes, "instructions")
		}
		if was.LimitedToSkills != is.LimitedToSkills || skillsETag(before, was) != skillsETag(after, is) {
			causes = append(causes, "skills")
		}
		if existed && len(causes) > 0 {
			stretches = append(stretches, Stretch{name, now, domain.Listed(causes, "and")})
		}
	}
	return stretches
}

// skillsETag is the same whatever the order of the skills, and of their tools.
func skillsETag(w *domain.Workspace, agent domain.Agent) ETag {
	skills := map[domain.SkillName]domain.Skill{}
	for _, name := range agent.Skills {
		skill := w.Skills[name]
		skill.Tools = slices.Sorted(slices.Values(skill.Tools))
		skills[name] = skill
	}
	return ETagOf(skills)
}
