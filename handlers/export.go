package handlers

import (
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

// Export streams every request that the archive's filters let through, as CSV.
func (p QueuePages) Export(v Visit) error {
	query, _, err := readFilters(v, archive)
	if err != nil {
		return err
	}
	query.Brief = false
	list, err := p.Queue.Cards(v.ctx(), v.actor(), query)
	if err != nil {
		return err
	}
	if err := p.export(v, query, list); err != nil {
		breakOff(v, err)
	}
	return nil
}

func (p QueuePages) export(v Visit, query gate.Query, list gate.Page) (err error) {
	out := v.downloadCSV("archive.csv")
	for lines := views.Line(views.ArchiveHeader()); ; lines = nil {
		for _, card := range list.Cards {
			lines = append(lines, views.Line(views.ArchiveRow(card))...)
		}
		if _, err := out.Write(lines); err != nil || list.Next == 0 {
			return err
		}
		query.After = list.Next
		if list, err = p.Queue.Cards(v.ctx(), v.actor(), query); err != nil {
			return err
		}
	}
}
