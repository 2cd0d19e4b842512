// Package live serves the pages for the updates that keep an open page true.
package handlers

import "github.com/countersign/countersign/domain"

// LivePages has a method for each.
type LivePages struct {
	Watcher       domain.Watcher
	Closing       <-chan struct{} // ends the streams of live pages
	QueuePages    QueuePages
	BriefingPages BriefingPages
	NoticesPages  NoticesPages
	HostedPages   HostedPages
}
