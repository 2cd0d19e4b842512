package rules

import (
	"net/url"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/ui"
)

// routingFields are the part of a rule's form that says who signs.
func routingFields(rule domain.Rule) url.Values {
	values := page.FormValues(
		"signatures",
		strconv.Itoa(rule.SignaturesNeeded()),
		"not_own",
		page.OwnAsTyped(rule.NotOwn, rule.SignsOwn),
		"escalate_after",
		page.UnlessZero(rule.Escalate.After),
		"waits",
		page.UnlessZero(rule.Waits),
	)
	for name, named := range map[string][]domain.Who{"approvers": rule.Approvers, "escalate": rule.Escalate.To} {
		if len(named) > 0 {
			values[name] = page.Texts(named)
		}
	}
	return values
}

func readRouting(in *page.Input, rule domain.Rule) domain.Rule {
	rule.Routing = domain.Routing{
		Approvers: page.ReadAll(in, "approvers", domain.ParseWho),
		NotOwn:    in.On("not_own"),
		Waits:     page.ReadIfGiven(in, "waits", workspace.ParseTTL),
		Escalate: domain.Escalation{
			After: page.ReadIfGiven(in, "escalate_after", workspace.ParseTTL),
			To:    page.ReadAll(in, "escalate", domain.ParseWho),
		},
	}
	count := page.ReadIfGiven(in, "signatures", workspace.ParseSignatures)

	rule.SignsOwn = in.Get("not_own") == ui.Off && count < 2
	rule.SetSignatures(count)
	return rule
}
