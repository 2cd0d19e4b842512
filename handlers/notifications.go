package handlers

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/views"
)

// Notifications lists the visitor's notices.
func (p NoticesPages) Notifications(v Visit) error {
	letters, err := p.Notices.Letters(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	contacts, err := p.Notices.ContactsOf(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Notifications(letters, contacts))
}

// MarkRead marks all of them.
func (p NoticesPages) MarkRead(v Visit) error {
	if err := p.Notices.MarkSeen(v.ctx(), v.actor()); err != nil {
		return err
	}
	return v.redirect("/notifications")
}

// LetterUpdates brings the list of notices up to date.
func (p NoticesPages) LetterUpdates(v Visit, shown views.Shown) (templ.Component, error) {
	letters, err := p.Notices.Letters(v.ctx(), v.actor())
	return views.NotificationUpdates(letters, shown), err
}
