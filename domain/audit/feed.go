package audit

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// MostAtOnce is how many entries a page of the feed has at most.
const MostAtOnce = 1000

// Page is some of the log, for a program that collects it.
type Page struct {
	Items []Record `json:"items"`
	After int64    `json:"after"` // to ask with next
	More  bool     `json:"more"`
}

// Feed gives the entries after a number. Entries commit out of order, so it stops short of any that may still come:
// whoever goes on from a page's After gets each entry once.
func (s *Service) Feed(ctx context.Context, actor domain.Actor, after int64, limit int) (Page, error) {
	page := Page{Items: []Record{}, After: after}
	if _, err := s.workspace.For(ctx, actor, domain.RightToLog); err != nil {
		return page, err
	}
	settled, err := s.store.CommittedThrough(ctx)
	if err != nil || settled == after {
		return page, err
	}
	if settled < after {
		return page, domain.Errorf(
			domain.CodeChanged,
			"The log ends at entry %d, before entry %d. Was it restored from a backup?",
			settled,
			after,
		)
	}
	for page.More = true; page.More && len(page.Items) < limit && page.size() < mostBytes; {
		filter := Filter{After: page.After, Through: settled, Limit: min(100, limit-len(page.Items))}
		records, err := s.Records(ctx, actor, filter)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, records...)
		if page.More = len(records) == filter.Limit && records[len(records)-1].Seq < settled; page.More {
			page.After = records[len(records)-1].Seq
		} else {
			page.After = settled
		}
	}
	start, err := s.store.Start(ctx) // last, since retention may have been at work meanwhile
	if err == nil && after != 0 && after < start.Through {
		err = domain.Errorf(
			domain.CodeExpired,
			"Retention has removed the entries up to %d, which you have not all had. Go on with after=%[1]d.",
			start.Through,
		)
	}
	return page, err
}

// A page ends soon after its arguments come to this.
const mostBytes = 8 << 20

func (p Page) size() (bytes int) {
	for _, record := range p.Items {
		bytes += len(record.Args)
	}
	return bytes
}
