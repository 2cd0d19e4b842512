// Package rules serves the pages for rules, suggestions for more, and trying a call.
package handlers

import (
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
)

// RulesPages has a method for each.
type RulesPages struct {
	Gate      *gate.Gate
	Workspace *workspace.Service
	Insight   *insight.Service
	Removals  Removals
}
