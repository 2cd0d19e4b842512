package erasure

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatMentionsACustomer(t *testing.T) {
	for _, c := range []struct {
		text, stored string
		want         bool
	}{
		{"ann@example.com", `{"to":"Ann@Example.COM"}`, true},
		{"ann@example.com", `?to=ann%40example.com&x`, true},
		{"ann@example.com", `"Dear\nann\u0040example.com"`, true},
		{"ann@example.com", `joann@example.com`, false},
		{"ann@example.com", `ann@exampleXcom`, false},
		{"4711", `cus_4711`, true},
		{"4711", `47110`, false},
		{"José Ruiz", "JOSE\u0301+RUIZ", true},
		{"José Ruiz", `{\"n\":\"Jos\\u00e9 Ruiz\"}`, true},
		{"O’Brien", `name = 'O''Brien'`, true},
		{"山田 太郎", "顧客山田　太郎様", true},
		{"a/b (c)", `a\/b (c)`, true},
		{".*.*", "anything", false},
	} {
		assert.Equal(
			t,
			c.want,
			regexp.MustCompile(string(asWholeWords(c.text))).MatchString(c.stored),
			"%s in %s",
			c.text,
			c.stored,
		)
	}
}

func TestTheSpellingsThatAMaskIsLookedForIn(t *testing.T) {
	assert.Equal(
		t,
		[]string{"vera.N@x.example", "vera.n@x.example", "VERA.N@X.EXAMPLE", "Vera.n@x.example", "Vera.N@x.example"},
		usualCases("vera.N@x.example"),
	)
}
