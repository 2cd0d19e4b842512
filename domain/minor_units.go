package domain

import (
	"bytes"
	"encoding/json"
)

// MinorUnits says by whose table a tool counts in a currency's smallest unit. With none, it counts in whole units.
type MinorUnits string

// The tables.
const (
	AnyMinorUnits    MinorUnits = "true" // nobody has said whose
	StripeMinorUnits MinorUnits = "stripe"
	AdyenMinorUnits  MinorUnits = "adyen"
)

// departures are the decimals in which a payment service departs from ISO 4217. They come from
// docs.stripe.com/currencies and docs.adyen.com/development-resources/currency-codes.
var departures = map[MinorUnits]map[Currency]int{
	StripeMinorUnits: {"MGA": 0, "ISK": 2, "UGX": 2},
	AdyenMinorUnits:  {"CVE": 0, "IDR": 0, "CLP": 2, "ISK": 2},
}

// Digits gives the fewest and the most decimals that an amount may be meant to have.
// They differ only where the table is not named.
func (u MinorUnits) Digits(currency Currency) (fewest, most int) {
	if u == "" {
		return 0, 0
	}
	fewest = currency.Digits()
	most = currency.Digits()
	for service, table := range departures {
		switch digits, departs := table[currency]; {
		case departs && u == service:
			return digits, digits
		case departs && u == AnyMinorUnits:
			fewest = min(fewest, digits)
			most = max(most, digits)
		}
	}
	return fewest, most
}

// MarshalJSON writes true, or the service's name.
func (u MinorUnits) MarshalJSON() ([]byte, error) {
	if u == AnyMinorUnits {
		return json.Marshal(true)
	}
	return json.Marshal(string(u))
}

// UnmarshalJSON reads either.
func (u *MinorUnits) UnmarshalJSON(text []byte) error {
	*u = MinorUnits(bytes.Trim(text, `"`))
	return nil
}
