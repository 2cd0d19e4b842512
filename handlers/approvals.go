package handlers

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

const maxSearchWords = 12

var (
	queue = gate.Query{Statuses: []domain.Status{domain.StatusPending}, Order: gate.SignableFirst, Brief: true, Limit: listLength}

	archive = gate.Query{Order: gate.LastDecidedFirst, Brief: true, Limit: listLength, Statuses: []domain.Status{
		domain.StatusSigned, domain.StatusDone, domain.StatusFailed, domain.StatusUnknown,
		domain.StatusRefused, domain.StatusExpired, domain.StatusCancelled,
	}}
)

// readFilters reads those in the address into a list's query, and gives them back as a form.
func readFilters(v Visit, query gate.Query) (gate.Query, views.Form, error) {
	in := &Input{Values: url.Values{}}
	for _, name := range []string{"q", "agent", "module", "tool", "class", "money", "for", "signable", "status", "by", "from", "to"} {
		maps.Copy(in.Values, formValues(name, strings.TrimSpace(v.QueryParam(name))))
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

// listed gives a page of a list. Filters that cannot be read give an empty one, and are marked in their form.
func (p QueuePages) listed(v Visit, of gate.Query) (list gate.Page, form views.Form, status int, err error) {
	query, form, unreadable := readFilters(v, of)
	if unreadable != nil {
		form.Failed = *domain.Coded(unreadable)
		return list, form, http.StatusBadRequest, nil
	}
	list, err = p.Queue.Cards(v.ctx(), v.actor(), query)
	return list, form, http.StatusOK, err
}

// Archive shows the requests that have left it.
func (p QueuePages) Archive(v Visit) error {
	list, form, status, err := p.listed(v, archive)
	if err != nil {
		return err
	}
	return v.show(status, views.Archive(list, form, archive.Statuses))
}
