package exact

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func addSeeds(f *testing.F) {
	for _, seed := range []string{`{}`, `{"b":1.10,"a":[9007199254740993,{"é":"\u202e\n"}]}`, `{"a":1,"A":2}`, `{"a":1e1001}`, `{"a":"\ud800"}`, `[`} {
		f.Add([]byte(seed))
	}
}

// Whatever is taken for arguments must be read the same way by another parser, or a rule and a tool could disagree.
func FuzzArguments(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		if args, err := ParseArgs(text); err == nil {
			require.Equal(t, asOthersRead(t, text), asOthersRead(t, []byte(args.String())))
		}
	})
}

func FuzzCanonicalForm(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := Parse(text)
		if err != nil {
			return
		}
		canonical := value.Canonical()
		require.Equal(t, asOthersRead(t, text), asOthersRead(t, []byte(canonical)))
		again, err := Parse([]byte(canonical))
		require.NoError(t, err)
		slices.Reverse(again.Fields)
		require.Equal(t, canonical, again.Canonical())
	})
}

func asOthersRead(t *testing.T, text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}
