// Package people serves the pages for people, their groups and their keys.
package people

import (
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
)

// Pages has a method for each.
type Pages struct {
	Gate      *gate.Gate
	Workspace *workspace.Service
	Accounts  *account.Service
	Passkeys  *account.Passkeys
	Notices   *notify.Service
	SSO       *account.SSO
	Removals  page.Removals
}
