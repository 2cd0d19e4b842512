package notices

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/notices"
	"github.com/countersign/countersign/views/ui"
)

// Notifications lists the visitor's notices.
func (p Pages) Notifications(v page.Visit) error {
	letters, err := p.Notices.Letters(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	contacts, err := p.Notices.ContactsOf(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Notifications(letters, contacts))
}

// MarkRead marks all of them.
func (p Pages) MarkRead(v page.Visit) error {
	if err := p.Notices.MarkSeen(v.Ctx(), v.Actor()); err != nil {
		return err
	}
	return v.GoTo("/notifications")
}

// LetterUpdates brings the list of notices up to date.
func (p Pages) LetterUpdates(v page.Visit, shown ui.Shown) (templ.Component, error) {
	letters, err := p.Notices.Letters(v.Ctx(), v.Actor())
	return views.NotificationUpdates(letters, shown), err
}
