package modules

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/domain/workspace/file"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/modules"
	"github.com/countersign/countersign/views/ui"
)

const usualHeader = "Authorization"

// Attach tests a connector's URL, asks the two questions, and attaches it once they are answered.
func (p Pages) Attach(v page.Visit) error {
	var tested bool
	var found views.Found
	view := func(f ui.Form) templ.Component { return found.Attach(f, tested) }
	// After a sign-in, the address says to which server.
	values := page.FormValues("header", usualHeader, "tested", v.QueryParam("url"))
	for _, name := range []string{"name", "url", "grant", "client_id", "sealed_client", "scopes"} {
		maps.Copy(values, page.FormValues(name, v.QueryParam(name)))
	}
	return v.Edit(page.Editor{
		Values: values,
		View:   view,
		Save: func(in *page.Input) error {
			endpoint, isAsTested := p.readNewEndpoint(v, in)
			module := domain.NewModule(page.ReadField(in, "name", workspace.ParseModuleName))
			in.Fail("name", workspace.CheckFree(domain.NounModule, v.Workspace.Modules, module.Name))
			endpoint.Typed = true
			module.Endpoint = endpoint
			if in.Err != nil {
				return in.Err
			}
			if in.On("sign_in") {
				return domain.InField("url", p.beginSignIn(v, module))
			}
			offered, leftOut, err := p.Connectors.Examine(v.Ctx(), module)
			if err != nil {
				return domain.InField("url", err)
			}
			tested = true
			found = (views.Found{Tools: guessed(offered), LeftOut: leftOut})
			if !isAsTested || !in.Has("asked") {
				in.Del("money")
				in.Del("strangers")
				return v.Show(http.StatusOK, view(ui.Form{Values: in.Values}))
			}
			readTwoAnswers(in, &module)
			return p.saveModule(v, in, module, offered)
		},
	})
}

// readNewEndpoint has the secrets travel sealed between the steps, so that they are typed once and never shown.
func (p Pages) readNewEndpoint(v page.Visit, in *page.Input) (endpoint domain.Endpoint, isAsTested bool) {
	before := domain.Endpoint{
		URL:     in.Get("tested"),
		Headers: secret.Sealed(in.Get("sealed")),
		Grant:   domain.GrantID(domain.Storable(in.Get("grant"))),
	}
	before.OAuth = domain.OAuthClient{
		ID:     in.Text("client_id", 500),
		Secret: secret.Sealed(domain.Storable(in.Get("sealed_client"))),
	}
	if strings.TrimSpace(in.Get("secret")) != "" { // this form has only one
		before.Headers = ""
	}
	endpoint = p.readEndpoint(v, in, before)
	if in.Err == nil {
		maps.Copy(in.Values, url.Values{
			"sealed":        {string(endpoint.Headers)},
			"tested":        {endpoint.URL},
			"grant":         {string(endpoint.Grant)},
			"secret":        nil,
			"sealed_client": {string(endpoint.OAuth.Secret)},
			"client_secret": nil,
		})
	}
	return endpoint, before.URL == endpoint.URL
}

func readTwoAnswers(in *page.Input, module *domain.Module) {
	if readAnswer(in, "money") {
		module.Sensitivity = domain.SensitiveMoney
	}
	module.Trusted = !readAnswer(in, "strangers")
}

func guessed(offered map[domain.ToolName]domain.Definition) (tools []domain.Tool) {
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		if _, isFeature := name.Feature(); !isFeature {
			tool := domain.Tool{Name: name, Pinned: offered[name]}
			tool.Class = policy.GuessOf(tool, "").Class
			tools = append(tools, tool)
		}
	}
	return tools
}

func readAnswer(in *page.Input, question string) (yes bool) {
	if !in.On(question) && in.Get(question) != "no" {
		in.Fail(question, errors.New("this question needs an answer"))
	}
	return in.On(question)
}

// readEndpoint keeps the secrets that there were, unless they would go to another server.
func (p Pages) readEndpoint(v page.Visit, in *page.Input, before domain.Endpoint) domain.Endpoint {
	endpoint := before
	if !workspace.HasVariables(before.URL) || strings.TrimSpace(in.Get("url")) != before.URL {
		endpoint.URL = page.ReadField(in, "url", workspace.ParseURL)
	}
	origin := workspace.OriginOf(endpoint.URL)
	if origin == v.Site.PublicURL || origin != "" && origin == v.Site.PasskeyOrigin {
		in.Fail("url", errors.New("that is Countersign's own address, which is for agents to connect to"))
	}
	if endpoint.URL != before.URL {
		endpoint.Grant = ""
	}
	moved := endpoint.URL != before.URL &&
		(workspace.OriginOf(before.URL) != workspace.OriginOf(endpoint.URL) || workspace.OriginOf(before.URL) == "")
	endpoint.OAuth = p.readOAuthClient(in, before.OAuth, moved)
	endpoint.Headers = p.readHeaders(in, before.Headers, moved)
	return endpoint
}

// readHeaders changes only those that the form names.
func (p Pages) readHeaders(in *page.Input, headers secret.Sealed, moved bool) secret.Sealed {
	if in.On("no_header") {
		headers = ""
	}
	for _, name := range in.Values[views.DropHeaderField] {
		headers, _ = p.Workspace.WithHeader(headers, name, "") // a name that is none removes nothing
	}
	untouched := headers
	if value := in.Get("secret"); strings.TrimSpace(value) != "" {
		untouched, _ = p.Workspace.WithHeader(headers, in.Get("header"), "")
		headers = page.ReadField(
			in,
			"header",
			func(name string) (secret.Sealed, error) { return p.Workspace.WithHeader(headers, name, value) },
		)
	}
	if untouched != "" && moved {
		in.Fail(
			"secret",
			fmt.Errorf(
				"that URL is another server's, so give the header's value again, or remove it: %s",
				strings.Join(p.Workspace.HeaderNames(untouched), ", "),
			),
		)
	}
	return headers
}

func (p Pages) readOAuthClient(in *page.Input, before domain.OAuthClient, moved bool) domain.OAuthClient {
	client := domain.OAuthClient{ID: in.Text("client_id", 500), Scopes: file.ParseScopes(in.Text("scopes", 2000))}
	switch typed := in.Text("client_secret", 2000); {
	case typed != "" && client.ID == "":
		in.Fail("client_id", errors.New("a client secret goes with a client ID"))
	case typed != "":
		client.Secret = p.Workspace.SealSecret(typed)
	case client.ID != before.ID || client.ID == "":
	case moved && before.Secret != "":
		in.Fail("client_secret", errors.New("that URL is another server's, so give the client secret again"))
	default:
		client.Secret = before.Secret
	}
	return client
}
