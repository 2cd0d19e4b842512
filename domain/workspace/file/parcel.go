package file

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/workspace"
)

// Parcel is some files with all that they refer to, for a server that applies them for a key.
type Parcel struct {
	Files     []Text            `json:"files"`
	Variables map[string]string `json:"variables,omitempty"`
	Documents Documents         `json:"documents,omitempty"`
	DryRun    bool              `json:"dry_run,omitempty"`
	Check     bool              `json:"check,omitempty"`
	Prune     bool              `json:"prune,omitempty"`
}

// Text is a file.
type Text struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Documents are OpenAPI documents, by their spec.
type Documents map[string]Document

// Document is one, or why it could not be read.
type Document struct {
	Bytes   []byte `json:"base64,omitempty"`
	Trouble string `json:"trouble,omitempty"`
}

func (d Documents) open(source string) (io.ReadCloser, error) {
	document, sent := d[source]
	if !sent || document.Trouble != "" {
		return nil, errors.New(cmp.Or(document.Trouble, "it was not sent with the file"))
	}
	return io.NopCloser(bytes.NewReader(document.Bytes)), nil
}

// Text gives a file that has none on top of it as it was read.
func (f *File) Text() Text { return Text{f.name, f.text} }

// Layered lays each file over those before it.
func Layered(texts []Text) (all *File, err error) {
	if len(texts) == 0 {
		return nil, domain.Errorf(domain.CodeInvalid, "There is no file to apply.")
	}
	for _, text := range texts {
		one, err := Read(text.Name, strings.NewReader(text.Text))
		switch {
		case err != nil:
			return nil, err
		case all == nil:
			all = one
		default:
			all = all.Overlaid(one)
		}
	}
	return all, nil
}

// Pack reads the variables and the documents that some files name, and no others.
func Pack(ctx context.Context, texts []Text, options ApplyOptions) (Parcel, error) {
	parcel := Parcel{texts, map[string]string{}, Documents{}, options.DryRun, options.Check, options.Prune}
	f, err := Layered(texts)
	if err != nil {
		return parcel, err
	}
	f.root.eachText(func(text string) {
		for _, parts := range workspace.VariablePattern.FindAllStringSubmatch(text, -1) {
			if value, set := options.LookupEnv(parts[1]); set {
				parcel.Variables[parts[1]] = value
			}
		}
	})
	for _, written := range f.namedSpecs() {
		var document Document
		source, opened, err := f.openSpec(ctx, written, options)
		if err == nil {
			document.Bytes, err = io.ReadAll(io.LimitReader(opened, MaxParcelBytes))
			err = errors.Join(err, opened.Close())
		}
		if err != nil {
			document = Document{Trouble: err.Error()}
		}
		parcel.Documents[source] = document
	}
	return parcel, nil
}

// MaxParcelBytes is the limit of a parcel, as JSON.
const MaxParcelBytes = 64 << 20

func (n node) eachText(do func(string)) {
	do(n.text)
	for _, item := range n.items {
		item.eachText(do)
	}
}

// Apply applies it for a key.
func (p Parcel) Apply(ctx context.Context, to *workspace.Service, key domain.Actor) (Applied, error) {
	if _, err := to.For(ctx, key, domain.RightToApply); err != nil {
		return Applied{}, err
	}
	f, err := Layered(p.Files)
	if err != nil {
		return Applied{}, err
	}
	return f.Apply(ctx, to, ApplyOptions{
		DryRun:    p.DryRun,
		Check:     p.Check,
		Prune:     p.Prune,
		LookupEnv: func(name string) (string, bool) { value, set := p.Variables[name]; return value, set },
		Key:       &key,
		Documents: p.Documents,
	})
}

// distrustNewURLs holds those from a key to the networks that a browser's may reach,
// and keeps the secrets that are stored from following them.
func (m *merger) distrustNewURLs(before *domain.Workspace) {
	for name, module := range m.draft.Modules {
		was := before.Modules[name]
		if module.URL == "" ||
			module.URL == was.URL && module.Variables == was.Variables && module.API.TokenURL == was.API.TokenURL {
			continue
		}
		module.Typed = true
		m.draft.Modules[name] = module
		e, _ := m.source(domain.NounModule, string(name))
		if module.Headers != "" && !e.gives("headers") || module.OAuth.Secret != "" && !e.gives("client_secret") {
			m.add(e.line, "with a key, a new URL needs its headers and its client_secret in the file too")
		}
	}
	for name, model := range m.draft.Models {
		if was := before.Models[name]; model.URL == was.URL && model.API == was.API {
			continue
		}
		model.Typed = true
		m.draft.Models[name] = model
		if e, _ := m.source(domain.NounModel, string(name)); model.Key != "" && !e.has("key") {
			m.add(e.line, "with a key, a model's new URL or API needs its key in the file too")
		}
	}
}

// gives reports whether a mapping, or one within it, has a key.
func (n node) gives(key string) bool {
	return n.kind == exact.Object &&
		slices.ContainsFunc(n.items, func(member node) bool { return member.key == key || member.gives(key) })
}
