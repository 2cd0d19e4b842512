package db

import (
	"context"

	"github.com/countersign/countersign/domain/gate"
)

func questionColumns(q *gate.OpenQuestion) columns {
	return columns{
		{"ticket", &q.Ticket},
		{"fingerprint", &q.Fingerprint},
		{"version", &q.Version},
		{"question", recordOf(q)},
	}
}

// AddQuestion stores a question that has been passed on to a caller.
func (t tx) AddQuestion(ctx context.Context, question gate.OpenQuestion) error {
	return t.insert(ctx, "open_questions", append(questionColumns(&question), column{"until", question.Until}))
}

// TakeQuestion gives a question to one caller only. It is zero if there is none for this call.
func (t tx) TakeQuestion(ctx context.Context, ticket, fingerprint string) (gate.OpenQuestion, error) {
	question, err := selectOne(
		ctx,
		t.queries,
		questionColumns,
		`FROM open_questions WHERE ticket = $1 AND fingerprint = $2 FOR UPDATE`,
		ticket,
		fingerprint,
	)
	if err != nil {
		return question, err
	}
	return question, t.exec(ctx, `DELETE FROM open_questions WHERE ticket = $1`, question.Ticket)
}
