// Package log serves the pages for the log, and its exports.
package log

import (
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/erasure"
)

// Pages has a method for each.
type Pages struct {
	Log    *audit.Service
	Eraser *erasure.Service
}
