package views

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/runs"
)

// maxListedBytes keeps fifty cards from making a page of fifty megabytes.
const maxListedBytes = 16 << 10

// Card is a request as it is shown in one place.
type Card struct {
	gate.Card
	Alone   bool   // on its own page
	Failure string // why what the reader just tried did not happen
	Typed   string // and what they had written
}

// tooLong reports whether the arguments are left to the request's own page. So is Sign, then.
func (c Card) tooLong() bool { return !c.Alone && len(c.Args) > maxListedBytes }

// FitsABatch reports whether a request can be decided from a list, by this reader.
func FitsABatch(c gate.Card) bool { return Card{Card: c}.selectable() }

func (c Card) selectable() bool { return !c.Alone && c.RefuseOff == nil && !c.tooLong() }

func (c Card) arguments() (exact.Value, bool) {
	args, err := exact.ParseArgs(c.Args)
	return args, err == nil
}

func (c Card) element(part string) string { return part + "-" + string(c.ID) }

func (c Card) action(name string) string {
	if c.Alone {
		return c.ID.Path() + "/" + name + "?place=" + string(OnItsOwnPage)
	}
	return c.ID.Path() + "/" + name
}

func (c Card) needsFinding() bool { return c.Status == domain.StatusUnknown && c.Finding.At.IsZero() }

// CardState is how a page names a card that it shows, and what it shows of it.
type CardState string

// StateOf changes whenever the card's foot would.
func StateOf(c gate.Card) CardState {
	foot := stateOf(c.Status, c.Money, c.SignOff, c.AlwaysOff, c.OnlyWhenOff, c.ThisRunOff, c.ClearTaintOff, c.RefuseOff, c.FindingOff, c.Difference, c.Down, c.Delivery, c.NeedsPasskey, c.TwoSignatures, c.First.By)
	return CardState(string(c.ID) + "." + foot)
}

// Request is the request that the state is of.
func (s CardState) Request() domain.RequestID {
	id, _, _ := strings.Cut(string(s), ".")
	return domain.RequestID(id)
}

func isTainted(c gate.Card) bool {
	return slices.ContainsFunc(c.Grounds, func(g domain.Ground) bool { return g.Reason == domain.ReasonTainted })
}

func mayOpenRun(ctx context.Context, c gate.Card) bool {
	return runs.Run{Person: c.Person, Origin: runs.Origin{Via: c.Via}}.ReadableBy(reader(ctx))
}

func pipelineOf(c gate.Card) string {
	shown, _ := exact.Parse(c.Args) // a card that is hidden has none
	return cmp.Or(shown.At("pipeline").Text, "A pipeline")
}

func keyOrApp(ctx context.Context, key domain.KeyName) string {
	if workspace := workspaceOf(ctx); workspace != nil && workspace.Keys[key].App != "" {
		return "app " + string(key)
	}
	return "key " + string(key)
}
