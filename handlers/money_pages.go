// Package money serves the pages for what was paid, who signs for money, and the caps.
package handlers

import (
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
)

// MoneyPages has a method for each.
type MoneyPages struct {
	Workspace *workspace.Service
	Insight   *insight.Service
	Removals  Removals
}
