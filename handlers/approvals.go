package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

const (
	pageSize       = 50
	maxSearchWords = 12
)

var (
	queue = gate.Query{Statuses: []domain.Status{domain.StatusPending}, Order: gate.SignableFirst, Brief: true, Limit: pageSize}

	archive = gate.Query{Order: gate.LastDecidedFirst, Brief: true, Limit: pageSize, Statuses: []domain.Status{
		domain.StatusSigned, domain.StatusDone, domain.StatusFailed, domain.StatusUnknown,
		domain.StatusRefused, domain.StatusExpired, domain.StatusCancelled,
	}}
)

// filters reads those in the address into a list's query, and gives them back as a form.
func (v Visit) filters(query gate.Query) (gate.Query, views.Form, error) {
	in := &typed{Values: url.Values{}}
	for _, name := range []string{"q", "agent", "module", "tool", "class", "money", "for", "signable", "status", "by", "from", "to"} {
		maps.Copy(in.Values, fields(name, strings.TrimSpace(v.QueryParam(name))))
	}
	query.Match = gate.Match{
		Words: searchTerms(in.text("q", 500)), Agent: domain.AgentName(in.Get("agent")), Module: domain.ModuleName(in.Get("module")),
		Class: readIfGiven(in, "class", domain.ParseClass), Tool: domain.ToolName(in.Get("tool")), Signable: in.on("signable"), Money: in.on("money"),
		For: readIfGiven(in, "for", domain.ParseEmail), DecidedBy: readIfGiven(in, "by", domain.ParseEmail),
	}
	if len(query.Words) > maxSearchWords {
		in.fail("q", fmt.Errorf("a search has a limit of %d words", maxSearchWords))
	}
	if status := readIfGiven(in, "status", domain.ParseStatus); slices.Contains(query.Statuses, status) {
		query.Statuses = []domain.Status{status}
	}
	if in.Has("from") || in.Has("to") {
		in.Set("zone", cmp.Or(v.QueryParam("zone"), v.zone().String()))
		query.From, query.Before = in.days("from", "to")
	}
	query.After, _ = strconv.ParseInt(v.QueryParam("after"), 10, 64) // with no place to go on from, it starts at the top
	return query, views.Form{Values: in.Values}, in.err
}

// days reads a span of whole days, the last one included.
func (in *typed) days(first, last string) (from, before time.Time) {
	from, before = in.time(first), in.time(last)
	if before.IsZero() {
		return from, before
	}
	if before.Before(from) {
		in.fail(last, errors.New("the last day is before the first"))
	}
	return from, before.In(read(in, "zone", domain.ParseZone)).AddDate(0, 0, 1)
}

// listed gives a page of a list. Filters that cannot be read give an empty one, and are marked in their form.
func (p Pages) listed(v Visit, of gate.Query) (page gate.Page, form views.Form, status int, err error) {
	query, form, unreadable := v.filters(of)
	if unreadable != nil {
		form.Failed = *domain.Coded(unreadable)
		return page, form, http.StatusBadRequest, nil
	}
	page, err = p.Queue.Cards(v.ctx(), v.actor(), query)
	return page, form, http.StatusOK, err
}

// Archive shows the requests that have left it.
func (p Pages) Archive(v Visit) error {
	page, form, status, err := p.listed(v, archive)
	if err != nil {
		return err
	}
	return p.show(v, status, views.Archive(page, form, archive.Statuses))
}
