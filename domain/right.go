package domain

import "strings"

// Right is something that only some roles may do. Rights over requests also depend on the request, and are the gate's.
type Right struct {
	least Role
	to    string
	audit bool // auditors have it too
}

// The rights.
var (
	RightToLook      = Right{least: RoleViewer, to: "sign in"}
	RightToWork      = Right{least: RoleMember, to: "change tasks and start pipelines"}
	RightToAgents    = Right{least: RoleEditor, to: "change agents, skills, schedules and pipelines"}
	RightToFields    = Right{least: RoleEditor, to: "change the tasks' custom fields"}
	RightToRules     = Right{least: RoleAdmin, to: "make rules"}
	RightToPeople    = Right{least: RoleAdmin, to: "manage people and their keys"}
	RightToSettings  = Right{least: RoleAdmin, to: "change the settings"}
	RightToLog       = Right{least: RoleAdmin, to: "read the log", audit: true}
	RightToSeeRules  = Right{least: RoleAdmin, to: "see the rules", audit: true}
	RightToRecords   = Right{least: RoleEditor, to: "see agents' track records", audit: true}
	RightToSeePeople = Right{least: RoleAdmin, to: "see people and groups", audit: true}
	RightToEvidence  = Right{least: RoleOwner, to: "require passkeys, and say how long records are kept"}
	RightToModules   = Right{least: RoleOwner, to: "manage modules and connectors"}
	RightToSheets    = Right{
		least: RoleOwner,
		to:    "change a connector's tool's rule for everyone, which is a line of its sheet",
	}
	RightToOwners    = Right{least: RoleOwner, to: "make or change an owner"}
	RightToOpenMoney = Right{least: RoleOwner, to: "say who signs for money, and within what limits"}
	RightToWaysIn    = Right{
		least: RoleOwner,
		to:    "change single sign-on, SCIM and the mail server, which all say who gets in",
	}
	RightToWatch = Right{
		least: RoleOwner,
		to:    "start or extend the watch of an agent, which lets its calls run unasked",
	}
	RightToApply   = Right{least: RoleOwner, to: "apply a workspace file with a key"}
	RightToErase   = Right{least: RoleOwner, to: "erase someone from the records"}
	RightToVouch   = Right{least: RoleOwner, to: "vouch for someone"}
	RightToDestroy = Right{least: RoleOwner, to: "allow destructive calls for good"}
)

var holders = map[Role]string{
	RoleOwner:  "the owner",
	RoleAdmin:  "owners and admins",
	RoleEditor: "owners, admins and editors",
	RoleMember: "members and those above them",
	RoleViewer: "active people",
}

// Has reports whether the person has the right.
func (p Person) Has(right Right) bool {
	return p.Active && (p.Role.AtLeast(right.least) || right.audit && p.Role == RoleAuditor)
}

// May says why not, if the person lacks the right.
func (p Person) May(right Right) error {
	if p.Has(right) {
		return nil
	}
	if right.audit {
		return Errorf(
			CodeForbidden,
			"Only %s and auditors may %s.",
			strings.Replace(holders[right.least], " and", ",", 1),
			right.to,
		)
	}
	return Errorf(CodeForbidden, "Only %s may %s.", holders[right.least], right.to)
}

// ManagedWith is the right that it takes to change the person's entry, keys or password.
func (p Person) ManagedWith() Right {
	if p.Role == RoleOwner {
		return RightToOwners
	}
	return RightToPeople
}

// MayManage says why not, if the person lacks that right over the other.
func (p Person) MayManage(other Person) error { return p.May(other.ManagedWith()) }

// MayActAs says why not, if the person may not be handed a way into the other's account, such as a password link.
func (p Person) MayActAs(other Person) error {
	if err := p.MayManage(other); err != nil || p.Covers(other.Modules) {
		return err
	}
	return Errorf(
		CodeForbidden,
		"%s may use modules that you may not, so their link must come from someone who has those too.",
		other.Label(),
	)
}

// MayHandOver says why not, if one person may not be handed a way into another's account.
// Beyond MayActAs, it must not widen their right to sign for money.
func (w *Workspace) MayHandOver(by, person Person) error {
	if err := by.MayActAs(person); err != nil || w.MoneyRightOf(by).Includes(w.MoneyRightOf(person)) {
		return err
	}
	return Errorf(
		CodeForbidden,
		"%s signs for money that you may not, so their link must come from the owner.",
		person.Label(),
	)
}
