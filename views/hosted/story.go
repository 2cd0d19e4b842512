package hosted

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/views/queue"
	"github.com/countersign/countersign/views/ui"
)

// fixtures stand around the story.
func fixtures(story hosted.Story) (meter, draft, controls ui.Piece) {
	run := story.Run
	return ui.Piece{
			ID: "meter",
			State: ui.StateOf(
				run.Status,
				run.Used,
				run.Limit,
				run.Taint,
				run.Person,
				run.Position,
				run.Level,
				run.Setup.Model,
			),
			View: runMeter(run),
		},
		ui.Piece{
			ID:    "draft",
			State: ui.StateOf(run.Draft),
			View:  drafted(run),
		},
		ui.Piece{
			ID:    "controls",
			State: ui.StateOf(run.Status, run.Why, run.Person, len(story.Ran)),
			View:  runControls(run, story.Ran),
		}
}

func piecesOf(story hosted.Story) (pieces []ui.Piece) {
	if story.IsPipeline() {
		return pipelinePieces(story)
	}
	for _, turn := range story.Turns {
		pieces = append(pieces, ui.Piece{ID: fmt.Sprint("turn-", turn.Seq), View: said(story.Run, turn)})
		for _, call := range turn.Calls {
			pieces = append(pieces, callPiece(story, call), cardPiece(story, call, call.ID))
			if call.Tool == domain.ToolDraft {
				pieces = append(pieces, cardPiece(story, call, gate.DraftOf(call.ID)))
			}
		}
	}
	return pieces
}

func callPiece(story hosted.Story, call hosted.Call) ui.Piece {
	var handed hosted.Run
	at := slices.IndexFunc(story.Children, func(child hosted.Run) bool { return child.ID == call.Handed() })
	if at >= 0 {
		handed = story.Children[at]
	}
	return ui.Piece{
		ID:    "call-" + string(call.ID),
		State: ui.TextIf(call.Result.Status == "", ui.StateOf(call.Ruled.At, handed.ID, handed.Status)),
		View:  callLine(call, handed),
	}
}

// cardPiece is empty until the call has this card. After that, the card's foot keeps itself up to date.
func cardPiece(story hosted.Story, call hosted.Call, id domain.RequestID) ui.Piece {
	if at := slices.IndexFunc(story.Cards, func(c gate.Card) bool { return c.ID == id }); at >= 0 {
		return ui.Piece{ID: "slot-" + string(id), View: queue.CardView(queue.Card{Card: story.Cards[at]})}
	}
	return ui.Piece{
		ID:    "slot-" + string(id),
		State: ui.TextIf(call.Result.Status == "", "empty"),
		View:  templ.NopComponent,
	}
}

func pipelinePieces(story hosted.Story) (pieces []ui.Piece) {
	times := map[string]time.Time{}
	add := func(at time.Time, p ui.Piece) {
		times[p.ID] = at
		pieces = append(pieces, p)
	}
	for _, child := range story.Children {
		add(
			child.StartedAt,
			ui.Piece{
				ID:    "step-" + string(child.ID),
				State: ui.TextIf(child.Status.Open(), string(child.Status)),
				View:  stepTaken(child),
			},
		)
	}
	for _, c := range story.Cards {
		add(c.CreatedAt, ui.Piece{ID: "slot-" + string(c.ID), View: queue.CardView(queue.Card{Card: c})})
	}
	slices.SortStableFunc(pieces, func(a, b ui.Piece) int { return times[a.ID].Compare(times[b.ID]) })
	return pieces
}

// verdictInBrief says how the call got through, and how long it took or waited.
func verdictInBrief(call hosted.Call) string {
	if call.Ruled.At.IsZero() {
		return ""
	}
	verdict := strings.ToLower(ui.VerdictLooks[call.Ruled.Effect].Label)
	if took := call.AnsweredAt.Sub(call.Ruled.At); took >= time.Second {
		return verdict + " · " + domain.Duration(took.Round(time.Second)).String()
	}
	return verdict
}
