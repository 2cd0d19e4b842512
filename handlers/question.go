package handlers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

// Answer answers the question of a signed call's server.
func (p QueuePages) Answer(v Visit) error {
	form, err := v.FormParams()
	if err != nil {
		return domain.Errorf(domain.CodeInvalid, "The form cannot be read.")
	}
	response := gate.Response{Decline: form.Get("decline") == views.On, Values: map[string][]string{}}
	response.Number, _ = strconv.Atoi(form.Get("number")) // none is no open question's
	for name, values := range form {
		if id, asked := strings.CutPrefix(name, views.AnswerField); asked {
			response.Values[id] = values
		}
	}
	card, err := p.Gate.Answer(v.ctx(), v.actor(), requestID(v), response)
	shown := placed(v, card)
	if err != nil && !domain.HasCode(err, domain.CodeChanged) {
		shown.Answering = views.Form{Values: form, Failed: *domain.Coded(err)}
		shown.Answering.Failed.Field = views.AnswerField + shown.Answering.Failed.Field
	}
	return p.showAnswered(v, shown, err)
}

// awaitingAnswers lists the signed calls whose server's question the visitor can answer.
func (p QueuePages) awaitingAnswers(v Visit) ([]gate.Card, error) {
	list, err := p.Queue.Cards(v.ctx(), v.actor(), gate.Query{Statuses: []domain.Status{domain.StatusSigned}, Asking: true, Brief: true, Limit: listLength})
	return slices.DeleteFunc(list.Cards, func(card gate.Card) bool { return card.WhyCannotAnswer != nil }), err
}
