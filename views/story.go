package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
)

// fixtures stand around the story.
func fixtures(story hosted.Story) (meter, draft, controls piece) {
	run := story.Run
	return piece{"meter", stateOf(run.Status, run.Used, run.Limit, run.Taint, run.Person, run.Position, run.Level, run.Setup.Model), runMeter(run)},
		piece{"draft", stateOf(run.Draft), drafted(run)},
		piece{"controls", stateOf(run.Status, run.Why, run.Person, len(story.Ran)), runControls(run, story.Ran)}
}

func piecesOf(story hosted.Story) (pieces []piece) {
	if story.IsPipeline() {
		return pipelinePieces(story)
	}
	for _, turn := range story.Turns {
		pieces = append(pieces, piece{id: fmt.Sprint("turn-", turn.Seq), view: said(story.Run, turn)})
		for _, call := range turn.Calls {
			pieces = append(pieces, callPiece(story, call), cardPiece(story, call, call.ID))
			if call.Tool == domain.ToolDraft {
				pieces = append(pieces, cardPiece(story, call, gate.DraftOf(call.ID)))
			}
		}
	}
	return pieces
}

func callPiece(story hosted.Story, call hosted.Call) piece {
	var handed hosted.Run
	if at := slices.IndexFunc(story.Children, func(child hosted.Run) bool { return child.ID == call.Handed() }); at >= 0 {
		handed = story.Children[at]
	}
	return piece{"call-" + string(call.ID), textIf(call.Result.Status == "", stateOf(call.Ruled.At, handed.ID, handed.Status)), callLine(call, handed)}
}

// cardPiece is empty until the call has this card. After that, the card's foot keeps itself up to date.
func cardPiece(story hosted.Story, call hosted.Call, id domain.RequestID) piece {
	if at := slices.IndexFunc(story.Cards, func(c gate.Card) bool { return c.ID == id }); at >= 0 {
		return piece{id: "slot-" + string(id), view: cardView(Card{Card: story.Cards[at]})}
	}
	return piece{"slot-" + string(id), textIf(call.Result.Status == "", "empty"), templ.NopComponent}
}

func pipelinePieces(story hosted.Story) (pieces []piece) {
	times := map[string]time.Time{}
	add := func(at time.Time, p piece) { times[p.id], pieces = at, append(pieces, p) }
	for _, child := range story.Children {
		add(child.StartedAt, piece{"step-" + string(child.ID), textIf(child.Status.Open(), string(child.Status)), stepTaken(child)})
	}
	for _, c := range story.Cards {
		add(c.CreatedAt, piece{id: "slot-" + string(c.ID), view: cardView(Card{Card: c})})
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return times[a.id].Compare(times[b.id]) })
	return pieces
}

// verdictInBrief says how the call got through, and how long it took or waited.
func verdictInBrief(call hosted.Call) string {
	if call.Ruled.At.IsZero() {
		return ""
	}
	verdict := strings.ToLower(verdictLooks[call.Ruled.Effect].label)
	if took := call.AnsweredAt.Sub(call.Ruled.At); took >= time.Second {
		return verdict + " · " + domain.Duration(took.Round(time.Second)).String()
	}
	return verdict
}
