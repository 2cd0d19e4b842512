package handlers

import (
	"net/http"
	"net/url"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/views"
)

func (p MoneyPages) moneyReport(v Visit) (insight.MoneyReport, error) {
	in := &Input{Values: v.QueryParams()}
	from, to := readIfGiven(in, "from", domain.ParseDate), readIfGiven(in, "to", domain.ParseDate)
	if in.err != nil {
		return insight.MoneyReport{}, in.err
	}
	return p.Insight.Money(v.ctx(), v.actor(), from, to)
}

// Money shows what was paid, and how much of each cap is used.
func (p MoneyPages) Money(v Visit) error {
	report, err := p.moneyReport(v)
	if err == nil {
		return v.show(http.StatusOK, views.Money(report, views.Form{Values: url.Values{"from": {string(report.From)}, "to": {string(report.To)}}}))
	}
	if failed := domain.Coded(err); failed.Field != "" {
		return v.show(http.StatusBadRequest, views.Money(insight.MoneyReport{}, views.Form{Values: v.QueryParams(), Failed: *failed}))
	}
	return err
}

// ExportMoney is the same as CSV: the totals and the caps or, if asked for, each payment.
func (p MoneyPages) ExportMoney(v Visit) error {
	report, err := p.moneyReport(v)
	if err != nil {
		return err
	}
	name, rows := "money.csv", views.TotalsAsRows(report)
	if v.QueryParam("each") == views.On {
		name, rows = "payments.csv", views.PaymentsAsRows(report)
	}
	out := v.downloadCSV(name)
	for _, row := range rows {
		if _, err := out.Write(views.Line(row)); err != nil {
			breakOff(v, err)
		}
	}
	return nil
}
