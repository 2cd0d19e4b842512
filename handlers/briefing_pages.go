// Package briefing serves the pages for the Briefing, which shows what needs its reader.
package handlers

import (
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
)

// BriefingPages has a method for each.
type BriefingPages struct {
	Gate         *gate.Gate
	Queue        *gate.Queue
	Insight      *insight.Service
	Notices      *notify.Service
	QueuePages   QueuePages
	ModulesPages ModulesPages
}
