// Package queue serves the pages for the queue: its lists, its cards, and the answers to them.
package queue

import (
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
)

// Pages has a method for each.
type Pages struct {
	Gate    *gate.Gate
	Queue   *gate.Queue
	Log     *audit.Service
	Insight *insight.Service
}
