package handlers

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

// Rules lists them in the order in which they win.
func (p RulesPages) Rules(v Visit) error {
	const perPage = 100
	search := strings.TrimSpace(v.QueryParam("q"))
	rules := slices.DeleteFunc(v.Workspace.InWinningOrder(), func(rule domain.Rule) bool {
		text := exact.Fold(rule.Name + " " + rule.Sentence())
		return slices.ContainsFunc(strings.Fields(exact.Fold(search)), func(word string) bool { return !strings.Contains(text, word) })
	})
	after, _ := strconv.Atoi(v.QueryParam("after"))
	list := views.RuleList{Skipped: min(max(0, after), len(rules)), Of: len(rules), Search: views.Form{Values: formValues("q", search)}}
	for _, rule := range rules[list.Skipped:min(list.Skipped+perPage, len(rules))] {
		list.Rules = append(list.Rules, v.Workspace.ForceOf(rule, time.Now()))
	}
	return v.show(http.StatusOK, views.Rules(list))
}

// Try shows each step of the verdict that a made-up call would get.
func (p RulesPages) Try(v Visit) error {
	return v.edit(editor{
		values: formValues("by", v.QueryParam("by"), "tool", v.QueryParam("tool"), "for", string(v.Person.Email)),
		view:   func(f views.Form) templ.Component { return views.Try(f, nil) },
		save: func(in *Input) error {
			caller := domain.Caller{Person: readField(in, "for", domain.ParseEmail)}
			if by := readIfGiven(in, "by", domain.ParseSubject); by.Kind == domain.ForKey {
				caller.Key = domain.KeyName(by.Name)
			} else {
				caller.Agent = domain.AgentName(by.Name)
			}
			call := gate.Call{Tool: string(v.Workspace.AsCalled(readField(in, "tool", domain.ParseToolName))), Args: json.RawMessage(strings.TrimSpace(in.Get("args"))), Plan: in.on("plan")}
			call.Cwd = strings.TrimSpace(in.Get("cwd"))
			if in.err != nil {
				return in.err
			}
			ruling, err := p.Gate.Try(v.ctx(), v.actor(), caller, call, in.on("tainted"))
			if err != nil {
				return err
			}
			return v.show(http.StatusOK, views.Try(views.Form{Values: in.Values}, &ruling))
		},
	})
}
