package handlers

import (
	"errors"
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
	"github.com/countersign/countersign/views"
)

const usualHeader = "Authorization"

// Attach tests a connector's URL, asks the two questions, and attaches it once they are answered.
func (p Pages) Attach(v Visit) error {
	var tested bool
	var tools []domain.Tool
	view := func(f views.Form) templ.Component { return views.Attach(f, tested, tools) }
	// After a sign-in, the address says to which server.
	values := fields("header", usualHeader, "name", v.QueryParam("name"), "url", v.QueryParam("url"), "tested", v.QueryParam("url"), "grant", v.QueryParam("grant"))
	return p.edit(v, editor{values: values, view: view, save: func(in *typed) error {
		// The header travels sealed between the steps, so that it is typed once and never shown.
		before := domain.Endpoint{URL: in.Get("tested"), Headers: secret.Sealed(in.Get("sealed")), Grant: domain.GrantID(domain.Storable(in.Get("grant")))}
		endpoint := p.readEndpoint(in, before)
		if in.err == nil {
			maps.Copy(in.Values, url.Values{"sealed": {string(endpoint.Headers)}, "tested": {endpoint.URL}, "grant": {string(endpoint.Grant)}, "secret": nil})
		}
		module := domain.NewModule(read(in, "name", workspace.ParseModuleName))
		in.fail("name", workspace.CheckFree(domain.NounModule, v.Workspace.Modules, module.Name))
		endpoint.Typed = true
		if module.Endpoint = endpoint; in.err != nil {
			return in.err
		}
		if in.on("sign_in") {
			return domain.InField("url", p.beginSignIn(v, module))
		}
		offered, err := p.Connectors.Probe(v.ctx(), module)
		if err != nil {
			return domain.InField("url", err)
		}
		if tested, tools = true, guessed(offered); before.URL != module.URL || !in.Has("asked") {
			in.Del("money")
			in.Del("strangers")
			return p.show(v, http.StatusOK, view(views.Form{Values: in.Values}))
		}
		if in.answer("money") {
			module.Sensitivity = domain.SensitiveMoney
		}
		module.Trusted = !in.answer("strangers")
		return p.saveModule(v, in, module, offered)
	}})
}

func guessed(offered map[domain.ToolName]domain.Definition) (tools []domain.Tool) {
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		tools = append(tools, domain.Tool{Name: name, Class: policy.Guess(name.Short(), offered[name].Hints(), "")})
	}
	return tools
}

func (in *typed) answer(question string) (yes bool) {
	if !in.on(question) && in.Get(question) != "no" {
		in.fail(question, errors.New("this question needs an answer"))
	}
	return in.on(question)
}

// readEndpoint keeps the header that there was, unless it would go to another server.
func (p Pages) readEndpoint(in *typed, before domain.Endpoint) domain.Endpoint {
	endpoint := domain.Endpoint{URL: read(in, "url", workspace.ParseURL), Headers: before.Headers}
	if origin := originOf(endpoint.URL); origin == p.PublicURL || origin != "" && origin == p.Passkeys.Origin() {
		in.fail("url", errors.New("that is Countersign's own address, which is for agents to connect to"))
	}
	if endpoint.URL == before.URL {
		endpoint.Grant = before.Grant
	}
	switch {
	case strings.TrimSpace(in.Get("secret")) != "":
		endpoint.Headers = read(in, "header", func(name string) (secret.Sealed, error) { return p.Workspace.SealHeader(name, in.Get("secret")) })
	case in.on("no_header"):
		endpoint.Headers = ""
	case before.Headers != "" && originOf(before.URL) != originOf(endpoint.URL):
		in.fail("secret", errors.New("that URL is another server's, so give the header's value again"))
	}
	return endpoint
}

func originOf(link string) string {
	parsed, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Scheme + "://" + parsed.Host)
}
