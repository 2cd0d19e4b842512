package hosted

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
)

func TestAnArgumentThatAProviderRefusesIsRenamedThereAndBack(t *testing.T) {
	tool := domain.Tool{
		Name:   "shop.find",
		Pinned: `{"inputSchema":{"type":"object","properties":{"$filter":{"type":"string"},"top":{"type":"integer"}}}}`,
	}
	assert.Contains(t, Setup{API: domain.APIOpenAI, Model: "gpt"}.offerOf(tool).Schema.String(), `"$filter"`)

	for _, setup := range []Setup{{API: domain.APIAnthropic}, {API: domain.APIOpenAI, Model: "gateway/Claude"}} {
		offer := setup.offerOf(tool)
		require.Len(t, offer.Renamed, 1)
		alias := slices.Collect(maps.Keys(offer.Renamed))[0]
		assert.Regexp(t, `^filter_\w+$`, alias)
		assert.NotContains(t, offer.Schema.String(), "$filter")

		setup.Tools = []Offer{offer}
		args := `{"` + alias + `":"new","top":1}`
		assert.JSONEq(t, `{"$filter":"new","top":1}`, setup.withTrueNames(Call{Tool: tool.Name, Args: args}))
		assert.Equal(t, args, setup.withTrueNames(Call{Tool: "shop.other", Args: args}))
		assert.Equal(t, "{broken", setup.withTrueNames(Call{Tool: tool.Name, Args: "{broken"}))
	}
}
