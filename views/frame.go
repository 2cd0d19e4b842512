// Package views is the pages and their components. It decides how things look, and never what is allowed.
package views

import (
	"context"
	"fmt"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// CSRFField is the form field that carries the visit's CSRF token.
const CSRFField = "csrf"

// Frame is what every page knows of its reader.
type Frame struct {
	Person  domain.Person // zero before signing in
	CSRF    string
	Waiting gate.Waiting
}

type frameKey struct{}

// Around gives the context to render pages in.
func (f Frame) Around(ctx context.Context) context.Context {
	return context.WithValue(ctx, frameKey{}, f)
}

func frameOf(ctx context.Context) Frame {
	frame, _ := ctx.Value(frameKey{}).(Frame)
	return frame
}

// count is what the navigation shows: nothing rather than 0.
func (f Frame) count() string {
	if f.Waiting.All == 0 {
		return ""
	}
	return strconv.Itoa(f.Waiting.All)
}

func (f Frame) title(page string) string {
	if f.count() == "" {
		return page + " · Countersign"
	}
	return fmt.Sprintf("(%s) %s · Countersign", f.count(), page)
}

// Error statuses are swapped in too, as their bodies explain themselves. The rest suits the content security policy.
const htmxConfig = `{"responseHandling":[{"code":"204","swap":false},{"code":"...","swap":true}],` +
	`"allowEval":false,"allowScriptTags":false,"includeIndicatorStyles":false,"historyEnabled":false,"attributesToSettle":[]}`

// Place tells the pages apart that live updates treat differently.
type Place string

// The places. Every other page gets only its count and its cards' feet.
const (
	AtTheQueuesHead Place = "queue" // newly held requests join it
	OnItsOwnPage    Place = "request"
	OnTheBriefing   Place = "briefing"
)

// screen is where a page stands in the navigation.
type screen struct {
	title   string
	section string // the path of its entry
	place   Place
}

func plural(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}
