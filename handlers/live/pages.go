// Package live serves the pages for the updates that keep an open page true.
package live

import (
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/briefing"
	"github.com/countersign/countersign/handlers/hosted"
	"github.com/countersign/countersign/handlers/notices"
	"github.com/countersign/countersign/handlers/queue"
)

// Pages has a method for each.
type Pages struct {
	Watcher       domain.Watcher
	Closing       <-chan struct{} // ends the streams of live pages
	QueuePages    queue.Pages
	BriefingPages briefing.Pages
	NoticesPages  notices.Pages
	HostedPages   hosted.Pages
}
