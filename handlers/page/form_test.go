package page_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
)

func typed(t *testing.T, form string) *page.Input {
	t.Helper()
	values, err := url.ParseQuery(form)
	require.NoError(t, err)
	return &page.Input{Values: values}
}

type reader func(*page.Input) any

func text(in *page.Input) any   { return in.Text("f", 3) }
func lines(in *page.Input) any  { return in.Lines("f", []string{" a", "b\nc"}) }
func words(in *page.Input) any  { return page.ReadWords(in, "f", domain.ParseStatus) }
func ticks(in *page.Input) any  { return page.ReadAll(in, "f", domain.ParseStatus) }
func maybe(in *page.Input) any  { return page.ReadIfGiven(in, "f", domain.ParseStatus) }
func box(in *page.Input) any    { return in.On("f") }
func expiry(in *page.Input) any { return in.Expiry() }

func days(in *page.Input) any {
	from, before := in.Days("from", "to")
	return [2]time.Time{from.UTC(), before.UTC()}
}

func TestAFieldIsReadAsItWasMeant(t *testing.T) {
	t.Parallel()
	march := func(day, hour int) time.Time { return time.Date(2027, 3, day, hour, 0, 0, 0, time.UTC) }
	for name, row := range map[string]struct {
		read reader
		form string
		want any
	}{
		"text is trimmed, and counted in characters": {text, "f=+ééé+", "ééé"},
		"a browser's line break is one character":    {text, "f=a%0D%0Ab", "a\nb"},
		"lines lose their blanks":                    {lines, "f=x+y%0D%0A%0D%0A+z", []string{"x y", "z"}},
		"lines left as shown are the stored ones":    {lines, "f=+a%0D%0Ab%0D%0Ac", []string{" a", "b\nc"}},
		"words":                     {words, "f=done,failed%0A+signed,", []domain.Status{"done", "failed", "signed"}},
		"ticks":                     {ticks, "f=done&f=failed", []domain.Status{"done", "failed"}},
		"an optional field, blank":  {maybe, "f=+", domain.Status("")},
		"a ticked box":              {box, "f=yes", true},
		"a box with any other text": {box, "f=no", false},
		"no expiry, though a time is left in the form": {expiry, "expires_at=2027-03-01", time.Time{}},
		"an expiry in the form's zone": {
			expiry, "expires=at&expires_at=2027-03-01T09:00&zone=Europe/Berlin", march(1, 8),
		},
		"days with no end":   {days, "from=2027-03-01", [2]time.Time{march(1, 0)}},
		"the last day whole": {days, "from=2027-03-01&to=2027-03-01", [2]time.Time{march(1, 0), march(2, 0)}},
		"the day that the clocks go forward": {
			days, "from=2027-03-28&to=2027-03-28&zone=Europe/Berlin", [2]time.Time{march(27, 23), march(28, 22)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := typed(t, row.form)
			assert.Equal(t, row.want, row.read(in))
			assert.NoError(t, in.Err)
		})
	}
}

func TestTheFirstFaultOfAFormIsKeptWithItsField(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		read               reader
		form, field, cause string
	}{
		"too long":            {text, "f=abcd", "f", "limit of 3"},
		"cannot be stored":    {text, "f=%00", "f", "NUL"},
		"two unknown words":   {words, "f=done+open+shut", "f", `"open"`},
		"optional, but given": {maybe, "f=open", "f", `"open"`},
		"at no time":          {expiry, "expires=at", "expires_at", "give the date"},
		"after no length":     {expiry, "expires=soon", "expires", `"soon"`},
		"an unknown zone":     {days, "from=2027-03-01&zone=Mars", "zone", "no time zone"},
		"an ambiguous day":    {days, "from=01/02/2027", "from", "write it as 2027-03-01"},
		"days back to front":  {days, "from=2027-03-02&to=2027-03-01", "to", "before the first"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := typed(t, row.form)
			row.read(in)
			require.ErrorContains(t, in.Err, row.cause)
			assert.Equal(t, row.field, domain.Coded(in.Err).Field)
			assert.Equal(t, domain.CodeInvalid, domain.Coded(in.Err).Code)
		})
	}
}

func TestAFormFilledInFromAnOlderVersionIsNoticed(t *testing.T) {
	t.Parallel()
	require.NoError(t, typed(t, "seen=new").Unchanged("new"))
	require.NoError(t, typed(t, "").Unchanged("new"))
	require.ErrorIs(t, typed(t, "seen=old").Unchanged("new"), workspace.ErrChanged)
}
