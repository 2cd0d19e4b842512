package workspace

import (
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Loosens is the error for a change in a browser that loosens something,
// until its maker has read what and pressed again.
type Loosens struct {
	Loosenings []policy.Loosening
	Revision   Revision // that was not saved
}

func (l *Loosens) Error() string { return errLoosens.Message }

// Unwrap keeps it from being taken for a failure of the database.
func (l *Loosens) Unwrap() error { return errLoosens }

var errLoosens = domain.Errorf(
	domain.CodeChanged, "This change loosens something that you have not been shown, so nothing was saved.",
)

// ETagOfLoosenings is what an actor accepts. It leaves out expiries, since "in a day" is another time with each press.
func ETagOfLoosenings(loosenings []policy.Loosening) string {
	lasting := slices.Clone(loosenings)
	for i := range lasting {
		lasting[i].Until = time.Time{}
	}
	return string(ETagOf(lasting))
}

// checkAccepted looks at the whole of a change, so it holds for every page.
func checkAccepted(actor domain.Actor, before *domain.Workspace, revision Revision) error {
	settingUp := len(before.Owners()) == 0
	if actor.Via != domain.ViaBrowser || settingUp || len(revision.Changes) == 0 {
		return nil
	}
	loosenings := policy.Loosenings(before, revision.Workspace, time.Now())
	if len(loosenings) == 0 || actor.Accepts == ETagOfLoosenings(loosenings) {
		return nil
	}
	return &Loosens{loosenings, revision}
}
