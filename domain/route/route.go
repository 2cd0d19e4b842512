// Package route turns the arguments of an OpenAPI connector's tool into an HTTP request.
// It is pure, so the card shows the very request that is sent. No argument can leave its place in that.
package route

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/countersign/countersign/domain"
)

// Route is how one operation is called. It is a part of its tool's pinned definition.
type Route struct {
	Method     string      `json:"method"`
	Path       string      `json:"path"` // with {names}
	Parameters []Parameter `json:"parameters,omitempty"`
	Body       Body        `json:"body,omitzero"`
	Accept     string      `json:"accept,omitempty"`

	SecretAnswers []string `json:"secret_answers,omitempty"` // the fields that its responses mark as passwords
}

// SecretAnswersKey is that field's name in a definition.
const SecretAnswersKey = "secret_answers"

// Place is where in a request a parameter goes.
type Place string

// The places, as OpenAPI names them.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
	InCookie Place = "cookie"
)

// Style is how a value is written, by OpenAPI's names.
type Style string

// The styles. JSON stands for a parameter or a field that has a media type instead.
const (
	Simple Style = "simple"
	Label  Style = "label"
	Matrix Style = "matrix"
	Form   Style = "form"
	Spaces Style = "spaceDelimited"
	Pipes  Style = "pipeDelimited"
	Deep   Style = "deepObject"
	JSON   Style = "json"
)

// Parameter is an argument, or a field of a form.
type Parameter struct {
	Name    string `json:"name"`
	Arg     string `json:"arg,omitempty"` // only where its own name is taken
	In      Place  `json:"in,omitempty"`
	Style   Style  `json:"style"`
	Explode bool   `json:"explode,omitempty"`
}

// Argument is what its tool calls it.
func (p Parameter) Argument() string { return cmp.Or(p.Arg, p.Name) }

// BodyArg is the argument that is the request's body.
const BodyArg = "body"

// FormType is the media type of a form.
const FormType = "application/x-www-form-urlencoded"

// Body says how that argument is written.
type Body struct {
	Type   string      `json:"type"`
	Fields []Parameter `json:"fields,omitempty"` // those of a form that the document says more of
}

// IsJSON reports whether a media type is JSON, or built on it.
func IsJSON(mediaType string) bool {
	kind, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	return strings.HasSuffix(kind, "/json") || strings.HasSuffix(kind, "+json")
}

// Of gives the route in a definition, if it has one.
func Of(definition domain.Definition) (r Route, found bool) {
	if !strings.Contains(string(definition), `"`+domain.RouteKey+`":{`) {
		return r, false
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(definition), &fields) // then it has none
	return r, json.Unmarshal(fields[domain.RouteKey], &r) == nil
}

// String is the method and the path, as in POST /orders/{id}/refund.
func (r Route) String() string { return r.Method + " " + r.Path }

// Above gives the part of the path that a parameter follows: orders, for the id of /orders/{id}/refunds.
func (r Route) Above(parameter string) string {
	before, _, found := strings.Cut(r.Path, "/{"+parameter+"}")
	if !found {
		return ""
	}
	return Fixed(before[strings.LastIndex(before, "/")+1:])
}

// IsSafe reports whether HTTP says that its method changes nothing.
func (r Route) IsSafe() bool { return r.Method == "GET" || r.Method == "HEAD" || r.Method == "OPTIONS" }

var placeholder = regexp.MustCompile(`\{[^{}/]+\}`)

// Placeholders lists the names that a path has in braces.
func Placeholders(path string) (names []string) {
	for _, found := range placeholder.FindAllString(path, -1) {
		names = append(names, found[1:len(found)-1])
	}
	return names
}

// Fixed is a path without those.
func Fixed(path string) string { return placeholder.ReplaceAllString(path, "") }
