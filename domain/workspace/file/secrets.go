package file

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// readSecrets replaces a sealed set with the mapping under a key.
func (m *merger) readSecrets(e entry, key string, target *secret.Sealed, check func(name, value string) error) {
	n, given := e.child(key)
	if !given {
		return
	}
	if n.kind != exact.Object && n.kind != exact.Null {
		m.add(n.line, "%s must be a mapping of names to values", key)
		return
	}
	secrets := map[string]string{}
	for _, item := range n.items {
		var value string
		if readNode(m.problems, item.key, item, &value, m.secretAt(item.line)) &&
			m.check(item.line, check(item.key, value)) {
			secrets[item.key] = value
		}
	}
	m.seal(target, secrets)
}

var variableWithoutBraces = regexp.MustCompile(`(^|[\s:])\$[A-Z][A-Z0-9_]+($|[\s@])`)

// secretAt reads the secret on a line. Nobody will see it again, so a likely slip is pointed out now.
func (m *merger) secretAt(line int) func(string) (string, error) {
	return func(text string) (string, error) {
		if variableWithoutBraces.MatchString(text) {
			m.warn(line, "this secret is stored as written, with its $: a variable needs braces, as in ${VARIABLE}")
		}
		return m.expand(text)
	}
}

func (m *merger) expand(text string) (string, error) {
	if m.testing() {
		return text, nil
	}
	return m.filled(text)
}

func (m *merger) filled(text string) (expanded string, err error) {
	expanded = workspace.VariablePattern.ReplaceAllStringFunc(text, func(reference string) string {
		value, unset := m.valueOf(reference)
		err = cmp.Or(err, unset)
		return value
	})
	return expanded, err
}

func (m *merger) valueOf(reference string) (string, error) {
	parts := workspace.VariablePattern.FindStringSubmatch(reference)
	name := parts[1]
	hasDefault := parts[2] != ""
	fallback := parts[3]
	switch value, set := m.options.LookupEnv(name); {
	case hasDefault:
		return cmp.Or(value, fallback), nil
	case !set:
		return "", fmt.Errorf("the environment variable %s is not set", name)
	default:
		return value, nil
	}
}

// seal leaves the same secrets as they are: sealing them again would look like a change.
func (m *merger) seal(target *secret.Sealed, secrets map[string]string) {
	if m.testing() {
		return
	}
	if stored, err := m.secrets.Open(*target); err != nil || !maps.Equal(stored, secrets) {
		*target = m.secrets.Seal(secrets)
		if m.options.WrongKey != nil && len(secrets) > 0 { // the servers could not open it
			m.add(0, "its secrets cannot be stored: %v", m.options.WrongKey)
		}
	}
}

func (m *merger) sealOne(target *secret.Sealed, value string) {
	value = strings.TrimSpace(value)
	if value == "" {
		m.seal(target, nil)
	} else {
		m.seal(target, map[string]string{secret.Only: value})
	}
}

// readSecret replaces a sealed secret with the one under a key. Null takes it away.
func (m *merger) readSecret(e entry, key string, target *secret.Sealed, check func(string) (string, error)) {
	var value string
	if n, given := e.child(key); given && n.kind == exact.Null {
		*target = ""
	} else if read(e, key, &value, m.secretAt(e.lineOf(key))) && !m.testing() {
		value, err := check(value)
		m.check(e.lineOf(key), err)
		m.sealOne(target, value)
	}
}
