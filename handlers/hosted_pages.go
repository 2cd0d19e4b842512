// Package hosted serves the pages for hosted agents' work: chats, runs, tasks, pipelines, schedules and memories.
package handlers

import (
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
)

// HostedPages has a method for each.
type HostedPages struct {
	Workspace *workspace.Service
	Runs      *hosted.Engine
	Insight   *insight.Service
	Removals  Removals
}
