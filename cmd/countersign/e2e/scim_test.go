package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// directory is an identity provider's SCIM client.
type directory struct{ client }

func (s *site) directory() directory {
	return directory{
		client{
			t:   s.t,
			url: &s.url,
			key: s.visitor("owner").open("/settings/sign-in").submit("#scim form").text("#token pre"),
		},
	}
}

func (d directory) do(method, path, body string, status int) exact.Value {
	d.t.Helper()
	answer, _ := d.try(method, "/scim/v2"+path, body) // which cannot read it as a reply of the API
	value, _ := exact.Parse([]byte(answer.want(d.t, status).body))
	return value
}

func (d directory) patch(path, operations string, status int) exact.Value {
	d.t.Helper()
	return d.do(
		http.MethodPatch,
		path,
		`{"schemas":["urn:ietf:params:scim:api:messages:2.0:PatchOp"],"Operations":[`+operations+`]}`,
		status,
	)
}

func (d directory) find(kind, filter string) []exact.Value {
	d.t.Helper()
	return d.do(http.MethodGet, kind+"?filter="+url.QueryEscape(filter), "", http.StatusOK).At("Resources").Items
}

func (d directory) idOf(person string) string {
	d.t.Helper()
	found := d.find("/Users", `userName eq "`+strings.ToUpper(person)+`@example.com"`)
	require.Len(d.t, found, 1)
	return found[0].At("id").Text
}

const aUser, aGroup = `{"schemas":["urn:ietf:params:scim:schemas:core:2.0:User"],`, `{"schemas":["urn:ietf:params:scim:schemas:core:2.0:Group"],`

func TestSCIMAsEntraAndOktaSpeakIt(t *testing.T) {
	s := newSite(t)
	d := s.directory()
	directory{s.owner}.do(http.MethodGet, "/Users", "", http.StatusUnauthorized)
	d.do(http.MethodGet, "/ServiceProviderConfig", "", http.StatusOK)
	assert.Empty(t, d.find("/Users", `userName eq "9950b140-90a0"`))

	entra := aUser + `"userName":"a.n@tenant.onmicrosoft.com","externalId":"an","active":"True","displayName":"A. N.","roles":[{"value":"owner"}],
		"emails":[{"primary":true,"type":"work","value":"AN@example.com"}],"name":{"givenName":"A","familyName":"N"},
		"urn:ietf:params:scim:schemas:extension:enterprise:2.0:User":{"department":"Sales"}}`
	user := "/Users/" + d.do(http.MethodPost, "/Users?aadOptscim062020", entra, http.StatusCreated).At("id").Text
	d.do(http.MethodPost, "/Users/", entra, http.StatusConflict)
	assert.Len(t, d.find("/Users", `externalId eq "an"`), 1)
	assert.Len(t, d.find("/Users", `emails[type eq "work"].value eq "an@example.com"`), 1)
	assert.Equal(t, domain.RoleMember, s.Workspace.Cached().People["an@example.com"].Role)

	for _, spelling := range []string{
		`{"op":"Replace","path":"active","value":"False"},{"op":"Add","path":"urn:ietf:params:scim:schemas:extension:enterprise:2.0:User:manager","value":"x"}`,
		`{"op":"replace","value":{"active":false,"custom":1}}`,
		`{"op":"Add","path":"Active","value":false}`,
		`{"op":"replace","path":"urn:ietf:params:scim:schemas:core:2.0:User:active","value":"false"}`,
	} {
		assert.Equal(t, "false", d.patch(user, spelling, http.StatusOK).At("active").Text, spelling)
		assert.Equal(
			t,
			"true",
			d.patch(user, `{"op":"replace","path":"active","value":true}`, http.StatusOK).At("active").Text,
		)
	}
	d.patch(user, `{"op":"Replace","path":"title","value":"Clerk"}`, http.StatusOK)
	assert.Equal(
		t,
		"M",
		d.patch(user, `{"op":"replace","value":{"name.familyName":"M"}}`, http.StatusOK).At("name", "familyName").Text,
	)
	assert.Equal(
		t,
		"false",
		d.do(http.MethodPut, user, aUser+`"userName":"an@example.com","active":false}`, http.StatusOK).
			At("active").
			Text,
	)

	editor, member := d.idOf("editor"), d.idOf("member")
	group := "/Groups/" + d.do(http.MethodPost, "/Groups", aGroup+`"displayName":"Finance","members":[{"value":"`+editor+`"}]}`, http.StatusCreated).
		At("id").
		Text
	for _, step := range []struct {
		operation string
		members   int
	}{
		{`{"op":"Add","path":"members","value":[{"$ref":null,"value":"` + member + `"}]}`, 2},
		{`{"op":"replace","value":{"id":"x","displayName":"Money people"}}`, 2},
		{`{"op":"Remove","path":"members","value":[{"value":"` + editor + `"}]}`, 1},
		{`{"op":"remove","path":"members[value eq \"` + editor + `\"]"}`, 1},
		{`{"op":"remove","path":"members[value eq \"` + member + `\"]"}`, 0},
		{`{"op":"replace","path":"members","value":[{"value":"` + editor + `"}]}`, 1},
	} {
		assert.Len(t, d.patch(group, step.operation, http.StatusOK).At("members").Items, step.members, step.operation)
	}
	assert.Len(t, d.find("/Groups", `displayName eq "Money people"`), 1)

	s.apply("settings: {money_signers: [{who: 'group:Finance'}]}")
	join := `{"op":"add","path":"members","value":[{"value":"` + member + `"}]}`
	assert.Contains(t, d.patch(group, join, http.StatusForbidden).At("detail").Text, "only the owner")
	s.apply("groups: [{name: Finance, from_sso: Money people}]")
	d.patch(group, join, http.StatusOK)
	d.do(http.MethodDelete, group, "", http.StatusNoContent)
	d.do(http.MethodGet, group, "", http.StatusNotFound)
	assert.False(t, s.Workspace.Cached().SignsMoney("member@example.com"))
	d.do(http.MethodDelete, user, "", http.StatusNoContent)
	d.do(http.MethodGet, user, "", http.StatusNotFound)
	d.do(http.MethodDelete, "/Users/"+d.idOf("owner"), "", http.StatusBadRequest)
	assert.Empty(t, s.apply(s.command("export").succeeded(t).out))
}

