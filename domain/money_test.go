package domain

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMoneyIsShownInItsCurrencysDigitsAndNeverRounded(t *testing.T) {
	for want, money := range map[string]Money{
		"12.50 EUR": {"12.5", "EUR"}, "1,000 JPY": {"1000", "JPY"}, "1.250 KWD": {"1.25", "KWD"}, "0.00 EUR": {"", "EUR"},
		"0.005 EUR": {"0.005", "EUR"}, "9,007,199,254,740,993.00 USD": {"9007199254740993", "USD"}, "999.00 EUR": {"999", "EUR"},
	} {
		assert.Equal(t, want, money.String())
	}
	assert.Equal(t, Decimal("0.3"), Decimal("0.1").Add("0.2"))
}

func TestPeriodsFollowTheWorkspacesClocks(t *testing.T) {
	for _, c := range []struct {
		name, zone, at string
		per            Period
		from           string
		hours          float64
	}{
		{"the clocks go forward", "Europe/Berlin", "2027-03-28T12:00:00Z", PerDay, "2027-03-27T23:00:00Z", 23},
		{"the clocks go back", "Europe/Berlin", "2027-10-31T22:30:00Z", PerDay, "2027-10-30T22:00:00Z", 25},
		{"a day with no midnight", "America/Havana", "2027-03-14T18:00:00Z", PerDay, "2027-03-14T05:00:00Z", 23},
		{"a day with two", "America/Havana", "2027-11-07T18:00:00Z", PerDay, "2027-11-07T04:00:00Z", 25},
		{"tomorrow, where it is already", "Pacific/Auckland", "2027-01-31T11:00:00Z", PerMonth, "2027-01-31T11:00:00Z", 28 * 24},
		{"a Sunday ends its week", "UTC", "2027-01-03T23:59:59Z", PerWeek, "2026-12-28T00:00:00Z", 7 * 24},
		{"a week with a short day", "Europe/Berlin", "2027-03-22T00:00:00Z", PerWeek, "2027-03-21T23:00:00Z", 7*24 - 1},
	} {
		zone, err := ParseZone(c.zone)
		require.NoError(t, err)
		at, err := time.Parse(time.RFC3339, c.at)
		require.NoError(t, err)
		from, before := c.per.Around(at, zone)
		assert.Equal(t, c.from, from.UTC().Format(time.RFC3339), c.name)
		assert.InDelta(t, c.hours, before.Sub(from).Hours(), 0, c.name)
	}
}
