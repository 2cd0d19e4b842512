package handlers

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// remove asks first, with what would change and how many of the waiting requests, if any can, would be cancelled.
func (p Pages) remove(v Visit, removal workspace.Removal, page views.Removal, cancelled *gate.Match) (err error) {
	var refused error
	if page.Changes, refused = p.Workspace.Affected(v.ctx(), v.actor(), removal); refused != nil && !domain.HasCode(refused, domain.CodeCannotHold) {
		return refused
	}
	if cancelled != nil {
		waiting, err := p.Gate.Waiting(v.ctx(), v.actor(), gate.Query{Match: *cancelled})
		if err != nil {
			return err
		}
		page.Waiting, page.Caps = waiting.All, capsOn(v.Workspace.Workspace, *cancelled)
	}
	mark := workspace.MarkOf(page.Changes)
	return p.edit(v, editor{
		mark: mark,
		view: func(f views.Form) templ.Component {
			if refused != nil {
				f.Failed = *domain.Coded(refused)
			}
			return views.Remove(page, f)
		},
		save: func(in *typed) error {
			if refused == nil && in.seen() != mark {
				return domain.Errorf(domain.CodeChanged, "Someone else has changed what this affects, so nothing was removed. Read it again.")
			}
			if err := p.Workspace.Remove(v.ctx(), v.actor(), removal); err != nil {
				return err
			}
			return v.done(views.Removed, page.Section)
		},
	})
}

// capsOn lists the caps that name an agent, a module or a tool.
func capsOn(w *domain.Workspace, removed gate.Match) (names []domain.CapName) {
	for name, c := range w.Caps {
		byAgent := c.For == domain.Subject{Kind: domain.ForAgent, Name: string(removed.Agent)}
		if byAgent || cmp.Or(c.Module, c.Tool.Module()) == removed.Module || c.Tool != "" && c.Tool == removed.Tool {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// afterAsking does something once the question has been answered, and goes back to its section.
func (p Pages) afterAsking(v Visit, question views.Question, do func() error) error {
	return p.edit(v, editor{view: func(f views.Form) templ.Component { return views.Confirm(question, f) }, save: func(*typed) error {
		if err := do(); err != nil {
			return err
		}
		return v.done(views.Removed, question.Section)
	}})
}
