// Package log serves the pages for the log, and its exports.
package handlers

import "github.com/countersign/countersign/domain/audit"

// LogPages has a method for each.
type LogPages struct {
	Log *audit.Service
}
