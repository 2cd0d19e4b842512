package log

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain/erasure"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/log"
	"github.com/countersign/countersign/views/ui"
)

// Erase counts what mentions a text, and erases it at a second press. The text never gets into an address.
func (p Pages) Erase(v page.Visit) error {
	return v.Edit(page.Editor{
		View: func(f ui.Form) templ.Component { return views.Erase(f, erasure.Order{}, nil) },
		Save: func(in *page.Input) error {
			order := erasure.Order{
				Matching:    in.Get("matching"),
				InsideWords: in.On("inside_words"),
				DryRun:      !in.On("erase"),
			}
			report, err := p.Eraser.Erase(v.Ctx(), v.Actor(), order)
			if err != nil {
				return err
			}
			form := ui.Form{}
			if order.DryRun {
				form.Values = in.Values
			}
			return v.Show(http.StatusOK, views.Erase(form, order, &report))
		},
	})
}
