package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

func TestAModelGetsAllOfAResultThatItCanUse(t *testing.T) {
	withEachAPI(t, func(t *testing.T, h hosting) {
		for model, images := range map[string]int{"small": 2, "blind": 0, "terse": 2} {
			h.apply("agents: [{name: clerk, model: " + model + "}]")
			script := h.model.Script(
				modeltest.Calling(`shop__get_order {"act":"show all"}`, `shop__send_mail {"act":"show all"}`),
			)
			id := h.plain.startRun("clerk", script)
			h.owner.sign(h.cards(1)[0])
			assert.Positive(t, h.until(id, hosted.Done).Used.Tokens, model)
			heard := h.model.Last(script)
			require.Len(t, heard.Results, 2)
			assert.Equal(t, images, heard.Images, model)
			for _, result := range heard.Results {
				assert.Contains(
					t,
					result,
					strings.Repeat(
						"x",
						6000,
					)+"\n[Image 1 of this result]\n[The resource shop://terms:]\nNo refunds\n"+`{"total":7}`,
				)
				assert.Equal(t, images == 0, strings.Contains(result, "images are left out"))
			}
		}
	})
}

func TestAnOverloadIsTriedAgainAndAnOddEndingIsNot(t *testing.T) {
	withEachAPI(t, func(t *testing.T, h hosting) {
		assert.Equal(
			t,
			"Hello",
			h.until(h.run(modeltest.Turn{Text: "Hello", Fault: "overloaded midway"}), hosted.Done).Answer,
		)
		odd := h.run(modeltest.Turn{Calls: []string{"shop__get_order {}"}, Fault: "odd ending"})
		assert.Contains(t, h.until(odd, hosted.Failed).Why, `the reason "odd"`)
		assert.Empty(t, h.shop.calls())
	})
}

func TestSchemasThatAProviderWouldRefuse(t *testing.T) {
	s := newDeployment(t)
	s.shop.offer(
		"list_orders",
		"",
		`{"type":"object","anyOf":[{"properties":{"filter[id]":{"type":"integer"}},"required":["filter[id]"]},{"required":["all"]}]}`,
	)
	s.serve()
	h := host(s, "anthropic")
	h.until(
		h.run(modeltest.Calling(`shop__list_orders {"filter_id_`+secret.Hash("filter[id]")[:6]+`":1}`)),
		hosted.Done,
	)
	assert.Equal(t, []string{`list_orders {"filter[id]":1}`}, h.shop.calls())
}

func TestAnAgentsPageWarnsOfTooManyTools(t *testing.T) {
	s := newDeployment(t)
	for i := range 128 {
		s.shop.offer(fmt.Sprint("get_", i), "", `{"type":"object"}`)
	}
	s.serve()
	h := host(s, "openai")
	assert.Contains(t, h.until(h.run(), hosted.Failed).Why, "Limit the agent")
	assert.Contains(
		t, h.visitor("editor").open("/agent?name=clerk").text(".callout"), "refuse a run with more than 128",
	)
}
