package queue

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
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/queue"
	"github.com/countersign/countersign/views/ui"
)

const maxSearchWords = 12

var (
	pendingQuery = gate.Query{
		Statuses: []domain.Status{domain.StatusPending},
		Order:    gate.SignableFirst,
		Brief:    true,
		Limit:    page.ListLength,
	}

	// ArchiveQuery picks the requests that have left the queue.
	ArchiveQuery = gate.Query{
		Order: gate.LastDecidedFirst,
		Brief: true,
		Limit: page.ListLength,
		Statuses: []domain.Status{
			domain.StatusSigned, domain.StatusDone, domain.StatusFailed, domain.StatusUnknown,
			domain.StatusRefused, domain.StatusExpired, domain.StatusCancelled,
		},
	}
)

// readFilters reads those in the address into a list's query, and gives them back as a form.
func readFilters(v page.Visit, query gate.Query) (gate.Query, ui.Form, error) {
	in := &page.Input{Values: url.Values{}}
	for _, name := range []string{"q", "agent", "module", "tool", "class", "money", "for", "signable", "status", "by", "from", "to"} {
		maps.Copy(in.Values, page.FormValues(name, strings.TrimSpace(v.QueryParam(name))))
	}
	query.Match = gate.Match{
		Words:     searchTerms(in.Text("q", 500)),
		Agent:     domain.AgentName(in.Get("agent")),
		Module:    domain.ModuleName(in.Get("module")),
		Class:     page.ReadIfGiven(in, "class", domain.ParseClass),
		Tool:      domain.ToolName(in.Get("tool")),
		Signable:  in.On("signable"),
		Money:     in.On("money"),
		For:       page.ReadIfGiven(in, "for", domain.ParseEmail),
		DecidedBy: page.ReadIfGiven(in, "by", domain.ParseEmail),
	}
	if len(query.Words) > maxSearchWords {
		in.Fail("q", fmt.Errorf("a search has a limit of %d words", maxSearchWords))
	}
	if status := page.ReadIfGiven(in, "status", domain.ParseStatus); slices.Contains(query.Statuses, status) {
		query.Statuses = []domain.Status{status}
	}
	if in.Has("from") || in.Has("to") {
		in.Set("zone", cmp.Or(v.QueryParam("zone"), v.Zone().String()))
		query.From, query.Before = in.Days("from", "to")
	}
	// with no place to go on from, it starts at the top
	query.After, _ = strconv.ParseInt(v.QueryParam("after"), 10, 64)
	return query, ui.Form{Values: in.Values}, in.Err
}

// listed gives a page of a list. Filters that cannot be read give an empty one, and are marked in their form.
func (p Pages) listed(v page.Visit, of gate.Query) (list gate.Page, form ui.Form, status int, err error) {
	query, form, unreadable := readFilters(v, of)
	if unreadable != nil {
		form.Failed = *domain.Coded(unreadable)
		return list, form, http.StatusBadRequest, nil
	}
	list, err = p.Queue.Cards(v.Ctx(), v.Actor(), query)
	return list, form, http.StatusOK, err
}

// Archive shows the requests that have left it.
func (p Pages) Archive(v page.Visit) error {
	list, form, status, err := p.listed(v, ArchiveQuery)
	if err != nil {
		return err
	}
	return v.Show(status, views.Archive(list, form, ArchiveQuery.Statuses))
}
