package modeltest

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
)

func TestTheStandInRefusesWhatProvidersRefuse(t *testing.T) {
	t.Parallel()
	refusal := func(path, body string) error {
		parsed, err := exact.Parse([]byte(body))
		require.NoError(t, err)
		h, err := wires[path].read(parsed)
		return cmp.Or(err, checkTools(h.Tools))
	}
	require.ErrorContains(t, refusal("/v1/chat/completions", `{"tools":[{"function":{"name":"shop.get"}}]}`), "pattern")
	require.ErrorContains(
		t, refusal("/v1/responses", `{"input":[{"type":"function_call","call_id":"a"}]}`), "has no result",
	)
	assert.ErrorContains(t, refusal("/v1/messages", `{"max_tokens":1,"system":[{"text":"Changed"}],
		"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"Let me think.","signature":"of another prefix"}]}]}`), "has been changed")
}
