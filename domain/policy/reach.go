package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
)

// reach finds the first thing that keeps the caller from the tool. No rule overrides it.
func (t *trial) reach() (bar domain.Ground, barred bool) {
	name, module := t.Tool, t.tool.Module.Name
	switch {
	case slices.Contains(t.agent.Forbidden, name):
		bar = ground(domain.ReasonForbidden, "%s is on the forbidden list of agent %s.", name, t.Agent)
	case t.agent.Paused:
		bar = ground(domain.ReasonPaused, "Agent %s is paused.", t.Agent)
	case t.Settings.EmergencyStop && t.tool.acts():
		bar = ground(domain.ReasonPaused, "The emergency stop is on: only reads go through.")
	case !t.tool.Available():
		bar = ground(domain.ReasonUnavailable, "%s", t.tool.whyUnavailable())
	case !t.person.Active:
		bar = ground(domain.ReasonNotPermitted, "%s is deactivated.", t.Person)
	case t.byAgent() && t.agent.Name == "":
		bar = ground(domain.ReasonNotPermitted, "Agent %s no longer exists.", t.Agent)
	case t.person.Role == domain.RoleViewer && t.tool.acts():
		bar = ground(domain.ReasonNotPermitted, "%s is a viewer, and may only read.", t.Person)
	case !t.person.Uses(module):
		bar = ground(domain.ReasonNotPermitted, "%s is outside the modules that %s may use.", name, t.Person)
	case len(t.agent.Modules) > 0 && !slices.Contains(t.agent.Modules, module):
		bar = ground(domain.ReasonOutsideModules, "%s is outside the modules of agent %s.", name, t.Agent)
	case t.agent.LimitedToSkills && !slices.ContainsFunc(t.agent.Skills, t.givesTool):
		bar = ground(domain.ReasonOutsideSkills, "No skill of agent %s gives it %s.", t.Agent, name)
	case t.Run.Plan && t.tool.acts():
		bar = ground(domain.ReasonPlan, "This run only plans: it may read, and change nothing.")
	default:
		return bar, false
	}
	return bar, true
}

func (t *trial) givesTool(skill domain.SkillName) bool {
	return slices.Contains(t.Skills[skill].Tools, t.Tool)
}

func (t Target) whyUnavailable() string {
	switch {
	case t.Placed() && t.Module.State != domain.ModuleEnabled:
		return fmt.Sprintf("Module %s is %s.", t.Module.Name, strings.ReplaceAll(string(t.Module.State), "_", " "))
	case !t.Enabled:
		return fmt.Sprintf("%s is switched off.", t.Name)
	case t.Changed != "":
		return fmt.Sprintf("%s is switched off: its definition has changed, and the owner has not accepted the difference.", t.Name)
	}
	return ""
}
