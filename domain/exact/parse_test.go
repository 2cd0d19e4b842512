package exact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func nested(levels int) string {
	return strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels)
}

func sized(bytes int) string { return `{"a":"` + strings.Repeat("x", bytes-8) + `"}` }

func TestArgsKeepTheirDigitsAndOrder(t *testing.T) {
	args, err := ParseArgs(
		[]byte(` {"price": 1.10, "id": 9007199254740993, "b": {"y": "\u0041<", "x": [true, null]}} `),
	)
	require.NoError(t, err)
	assert.Equal(t, `{"price":1.10,"id":9007199254740993,"b":{"y":"A<","x":[true,null]}}`, args.String())
	assert.Equal(t, `{"b":{"x":[true,null],"y":"A<"},"id":9007199254740993,"price":1.10}`, args.Canonical())
}

func TestArgsAtTheLimitsAreTaken(t *testing.T) {
	for _, text := range []string{nested(64), sized(MaxArgsBytes), `{"a":1e1000}`, `{"a":{"A":1}}`} {
		_, err := ParseArgs([]byte(text))
		assert.NoError(t, err)
	}
}

func TestBadArgsNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		``:                        "ends too early",
		`{"a":`:                   "ends too early",
		`{"a":1,}`:                "broken at byte 6",
		`{"a":1} {}`:              "more text follows",
		`[1]`:                     "must be a JSON object",
		`null`:                    "must be a JSON object",
		`{"a":1,"\u0061":2}`:      `"a" is repeated`,
		`{"x":[{"to":1,"To":2}]}`: `"to" and "To" differ only by letter case`,
		`{"s":1,"\u017f":2}`:      "differ only by letter case",
		"{\"a\":\"\xff\"}":        "UTF-8",
		`{"a":"\ud800"}`:          "surrogate",
		`{"a":1e999999999}`:       "past the limit",
		nested(65):                "64 levels",
		sized(MaxArgsBytes + 1):   "1 MiB",
	} {
		_, err := ParseArgs([]byte(text))
		assert.ErrorContains(t, err, cause, "%.40s", text)
	}
}
