package model

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
)

func gathered(t *testing.T, deltas ...string) hosted.Reply {
	var message streamedMessage
	for _, text := range deltas {
		delta, err := exact.Parse([]byte(text))
		require.NoError(t, err)
		message.add(delta)
	}
	reply, err := message.reply()
	require.NoError(t, err)
	return reply
}

func TestStreamedCallsAreToldApart(t *testing.T) {
	piece := func(fields, name, args string) string {
		return `{"tool_calls":[{` + fields + `"function":{"name":"` + name + `","arguments":` + args + `}}]}`
	}
	const open, rest, whole = `"{\"n\":"`, `"1}"`, `"{\"n\":1}"`
	for name, c := range map[string]struct {
		pieces []string
		want   string
	}{
		"by index, interleaved":  {[]string{piece(`"index":0,"id":"x",`, "a", open), piece(`"index":1,"id":"y",`, "b", open), piece(`"index":0,`, "", rest), piece(`"index":1,`, "", rest)}, "a b"},
		"one index, two IDs":     {[]string{piece(`"index":0,"id":"x",`, "a", open), piece(`"index":0,`, "", rest), piece(`"index":0,"id":"y",`, "a", open), piece(`"index":0,`, "", rest)}, "a a"},
		"by ID, interleaved":     {[]string{piece(`"index":0,"id":"x",`, "a", open), piece(`"index":0,"id":"y",`, "b", open), piece(`"index":0,"id":"x",`, "", rest), piece(`"index":0,"id":"y",`, "", rest)}, "a b"},
		"no index and no ID":     {[]string{piece(``, "a", whole), piece(``, "b", whole)}, "a b"},
		"one ID, two indexes":    {[]string{piece(`"index":0,"id":"x",`, "a", whole), piece(`"index":1,"id":"x",`, "b", whole)}, "a b"},
		"the name repeated":      {[]string{piece(`"index":0,"id":"x",`, "a", open), piece(`"index":0,"id":"x",`, "a", rest), piece(`"index":0,"id":"x",`, "a", `""`)}, "a"},
		"a new ID on each piece": {[]string{piece(`"index":0,"id":"x",`, "a", open), piece(`"index":0,"id":"y",`, "", rest)}, "a"},
		"arguments as an object": {[]string{piece(`"id":"x",`, "a", `{"n":1}`)}, "a"},
	} {
		var names []string
		ids := map[string]bool{}
		for _, call := range gathered(t, c.pieces...).Calls {
			names, ids[call.ID] = append(names, call.Name), true
			assert.JSONEq(t, `{"n":1}`, call.Args, name)
		}
		assert.Equal(t, c.want, strings.Join(names, " "), name)
		assert.Len(t, ids, len(names), name)
	}
}

func TestThoughtsComeBackAsTheyCame(t *testing.T) {
	reply := gathered(
		t,
		`{"role":"assistant","content":null,"reasoning_content":"Let me "}`,
		`{"reasoning_content":"think.","reasoning_details":[{"data":"a"}]}`,
		`{"reasoning_content":null,"tool_calls":[{"index":0,"id":"x","function":{"name":"a","arguments":"{"},"extra_content":{"google":{"thought_signature":"s"}}}]}`,
		`{"tool_calls":[{"index":0,"function":{"arguments":"}"},"extra_content":null}]}`,
	)
	assert.JSONEq(t, `{"role":"assistant","reasoning_content":"Let me think.","reasoning_details":[{"data":"a"}],
		"tool_calls":[{"id":"x","type":"function","function":{"name":"a","arguments":"{}"},"extra_content":{"google":{"thought_signature":"s"}}}]}`, string(reply.Raw))
}

func TestARequestGivesWayToARefusal(t *testing.T) {
	long, pictured := gate.Result{Text: strings.Repeat("x", 9000)}, gate.Result{Images: `[{"type":"image/png"}]`}
	for _, c := range []struct {
		said   refusal
		result gate.Result
		want   *request // nil if it does not
	}{
		{said: refusal{400, "max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens for small"}, want: &request{Setup: hosted.Setup{MaxOutputTokens: 8192}}},
		{said: refusal{400, "input length and `max_tokens` exceed context limit: 190000 + 16000 > 200000"}, want: &request{Setup: hosted.Setup{MaxOutputTokens: 10_000}}},
		{said: refusal{400, "input length and `max_tokens` exceed context limit: 199990 + 16000 > 200000"}},
		{said: refusal{400, "property 'reasoning' is unsupported"}, want: &request{refused: []string{"reasoning"}}},
		{said: refusal{400, "The reasoning_content in the thinking mode must be passed back"}},
		{refusal{500, "image input is not supported"}, pictured, &request{noImages: true}},
		{refusal{400, "unknown variant"}, pictured, &request{noImages: true}},
		{refusal{401, "Incorrect key"}, pictured, nil},
		{refusal{400, "prompt is too long"}, long, &request{resultLimit: 4000}},
		{refusal{400, "prompt is too long"}, gate.Result{Text: "short"}, nil},
	} {
		asked := &request{turns: []hosted.Turn{{Calls: []hosted.Call{{Result: c.result}}}}}
		require.Equal(t, c.want != nil, asked.giveWay(c.said), c.said)
		if c.want != nil {
			c.want.turns = asked.turns
			assert.Equal(t, c.want, asked)
			assert.False(t, asked.giveWay(c.said), "it gives way only once to %v", c.said)
		}
	}
}
