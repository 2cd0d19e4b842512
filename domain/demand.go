package domain

import (
	"fmt"
	"slices"
	"time"
)

// MaxSignatures is the most that a rule can ask for.
const MaxSignatures = 5

// Routing is what an ask rule says of who signs, and of how long its requests wait.
type Routing struct {
	Approvers  []Who `json:"approvers,omitempty"`  // only they and the owner sign
	Signatures int   `json:"signatures,omitempty"` // set only above one
	// not the person that the call is made for. Several signatures imply it
	NotOwn bool `json:"not_own,omitempty"`
	// SignsOwn is the owner's not_own: false. Without it, a money signer never signs what was asked for themselves.
	SignsOwn bool       `json:"signs_own,omitempty"`
	Escalate Escalation `json:"escalate,omitzero"`
	Waits    Duration   `json:"waits,omitzero"` // in place of the workspace's request_ttl
}

// Escalation lets further people sign a request that has waited a while.
type Escalation struct {
	After Duration `json:"after"`
	To    []Who    `json:"to"`
}

// IsZero reports whether there is none.
func (e Escalation) IsZero() bool { return len(e.To) == 0 }

// Narrows reports whether it says anything of who signs.
func (r Routing) Narrows() bool { return len(r.Approvers) > 0 || r.Signatures > 1 || r.NotOwn }

// Routes reports whether it says anything of who signs, or of how long they have.
func (r Routing) Routes() bool {
	return r.Narrows() || r.SignsOwn || r.Waits != 0 || !r.Escalate.IsZero()
}

// Equal reports whether two say the same.
func (r Routing) equals(other Routing) bool {
	return slices.Equal(r.Approvers, other.Approvers) &&
		r.Signatures == other.Signatures &&
		r.NotOwn == other.NotOwn &&
		r.SignsOwn == other.SignsOwn &&
		r.Escalate.After == other.Escalate.After &&
		slices.Equal(r.Escalate.To, other.Escalate.To) &&
		r.Waits == other.Waits
}

// OnlyWantsTwo reports whether all that it says is that any two people sign.
func (r Routing) OnlyWantsTwo() bool {
	return r.equals(Routing{Signatures: 2})
}

// Named lists everyone whom it names.
func (r Routing) Named() []Who { return slices.Concat(r.Approvers, r.Escalate.To) }

// phrase is the end of its rule's sentence.
func (r Routing) phrase() (phrase string) {
	if len(r.Approvers) > 0 {
		phrase += ", signed by " + Listed(labelsOf(r.Approvers), "or")
	}
	if r.NotOwn {
		phrase += ", never by its own person"
	}
	if r.SignsOwn {
		phrase += ", also by a money signer that it is made for"
	}
	if !r.Escalate.IsZero() {
		phrase += fmt.Sprintf(", after %s also by %s", r.Escalate.After, Listed(labelsOf(r.Escalate.To), "or"))
	}
	if r.Waits != 0 {
		phrase += ", waiting up to " + r.Waits.String()
	}
	return phrase
}

func labelsOf(named []Who) (labels []string) {
	for _, who := range named {
		labels = append(labels, who.Label())
	}
	return labels
}

// Demand is one rule's routing, as it applies to a request.
type Demand struct {
	Rule    RuleID    `json:"rule_id,omitempty"`
	Name    string    `json:"rule_name,omitempty"`
	Says    string    `json:"rule,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	Routing
	// Exclusive leaves out the owner and covers, who otherwise sign in an approver's place.
	Exclusive bool `json:"exclusive,omitempty"`
}

// Demands are those of every ask rule that may match a call. Each must be met.
type Demands []Demand

// Signatures is the most that one of them asks for, and at least one.
func (d Demands) Signatures() int {
	most := 1
	for _, demand := range d {
		most = max(most, demand.Signatures)
	}
	return most
}

// NotOwn reports whether the person that the call is made for is kept from signing it.
func (d Demands) NotOwn() bool {
	return slices.ContainsFunc(d, func(demand Demand) bool { return demand.NotOwn || demand.Signatures > 1 })
}

// SignsOwn reports whether the owner lets a money signer sign a call that is made for them.
func (d Demands) SignsOwn() bool {
	return slices.ContainsFunc(d, func(demand Demand) bool { return demand.SignsOwn })
}

// Narrow reports whether any of them says who signs.
func (d Demands) Narrow() bool {
	return slices.ContainsFunc(d, func(demand Demand) bool { return demand.Narrows() })
}

// Exclusive reports whether nobody signs in the place of the approvers.
func (d Demands) Exclusive() bool {
	return slices.ContainsFunc(d, func(demand Demand) bool { return demand.Exclusive })
}

// NameApprovers reports whether any of them names who signs.
func (d Demands) NameApprovers() bool {
	return slices.ContainsFunc(d, func(demand Demand) bool { return len(demand.Approvers) > 0 })
}

// Named lists everyone whom they name.
func (d Demands) Named() (named []Who) {
	for _, demand := range d {
		named = append(named, demand.Named()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(named)))
}

// Waits is the shortest wait that any of them sets, or zero.
func (d Demands) Waits() (shortest Duration) {
	for _, demand := range d {
		if demand.Waits != 0 && (shortest == 0 || demand.Waits < shortest) {
			shortest = demand.Waits
		}
	}
	return shortest
}

// Keeping adds what a request that was held under earlier demands never loses: its number of signatures, and not_own.
// Otherwise whoever may change the rules could sign alone what they had asked for.
func (d Demands) Keeping(earlier Demands) Demands {
	if earlier.Signatures() <= d.Signatures() && (d.NotOwn() || !earlier.NotOwn()) {
		return d
	}
	kept := Demand{Routing: Routing{NotOwn: true}}
	if earlier.Signatures() > 1 {
		kept.Signatures = earlier.Signatures()
	}
	return append(slices.Clone(d), kept)
}

// Demand is what the rule asks of a request's signers.
func (r Rule) Demand() Demand {
	return Demand{Rule: r.ID, Name: r.Name, Says: r.Sentence(), Expires: r.Expires, Routing: r.Routing}
}

// GateDemand is what a pipeline's gate asks: the signature of one of its passers, and of nobody else.
func GateDemand(passers []Email) Demand {
	demand := Demand{Exclusive: true}
	for _, passer := range passers {
		demand.Approvers = append(demand.Approvers, passer.Who())
	}
	return demand
}

// SignaturesNeeded is how many people must sign.
func (r Routing) SignaturesNeeded() int { return max(1, r.Signatures) }

// SetSignatures sets that number.
func (r *Routing) SetSignatures(count int) {
	r.Signatures = 0
	if count > 1 {
		r.Signatures = count
	}
}

// CountInWords spells a number of signatures.
func CountInWords(count int) string {
	if words := []string{"no", "one", "two", "three", "four", "five"}; count < len(words) {
		return words[count]
	}
	return fmt.Sprint(count)
}
