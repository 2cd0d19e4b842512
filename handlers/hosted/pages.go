// Package hosted serves the pages for hosted agents' work: chats, runs, tasks, pipelines, schedules and memories.
package hosted

import (
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
)

// Pages has a method for each.
type Pages struct {
	Workspace *workspace.Service
	Runs      *hosted.Engine
	Insight   *insight.Service
	Removals  page.Removals
}
