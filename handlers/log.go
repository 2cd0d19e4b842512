package handlers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/views"
)

func logFilter(v Visit) (audit.Filter, views.Form) {
	in := &Input{Values: url.Values{}}
	for _, name := range []string{"q", "kind", "event", "person", "agent", "tool", "call", "from", "to"} {
		maps.Copy(in.Values, formValues(name, strings.TrimSpace(v.QueryParam(name))))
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
func (p LogPages) ShowLog(v Visit) error {
	filter, form := logFilter(v)
	shown := views.LogPage{Key: p.Log.PublicKey()}
	if form.Failed.Code != "" {
		return v.show(http.StatusBadRequest, views.Log(shown, form))
	}
	filter.Through, _ = strconv.ParseInt(v.QueryParam("through"), 10, 64) // with no place to go on from, it starts at the top
	var err error
	if shown.Records, shown.Next, err = p.searchLog(v, filter, form.Get("q")); err != nil {
		return err
	}
	if shown.Latest, err = p.Log.Checkpoint(v.ctx(), v.actor()); err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Log(shown, form))
}

// logLineHas makes a test for the words of a search. It looks at the line as it is shown, so it finds whatever a reader can copy from there.
func logLineHas(v Visit, search string) func(audit.Record) bool {
	fold := func(text string) string { return exact.Fold(norm.NFC.String(strings.ReplaceAll(text, "’", "'"))) }
	words := strings.FieldsFunc(fold(search), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"“”„…·`, r) })
	return func(r audit.Record) bool {
		if len(words) == 0 {
			return true
		}
		line := fold(views.LogLineText(v.Workspace.Workspace, r))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) })
	}
}

// searchLog gives a page of entries, and where the next starts. No index knows sentences, so it reads for a while, and then says how far it came.
func (p LogPages) searchLog(v Visit, filter audit.Filter, search string) (found []audit.Record, next int64, err error) {
	const readFor = 2 * time.Second
	matches, started := logLineHas(v, search), time.Now()
	for filter.NewestFirst, filter.Limit = true, listLength+1; ; filter.Limit = 500 {
		records, err := p.Log.Records(v.ctx(), v.actor(), filter)
		for _, record := range records {
			if !matches(record) {
				continue
			}
			if len(found) == listLength {
				return found, record.Seq, nil
			}
			found = append(found, record)
		}
		if err != nil || len(records) < filter.Limit {
			return found, 0, err
		}
		if filter.Through = records[len(records)-1].Seq - 1; filter.Through == 0 || time.Since(started) > readFor {
			return found, filter.Through, nil
		}
	}
}

// ExportLog streams every entry that the filters let through, oldest first, as JSON Lines.
func (p LogPages) ExportLog(v Visit) error {
	filter, form := logFilter(v)
	if filter.Limit = 200; form.Failed.Code != "" {
		return &form.Failed
	}
	v.Response().Header().Set("Content-Type", "application/jsonl")
	v.download("log.jsonl")
	for out, matches := json.NewEncoder(v.Response()), logLineHas(v, form.Get("q")); ; {
		records, err := p.Log.Records(v.ctx(), v.actor(), filter)
		if err != nil {
			breakOff(v, err)
		}
		for _, record := range records {
			filter.After = record.Seq
			if !matches(record) {
				continue
			}
			if err := out.Encode(record); err != nil {
				breakOff(v, err)
			}
		}
		if len(records) < filter.Limit {
			return nil
		}
	}
}

// Checkpoint downloads the latest.
func (p LogPages) Checkpoint(v Visit) error {
	checkpoint, err := p.Log.Checkpoint(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	v.download(fmt.Sprintf("checkpoint-%d.json", checkpoint.Number))
	return v.JSON(http.StatusOK, checkpoint)
}

// ExportEvidence streams the signed requests of some days, for an auditor.
func (p LogPages) ExportEvidence(v Visit) error {
	in := &Input{Values: v.QueryParams()}
	from, before, err := domain.Span(readField(in, "from", domain.ParseDate), readField(in, "to", domain.ParseDate), v.Workspace.Settings.Zone())
	if in.err != nil {
		return in.err
	}
	if err != nil {
		return err
	}
	if err := p.Log.MayExport(v.ctx(), v.actor()); err != nil {
		return err
	}
	v.Response().Header().Set("Content-Type", "application/jsonl")
	v.download("evidence.jsonl")
	if err := p.Log.ExportEvidence(v.ctx(), v.actor(), from, before, v.Response()); err != nil {
		breakOff(v, err)
	}
	return nil
}
