// Package agents serves the pages for agents and their skills.
package agents

import (
	"github.com/countersign/countersign/domain"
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
	HealthOf  func(*domain.Workspace, domain.ModuleName) domain.Health // of a connector
	Removals  page.Removals
}
