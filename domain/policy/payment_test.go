package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

func TestWhatACallPays(t *testing.T) {
	whole := domain.Takes{Amount: "amount", Currency: "currency"}
	minor := domain.Takes{Amount: "amount", Currency: "currency", MinorUnits: domain.AnyMinorUnits}
	stripe, adyen := minor, minor
	stripe.MinorUnits = domain.StripeMinorUnits
	adyen.MinorUnits = domain.AdyenMinorUnits
	for _, c := range []struct {
		takes      domain.Takes
		args, want string
	}{
		{minor, `{"amount":4850,"currency":"eur"}`, "48.50 EUR"},
		{minor, `{"amount":4850,"currency":"JPY"}`, "4,850 JPY"},
		{minor, `{"amount":4850,"currency":"KWD"}`, "4.850 KWD"},
		{minor, `{"amount":5000000,"currency":"MGA"}`, "5,000,000.00 MGA"},
		{minor, `{"amount":5000,"currency":"IDR"}`, "5,000.00 IDR"},
		{minor, `{"amount":5000,"currency":"ISK"}`, "5,000 ISK"},
		{stripe, `{"amount":5000,"currency":"MGA"}`, "5,000.00 MGA"},
		{stripe, `{"amount":5000,"currency":"ISK"}`, "50 ISK"},
		{stripe, `{"amount":5000,"currency":"IDR"}`, "50.00 IDR"},
		{stripe, `{"amount":5000,"currency":"CLP"}`, "5,000 CLP"},
		{adyen, `{"amount":5000,"currency":"MGA"}`, "50.00 MGA"},
		{adyen, `{"amount":5000,"currency":"IDR"}`, "5,000.00 IDR"},
		{adyen, `{"amount":5000,"currency":"CVE"}`, "5,000.00 CVE"},
		{adyen, `{"amount":5000,"currency":"CLP"}`, "50 CLP"},
		{adyen, `{"amount":5000,"currency":"ISK"}`, "50 ISK"},
		{minor, `{"amount":1e3,"currency":"EUR"}`, "10.00 EUR"},
		{minor, `{"amount":12.5,"currency":"EUR"}`, "has decimals"},
		{whole, `{"amount":"12.50","currency":"EUR"}`, "12.50 EUR"},
		{whole, `{"amount":1e3,"currency":"EUR"}`, "1,000.00 EUR"},
		{whole, `{"amount":-0,"currency":"EUR"}`, "0.00 EUR"},
		{whole, `{"amount":-5,"currency":"EUR"}`, "The amount is negative: -5."},
		{whole, `{"currency":"EUR"}`, "The amount is missing"},
		{whole, `{"amount":null,"currency":"EUR"}`, "The amount is missing"},
		{whole, `{"amount":"12,50","currency":"EUR"}`, "no plain number"},
		{whole, `{"amount":[5],"currency":"EUR"}`, "unreadable"},
		{whole, `{"Amount":5000,"currency":"EUR"}`, "more than one argument"},
		{whole, `{"amount":5}`, "its currency is missing"},
		{whole, `{"amount":5,"currency":"euro"}`, "is no currency"},
		{domain.Takes{Amount: "payment.total", Currency: "USD"}, `{"payment":{"total":7}}`, "7.00 USD"},
	} {
		args, err := exact.ParseArgs([]byte(c.args))
		require.NoError(t, err)
		if payment := PaymentOf(c.takes, args); payment.Readable() {
			assert.Equal(t, c.want, payment.String(), c.args)
		} else {
			assert.Contains(t, payment.Trouble, c.want, c.args)
		}
	}
}

func TestTakesAreProposedFromTheSchema(t *testing.T) {
	for properties, want := range map[string]domain.Takes{
		`"amount":{"type":"integer","description":"In cents"},"currency":{},"customer":{}`:  {Amount: "amount", Currency: "currency", MinorUnits: domain.AnyMinorUnits, Payee: "customer"},
		`"amount":{"type":"number","description":"In euros, not cents"},"currency":{}`:      {Amount: "amount", Currency: "currency"},
		`"amountMinor":{"type":"integer"},"currency_code":{},"recipient_iban":{},"memo":{}`: {Amount: "amountMinor", Currency: "currency_code", MinorUnits: domain.AnyMinorUnits, Payee: "recipient_iban"},
		`"order":{"description":"Its cents"}`:                                               {},
	} {
		assert.Equal(
			t,
			want,
			ProposeTakes(domain.Definition(`{"inputSchema":{"type":"object","properties":{`+properties+`}}}`)),
			properties,
		)
	}
}
