package mask

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain/exact"
)

// This file tells from a field's name, or from its schema, that it holds a secret.

var notInName = strings.NewReplacer("_", "", "-", "", " ", "", ".", "")

func plainName(name string) string { return strings.ToLower(notInName.Replace(name)) }

// A bare token, key or secret is as often the name of one, a coin, or a file in a bucket.
var credentialEndings = []string{
	"password", "passwd", "passphrase", "passwordconfirmation",
	"apikey", "apisecret", "apitoken", "clientsecret", "secretkey", "secretaccesskey", "privatekey", "signingsecret",
	"accesstoken", "refreshtoken", "authtoken", "bearertoken", "sessiontoken", "idtoken",
}

// IsCredentialName reports whether a field with this name holds one, whatever its value looks like.
func IsCredentialName(name string) bool {
	if len(name) < len("passwd") {
		return false
	}
	plain := plainName(name)
	return slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(plain, ending) })
}

// IsCredential reports whether the path ends in such a name.
// An authorization that is no header is as often a payment's.
func (p Path) IsCredential() bool {
	isHeader := p.name() == "Authorization" ||
		len(p) > 1 && strings.Contains(strings.ToLower(strings.Join(p[:len(p)-1], ".")), "header")
	return IsCredentialName(p.name()) || isHeader && slices.Contains(secretHeaders, strings.ToLower(p.name()))
}

var secretHeaders = []string{"authorization", "proxy-authorization", "cookie", "set-cookie"}

var (
	secretish = regexp.MustCompile(`(?i)token|secret|credential|[a-z]_?key$`)
	pointer   = regexp.MustCompile(
		`(?i)page|next|cursor|continu|sync|resume|idempot|cache|object|issue|project|sort|partition|primary|foreign|public|lookup|routing|row|dedup`,
	)
)

// name is the field's own.
func (p Path) name() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// isAboutASecret reports whether a random-looking value under this name would be a credential.
func isAboutASecret(name string) bool {
	return secretish.MatchString(name) && !pointer.MatchString(name)
}

// Names is a list of fields, as people write them: email, or customer.email. Each is found at any depth, in any case.
type Names []string

// Cover reports whether a path is one of the fields, or is inside one.
func (names Names) Cover(path Path) bool {
	if len(names) == 0 {
		return false
	}
	within := "." + exact.Fold(strings.Join(path, ".")) + "."
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && strings.Contains(within, "."+exact.Fold(strings.ReplaceAll(name, "[]", ""))+".")
	})
}

// Schema is a JSON Schema that marks some fields as passwords, or as write-only.
type Schema struct{ root exact.Value }

// MayMark reports whether a definition is worth reading for that.
func MayMark(definition string) bool {
	return strings.Contains(definition, `"password"`) || strings.Contains(definition, `"writeOnly"`)
}

// SchemaOf takes any schema.
func SchemaOf(root exact.Value) Schema { return Schema{root} }

// Marks reports whether a path is such a field, or is inside one, in any of the schema's alternatives.
func (s Schema) Marks(path Path) bool {
	if s.root.Kind != exact.Object {
		return false
	}
	schemas := s.alternatives([]exact.Value{s.root})
	for _, name := range path {
		var below []exact.Value
		for _, schema := range schemas {
			below = append(below, schemasOfField(schema, name)...)
		}
		schemas = s.alternatives(below)
		if slices.ContainsFunc(schemas, isMarked) {
			return true
		}
	}
	return false
}

func isMarked(schema exact.Value) bool {
	return schema.At("format").Text == "password" || schema.At("writeOnly").Text == "true"
}

// schemasOfField takes a name in any letter case, as many servers do.
func schemasOfField(schema exact.Value, name string) (found []exact.Value) {
	for _, field := range schema.At("properties").Fields {
		if strings.EqualFold(field.Name, name) {
			found = append(found, field.Value)
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, field := range schema.At("patternProperties").Fields {
		if matches, _ := regexp.MatchString(
			field.Name,
			name,
		); matches { // a pattern that Go cannot read matches nothing
			found = append(found, field.Value)
		}
	}
	return append(found, schema.At("additionalProperties"))
}

// alternatives adds all that the schemas refer to, combine, or have for the items of a list.
func (s Schema) alternatives(schemas []exact.Value) []exact.Value {
	const most = 200
	followed := map[string]bool{}
	for i := 0; i < len(schemas) && len(schemas) < most; i++ {
		for _, field := range schemas[i].Fields {
			switch field.Name {
			case "$ref":
				if !followed[field.Value.Text] {
					followed[field.Value.Text] = true
					schemas = append(schemas, s.referredTo(field.Value.Text))
				}
			case "allOf", "anyOf", "oneOf", "prefixItems", "items", "then", "else":
				schemas = append(append(schemas, field.Value), field.Value.Items...)
			}
		}
	}
	return schemas
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (s Schema) referredTo(reference string) exact.Value {
	pointer, _ := url.PathUnescape(strings.TrimPrefix(reference, "#")) // a broken one refers to the whole
	target := s.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(target.Items) {
			target = target.Items[index]
		} else {
			target = target.At(pointerEscapes.Replace(step))
		}
	}
	return target
}
