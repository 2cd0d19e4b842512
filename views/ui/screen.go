package ui

import (
	"net/url"
)

// Error statuses are swapped in too, as their bodies explain themselves. The rest suits the content security policy.
const htmxConfig = `{"responseHandling":[{"code":"204","swap":false},{"code":"...","swap":true}],` +
	`"allowEval":false,"allowScriptTags":false,"includeIndicatorStyles":false,"historyEnabled":false,"attributesToSettle":[]}`

// Place tells the pages apart that live updates treat differently.
type Place string

// The places. Every other page gets only its count and its cards' feet.
const (
	AtTheQueuesHead   Place = "queue" // newly held requests join it
	FurtherInTheQueue Place = "queue-page"
	InNotifications   Place = "notifications"
	OnItsOwnPage      Place = "request"
	OnTheBriefing     Place = "briefing"
	OnATask           Place = "task"
	InARun            Place = "run"
)

// Screen is where a page stands in the navigation.
type Screen struct {
	Title   string
	Section string // the path of its entry
	Place   Place
	Filters url.Values // which of the newly held requests join it, or which run it follows
}

func (s Screen) updates() string {
	return "/live/updates?place=" + string(s.Place) + "&" + s.Filters.Encode()
}
