package gate

import (
	"context"

	"github.com/countersign/countersign/domain"
)

const maxComments = 100

// Comment leaves a remark for a request's other signers.
func (g *Gate) Comment(ctx context.Context, actor domain.Actor, id domain.RequestID, text string) (Card, error) {
	err := g.decide(ctx, actor, id, func(t *txn, r domain.Request, card Card) (*domain.Error, error) {

		switch {
		case card.WhyCannotComment != nil:
			return card.WhyCannotComment, nil

		case r.Erased:
			return domain.Errorf(
				domain.CodeAlreadyDecided, "This request has been erased, and takes no more comments.",
			), nil
		}
		text, err := requiredText(text, "comment", "Write a comment first.")
		if err != nil {
			return nil, domain.InField("comment", err)
		}
		count, err := t.AddComment(
			ctx,
			id,
			domain.Comment{By: actor.Person, Via: actor.Via, At: t.now, Text: t.masked(r, text)},
		)
		if err != nil {
			return nil, err
		} else if count > maxComments {
			return nil, domain.Errorf(domain.CodeTooLarge, "A request has a limit of %d comments.", maxComments)
		}
		// The log is never erased, so it has only that there was one.
		return nil, t.Append(ctx, entryAbout(r, actor, t.now, domain.EntryComment, "commented", ""))
	})
	if err != nil {
		return Card{}, err
	}
	return g.cardAfterAnswer(ctx, actor, id, 0)
}
