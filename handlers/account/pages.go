// Package account serves the pages for signing in, and each person's own account.
package account

import (
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/oauth"
	"github.com/countersign/countersign/domain/workspace"
)

// Pages has a method for each.
type Pages struct {
	Workspace *workspace.Service
	Accounts  *account.Service
	Passkeys  *account.Passkeys
	Apps      *oauth.Service
	Notices   *notify.Service
	SSO       *account.SSO
}
