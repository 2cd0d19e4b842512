package handlers

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// timeField is how a browser's field for a date and time holds it.
const timeField = "2006-01-02T15:04"

// NewRule adds a rule.
func (p RulesPages) NewRule(v Visit) error {
	return p.editRule(v, domain.Rule{Effect: domain.Ask, For: domain.Subject{Kind: domain.ForEveryone}}, workspace.AsNew)
}

// Rule changes or removes one.
func (p RulesPages) Rule(v Visit) error {
	id := domain.RuleID(v.QueryParam("id"))
	rule, etag, err := opened(v, domain.NounRule, v.Workspace.Rules, id, domain.Rule{ID: id})
	if err != nil {
		return err
	}
	return p.editRule(v, rule, etag)
}

// RemoveRule says what that changes, and then does it.
func (p RulesPages) RemoveRule(v Visit) error {
	id := v.QueryParam("id")
	return p.Removals.remove(v, workspace.RuleRemoval(v.actor(), domain.RuleID(id)), views.Removal{What: "this rule", Section: "/rules", Back: "/rule?id=" + url.QueryEscape(id)}, nil)
}

func (p RulesPages) editRule(v Visit, stored domain.Rule, etag workspace.ETag) error {
	var replayed *insight.Replay
	view := func(f views.Form) templ.Component {
		tool, _ := readAbout(&Input{Values: f.Values})
		return views.Rule(v.Workspace.ForceOf(stored, time.Now()), tool, replayed, f)
	}
	values := ruleFields(v, stored)
	if suggested := etag == workspace.AsNew && stored.Tool != ""; suggested && !v.posted() {
		replay, err := p.Insight.ReplayRule(v.ctx(), v.actor(), stored)
		if err != nil {
			return err
		}
		replayed = &replay
		values.Set(views.ReplayedField, string(workspace.ETagOf(stored)))
	}
	return v.edit(editor{values: values, etag: etag, view: view, save: func(in *Input) error {
		switch {
		case in.on("remove"): // for programs: the page asks first
			if err := p.Workspace.RemoveRule(v.ctx(), v.actor(), stored.ID, in.seen()); err != nil {
				return err
			}
			return v.goToDone(views.Removed, "/rules")
		case in.on(views.RedrawField) || in.Has("add") || in.Has("drop"):
			addOrDropRow(in)
			return v.show(http.StatusOK, view(views.Form{Values: in.Values}))
		}
		rule := readRule(v, in, stored)
		if in.err != nil {
			return in.err
		}
		replay, err := p.Insight.ReplayRule(v.ctx(), v.actor(), rule)
		if err := cmp.Or(err, policy.MaySave(v.Workspace.Workspace, v.Person, rule)); err != nil {
			return err
		}
		if unseen := replayIsUnseen(in, rule); in.on("replay") || unseen && len(replay.Shifts) > 0 && !loosensWith(v, rule) {
			replayed = &replay
			return v.show(http.StatusOK, view(views.Form{Values: in.Values}))
		}
		if err := p.Workspace.SaveRule(v.ctx(), v.actor(), in.seen(), rule); err != nil {
			return err
		}
		return v.goToDone(views.Saved, "/rules")
	}})
}

func ruleFields(v Visit, rule domain.Rule) url.Values {
	values := formValues("effect", rule.Effect.String(), "for", rule.For.String(), "name", rule.Name,
		"command", strings.Join(rule.Commands, "\n"), "path", strings.Join(rule.Paths, "\n"), "up_to", string(rule.UpTo),
		"exactly", checkbox(rule.Exactly), "changes_only", checkbox(rule.ChangesOnly), "yields", checkbox(rule.Yields))
	maps.Copy(values, routingFields(rule))
	tool, listed := v.Workspace.Tools[rule.Tool]
	switch {
	case listed:
		values.Set("about", views.AboutTool+string(rule.Tool))
	case rule.Tool != "":
		maps.Copy(values, formValues("about", views.AboutAnother, "tool", string(rule.Tool)))
	case rule.Class != "":
		values.Set("about", views.AboutClass+string(rule.Class))
	case rule.Conditional():
		values.Set("about", views.AboutParts)
	}
	if !rule.Expires.IsZero() {
		maps.Copy(values, formValues("expires", views.AtATime, "expires_at", rule.Expires.In(v.zone()).Format(timeField)))
	}
	for i, condition := range rule.When {
		setRow(values, i, rowOf(policy.Arguments(tool.Pinned), condition))
	}
	return values
}

