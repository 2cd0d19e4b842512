package policy

import (
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
)

// This file finds what is looser about watches, spot checks and the limits on calls.

func (c comparison) compareBrakes() {
	if was, is := c.was.MaxRepeats(""), c.is.MaxRepeats(""); is > was {
		c.note(LoosensBrakes, "The same change runs %d times in ten minutes before it asks, where it was %d", is, was)
	}
	for name, was := range c.was.CallCaps {
		isAsTight := func(is domain.CallCap) bool {
			return is.CountedCalls == was.CountedCalls && is.MaxCalls <= was.MaxCalls
		}
		switch is, kept := c.is.CallCaps[name]; {
		case slices.ContainsFunc(c.is.callCaps, isAsTight):
		case kept:
			c.note(LoosensBrakes, "A cap allows %s, where it was %s", is.Sentence(), was.Sentence())
		default:
			c.note(LoosensBrakes, "A cap is removed, which allowed %s", was.Sentence())
		}
	}
	for name, is := range c.is.Agents {
		c.compareAgentsBrakes(c.was.Agents[name], is)
	}
}

func (c comparison) compareAgentsBrakes(was, is domain.Agent) {
	name := is.Name
	if is.WatchedAt(c.now) && is.WatchUntil.After(was.WatchUntil) {
		c.noteUntil(
			is.WatchUntil,
			LoosensCalls,
			"Agent %s is only watched: its calls run where they would ask, in tainted runs and sensitive modules too, "+
				"but for money, deleting and ask rules",
			name,
		)
		for _, tool := range c.is.guessedChangesOf(is, c.now) {
			c.noteOf(
				string(tool),
				LoosensCalls,
				"Nobody has confirmed that these tools of agent %s neither pay nor delete, and they will run unasked",
				name,
			)
		}
	}
	if is.SpotCheck < was.SpotCheck {
		c.note(LoosensBrakes, "Agent %s has spot checks of %s, where it had %s", name, is.SpotCheck, was.SpotCheck)
	}
	if had, has := c.was.MaxRepeats(name), c.is.MaxRepeats(name); has > had && was.MaxRepeats != is.MaxRepeats {
		c.note(LoosensBrakes, "Agent %s makes the same change %d times before it asks, where it was %d", name, has, had)
	}
}

// guessedChangesOf lists the tools that a watch would run on the word of a guess.
func (s *Snapshot) guessedChangesOf(agent domain.Agent, now time.Time) (tools []domain.ToolName) {
	for _, p := range s.Prospects(agent, now) {
		if p.Effect == domain.Ask && !p.Target.Confirmed && p.mayBeWatched() {
			tools = append(tools, p.Target.Name)
		}
	}
	return tools
}
