package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func TestTwoEditsOfOneThingAreMerged(t *testing.T) {
	s := newSite(t)
	s.apply(`agents: [{name: clerk, instructions: "one\ntwo"}]`)
	editor, admin := s.visitor("editor"), s.visitor("admin")
	old := admin.open("/agent?name=clerk")
	editor.open("/agent?name=clerk").save("instructions", "one\r\n  two", "forbidden", "shop.send_mail")
	old.submit(mainForm, "description", "Mine", "forbidden", "shop.get_order").want(http.StatusConflict).save()
	clerk := s.current().Agents["clerk"]
	assert.Equal(t, []string{"one\n  two", "Mine"}, []string{clerk.Instructions, clerk.Description})
	assert.ElementsMatch(t, []domain.ToolName{"shop.send_mail", "shop.get_order"}, clerk.Forbidden)

	s.apply(
		`rules: [{name: small, effect: allow, for: "agent:clerk", tool: shop.edit_product, when: [{arg: amount, op: lte, value: 100}]}]`,
	)
	rule := admin.open("/rules").follow("small")
	s.visitor("owner").open(rule.path).save("value-0", "10")
	clash := rule.submit(mainForm, "value-0", "50").want(http.StatusConflict)
	assert.Equal(t, []string{"1. amount lte 10", "1. amount lte 50"}, clash.all(".clash pre"))
	rule.submit(mainForm, "arg-1", "id", "op-1", "eq", "value-1", "7").want(http.StatusConflict).save()
	assert.Regexp(t, `(?s)value: 10\b.*arg: id`, s.command("export").succeeded(t).out)
}

func TestEachHeaderIsEditedAlone(t *testing.T) {
	s := newSite(t)
	s.apply(`modules: [{name: shop, mcp: {url: "` + s.shop.URL + `", headers: {X-API-Key: one, X-Team: two}}}]`)
	owner := s.visitor("owner")
	headers := func() map[string]string {
		opened, err := s.Secrets.Open(s.current().Modules["shop"].Headers)
		assert.NoError(t, err)
		return opened
	}
	settings := func() page { return owner.open("/module/settings?name=shop") }
	settings().save("secret", "new")
	assert.Equal(t, map[string]string{"X-API-Key": "new", "X-Team": "two"}, headers())
	settings().save("header", "X-Region", "secret", "eu", "drop_header", "X-Team")
	assert.Equal(t, map[string]string{"X-API-Key": "new", "X-Region": "eu"}, headers())
}

func TestExportPrintsNoSecretOfACommand(t *testing.T) {
	s := newSite(t)
	s.apply(
		`modules: [{name: db, mcp: {command: [no-such-server, "postgres://app:hunter2@db.test/shop", --token, s3cr3t-t0ken]}}]`,
	)
	exported := s.command("export").succeeded(t).out
	owner := s.visitor("owner")
	assert.NotRegexp(t, "hunter2|s3cr3t", exported+owner.open("/module?name=db").body+owner.open("/log.jsonl").body)
	assert.Empty(t, s.apply(exported))
	assert.Contains(t, strings.Join(s.current().Modules["db"].Command, " "), "hunter2")
}
