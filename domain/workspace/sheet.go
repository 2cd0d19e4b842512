package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// Mode is how a module's sheet treats a tool.
type Mode string

// The modes. Allow and Ask are the tool's rule for everyone.
const (
	ModeDefault Mode = "default"
	ModeAllow   Mode = "allow"
	ModeAsk     Mode = "ask"
	ModeOff     Mode = "off"
)

// ParseMode reads a mode.
func ParseMode(text string) (Mode, error) {
	return domain.ParseChoice("mode", text, ModeDefault, ModeAllow, ModeAsk, ModeOff)
}

var modeEffects = map[Mode]domain.Effect{ModeAllow: domain.Allow, ModeAsk: domain.Ask}

// Line is what a sheet sets for one tool.
type Line struct {
	Class     domain.Class `json:"class"`
	Confirmed bool         `json:"confirmed"`
	Outside   bool         `json:"outside"`
	Mode      Mode         `json:"mode"`
}

// Sheet has a line for each of a module's tools.
type Sheet map[domain.ToolName]Line

// SheetOf reads a module's sheet off its tools and the rules.
func SheetOf(workspace *domain.Workspace, module domain.ModuleName) Sheet {
	sheet := Sheet{}
	for name, tool := range workspace.Tools {
		if name.Module() == module {
			line := Line{tool.Class, tool.Confirmed, tool.Outside, ModeDefault}
			if !tool.Enabled {
				line.Mode = ModeOff
			}
			sheet[name] = line
		}
	}
	for _, rule := range workspace.Rules {
		// Of an allow and an ask, the ask wins.
		line := sheet[rule.Tool]
		if setsMode(rule) && !rule.ExpiredAt(time.Now()) && (line.Mode == ModeDefault || line.Mode == ModeAllow) {
			line.Mode = Mode(rule.Effect.String())
			sheet[rule.Tool] = line
		}
	}
	return sheet
}

func setsMode(rule domain.Rule) bool {
	return rule.For.Kind == domain.ForEveryone && rule.Effect != domain.Deny && !rule.Conditional()
}

// Rule is the rule that the line stands for, if its mode is Allow or Ask.
func (l Line) Rule(tool domain.ToolName) (rule domain.Rule, isRule bool) {
	effect, isRule := modeEffects[l.Mode]
	return domain.Rule{Effect: effect, For: domain.Subject{Kind: domain.ForEveryone}, Tool: tool}, isRule
}

// SaveSheet replaces the sheet that was seen. Tools that it leaves out stay as they are.
func (s *Service) SaveSheet(
	ctx context.Context, actor domain.Actor, module domain.ModuleName, seen ETag, lines Sheet,
) error {
	return s.changeAs(ctx, actor, domain.RightToModules, func(draft *domain.Workspace, _ domain.Person) error {
		current := SheetOf(draft, module)
		next := SheetOf(draft, module)
		for name, line := range lines {
			if _, listed := current[name]; listed {
				next[name] = line
			}
		}
		if err := checkUnchanged(seen, current, next); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(next)) {
			if err := setLine(draft, name, current[name].Mode, next[name]); err != nil {
				return domain.InField("mode "+string(name), err)
			}
		}
		return nil
	})
}

func setLine(draft *domain.Workspace, name domain.ToolName, was Mode, line Line) error {
	tool := draft.Tools[name]
	tool.Class = line.Class
	tool.Confirmed = line.Confirmed
	tool.Outside = line.Outside
	tool.Enabled = line.Mode != ModeOff
	draft.Tools[name] = tool
	if line.Mode == was || line.Mode == ModeOff { // Off hides the tool's rules, and leaves them as they are
		return nil
	}
	wanted, wantsRule := line.Rule(name)
	for _, rule := range SheetRules(draft, name) {
		switch {
		case wantsRule && rule.Effect == wanted.Effect:
			wanted.ID = rule.ID
		case was == ModeOff && line.Mode == ModeDefault && rule.Effect == domain.Ask:
			// it was hidden, so nobody chose to drop it
		case !rule.Routes():
			delete(draft.Rules, rule.ID)
		case was != ModeOff || line.Mode == ModeAllow:
			return domain.Errorf(
				domain.CodeCannotHold,
				"A rule says to %s, and the sheet leaves that alone. Change it under Rules.",
				rule.Sentence(),
			)
		}
	}
	if !wantsRule || wanted.ID != "" {
		return nil
	}
	wanted.ID = domain.RuleID(secret.NewToken())
	draft.Rules[wanted.ID] = wanted
	return policy.CheckRule(draft, wanted)
}

// SheetRules lists the rules in force that give a tool's line its mode, or will once the tool is on.
func SheetRules(workspace *domain.Workspace, tool domain.ToolName) (rules []domain.Rule) {
	for _, rule := range workspace.Rules {
		if rule.Tool == tool && setsMode(rule) && !rule.ExpiredAt(time.Now()) {
			rules = append(rules, rule)
		}
	}
	slices.SortFunc(rules, func(a, b domain.Rule) int { return cmp.Compare(a.ID, b.ID) })
	return rules
}
