package file

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzWorkspaceFile(f *testing.F) {
	f.Add(
		"people: [{email: a@example.com, role: owner}]\nagents:\n  - &a {name: x, level: Semi}\n  - {<<: *a, name: y}\n",
	)
	f.Add(
		"rules:\n- effect: ask\n  tool: a.b\n  when: [{arg: n, op: in, value: [1.10, 'x']}]\n  expires: 2030-01-01\ntests: [{name: t, want: {}}]",
	)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Read("fuzz.yaml", strings.NewReader(text))
		if err == nil {
			_, _, err = parsed.Test(time.Now())
		}
		if err != nil {
			require.Contains(t, err.Error(), "fuzz.yaml", "every fault names its file")
		}
	})
}
