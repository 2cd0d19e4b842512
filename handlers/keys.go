package handlers

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Keys lists those that the visitor may know of.
func (p PeoplePages) Keys(v Visit) error {
	keys, err := p.Gate.Keys(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	var live, revoked []gate.KeyUse
	for _, key := range keys {
		if key.Revoked {
			revoked = append(revoked, key)
		} else {
			live = append(live, key)
		}
	}
	return v.show(http.StatusOK, views.Keys(live, revoked))
}

// NewKey makes a key and shows it, once.
func (p PeoplePages) NewKey(v Visit) error {
	return v.edit(editor{values: formValues("use", views.AsAgent+v.QueryParam("name")), view: views.NewKey, save: func(in *Input) error {
		key := domain.Key{Name: readField(in, "name", workspace.ParseName[domain.KeyName]), Person: v.Person.Email, Kind: domain.KeyCalls}
		if agent, bound := strings.CutPrefix(in.Get("use"), views.AsAgent); bound {
			key.Agent = domain.AgentName(agent)
		} else {
			key.Kind = readField(in, "use", domain.ParseKeyKind)
		}
		if in.err != nil {
			return in.err
		}
		token, err := p.Workspace.CreateKey(v.ctx(), v.actor(), key)
		if err != nil {
			return err
		}
		return v.show(http.StatusOK, views.MadeKey(key, token))
	}})
}

// RevokeKey asks, and then ends a key.
func (p PeoplePages) RevokeKey(v Visit) error {
	key, err := named(v, domain.NounKey, v.Workspace.Keys)
	if err := cmp.Or(err, workspace.MayRevoke(v.Workspace.Workspace, v.Person, key)); err != nil {
		return err
	}
	question := views.Question{
		Title: "Revoke the key " + string(key.Name) + "?", Text: "It stops working at once, and for good. Its waiting requests can no longer run.",
		Button: "Revoke it", Section: "/keys", Back: "/keys",
	}
	return v.confirm(question, func() error { return p.Workspace.RevokeKey(v.ctx(), v.actor(), key.Name) })
}

// ClearTaint has one of the visitor's keys count as clean again.
func (p PeoplePages) ClearTaint(v Visit) error {
	if err := p.Gate.ClearTaint(v.ctx(), v.actor(), domain.KeyName(v.QueryParam("name"))); err != nil {
		return err
	}
	return v.goToDone(views.Saved, "/keys")
}

// ConnectClaudeCode makes a key for the visitor's Claude Code, and shows what to paste.
func (p PeoplePages) ConnectClaudeCode(v Visit) error {
	return v.edit(editor{view: views.ConnectClaudeCode, save: func(*Input) error {
		token, err := p.Workspace.ConnectClaudeCode(v.ctx(), v.actor(), v.Person.Email)
		if err != nil {
			return err
		}
		return v.show(http.StatusOK, views.ConnectedClaudeCode(token))
	}})
}
