// Package settings serves the pages for the workspace's settings: channels, webhooks, models and single sign-on.
package settings

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
)

// Pages has a method for each.
type Pages struct {
	Workspace *workspace.Service
	Notices   *notify.Service
	Models    Models
	Mail      Mail
	Webhooks  Webhooks
	SSO       *account.SSO
	Removals  page.Removals
}

// Models tests model connections.
type Models interface {
	Models(ctx context.Context, connection domain.Model) ([]string, error)
}

// Mail sends a test through a server that has not been saved yet.
type Mail interface {
	Test(ctx context.Context, server domain.MailServer, to domain.Email) error
}

// Webhooks says why not, if no delivery could ever be made to a URL.
type Webhooks interface {
	Check(ctx context.Context, url string) error
}
