package people

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/people"
	"github.com/countersign/countersign/views/ui"
)

// Keys lists those that the visitor may know of.
func (p Pages) Keys(v page.Visit) error {
	keys, err := p.Gate.Keys(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	isCodingClient := func(agent domain.AgentName) bool { return workspace.ClientTitle(string(agent)) != "" }
	var live, revoked []gate.KeyUse
	for _, key := range keys {
		if key.EndedBy(time.Now()) {
			revoked = append(revoked, key)
		} else {
			live = append(live, key)
		}
	}
	return v.Show(http.StatusOK, views.Keys(live, revoked, p.Gate.GoneQuiet(live, isCodingClient)))
}

// NewKey makes a key and shows it, once.
func (p Pages) NewKey(v page.Visit) error {
	return v.Edit(page.Editor{
		Values: page.FormValues("use", ui.AsAgent+v.QueryParam("name")),
		View:   views.NewKey,
		Save: func(in *page.Input) error {
			key := domain.Key{
				Name:    page.ReadField(in, "name", workspace.ParseName[domain.KeyName]),
				Person:  v.Person.Email,
				Kind:    domain.KeyCalls,
				Expires: page.ReadIfGiven(in, "expires", workspace.ParseKeyExpiry),
			}
			if agent, bound := strings.CutPrefix(in.Get("use"), ui.AsAgent); bound {
				key.Agent = domain.AgentName(agent)
			} else {
				key.Kind = page.ReadField(in, "use", domain.ParseKeyKind)
			}
			if in.Err != nil {
				return in.Err
			}
			token, err := p.Workspace.CreateKey(v.Ctx(), v.Actor(), key)
			if err != nil {
				return err
			}
			return v.Show(http.StatusOK, views.MadeKey(key, token))
		},
	})
}

// RevokeKey asks, and then ends a key.
func (p Pages) RevokeKey(v page.Visit) error {
	key, err := page.Named(v, domain.NounKey, v.Workspace.Keys)
	if err := cmp.Or(err, workspace.MayRevoke(v.Workspace.Workspace, v.Person, key)); err != nil {
		return err
	}
	question := confirm.Question{
		Title:   "Revoke the key " + string(key.Name) + "?",
		Text:    "It stops working at once, and for good. Its waiting requests can no longer run.",
		Button:  "Revoke it",
		Section: "/keys",
		Back:    "/keys",
	}
	return v.Confirm(question, func() error { return p.Workspace.RevokeKey(v.Ctx(), v.Actor(), key.Name) })
}

// ClearTaint has one of the visitor's keys count as clean again.
func (p Pages) ClearTaint(v page.Visit) error {
	if err := p.Gate.ClearTaint(v.Ctx(), v.Actor(), domain.KeyName(v.QueryParam("name"))); err != nil {
		return err
	}
	return v.GoToDone(ui.Saved, "/keys")
}

// ConnectClaudeCode makes a key for the visitor's Claude Code, and shows what to paste.
func (p Pages) ConnectClaudeCode(v page.Visit) error {
	return v.Edit(page.Editor{
		View: views.ConnectClaudeCode,
		Save: func(*page.Input) error {
			token, err := p.Workspace.Connect(
				v.Ctx(),
				v.Actor(),
				workspace.Connection{Client: workspace.ClaudeCode, Person: v.Person.Email},
			)
			if err != nil {
				return err
			}
			return v.Show(http.StatusOK, views.ConnectedClaudeCode(token))
		},
	})
}

// RemoveOwnRule takes back an Always that someone has added for their own key.
func (p Pages) RemoveOwnRule(v page.Visit) error {
	if err := p.Workspace.RemoveOwnRule(v.Ctx(), v.Actor(), domain.RuleID(v.QueryParam("name"))); err != nil {
		return err
	}
	return v.GoToDone(ui.Removed, "/keys")
}
