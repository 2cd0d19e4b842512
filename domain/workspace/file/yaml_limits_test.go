package file

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileThatWouldCostTooMuchNamesTheLimit(t *testing.T) {
	numbered := func(count int, format string) string {
		var text strings.Builder
		for n := range count {
			fmt.Fprintf(&text, format, n)
		}
		return text.String()
	}
	long := strings.Repeat("x", 100_000)
	for text, limit := range map[string]string{
		strings.Repeat("[", 40_000):                                         "64 levels",
		strings.Repeat("{a: ", 10_000):                                      "64 levels",
		strings.Repeat("- ", 20_000):                                        "64 levels",
		"people: [" + strings.Repeat("{},", 1<<20) + "]":                    "punctuation marks",
		numbered(2000, "k%d: 1\n"):                                          "1000 keys",
		strings.Repeat("-\n", 20_000):                                       "10000 values are left blank",
		long + ": [" + strings.Repeat("1,", 5000) + "]":                     "256 MiB",
		"a: &a " + long + "\nb: [" + strings.Repeat("*a,", 1000) + "]":      "64 MiB of text",
		"rules:\n" + numbered(11_000, "- name: r%d\n  when:\n  - arg: a\n"): "",
	} {
		var found problems
		if parseYAML(text, &found); limit == "" {
			assert.Empty(t, found.errors)
		} else {
			assert.Contains(t, fmt.Sprint(found.errors), limit, "%.30q", text)
		}
	}
}
