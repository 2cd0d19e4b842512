package db

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// Requests lists one page of requests, without their whole results.
func (db *DB) Requests(ctx context.Context, filter gate.Filter) ([]domain.Request, error) {
	var p parameters
	conditions := conditionsOf(filter, &p)
	sortKey, direction, beyond := []string{"seq"}, " DESC", "<"
	switch filter.Order {
	case gate.SignableFirst:
		sortKey, direction, beyond = []string{"kind = 'draft'", "NOT " + signable(filter.Signer, &p), "seq"}, " ASC", ">"
	case gate.LastDecidedFirst:
		sortKey = []string{"left_queue_at", "seq"}
	case gate.NewestFirst:
	}
	if filter.After != 0 {
		conditions += fmt.Sprintf(` AND (%[1]s) %[2]s (SELECT %[1]s FROM requests WHERE seq = %[3]s)`,
			strings.Join(sortKey, ", "), beyond, p.add(filter.After))
	}
	// The page is picked first, which an index can often do alone.
	rest := fmt.Sprintf(`FROM requests WHERE seq = ANY(ARRAY(SELECT seq FROM requests WHERE %s ORDER BY %[2]s LIMIT %[3]s)) ORDER BY %[2]s`,
		conditions, strings.Join(sortKey, direction+", ")+direction, p.add(filter.Limit))
	return selectAll(ctx, db.queries, listedColumns, rest, p...)
}

// CountWaiting counts the pending requests that the filter lets through.
func (q queries) CountWaiting(ctx context.Context, filter gate.Filter) (waiting gate.Waiting, err error) {
	var p parameters
	filter.Statuses = []domain.Status{domain.StatusPending}
	query := fmt.Sprintf(`SELECT count(*), count(*) FILTER (WHERE %s) FROM requests WHERE %s AND (kind = 'draft') = %t`,
		signable(filter.Signer, &p), conditionsOf(filter, &p), filter.Drafts)
	err = q.QueryRowxContext(ctx, query, p...).Scan(&waiting.All, &waiting.Signable)
	return waiting, err
}

func conditionsOf(filter gate.Filter, p *parameters) string {
	conditions := p.allOf([]equality{
		{"key", string(filter.Key)}, {"agent", string(filter.Agent)}, {"module", string(filter.Module)},
		{"tool", string(filter.Tool)}, {"class", string(filter.Class)}, {"person", string(filter.For)}, {"decided_by", string(filter.DecidedBy)},
	}...)
	if filter.Person != "" {
		conditions = append(conditions, fmt.Sprintf("(person = %[1]s OR %[1]s = ANY(passers))", p.add(filter.Person)))
	}
	if filter.HostedIn != "" {
		conditions = append(conditions, "key = '' AND run = "+p.add(domain.Storable(string(filter.HostedIn))))
	}
	if filter.IDs != nil {
		conditions = append(conditions, "id = ANY("+p.add(arrayOf(&filter.IDs))+")")
	}
	if len(filter.Except) > 0 {
		conditions = append(conditions, "id <> ALL("+p.add(arrayOf(&filter.Except))+")")
	}
	for _, word := range filter.Words {
		conditions = append(conditions, hasWord(word, filter.Signer, p))
	}
	if filter.Signable {
		conditions = append(conditions, signable(filter.Signer, p))
	}
	if !filter.From.IsZero() {
		conditions = append(conditions, "left_queue_at >= "+p.add(filter.From))
	}
	if !filter.Before.IsZero() {
		conditions = append(conditions, "left_queue_at < "+p.add(filter.Before))
	}
	if filter.Unnoted {
		conditions = append(conditions, "found_at IS NULL")
	}
	if len(filter.Statuses) > 0 {
		conditions = append(conditions, hasStatus(filter, p))
	}
	return strings.Join(conditions, " AND ")
}

// hasStatus is Request.AsOf in SQL: time ends a request whether or not a sweep has seen it.
func hasStatus(filter gate.Filter, p *parameters) string {
	var ways []string
	now := p.add(filter.Now)
	for _, status := range slices.Compact(slices.Sorted(slices.Values(filter.Statuses))) {
		ways = append(ways, fmt.Sprintf(`status = %s AND (due_at > %s OR %t)`, p.add(status), now, !status.Open()))
		if status == domain.StatusExpired || status == domain.StatusUnknown {
			ways = append(ways, fmt.Sprintf(`status IN ('pending', 'signed') AND due_at <= %s AND (deadline IS NOT NULL) = %t`,
				now, status == domain.StatusUnknown))
		}
	}
	return "(" + strings.Join(ways, " OR ") + ")"
}

func signable(signer gate.Signer, p *parameters) string {
	return fmt.Sprintf(`(%s AND (%s OR NOT money) AND (kind <> 'gate' AND %s OR %[4]s = ANY(passers)) AND NOT (two_signatures AND %[4]s IN (person, first_by)))`,
		p.add(signer.Decides), p.add(signer.Money), inModules(signer.Modules, p), p.add(signer.Person))
}

func inModules(modules []domain.ModuleName, p *parameters) string {
	if len(modules) == 0 {
		return "true"
	}
	return `(strpos(tool, '.') > 0 AND split_part(tool, '.', 1) = ANY(` + p.add(arrayOf(&modules)) + `))`
}
