package merge

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var lists = Lists{Ticks: []string{"ticks"}, Lines: []string{"lines"}}

func TestTwoEdits(t *testing.T) {
	const limit, to = "arg-0=amount&op-0=lte&value-0=", "&arg-1=to&op-1=eq&value-1=a"
	for name, c := range map[string]struct{ base, theirs, mine, want, clash string }{
		"only indentation":       {"text=a%0Ab&x=1", "text=a%0A++b&x=1", "text=a%0D%0Ab&x=2", "text=a%0A++b&x=2", ""},
		"different lines":        {"text=a%0Ab%0Ac", "text=A%0Ab%0Ac", "text=a%0Ab%0AC", "text=A%0Ab%0AC", ""},
		"the same line":          {"text=a", "text=b", "text=c", "text=c", "text: b / c"},
		"both fill a blank":      {"", "text=b", "text=c", "text=c", "text: b / c"},
		"a tick goes":            {"on=yes&x=1", "x=1", "on=yes&x=2", "x=2", ""},
		"each adds a tick":       {"", "ticks=a", "ticks=b", "ticks=b&ticks=a", ""},
		"each adds a line":       {"lines=a", "lines=a%0Ab", "lines=a%0Ac", "lines=a%0Ac%0Ab", ""},
		"a list would be empty":  {"ticks=a&ticks=b", "ticks=a", "ticks=b", "ticks=b", "ticks: a / b"},
		"one adds, one clears":   {"ticks=a", "ticks=a&ticks=b", "x=1", "x=1", "ticks: a\nb / "},
		"one clears, one adds":   {"ticks=a", "", "ticks=a&ticks=b", "ticks=a&ticks=b", "ticks:  / a\nb"},
		"a limit and a new row":  {limit + "100", limit + "10", limit + "100" + to, limit + "10" + to, ""},
		"a limit and a row gone": {limit + "100" + to, limit + "10" + to, limit + "100", limit + "10", ""},
		"a row moves up": {
			"arg-0=to&op-0=eq&value-0=a&arg-1=amount&op-1=lte&value-1=100", "arg-0=to&op-0=eq&value-0=a&arg-1=amount&op-1=lte&value-1=10", limit + "100", limit + "10", "",
		},
		"the same row":         {limit + "100", limit + "10", limit + "50", limit + "50", "conditions: 1. amount lte 10 / 1. amount lte 50"},
		"two fields of a row":  {"kind-0=agent&prompt-0=a", "kind-0=agent&prompt-0=b", "kind-0=agent&prompt-0=a&plan-0=yes", "kind-0=agent&prompt-0=b&plan-0=yes", ""},
		"a row's empty fields": {"kind-0=gate&x=1", "kind-0=agent&x=1", "kind-0=gate&prompt-0=&x=2", "kind-0=agent&x=2", ""},
	} {
		parse := func(query string) url.Values { values, _ := url.ParseQuery(query); return values }
		mine := parse(c.mine)
		var clashes []string
		for _, clash := range Forms(Remember(parse(c.base)), parse(c.theirs), mine, lists) {
			clashes = append(clashes, fmt.Sprintf("%s: %s / %s", clash.Field, clash.Theirs, clash.Mine))
		}
		assert.Equal(t, parse(c.want), mine, name)
		assert.Equal(t, c.clash, strings.Join(clashes, ""), name)
	}
}

func TestEachChangeSurvivesOrIsAClash(t *testing.T) {
	random, made := rand.New(rand.NewPCG(1, 2)), 0
	edited := func(items []string) []string {
		items = slices.Clone(items)
		for range random.IntN(3) {
			made++
			at := random.IntN(len(items) + 1)
			items = slices.Replace(
				items,
				at,
				min(len(items), at+random.IntN(2)),
				[]string{fmt.Sprint("item", made)}[:random.IntN(2)]...)
		}
		return items
	}
	asForm := map[string]func([]string) url.Values{
		"text":  func(items []string) url.Values { return url.Values{"text": {strings.Join(items, "\r\n")}} },
		"lines": func(items []string) url.Values { return url.Values{"lines": {strings.Join(items, "\n")}} },
		"ticks": func(items []string) url.Values { return url.Values{"ticks": items} },
		"rows": func(items []string) url.Values {
			values := url.Values{}
			for i, item := range items {
				values.Set(fmt.Sprint("arg-", i), item)
			}
			return values
		},
	}
	joined := 0
	for range 2000 {
		for _, name := range slices.Sorted(maps.Keys(asForm)) {
			base := edited(edited([]string{"a", "b", "c"}))
			theirs, mine := edited(base), edited(base)
			form := asForm[name](mine)
			if clashes := Forms(Remember(asForm[name](base)), asForm[name](theirs), form, lists); len(clashes) > 0 {
				require.Equal(t, asForm[name](mine).Encode(), form.Encode(), "what was typed stays")
				continue
			}
			joined++
			want := slices.DeleteFunc(slices.Concat(theirs, mine), func(item string) bool {
				return slices.Contains(base, item) && (!slices.Contains(theirs, item) || !slices.Contains(mine, item))
			})
			require.ElementsMatch(
				t,
				read(asForm[name](slices.Compact(slices.Sorted(slices.Values(want)))))[name],
				read(form)[name],
				"%s: %v %v %v",
				name,
				base,
				theirs,
				mine,
			)
		}
	}
	assert.Greater(t, joined, 6000, "most edits do not clash")
}
