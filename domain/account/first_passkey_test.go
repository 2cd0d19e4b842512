package account

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func TestWhichPasskeysWaitForTheOwner(t *testing.T) {
	for name, c := range map[string]struct {
		session             Session
		needsPasskey, waits bool
	}{
		"before money needs one":              {Session{Person: "admin@example.com"}, false, false},
		"a first one":                         {Session{Person: "admin@example.com"}, true, true},
		"a second one":                        {Session{Person: "admin@example.com", HasPasskey: true}, true, false},
		"an admin's, by the operator's link":  {Session{Person: "admin@example.com", ByOperatorsLink: true}, true, true},
		"the owner's, by their password":      {Session{Person: "owner@example.com"}, true, true},
		"the owner's, by the operator's link": {Session{Person: "owner@example.com", ByOperatorsLink: true}, true, false},
	} {
		w := someWorkspace(domain.SSO{})
		w.Settings.MoneyNeedsPasskey = c.needsPasskey
		assert.Equal(t, c.waits, needsConfirming(w, c.session), name)
	}
}
