package handlers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/views"
)

func (v Visit) logFilter() (audit.Filter, views.Form) {
	in := &typed{Values: url.Values{}}
	for _, name := range []string{"kind", "event", "person", "agent", "tool", "call", "from", "to"} {
		maps.Copy(in.Values, fields(name, strings.TrimSpace(v.QueryParam(name))))
	}
	filter := audit.Filter{
		Kind: domain.EntryKind(in.Get("kind")), Event: strings.ToLower(in.Get("event")), Person: readIfGiven(in, "person", domain.ParseEmail),
		Agent: domain.AgentName(in.Get("agent")), Tool: v.Workspace.Spelt(domain.ToolName(in.Get("tool"))), Call: domain.RequestID(in.Get("call")),
	}
	if in.Has("from") || in.Has("to") {
		in.Set("zone", cmp.Or(v.QueryParam("zone"), v.zone().String()))
		filter.From, filter.Before = in.days("from", "to")
	}
	form := views.Form{Values: in.Values}
	if in.err != nil {
		form.Failed = *domain.Coded(in.err)
	}
	return filter, form
}

// ShowLog shows one page of the log, newest first.
func (p Pages) ShowLog(v Visit) error {
	filter, form := v.logFilter()
	page := views.LogPage{Key: p.Log.PublicKey()}
	if form.Failed.Code != "" {
		return p.show(v, http.StatusBadRequest, views.Log(page, form))
	}
	filter.Through, _ = strconv.ParseInt(v.QueryParam("through"), 10, 64) // with no place to go on from, it starts at the top
	filter.NewestFirst, filter.Limit = true, pageSize+1
	records, err := p.Log.Records(v.ctx(), v.actor(), filter)
	if err != nil {
		return err
	}
	if page.Records = records; len(records) > pageSize {
		page.Records, page.Next = records[:pageSize], records[pageSize].Seq
	}
	if page.Latest, err = p.Log.Checkpoint(v.ctx(), v.actor()); err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Log(page, form))
}

// ExportLog streams every entry that the filters let through, oldest first, as JSON Lines.
func (p Pages) ExportLog(v Visit) error {
	filter, form := v.logFilter()
	if filter.Limit = 200; form.Failed.Code != "" {
		return &form.Failed
	}
	v.Response().Header().Set("Content-Type", "application/jsonl")
	v.download("log.jsonl")
	for out := json.NewEncoder(v.Response()); ; {
		records, err := p.Log.Records(v.ctx(), v.actor(), filter)
		for _, record := range records {
			err, filter.After = cmp.Or(err, out.Encode(record)), record.Seq
		}
		if err != nil {
			breakOff(v, err)
		}
		if len(records) < filter.Limit {
			return nil
		}
	}
}

// Checkpoint downloads the latest.
func (p Pages) Checkpoint(v Visit) error {
	checkpoint, err := p.Log.Checkpoint(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	v.download(fmt.Sprintf("checkpoint-%d.json", checkpoint.Number))
	return v.JSON(http.StatusOK, checkpoint)
}

// ExportEvidence streams the signed requests of some days, for an auditor.
func (p Pages) ExportEvidence(v Visit) error {
	in := &typed{Values: v.QueryParams()}
	from, before, err := domain.Span(read(in, "from", domain.ParseDate), read(in, "to", domain.ParseDate), v.Workspace.Settings.Zone())
	if err := cmp.Or(in.err, err, p.Log.MayExport(v.ctx(), v.actor())); err != nil {
		return err
	}
	v.Response().Header().Set("Content-Type", "application/jsonl")
	v.download("evidence.jsonl")
	if err := p.Log.ExportEvidence(v.ctx(), v.actor(), from, before, v.Response()); err != nil {
		breakOff(v, err)
	}
	return nil
}
