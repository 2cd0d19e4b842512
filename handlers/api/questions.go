package api

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

// question leaves out the server's state, which is for nobody but the server.
type question struct {
	Number     int               `json:"number"`
	Asks       exact.Value       `json:"asks"`
	AskedAt    time.Time         `json:"asked_at"`
	Until      time.Time         `json:"until"`
	Answers    exact.Value       `json:"answers,omitzero"`
	AnsweredBy []domain.Decision `json:"answered_by,omitempty"`
}

func questionsOf(asked []domain.Question) (questions []question) {
	for i, q := range asked {
		questions = append(questions, question{i + 1, q.Asks, q.AskedAt, q.Until, q.Answers, q.AnsweredBy})
	}
	return questions
}

// Answer answers POST /api/v1/requests/{id}/answer.
func (a API) Answer(c echo.Context, actor domain.Actor) error {
	body, err := readBody[struct {
		Number  float64        `json:"number"`
		Decline bool           `json:"decline"`
		Values  jsontext.Value `json:"values"`
	}](c)
	if err != nil {
		return err
	}
	response := gate.Response{Number: int(body.Number), Decline: body.Decline, Values: map[string][]string{}}
	parts, _ := exact.Parse(body.Values) // it has just been read, or is missing
	for _, part := range parts.Fields {
		if part.Value.Kind != exact.Object {
			return domain.Errorf(
				domain.CodeInvalid,
				"values must have an object of fields under each key of the question's asks.",
			)
		}
		for _, field := range part.Value.Fields {
			id := domain.QuestionPart{Key: part.Name}.FieldID(domain.AskedField{Name: field.Name})
			for _, value := range append(field.Value.Items, field.Value) {
				// a list has no text of its own, and blanks are skipped
				response.Values[id] = append(response.Values[id], value.Text)
			}
		}
	}
	return a.answerWith(c)(a.Gate.Answer(c.Request().Context(), actor, requestID(c), response))
}
