package handlers

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

// Briefing shows what needs the visitor.
func (p BriefingPages) Briefing(v Visit) error {
	day, err := p.day(v)
	if err != nil {
		return err
	}
	if day.Activity, err = p.Insight.Activity(v.ctx(), v.Person, ""); err != nil {
		return err
	}
	return v.edit(editor{
		view: func(f views.Form) templ.Component { return views.Briefing(day, f) },
		save: func(in *Input) error { return p.quickAdd(v, strings.TrimSpace(in.Get("title"))) },
	})
}

// day is the parts of the Briefing that are kept live.
func (p BriefingPages) day(v Visit) (day views.Day, err error) {
	unknown, err := p.Queue.Cards(v.ctx(), v.actor(), gate.Query{Statuses: []domain.Status{domain.StatusUnknown}, Unnoted: true, Brief: true, Limit: listLength})
	if err != nil {
		return day, err
	}
	latest := archive
	latest.Limit = 5
	recent, err := p.Queue.Cards(v.ctx(), v.actor(), latest)
	if err != nil {
		return day, err
	}
	day = views.Day{Unknown: unknown.Cards, Recent: recent.Cards}
	if day.Asking, err = p.QueuePages.awaitingAnswers(v); err != nil {
		return day, err
	}
	if v.Person.Has(domain.RightToModules) {
		day.Modules = p.ModulesPages.modules(v)
	}
	if v.Person.Has(domain.RightToSettings) {
		health, err := p.Notices.Health(v.ctx(), v.actor())
		if day.Failing = views.ChannelHealth(health).Failing(); err != nil {
			return day, err
		}
	}
	day.Guide, err = p.guide(v)
	return day, err
}

// quickAdd is a tool call, and gets its verdict as any other does.
func (p BriefingPages) quickAdd(v Visit, title string) error {
	ruled, result, err := p.Gate.Submit(v.ctx(), gate.Hosted{
		Caller: domain.Caller{Person: v.Person.Email}, Via: domain.ViaBrowser,
		Tool: domain.ToolCreateTask, Args: json.RawMessage(exact.Value{}.With("title", exact.Text(title)).String()),
	})
	switch {
	case err != nil:
		return domain.InField("title", err)
	case ruled.Effect == domain.Ask:
		return v.goToDone(views.Asked, ruled.Request.Path())
	case result.Status == domain.StatusDone:
		return v.goToDone(views.Saved, "/tasks")
	default:
		return domain.InField("title", domain.Errorf(domain.CodeForbidden, "%s", result.Text))
	}
}

// guide is worked out from the workspace, so it ticks itself off. It stays, all ticked, until the second signature.
func (p BriefingPages) guide(v Visit) (guide views.Guide, err error) {
	if !v.Person.Has(domain.RightToAgents) {
		return guide, nil
	}
	signed, err := p.Queue.Cards(v.ctx(), v.actor(), gate.Query{Brief: true, Limit: 1, Order: gate.LastDecidedFirst, Statuses: []domain.Status{
		domain.StatusSigned, domain.StatusDone, domain.StatusFailed, domain.StatusUnknown,
	}})
	if err != nil || signed.Next != 0 {
		return guide, err
	}
	keys, err := p.Gate.Keys(v.ctx(), v.actor())
	guide = views.Guide{Shown: true, Signed: len(signed.Cards) > 0}
	guide.Connected = guide.Signed || slices.ContainsFunc(keys, func(key gate.KeyUse) bool {
		return key.Kind == domain.KeyCalls && !key.LastUsedAt.IsZero()
	})
	return guide, err
}

// DayUpdates brings the Briefing up to date.
func (p BriefingPages) DayUpdates(v Visit, shown views.Shown) (templ.Component, error) {
	day, err := p.day(v)
	return views.DayUpdates(day, shown), err
}
