package domain

// Right is something that only some roles may do. Rights over requests also depend on the request, and are the gate's.
type Right struct {
	least Role
	to    string
}

// The rights.
var (
	RightToLook      = Right{RoleViewer, "sign in"}
	RightToWork      = Right{RoleMember, "change tasks and start pipelines"}
	RightToAgents    = Right{RoleEditor, "change agents, skills, schedules and pipelines"}
	RightToFields    = Right{RoleEditor, "change the tasks' custom fields"}
	RightToRules     = Right{RoleAdmin, "see and make rules"}
	RightToPeople    = Right{RoleAdmin, "manage people and their keys"}
	RightToSettings  = Right{RoleAdmin, "change the settings"}
	RightToLog       = Right{RoleAdmin, "read the log"}
	RightToEvidence  = Right{RoleOwner, "require passkeys, and say how long records are kept"}
	RightToModules   = Right{RoleOwner, "manage modules and connectors"}
	RightToSheets    = Right{RoleOwner, "change a connector's tool's rule for everyone, which is a line of its sheet"}
	RightToOwners    = Right{RoleOwner, "make or change an owner"}
	RightToOpenMoney = Right{RoleOwner, "say who signs for money"}
	RightToDestroy   = Right{RoleOwner, "allow destructive calls for good"}
)

var holders = map[Role]string{
	RoleOwner: "the owner", RoleAdmin: "owners and admins", RoleEditor: "owners, admins and editors",
	RoleMember: "members and those above them", RoleViewer: "active people",
}

// Has reports whether the person has the right.
func (p Person) Has(right Right) bool { return p.Active && p.Role.AtLeast(right.least) }

// May says why not, if the person lacks the right.
func (p Person) May(right Right) error {
	if p.Has(right) {
		return nil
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
	return Errorf(CodeForbidden, "%s may use modules that you may not, so their link must come from someone who has those too.", other.Label())
}

// SignsMoney reports whether the role signs money calls under these settings.
func (s Settings) SignsMoney(role Role) bool {
	return role == RoleOwner || s.EditorsSignMoney && role.AtLeast(RoleEditor)
}