//countersign:race
func TestDeactivatingEndsEveryWayInOnEveryReplica(t *testing.T) {
	s := newSite(t)
	d, phone, slack := s.directory(), s.phone("admin"), s.inSlack("admin")
	browser, key := s.visitor("admin"), s.key("admin", "--decide")
	s.clerk.hold("shop.send_mail", `{}`)
	inTelegram, inSlack := phone.Sees("send mail").Buttons[signMail], slack.Sees("send mail")

	other := directory{d.at(s.startReplica(0))}
	for _, active := range []string{"false", "true"} { // and being made active again brings none of them back
		other.patch("/Users/"+d.idOf("admin"), `{"op":"replace","value":{"active":`+active+`}}`, http.StatusOK)
		assert.Contains(t, browser.open("/approvals").path, "/sign-in")
		key.send(http.MethodGet, "/api/v1/requests", "").want(t, http.StatusUnauthorized)
		assert.Contains(t, phone.Press(inTelegram), "not linked")
	}
	slack.Press(inSlack, signMail)
	slack.Sees("not linked")
	assert.Empty(t, s.shop.calls())
}

func TestAnAddressThatChangesOrPassesOn(t *testing.T) {
	s := newSite(t)
	d := s.directory()
	s.apply("people: [{email: renamed@example.com, role: editor}]")
	editor := "/Users/" + d.idOf("editor")
	moved := d.patch(
		editor,
		`{"op":"Replace","path":"emails[type eq \"work\"].value","value":"Renamed@example.com"}`,
		http.StatusOK,
	)
	assert.Equal(t, "renamed@example.com", moved.At("emails").Items[0].At("value").Text)
	d.patch(editor, `{"op":"replace","path":"active","value":false}`, http.StatusOK)
	assert.False(t, s.current().People["renamed@example.com"].Active, "both of their accounts end")

	s.visitor("admin")
	d.do(http.MethodDelete, "/Users/"+d.idOf("admin"), "", http.StatusNoContent)
	d.do(http.MethodPost, "/Users", aUser+`"userName":"admin@example.com"}`, http.StatusCreated)
	assert.Equal(t, domain.RoleMember, s.current().People["admin@example.com"].Role)
	assert.Equal(t, "/sign-in", s.stranger().signIn("admin@example.com", password).path, "the old password has gone")
}
