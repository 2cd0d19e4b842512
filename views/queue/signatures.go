package queue

import (
	"fmt"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views/ui"
)

// moreToCome reports whether a request would still wait after the reader's signature.
func moreToCome(c gate.Card) bool {
	return c.Lacks > 1 || c.Seat.By != "" && !c.Last || c.Demands.Signatures() > 1 && len(c.Earlier) == 0
}

func signaturesNeeded(c gate.Card) int { return len(c.Earlier) + c.Lacks }

func signerOf(c gate.Card, signature domain.Decision) string {
	name := c.NameOf(signature.By, signature.At)
	if signature.For == "" {
		return name
	}
	return name + " (as cover for " + c.NameOf(signature.For, signature.At) + ")"
}

func signersOf(c gate.Card) string {
	var names []string
	for _, signature := range c.Signatures() {
		names = append(names, signerOf(c, signature))
	}
	return domain.Listed(names, "and")
}

// SignaturesInWords is empty for a request that one signature releases.
func SignaturesInWords(c gate.Card) string {
	takes := "It takes " + domain.CountInWords(max(2, signaturesNeeded(c))) + " signatures"
	switch given := len(c.Earlier); {
	case given == 1:
		return takes + ". " + signersOf(c) + " has signed."
	case given > 1:
		return takes + ". " + signersOf(c) + " have signed."
	case c.Demands.Signatures() > 1:
		return takes + ", from people other than " + c.PersonName + ". Nobody has signed yet."
	case moreToCome(c):
		return "Several rules say who signs, and each must be met. Nobody has signed yet."
	}
	return ""
}

// RoutingInWords says whom a request waits for, unless why the reader cannot sign has said so.
func RoutingInWords(c gate.Card) string {
	var sentences []string
	if c.WaitsFor != "" && (c.WhyCannotSign == nil || !strings.Contains(c.WhyCannotSign.Message, c.WaitsFor)) {
		sentences = append(sentences, "It waits for "+c.WaitsFor+".")
	}
	if c.Seat.For != "" && c.WhyCannotSign == nil {
		sentences = append(sentences, "You sign as cover for "+c.NameOf(c.Seat.For, c.Seat.At)+".")
	}
	return strings.Join(sentences, " ")
}

func signedSoFar(c gate.Card) string {
	return ui.TextIf(len(c.Earlier) > 0, fmt.Sprintf("%d of %d · ", len(c.Earlier), max(2, signaturesNeeded(c))))
}
