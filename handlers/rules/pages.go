// Package rules serves the pages for rules, suggestions for more, and trying a call.
package rules

import (
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
)

// Pages has a method for each.
type Pages struct {
	Gate      *gate.Gate
	Workspace *workspace.Service
	Insight   *insight.Service
	Removals  page.Removals
}
