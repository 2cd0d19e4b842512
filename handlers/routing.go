package handlers

import (
	"net/url"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// routingFields are the part of a rule's form that says who signs.
func routingFields(rule domain.Rule) url.Values {
	values := formValues("signatures", strconv.Itoa(rule.SignaturesNeeded()), "not_own", ownAsTyped(rule.NotOwn, rule.SignsOwn),
		"escalate_after", unlessZero(rule.Escalate.After), "waits", unlessZero(rule.Waits))
	for name, named := range map[string][]domain.Who{"approvers": rule.Approvers, "escalate": rule.Escalate.To} {
		if len(named) > 0 {
			values[name] = texts(named)
		}
	}
	return values
}

func readRouting(in *Input, rule domain.Rule) domain.Rule {
	rule.Routing = domain.Routing{
		Approvers: readAll(in, "approvers", domain.ParseWho), NotOwn: in.on("not_own"), Waits: readIfGiven(in, "waits", workspace.ParseTTL),
		Escalate: domain.Escalation{After: readIfGiven(in, "escalate_after", workspace.ParseTTL), To: readAll(in, "escalate", domain.ParseWho)},
	}
	count := readIfGiven(in, "signatures", workspace.ParseSignatures)

	rule.SignsOwn = in.Get("not_own") == views.Off && count < 2
	rule.SetSignatures(count)
	return rule
}
