// Package money serves the pages for what was paid, who signs for money, and the caps.
package money

import (
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
)

// Pages has a method for each.
type Pages struct {
	Workspace *workspace.Service
	Insight   *insight.Service
	Removals  page.Removals
}
