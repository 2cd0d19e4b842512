package file

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/openapi"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// This file reads a module's openapi. Its document is read beforehand, since a change holds the workspace's lock.

// spec is a module's document, or why it could not be read.
type spec struct {
	document *openapi.Document
	url      string // that it came from, if any
	err      error
	isStored bool // it stands in for one that could not be read, or was not named
}

func isURL(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

// namedSpecs gives each OpenAPI connector's spec, as it is written.
func (f *File) namedSpecs() map[domain.ModuleName]node {
	named := map[domain.ModuleName]node{}
	modules, _ := f.root.child("modules")
	for _, module := range modules.items {
		name, _ := module.child("name")
		if api, given := module.child("openapi"); given && api.kind == exact.Object {
			source, _ := api.child("spec")
			parsed, _ := workspace.ParseModuleName(name.text) // the merger says what is wrong with it
			source.text = strings.TrimSpace(source.text)
			named[parsed] = source
		}
	}
	return named
}

// readSpecs stores the documents that it reads, unless the run is dry.
func (f *File) readSpecs(
	ctx context.Context,
	to *workspace.Service,
	options ApplyOptions,
) (map[domain.ModuleName]spec, error) {
	specs := map[domain.ModuleName]spec{}
	for name, source := range f.namedSpecs() {
		snapshot, err := to.Fresh(ctx)
		if err != nil {
			return nil, err
		}
		module := snapshot.Modules[name]
		read := f.readSpec(ctx, source, options)
		isSame := slices.Contains([]string{"", module.API.Spec, workspace.WithoutSecrets(module).API.Spec}, source.text)
		_, isBroken := errors.AsType[brokenSpec](read.err)
		switch {
		case read.err != nil && !isBroken && isSame && module.IsAPI(): // so that an export can be applied anywhere
			read.isStored = true
			read.document, err = to.Document(ctx, module.API.Document)
		case read.err == nil && !options.DryRun:
			err = to.KeepDocument(ctx, read.document)
		}
		if err != nil {
			return nil, err
		}
		specs[name] = read
	}
	return specs, nil
}

// brokenSpec is one that is there, and is no document.
type brokenSpec struct{ error }

func (f *File) readSpec(ctx context.Context, written node, options ApplyOptions) (read spec) {
	source, opened, err := f.openSpec(ctx, written, options)
	if err != nil {
		return spec{err: err}
	}
	defer func() { _ = opened.Close() }() // it has only been read
	if isURL(source) {
		read.url = source
	}
	read.document, err = openapi.Read(opened)
	if err != nil {
		read.err = brokenSpec{err}
	}
	return read
}

func (f *File) openSpec(
	ctx context.Context,
	written node,
	options ApplyOptions,
) (source string, opened io.ReadCloser, err error) {
	source, err = (&merger{options: options}).filled(written.text)
	namedIn, _ := place(f.name, f.layers, written.line)
	switch {
	case err != nil:
	case source == "":
		err = errors.New("none is named")
	case options.Key != nil:
		opened, err = options.Documents.open(source)
	case isURL(source) && options.Fetch == nil:
		err = errors.New("a URL is not fetched here")
	case isURL(source):
		opened, err = options.Fetch(ctx, source)
	case filepath.IsAbs(source):
		opened, err = os.Open(source)
	default:
		opened, err = os.Open(filepath.Join(filepath.Dir(namedIn), source))
	}
	return source, opened, err
}

// localSpecs is for a test, which has no server and fetches nothing.
func (f *File) localSpecs() map[domain.ModuleName]spec {
	specs := map[domain.ModuleName]spec{}
	for name, source := range f.namedSpecs() {
		specs[name] = f.readSpec(context.Background(), source, ApplyOptions{LookupEnv: os.LookupEnv})
	}
	return specs
}

func (m *merger) mergeAPI(of entry, module *domain.Module) {
	n, given := of.child("openapi")
	switch {
	case !given:
		return
	case of.has("mcp"):
		m.add(n.line, "a module has either mcp or openapi")
		return
	case n.kind == exact.Null && !n.blank():
		module.Endpoint = domain.Endpoint{}
		unpin(m.draft, module.Name)
		return
	}
	e := of.entry("openapi", "spec", "url", "headers", "only", "idempotency_header", "oauth")
	before := module.Endpoint
	if !module.IsAPI() {
		module.Endpoint = domain.Endpoint{}
	}
	found := m.specFor(e, module)
	m.readAPIsURL(e, module, before, found)
	m.readSecrets(e, "headers", &module.Headers, workspace.CheckHeader)
	if only, given := e.child("only"); given && only.kind == exact.Null && !only.blank() {
		module.API.Only = nil
	} else if given && len(only.items) == 0 && only.kind == exact.List {
		m.add(only.line, "only names no operation: to have all of them, write only: null")
	} else if given {
		module.API.Only = readOneOrMany(e, "only")
	}
	readOrClear(e, "idempotency_header", &module.API.IdempotencyHeader, workspace.ParseIdempotencyHeader)
	m.readClientCredentials(e, module, found)
	if found.document == nil {
		module.API.Document = cmp.Or(module.API.Document, "unread") // only a test goes on without it
		return
	}
	tools, err := workspace.DescribeAPI(module, found.document, m.key())
	if m.check(e.lineOf("only"), err) {
		m.warnOfLeftOut(e, tools.LeftOut)
		m.draft.Modules[module.Name] = *module
		workspace.PinAPI(m.draft, module.Name, tools)
	}
}

func (m *merger) specFor(e entry, module *domain.Module) spec {
	found := m.options.specs[module.Name]
	switch line := e.lineOf("spec"); {
	case found.isStored && e.has("spec"):
		m.warn(line, "spec cannot be read, so the stored document stays: %v", found.err)
		return found
	case found.isStored:
	case !e.has("spec"):
		m.add(e.line, "openapi needs a spec: a file, or a URL")
	case found.err != nil && m.testing():
		m.warn(line, "spec cannot be read, so tools are guessed by their names alone: %v", found.err)
	case found.err != nil:
		m.add(line, "spec: %v", found.err)
	}
	read(e, "spec", &module.API.Spec, parseText)
	return found
}

// readAPIsURL takes the document's word only once, so that a later one cannot send the credentials elsewhere.
func (m *merger) readAPIsURL(e entry, module *domain.Module, before domain.Endpoint, found spec) {
	var server string
	if found.document != nil {
		server = found.document.Server(found.url)
	}
	if read(e, "url", &module.URL, parseURLWithVariables) {
		m.putSecretsBack(module, before)
		m.readVariables(e, &module.Endpoint, before)
	}
	module.URL = cmp.Or(module.URL, server)
	if module.URL != before.URL || module.Variables != before.Variables {
		module.Typed = false
	}
	variables, _ := m.key().Open(module.Variables) // they have just been sealed
	given, _ := url.Parse(workspace.Filled(module.URL, variables))
	usual, _ := url.Parse(server)
	switch {
	case module.URL == "" && found.document != nil && !e.has("url"):
		m.add(e.line, "openapi needs a url, since its document names no server")
	case !m.testing() && given != nil && strings.Trim(given.Path, "/") == "" && usual.Path != "":
		m.warn(
			e.lineOf("url"),
			"the document's own server ends in %s, and this url does not: paths are added to it as it is",
			usual.Path,
		)
	}
}

func (m *merger) readClientCredentials(of entry, module *domain.Module, found spec) {
	n, given := of.child("oauth")
	if !given {
		return
	}
	api := &module.API
	if n.kind == exact.Null {
		module.OAuth = domain.OAuthClient{}
		api.TokenURL = ""
		api.Audience = ""
		return
	}
	e := of.entry("oauth", "token_url", "client_id", "client_secret", "scopes", "audience")
	before := api.TokenURL
	read(e, "token_url", &api.TokenURL, m.expand)
	readOrClear(e, "audience", &api.Audience, m.expand)
	if api.TokenURL == "" && found.document != nil {
		api.TokenURL = found.document.TokenURL(module.URL)
	}
	if api.TokenURL != before {
		module.OAuth.Secret = "" // it was for another server
	}
	m.readOAuthFields(e, &module.OAuth)
	switch _, err := workspace.ParseURL(api.TokenURL); {
	case m.testing():
	case api.TokenURL == "":
		m.add(e.line, "oauth needs a token_url, since the document names none")
	case err != nil:
		m.add(e.lineOf("token_url"), "token_url: %v", err)
	case module.OAuth.ID == "" || module.OAuth.Secret == "":
		m.add(e.line, "oauth needs a client_id and a client_secret")
	}
}

func (m *merger) warnOfLeftOut(e entry, leftOut []domain.LeftOut) {
	const most = 20
	for _, o := range leftOut[:min(most, len(leftOut))] {
		m.warn(e.line, "the operation %q cannot be used: %s", o.Name, domain.Visible(o.Why))
	}
	if len(leftOut) > most {
		m.warn(e.line, "nor can %d more, which the module's Operations tab lists", len(leftOut)-most)
	}
}

// key opens nothing in a test, which has no secrets.
func (m *merger) key() secret.Key {
	if m.testing() {
		return secret.Key{}
	}
	return *m.secrets
}

func exportAPI(e domain.Endpoint) exact.Value {
	entry := jsonOf(e.API).Only("spec", "only", "idempotency_header").With("url", exact.Text(e.URL))
	if e.API.TokenURL == "" {
		return entry
	}
	client := jsonOf(e.API).Only("token_url", "audience")
	client.Fields = append(client.Fields, jsonOf(e.OAuth).Without("client_secret").Fields...)
	return entry.With("oauth", client)
}
