package queue

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/queue"
	"github.com/countersign/countersign/views/ui"
)

// Answer answers the question of a signed call's server.
func (p Pages) Answer(v page.Visit) error {
	form, err := v.FormParams()
	if err != nil {
		return domain.Errorf(domain.CodeInvalid, "The form cannot be read.")
	}
	response := gate.Response{Decline: form.Get("decline") == ui.On, Values: map[string][]string{}}
	response.Number, _ = strconv.Atoi(form.Get("number")) // none is no open question's
	for name, values := range form {
		if id, asked := strings.CutPrefix(name, views.AnswerField); asked {
			response.Values[id] = values
		}
	}
	card, err := p.Gate.Answer(v.Ctx(), v.Actor(), requestID(v), response)
	shown := placed(v, card)
	if err != nil && !domain.HasCode(err, domain.CodeChanged) {
		shown.Answering = ui.Form{Values: form, Failed: *domain.Coded(err)}
		shown.Answering.Failed.Field = views.AnswerField + shown.Answering.Failed.Field
	}
	return p.showAnswered(v, shown, err)
}

// AwaitingAnswers lists the signed calls whose server's question the visitor can answer.
func (p Pages) AwaitingAnswers(v page.Visit) ([]gate.Card, error) {
	list, err := p.Queue.Cards(
		v.Ctx(),
		v.Actor(),
		gate.Query{Statuses: []domain.Status{domain.StatusSigned}, Asking: true, Brief: true, Limit: page.ListLength},
	)
	return slices.DeleteFunc(list.Cards, func(card gate.Card) bool { return card.WhyCannotAnswer != nil }), err
}
