package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

func TestARuleOnADroppedArgumentMakesItsToolAsk(t *testing.T) {
	const flat, nested = `{"properties":{"path":{}}}`, `{"properties":{"file":{"$ref":"#/$defs/File"}},"$defs":{"File":{"properties":{"path":{}}}}}`
	for name, c := range map[string]struct {
		effect       domain.Effect
		arg, was, is string
		stale        bool
		want         domain.Effect
	}{
		"renamed":                         {domain.Deny, "path", flat, `{"properties":{"file_path":{}}}`, true, domain.Ask},
		"renamed, under an ask rule":      {domain.Ask, "path", flat, `{"properties":{"Path":{}}}`, true, domain.Ask},
		"renamed, under an allow rule":    {domain.Allow, "path", flat, `{}`, true, domain.Allow},
		"moved into an object":            {domain.Deny, "path", flat, nested, true, domain.Ask},
		"renamed behind a reference":      {domain.Deny, "file.path", nested, `{"properties":{"file":{"properties":{"name":{}}}}}`, true, domain.Ask},
		"its free-form object is renamed": {domain.Deny, "opts.path", `{"properties":{"opts":{"type":"object"}}}`, flat, true, domain.Ask},
		"kept":                            {domain.Deny, "path", flat, `{"properties":{"path":{},"mode":{}}}`, false, domain.Allow},
		"kept in one alternative":         {domain.Deny, "path", flat, `{"anyOf":[{},` + flat + `]}`, false, domain.Allow},
		"kept in a list":                  {domain.Deny, "file.path", nested, `{"properties":{"file":{"items":` + flat + `}}}`, false, domain.Allow},
		"never named":                     {domain.Deny, "path", `{}`, flat[:15] + `x":{}}}`, false, domain.Allow},
		"lost in a schema that loops":     {domain.Deny, "path", flat, `{"$ref":"#/$defs/A","$defs":{"A":{"$ref":"#/$defs/A"}}}`, true, domain.Ask},
	} {
		w := domain.NewWorkspace()
		w.People["p"], w.Modules["fs"] = domain.Person{Role: domain.RoleOwner, Active: true}, domain.NewModule("fs")
		w.Rules["r"] = domain.Rule{Effect: c.effect, For: domain.Subject{Kind: domain.ForEveryone}, Tool: "fs.read",
			When: []domain.Condition{{Arg: c.arg, Op: domain.OpUnder, Value: exact.Text("/etc")}}}
		tool := WithChangeAccepted(
			w,
			domain.Tool{
				Name:      "fs.read",
				Class:     domain.ClassRead,
				Confirmed: true,
				Enabled:   true,
				Pinned: domain.Definition(
					`{"inputSchema":` + c.was + `}`,
				),
				Changed: domain.Definition(`{"inputSchema":` + c.is + `}`),
			},
		)
		w.Tools[tool.Name] = tool
		call := Call{
			Caller: domain.Caller{Person: "p"},
			Tool:   tool.Name,
			Args:   parse(t, `{"other":"/etc/shadow"}`),
			At:     noon,
		}
		assert.Equal(t, c.stale, len(StaleRules(w, tool, noon)) == 1, name)
		assert.Equal(t, c.want, NewSnapshot(w).Judge(call).Effect, name)

		w = w.Clone()
		clear(w.Rules)
		assert.Equal(t, domain.Allow, NewSnapshot(w).Judge(call).Effect, "%s, and then mended", name)
	}
}

func TestHintsThatCallAClassIntoDoubt(t *testing.T) {
	hinting := func(hints string) domain.Definition { return domain.Definition(`{"annotations":{` + hints + `}}`) }
	for _, c := range []struct {
		class   domain.Class
		was, is string
		want    bool
	}{
		{domain.ClassRead, ``, `"destructiveHint":true`, true},
		{domain.ClassRead, `"readOnlyHint":true`, ``, true},
		{domain.ClassRead, ``, `"readOnlyHint":false`, true},
		{domain.ClassRead, `"destructiveHint":true`, `"destructiveHint":true,"title":"New"`, false},
		{domain.ClassWrite, `"destructiveHint":false`, `"destructiveHint":true`, true},
		{domain.ClassDestructive, `"destructiveHint":false`, `"destructiveHint":true`, false},
	} {
		assert.Equal(
			t,
			c.want,
			WarnsOfMore(domain.Tool{Class: c.class, Confirmed: true, Pinned: hinting(c.was)}, hinting(c.is)),
			c,
		)
	}
}
