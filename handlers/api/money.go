package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
)

// Amounts are texts in the currency's main unit, so that no client rounds them.

type payment struct {
	Amount   string          `json:"amount,omitempty"`
	OrAmount string          `json:"or_amount,omitempty"`
	Currency domain.Currency `json:"currency,omitempty"`
	Payee    string          `json:"payee,omitempty"`
	Trouble  string          `json:"trouble,omitempty"`
}

func paymentOf(p domain.Payment, lowerReading domain.Money) payment {
	if !p.Readable() {
		return payment{Payee: p.Payee, Trouble: p.Trouble}
	}
	read := payment{Amount: p.Plain(), Currency: p.Currency, Payee: p.Payee}
	if lowerReading.Amount != "" {
		read.OrAmount = lowerReading.Plain()
	}
	return read
}

type capUse struct {
	Name     domain.CapName  `json:"name"`
	Per      domain.Period   `json:"per"`
	Currency domain.Currency `json:"currency"`
	Payee    string          `json:"payee,omitempty"`
	Max      string          `json:"max"`
	Used     string          `json:"used"`
	Left     string          `json:"left"`
	Resets   time.Time       `json:"resets_at,omitzero"`
}

func capUsesOf(uses []gate.CapUse) []capUse {
	all := []capUse{}
	for _, use := range uses {
		one := capUse{
			Name:     use.Name,
			Per:      use.Per,
			Currency: use.Currency,
			Payee:    use.Payee,
			Max:      use.Most().Plain(),
			Used:     use.Spent().Plain(),
			Left:     use.Left().Plain(),
		}
		if use.Per != domain.PerCall {
			one.Resets = use.Resets.UTC()
		}
		all = append(all, one)
	}
	return all
}

type sum struct {
	Name   string `json:"name"`
	Amount string `json:"amount"`
	Count  int    `json:"count"`
}

type book struct {
	Currency domain.Currency             `json:"currency"`
	Amount   string                      `json:"amount"`
	Count    int                         `json:"count"`
	By       map[insight.Breakdown][]sum `json:"by"`
}

func bookOf(b insight.Book) book {
	sums := map[insight.Breakdown][]sum{}
	for by, all := range b.By {
		for _, one := range all {
			sums[by] = append(sums[by], sum{one.Name, b.Money(one).Plain(), one.Count})
		}
	}
	return book{b.Total.Currency, b.Total.Plain(), b.Count, sums}
}

// Money answers GET /api/v1/money.
func (a API) Money(c echo.Context, actor domain.Actor) error {
	day := func(name string) (domain.Date, error) {
		if c.QueryParam(name) == "" {
			return "", nil
		}
		return domain.ParseDate(c.QueryParam(name))
	}
	from, badFrom := day("from")
	to, badTo := day("to")
	if err := cmp.Or(badFrom, badTo); err != nil {
		return err
	}
	report, err := a.Insight.Money(c.Request().Context(), actor, from, to)
	if err != nil {
		return err
	}
	totals := []book{}
	for _, b := range report.Books {
		totals = append(totals, bookOf(b))
	}
	return c.JSON(http.StatusOK, struct {
		From   domain.Date `json:"from"`
		To     domain.Date `json:"to"`
		Totals []book      `json:"totals"`
		Caps   []capUse    `json:"caps"`
	}{report.From, report.To, totals, capUsesOf(report.Caps)})
}
