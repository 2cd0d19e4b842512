package handlers

import (
	"net/url"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
)

// routingFields are the part of a rule's form that says who signs.
func routingFields(rule domain.Rule) url.Values {
	values := fields("signatures", strconv.Itoa(rule.SignaturesNeeded()), "not_own", switched(rule.NotOwn),
		"escalate_after", unlessZero(rule.Escalate.After), "waits", unlessZero(rule.Waits))
	for name, named := range map[string][]domain.Who{"approvers": rule.Approvers, "escalate": rule.Escalate.To} {
		if len(named) > 0 {
			values[name] = texts(named)
		}
	}
	return values
}

func (in *typed) routed(rule domain.Rule) domain.Rule {
	rule.Routing = domain.Routing{
		Approvers: readAll(in, "approvers", domain.ParseWho), NotOwn: in.on("not_own"), Waits: readIfGiven(in, "waits", workspace.ParseTTL),
		Escalate: domain.Escalation{After: readIfGiven(in, "escalate_after", workspace.ParseTTL), To: readAll(in, "escalate", domain.ParseWho)},
	}
	count := readIfGiven(in, "signatures", workspace.ParseSignatures)
	if in.on("two") { // the field's released name
		count = max(2, count)
	}
	return rule.WithSignatures(count)
}
