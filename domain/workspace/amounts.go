package workspace

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/countersign/countersign/domain"
)

var (
	plainAmount = regexp.MustCompile(`^\d{1,18}(\.\d{1,3})?([eE]\+?\d)?$`)
	// With one mark before three digits, nothing says whether it is a thousand or one.
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// Each has its thousands' mark first, and then its decimal one.
	groupedAmounts = []*regexp.Regexp{
		regexp.MustCompile(
			`^(\d{1,3}(?:,\d{3})+)(?:\.(\d+))?$`,
		),
		regexp.MustCompile(`^(\d{1,3}(?:\.\d{3})+)(?:,(\d+))?$`),
		regexp.MustCompile(`^(\d+(?:[ '’_\x{a0}\x{202f}]\d{3})*)(?:[.,](\d+))?$`),
	}
	// NotDigits is the error for an amount that is not written in plain digits.
	NotDigits = regexp.MustCompile(`\D`)
)

// parseAmount reads a limit in a currency's main unit, as people type it: 1000, 1 000, 1,000.50 or 12,50.
func parseAmount(text string, currency domain.Currency) (domain.Decimal, error) {
	typed := strings.TrimSpace(text)
	switch {
	case eitherWay.MatchString(typed) && (currency.Digits() < 3 || strings.Contains(typed, ",")):
		return "", fmt.Errorf(
			"%q could have decimals or thousands: write %s if it is thousands",
			text,
			NotDigits.ReplaceAllString(typed, ""),
		)
	case !plainAmount.MatchString(typed):
		for _, form := range groupedAmounts {
			if parts := form.FindStringSubmatch(typed); parts != nil {
				typed = strings.TrimSuffix(NotDigits.ReplaceAllString(parts[1], "")+"."+parts[2], ".")
				break
			}
		}
	}
	amount, err := domain.NewDecimal(typed)
	switch {
	case err != nil || !plainAmount.MatchString(typed) || amount.Cmp("0") <= 0:
		return "", fmt.Errorf("%.40q is no amount above zero, such as 500 or 12.50", text)
	case amount.Decimals() > currency.Digits():
		return "", fmt.Errorf("%q has more decimals than %s, which has %d", text, currency, currency.Digits())
	}
	return amount, nil
}

var (
	betweenLimits = regexp.MustCompile(`[;\n]|,\s+|\s+and\s+`)
	oneLimit      = regexp.MustCompile(`^(?:([A-Za-z]{3})[:\s\x{a0}]*([-\d].*)|([-\d].*?)[\s\x{a0}]*([A-Za-z]{3}))$`)
)

// ParseLimits reads an amount for each of some currencies: 500 EUR, 600 USD.
func ParseLimits(text string) (domain.Limits, error) {
	limits := domain.Limits{}
	for _, item := range betweenLimits.Split(text, -1) {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		parts := oneLimit.FindStringSubmatch(item)
		if parts == nil {
			return nil, fmt.Errorf("%.40q needs an amount and its currency's code, such as 500 EUR", item)
		}
		if err := AddLimit(limits, parts[1]+parts[4], parts[2]+parts[3]); err != nil {
			return nil, err
		}
	}
	if len(limits) == 0 {
		return nil, errors.New("give an amount and its currency's code, such as 500 EUR")
	}
	return limits, nil
}

// ParseRight reads limits, or the word "any".
// A blank is no right at all, so that none is given by leaving a field empty.
func ParseRight(text string) (domain.MoneyRight, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "":
		return domain.MoneyRight{}, errors.New("type a limit, such as 500 EUR, or the word any")
	case "any", "any amount":
		return domain.MoneyRight{Unlimited: true}, nil
	}
	limits, err := ParseLimits(text)
	return domain.MoneyRight{UpTo: limits}, err
}

// AddLimit adds one currency's limit, as it was typed.
func AddLimit(limits domain.Limits, code, amount string) error {
	currency, err := domain.ParseCurrency(code)
	if err != nil {
		return err
	}
	if limits[currency] != "" {
		return fmt.Errorf("%s is given twice", currency)
	}
	limits[currency], err = parseAmount(amount, currency)
	return err
}

// LimitsAsTyped is what ParseLimits reads back.
func LimitsAsTyped(limits domain.Limits) string {
	var items []string
	for _, limit := range limits.List() {
		items = append(items, string(limit.Amount)+" "+string(limit.Currency))
	}
	return strings.Join(items, ", ")
}

// ParseMinorUnits reads a switch, or the name of a payment service.
func ParseMinorUnits(text string) (domain.MinorUnits, error) {
	switch on, noSwitch := ParseSwitch(text); {
	case on:
		return domain.AnyMinorUnits, nil
	case noSwitch == nil:
		return "", nil
	}
	return domain.ParseChoice(
		"way of counting",
		text,
		domain.StripeMinorUnits,
		domain.AdyenMinorUnits,
		domain.AnyMinorUnits,
		"false",
	)
}