// readRule keeps what was not touched exactly as it is stored, since a form cannot show seconds, or every type of value.
func readRule(v Visit, in *Input, stored domain.Rule) domain.Rule {
	rule := domain.Rule{ID: stored.ID, Effect: readField(in, "effect", domain.ParseEffect)}
	if rule.Effect == domain.Ask {
		rule = readRouting(in, rule)
	}
	rule.Tool, rule.Class = readAbout(in)
	rule.Tool = v.Workspace.Spelt(rule.Tool)
	rule.For = readField(in, "for", domain.ParseSubject)
	rule.Commands, rule.Paths, rule.UpTo = in.lines("command", stored.Commands), in.lines("path", stored.Paths), readIfGiven(in, "up_to", domain.ParseClass)
	rule.Exactly, rule.ChangesOnly, rule.Yields = in.on("exactly"), in.on("changes_only"), in.on("yields")
	if in.Get("about") == views.AboutParts && len(rule.Commands)+len(rule.Paths) == 0 {
		in.fail("command", errors.New("give a command or a path"))
	}
	arguments := policy.Arguments(v.Workspace.Tools[rule.Tool].Pinned)
	for i, row := range readRows(in) {
		if at := slices.IndexFunc(stored.When, func(c domain.Condition) bool { return rowOf(arguments, c) == row }); at >= 0 {
			rule.When = append(rule.When, stored.When[at])
		} else {
			rule.When = append(rule.When, readCondition(in, arguments, i))
		}
	}
	if rule.Expires = in.expiry(); in.Get("expires") == views.AtATime && rule.Expires.Equal(stored.Expires.Truncate(time.Minute)) {
		rule.Expires = stored.Expires
	}
	rule.Name = readIfGiven(in, "name", workspace.ParseName[string])
	return rule
}

func readAbout(in *Input) (tool domain.ToolName, class domain.Class) {
	about := in.Get("about")
	var err error
	if name, isTool := strings.CutPrefix(about, views.AboutTool); isTool {
		tool, err = domain.ParseToolName(name)
	} else if name, isClass := strings.CutPrefix(about, views.AboutClass); isClass {
		class, err = domain.ParseClass(name)
	} else if about == views.AboutAnother {
		tool = readField(in, "tool", domain.ParseToolName)
	} else if about != views.AboutParts {
		err = errors.New("choose the tool or the class that the rule is about")
	}
	in.fail("about", err)
	return tool, class
}

// row is a condition as it stands in the form.
type row struct{ arg, op, value string }

func rowOf(arguments []policy.Argument, condition domain.Condition) row {
	return row{condition.Arg, string(condition.Op), policy.ArgumentAt(arguments, condition.Arg).AsTyped(condition)}
}

func setRow(values url.Values, i int, r row) {
	values.Set(views.Row("arg", i), r.arg)
	values.Set(views.Row("op", i), r.op)
	values.Set(views.Row("value", i), r.value)
}

func readRows(in *Input) (rows []row) {
	for i := 0; in.Has(views.Row("arg", i)); i++ {
		rows = append(rows, row{in.Get(views.Row("arg", i)), in.Get(views.Row("op", i)), in.Get(views.Row("value", i))})
	}
	return rows
}

func addOrDropRow(in *Input) {
	rows := readRows(in)
	if in.Has("add") {
		setRow(in.Values, len(rows), row{})
	}
	if at, err := strconv.Atoi(in.Get("drop")); err == nil && at >= 0 && at < len(rows) {
		in.Del(views.Row("arg", len(rows)-1))
		for i, row := range slices.Delete(rows, at, at+1) {
			setRow(in.Values, i, row)
		}
	}
}

func readCondition(in *Input, arguments []policy.Argument, i int) domain.Condition {
	if strings.TrimSpace(in.Get(views.Row("arg", i))) == "" {
		in.fail(views.Row("arg", i), errors.New("say which argument the condition is about, or remove the condition"))
	}
	argument := policy.ArgumentAt(arguments, readField(in, views.Row("arg", i), workspace.ParseName[string]))
	op := readField(in, views.Row("op", i), domain.ParseOp)
	return readField(in, views.Row("value", i), func(value string) (domain.Condition, error) { return argument.ReadCondition(op, value) })
}
