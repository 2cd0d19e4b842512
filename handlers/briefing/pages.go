// Package briefing serves the pages for the Briefing, which shows what needs its reader.
package briefing

import (
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/handlers/modules"
	"github.com/countersign/countersign/handlers/queue"
)

// Pages has a method for each.
type Pages struct {
	Gate         *gate.Gate
	Queue        *gate.Queue
	Insight      *insight.Service
	Notices      *notify.Service
	QueuePages   queue.Pages
	ModulesPages modules.Pages
}
