// Package account serves the pages for signing in, and each person's own account.
package handlers

import (
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/oauth"
	"github.com/countersign/countersign/domain/workspace"
)

// AccountPages has a method for each.
type AccountPages struct {
	Workspace *workspace.Service
	Accounts  *account.Service
	Passkeys  *account.Passkeys
	Apps      *oauth.Service
	Notices   *notify.Service
	SSO       *account.SSO
}
