// Package agents serves the pages for agents and their skills.
package handlers

import (
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
)

// AgentsPages has a method for each.
type AgentsPages struct {
	Gate      *gate.Gate
	Workspace *workspace.Service
	HealthOf  func(*domain.Workspace, domain.ModuleName) domain.Health // of a connector
	Removals  Removals
}
