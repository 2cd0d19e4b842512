package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// PaymentOf reads what a call pays. Whatever a server could read in another way than we do has no amount, and says why.
func PaymentOf(takes domain.Takes, args exact.Value) (payment domain.Payment) {
	if takes.Amount == "" {
		return payment
	}
	payee, plain := plainlyAt(args, takes.Payee)
	if takes.Payee != "" && plain && (payee.Kind == exact.String || payee.Kind == exact.Number) {
		payment.Payee = domain.Cut(domain.Storable(strings.TrimSpace(payee.Text)), 200, "…")
	}
	amount, trouble := amountOf(takes, args)
	if trouble != "" {
		payment.Trouble = trouble
		return payment
	}
	code, trouble := currencyOf(takes, args)
	payment.Trouble = trouble
	if trouble == "" {
		fewest, _ := takes.MinorUnits.Digits(code) // the highest reading, so that no limit is passed
		payment.Money = domain.Money{Amount: amount.Shift(-fewest), Currency: code}
	}
	return payment
}

// LowerReading gives what a payment would be to a service that counts its currency differently.
// It is zero if there is no doubt.
func LowerReading(takes domain.Takes, payment domain.Payment) domain.Money {
	fewest, most := takes.MinorUnits.Digits(payment.Currency)
	if fewest == most || !payment.Readable() {
		return domain.Money{}
	}
	return domain.Money{Amount: payment.Amount.Shift(fewest - most), Currency: payment.Currency}
}

func amountOf(takes domain.Takes, args exact.Value) (amount domain.Decimal, trouble string) {
	sent, plain := plainlyAt(args, takes.Amount)
	number := sent
	if sent.Kind == exact.String {
		number, _ = exact.Parse([]byte(sent.Text)) // what is no JSON number stays unreadable
	}
	shown := domain.Cut(sent.String(), 60, "…")
	switch {
	case !plain:
		return "", fmt.Sprintf("The amount is unreadable: %s could mean more than one argument.", takes.Amount)
	case sent.Kind == exact.Null:
		return "", fmt.Sprintf("The amount is missing: the call gives no %s.", takes.Amount)
	case number.Kind != exact.Number:
		return "", fmt.Sprintf("The amount is unreadable: %s is no plain number.", shown)
	}
	amount, _ = domain.NewDecimal(number.Text) // it has been parsed
	switch {
	case amount.Cmp("0") < 0:
		return "", fmt.Sprintf("The amount is negative: %s.", shown)
	case takes.MinorUnits != "" && amount.Decimals() > 0:
		return "", fmt.Sprintf(
			"The amount is unreadable: %s has decimals, and this tool counts in the currency's smallest unit.",
			shown,
		)
	}
	return amount, ""
}

func currencyOf(takes domain.Takes, args exact.Value) (code domain.Currency, trouble string) {
	if code, fixed := takes.FixedCurrency(); fixed {
		return code, ""
	}
	sent, plain := plainlyAt(args, takes.Currency)
	code, err := domain.ParseCurrency(sent.Text)
	switch {
	case !plain:
		return "", fmt.Sprintf("The amount is unreadable: %s could mean more than one argument.", takes.Currency)
	case sent.Kind == exact.Null:
		return "", fmt.Sprintf(
			"The amount is unreadable: its currency is missing, as the call gives no %s.", takes.Currency,
		)
	case err != nil:
		return "", fmt.Sprintf("The amount is unreadable: %s is no currency.", domain.Cut(sent.String(), 60, "…"))
	}
	return code, ""
}

// CapsOn lists the caps that a money call counts towards, by name.
func (s *Snapshot) CapsOn(caller domain.Caller, tool domain.ToolName) []domain.Cap {
	return slices.DeleteFunc(slices.Clone(s.caps), func(c domain.Cap) bool { return !c.Covers(caller, tool) })
}

// applyCaps reads a money call's payment, and denies one that no wait could make room for.
func (t *trial) applyCaps(ruling *Ruling) {
	ruling.Payment = PaymentOf(t.tool.Takes, t.Args)
	if ruling.Effect == domain.Deny {
		return
	}
	for _, c := range t.CapsOn(t.Caller, t.Tool) {
		if most, named := c.Max[ruling.Payment.Currency]; named && ruling.Payment.Amount.Cmp(most) > 0 {
			ruling.Grounds = nil
			ruling.step(
				stageGuard,
				domain.Deny,
				ground(domain.ReasonOverCap, "%s can never fit under the cap “%s”, which allows %s.",
					domain.Cut(ruling.Payment.String(), 80, "…"), c.Name, c.Sentence()),
			)
			return
		}
	}
}

// LookupArgs fills the arguments of a tool's lookup from those of a held call.
func LookupArgs(lookup domain.Lookup, held exact.Value) (exact.Value, error) {
	args := exact.Value{Kind: exact.Object}
	for _, pair := range lookup.Args.Pairs() {
		value, plain := plainlyAt(held, pair.Value.Text)
		if !plain || value.Kind == exact.Null {
			return args, domain.Errorf(domain.CodeInvalid, "The call gives no single %s to look up.", pair.Value.Text)
		}
		args = args.With(pair.Name, value)
	}
	return args, nil
}

// payeeWords name the argument that says who is paid, the likeliest first.
var payeeWords = strings.Fields(
	"payee recipient beneficiary destination to customer vendor supplier iban account email",
)

// ProposeTakes guesses a money tool's amount, currency and payee from its schema, for the owner to confirm.
func ProposeTakes(definition domain.Definition) (takes domain.Takes) {
	arguments := Arguments(definition)
	find := func(words ...string) Argument {
		for _, exactly := range []bool{true, false} {
			for _, word := range words {
				if at := slices.IndexFunc(arguments, func(a Argument) bool {
					return a.Kind != exact.Bool &&
						(strings.EqualFold(a.Path, word) || !exactly && slices.Contains(Words(a.Path), word))
				}); at >= 0 {
					return arguments[at]
				}
			}
		}
		return Argument{}
	}
	amount := find("amount", "cents", "total", "price", "value", "sum")
	takes.Amount = amount.Path
	takes.Currency = find("currency", "ccy").Path
	takes.Payee = find(payeeWords...).Path
	aboutAmount := Words(amount.Path + " " + negated.ReplaceAllString(amount.Description, ""))
	if slices.ContainsFunc(aboutAmount, minorUnitWords.has) {
		takes.MinorUnits = domain.AnyMinorUnits
	}
	return takes
}

var (
	minorUnitWords = newWordSet(`cents cent minor smallest pence subunits`)
	negated        = regexp.MustCompile(`(?i)\b(not|never|rather than|instead of)\b[^.,;]*`) // as in "euros, not cents"
)
