package handlers

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// ModelList lists the model connections.
func (p SettingsPages) ModelList(v Visit) error { return v.show(http.StatusOK, views.Models()) }

// NewModel adds one.
func (p SettingsPages) NewModel(v Visit) error {
	return p.editModel(v, domain.Model{API: domain.APIAnthropic}, workspace.AsNew)
}

// Model changes one.
func (p SettingsPages) Model(v Visit) error {
	model, err := named(v, domain.NounModel, v.Workspace.Models)
	if err != nil {
		return err
	}
	return p.editModel(v, model, workspace.ETagOf(model))
}

func (p SettingsPages) editModel(v Visit, stored domain.Model, etag workspace.ETag) error {
	view := func(f views.Form) templ.Component { return views.Model(stored, f, false, nil) }
	return v.edit(editor{values: modelFields(stored), etag: etag, view: view, save: func(in *Input) error {
		model := p.readModel(in, stored)
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.SaveModel(v.ctx(), v.actor(), in.seen(), model); err != nil {
			return err
		}
		if in.on("test") {
			return p.testModel(v, model.Name)
		}
		return v.goToDone(views.Saved, "/models")
	}})
}

func modelFields(model domain.Model) url.Values {
	return formValues("api", string(model.API), "url", model.URL)
}

// readModel keeps the key that there was, unless it would go to another server.
func (p SettingsPages) readModel(in *Input, stored domain.Model) domain.Model {
	model := stored
	if model.Name == "" {
		model.Name = readField(in, "name", workspace.ParseName[domain.ModelName])
	}
	model.API, model.URL = readField(in, "api", domain.ParseModelAPI), readIfGiven(in, "url", workspace.ParseURL)
	switch key := strings.TrimSpace(in.Get("secret")); {
	case model.API == domain.APICompatible && model.URL == "":
		in.fail("url", errors.New("give the server's URL"))
	case key != "":
		model.Key = p.Workspace.SealModelKey(key)
	case stored.Key != "" && (originOf(stored.URL) != originOf(model.URL) || model.URL == "" && model.API != stored.API):
		in.fail("secret", errors.New("that is another server, so give its key"))
	}
	return model
}

// testModel shows a connection that has just been saved, with how its test went.
func (p SettingsPages) testModel(v Visit, name domain.ModelName) error {
	saved, err := p.Workspace.Fresh(v.ctx())
	if err != nil {
		return err
	}
	model := saved.Models[name]
	form := views.Form{Values: modelFields(model)}
	maps.Copy(form.Values, editor{values: form.Values, etag: workspace.ETagOf(model)}.origin())
	names, err := p.Models.Models(v.ctx(), model)
	if err != nil {
		form.Failed.Message = "It is saved, and the test failed: " + err.Error()
	}
	return v.show(http.StatusOK, views.Model(model, form, err == nil, names))
}

// RemoveModel says what that affects, and then does it.
func (p SettingsPages) RemoveModel(v Visit) error {
	name := domain.ModelName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.ModelRemoval(name), views.Removal{What: "the connection " + string(name), Section: "/settings", Back: views.About("/model", name)}, nil)
}
