package modules

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/openapi"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/modules"
	"github.com/countersign/countersign/views/ui"
)

// AttachAPI reads an OpenAPI document, and attaches the operations that are chosen from it.
func (p Pages) AttachAPI(v page.Visit) error {
	var choice views.Choice
	view := func(f ui.Form) templ.Component { return views.AttachAPI(choice, f) }
	return v.Edit(page.Editor{
		View: view,
		Save: func(in *page.Input) error {
			module := domain.NewModule(page.ReadField(in, "name", workspace.ParseModuleName))
			in.Fail("name", workspace.CheckFree(domain.NounModule, v.Workspace.Modules, module.Name))
			document, isNew, err := p.readDocument(v, in, "")
			if err != nil {
				return err
			}
			if isNew {
				suggestFrom(document, in)
			} else {
				module.Endpoint, _ = p.readNewEndpoint(v, in)
				readAPISettings(in, &module.Endpoint, domain.API{TokenURL: in.Get("token_url")})
			}
			choice = choiceIn(document, domain.API{Base: module.URL}, in)
			if isNew && choice.IsShort() {
				in.Values[views.ChosenField] = choice.Names(views.Operation.IsUsable)
			}
			if isNew || changeTicks(choice, in) {
				return v.Show(http.StatusOK, view(ui.Form{Values: in.Values}))
			}
			module.Typed = true
			module.API.Spec = in.Text("source", 2000)
			module.API.Only = readChosen(choice, in)
			readTwoAnswers(in, &module)
			return p.saveAPI(v, in, module, document)
		},
	})
}

func suggestFrom(document *openapi.Document, in *page.Input) {
	server := document.Server(in.Get("source"))
	in.Set("url", server)
	in.Set("header", cmp.Or(document.KeyHeader(), usualHeader))
	in.Set("token_url", document.TokenURL(server))
}

// readDocument gives the one that has just been sent, or else the one that the form is about.
func (p Pages) readDocument(
	v page.Visit,
	in *page.Input,
	stored domain.DocumentID,
) (_ *openapi.Document, isNew bool, err error) {
	if !in.Has("spec") {
		document, err := p.Workspace.Document(
			v.Ctx(),
			cmp.Or(domain.DocumentID(domain.Storable(in.Get("document"))), stored),
		)
		return document, false, err
	}
	if in.Err != nil {
		return nil, false, in.Err
	}
	source := strings.TrimSpace(in.Get("spec"))
	field := "spec"
	var opened io.ReadCloser
	if upload, about, missing := v.Request().FormFile("upload"); missing == nil {
		opened = upload
		source = about.Filename
		field = "upload"
	} else if _, err = workspace.ParseURL(source); err == nil {
		opened, err = p.Documents.FetchTyped(v.Ctx(), source)
	} else if source == "" {
		err = errors.New("give the document's URL, or choose its file")
	}
	var document *openapi.Document
	if err == nil {
		document, err = openapi.Read(opened)
		_ = opened.Close() // it has only been read
	}
	if in.Fail(field, err); err != nil {
		return nil, false, in.Err
	}
	in.Del("spec")
	in.Set("source", domain.Storable(source))
	in.Set("document", string(document.ID))
	return document, true, p.Workspace.KeepDocument(v.Ctx(), document)
}

// readAPISettings keeps a client secret only as long as it goes to the same server.
func readAPISettings(in *page.Input, endpoint *domain.Endpoint, before domain.API) {
	api := &endpoint.API
	api.IdempotencyHeader = page.ReadIfGiven(in, "idempotency_header", workspace.ParseIdempotencyHeader)
	if endpoint.OAuth.ID == "" {
		api.TokenURL = ""
		api.Audience = ""
		return
	}
	api.TokenURL = page.ReadField(in, "token_url", workspace.ParseURL)
	api.Audience = in.Text("audience", 500)
	hasMoved := workspace.OriginOf(api.TokenURL) != workspace.OriginOf(before.TokenURL)
	if endpoint.OAuth.Secret == "" || hasMoved && in.Get("client_secret") == "" {
		in.Fail("client_secret", errors.New("give the client secret for this token URL"))
	}
}

func (p Pages) saveAPI(v page.Visit, in *page.Input, module domain.Module, document *openapi.Document) error {
	if in.Err != nil {
		return in.Err
	}
	if module.URL != v.Workspace.Modules[module.Name].URL {
		module.Variables = ""
	}
	tools, err := workspace.DescribeAPI(&module, document, p.Workspace.Secrets())
	if err != nil {
		return err
	}
	return p.saveModule(v, in, module, tools.Offered)
}
