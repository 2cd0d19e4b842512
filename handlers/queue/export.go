package queue

import (
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/handlers/spreadsheet"
)

// Export streams every request that the archive's filters let through, as CSV.
func (p Pages) Export(v page.Visit) error {
	query, _, err := readFilters(v, ArchiveQuery)
	if err != nil {
		return err
	}
	query.Brief = false
	list, err := p.Queue.Cards(v.Ctx(), v.Actor(), query)
	if err != nil {
		return err
	}
	if err := p.export(v, query, list); err != nil {
		page.BreakOff(v, err)
	}
	return nil
}

func (p Pages) export(v page.Visit, query gate.Query, list gate.Page) (err error) {
	out := v.DownloadCSV("archive.csv")
	for lines := spreadsheet.Line(spreadsheet.ArchiveHeader()); ; lines = nil {
		for _, card := range list.Cards {
			lines = append(lines, spreadsheet.Line(spreadsheet.ArchiveRow(card))...)
		}
		if _, err := out.Write(lines); err != nil || list.Next == 0 {
			return err
		}
		query.After = list.Next
		list, err = p.Queue.Cards(v.Ctx(), v.Actor(), query)
		if err != nil {
			return err
		}
	}
}
