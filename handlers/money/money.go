package money

import (
	"net/http"
	"net/url"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/handlers/spreadsheet"
	views "github.com/countersign/countersign/views/money"
	"github.com/countersign/countersign/views/ui"
)

func (p Pages) moneyReport(v page.Visit) (insight.MoneyReport, error) {
	in := &page.Input{Values: v.QueryParams()}
	from := page.ReadIfGiven(in, "from", domain.ParseDate)
	to := page.ReadIfGiven(in, "to", domain.ParseDate)
	if in.Err != nil {
		return insight.MoneyReport{}, in.Err
	}
	return p.Insight.Money(v.Ctx(), v.Actor(), from, to)
}

// Money shows what was paid, and how much of each cap is used.
func (p Pages) Money(v page.Visit) error {
	report, err := p.moneyReport(v)
	if err == nil {
		return v.Show(
			http.StatusOK,
			views.Money(report, ui.Form{Values: url.Values{"from": {string(report.From)}, "to": {string(report.To)}}}),
		)
	}
	if failed := domain.Coded(err); failed.Field != "" {
		return v.Show(
			http.StatusBadRequest,
			views.Money(insight.MoneyReport{}, ui.Form{Values: v.QueryParams(), Failed: *failed}),
		)
	}
	return err
}

// ExportMoney is the same as CSV: the totals and the caps or, if asked for, each payment.
func (p Pages) ExportMoney(v page.Visit) error {
	report, err := p.moneyReport(v)
	if err != nil {
		return err
	}
	name := "money.csv"
	rows := spreadsheet.TotalsAsRows(report)
	if v.QueryParam("each") == ui.On {
		name = "payments.csv"
		rows = spreadsheet.PaymentsAsRows(report)
	}
	out := v.DownloadCSV(name)
	for _, row := range rows {
		if _, err := out.Write(spreadsheet.Line(row)); err != nil {
			page.BreakOff(v, err)
		}
	}
	return nil
}
