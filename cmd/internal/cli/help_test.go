package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryExampleInTheHelpParses(t *testing.T) {
	parser := func() *kong.Kong { return newParser(t.Context(), Console{nil, io.Discard, io.Discard}) }
	help := description
	for _, command := range parser().Model.Leaves(false) {
		help += "\n" + command.Detail
	}
	require.Contains(t, help, "--decide --money", "the commands have examples of their own")
	for line := range strings.Lines(help) {
		if example, found := strings.CutPrefix(line, examplePrefix); found {
			_, err := parser().Parse(strings.Fields(example))
			assert.NoError(t, err, example)
		}
	}
}
