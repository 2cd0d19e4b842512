package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// ParsePrivateField reads a field's name, or the last few names on the way to it.
func ParsePrivateField(text string) (string, error) {
	field := strings.TrimPrefix(strings.TrimSpace(text), "$.")
	field = strings.NewReplacer("[*]", "", "[]", "").Replace(field)
	if len(field) > 200 || slices.Contains(strings.Split(field, "."), "") || strings.ContainsAny(field, "*[],\r\n") {
		return "", fmt.Errorf(
			"%.80q is no field: write a name such as email or customer.email, which is found at any depth",
			text,
		)
	}
	return field, nil
}

// CheckPrivate refuses private fields that would be stored in the clear all the same.
func CheckPrivate(w *domain.Workspace, module domain.Module) error {
	shown := policy.NewSnapshot(w.Clone()).NeverMasked(module)
	switch {
	case module.BuiltIn && !module.IsData() && !module.Private.IsZero():
		return InvalidAt(
			"private_arguments",
			"the built-in module %s stores what it is given, so it can have no private fields",
			module.Name,
		)
	case len(shown) > 0:
		return InvalidAt(
			"private_arguments",
			"a signer must see what a call does, so %s cannot be private",
			domain.Listed(shown, "and"),
		)
	case len(module.Private.Answers) > 0 && !module.Answers():
		return InvalidAt(
			"private_answers",
			"the caller runs the tools of %s, so their answers never come here to be masked",
			module.Name,
		)
	}
	return nil
}
