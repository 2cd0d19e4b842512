package main

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readCSV(t *testing.T, p page) [][]string {
	t.Helper()
	text, marked := strings.CutPrefix(p.want(http.StatusOK).body, "\uFEFF")
	assert.True(t, marked, "it starts with a byte-order mark")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return rows
}

func TestTheArchivePagesAndExportsEverythingOnce(t *testing.T) {
	s := newSite(t)
	for n := range 55 {
		held := s.clerk.hold("local.shell", fmt.Sprintf(`{"n":%d}`, n))
		s.clerk.send(http.MethodPost, "/api/v1/requests/"+held.ID+"/cancel", "").want(t, http.StatusOK)
	}
	admin := s.visitor("admin")
	first := admin.open("/approvals/archive?module=local")
	s.owner.refuse(s.clerk.hold("local.shell", `{}`), "Between two pages")
	assert.Len(t, first.all(".entry"), 50)
	assert.Equal(t, []string{"n: 4", "n: 3", "n: 2", "n: 1", "n: 0"}, first.follow("Older").all(".entry time + .gist"))
	assert.Len(t, readCSV(t, first.follow("Export")), 1+56)
}

func TestArchiveFilters(t *testing.T) {
	s := newSite(t)
	s.owner.sign(s.clerk.hold("shop.send_mail", `{"to":"Zo\u00eb M\u00fcller","off":"100%"}`))
	s.key("admin", "--decide").refuse(s.key("member").hold("local.shell", `{}`), "Not on a Friday")
	s.apply("people: [{email: admin@example.com, name: Ada Lovelace}, {email: owner@example.com, name: Olive}]")
	admin := s.visitor("admin")
	// It is never the same day in both of these, as they are 25 hours apart.
	day := func(zone string) string {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		return s.owner.list("status=refused")[0].ExpiresAt.Add(-24 * time.Hour).In(location).Format(time.DateOnly)
	}
	east := "from=" + day("Pacific/Kiritimati") + "&to=" + day("Pacific/Kiritimati") + "&status=refused"
	for query, want := range map[string]int{
		"q=+ZOË++müller+": 1, "q=friday": 1, "q=100%25": 1, "q=1_0": 0, "q=friday+zoë": 0, "q=%27%3B--": 0,
		"q=LOVELACE": 1, "q=ada+friday": 1, "q=olive": 1, "q=olive+friday": 0,
		"agent=clerk": 1, "class=Irreversible": 1, "for=+MEMBER@example.com": 1, "by=admin@example.com": 1, "status=done": 1,
		east + "&zone=Pacific/Kiritimati": 1, east + "&zone=Pacific/Pago_Pago": 0,
	} {
		assert.Len(t, admin.open("/approvals/archive?"+strings.NewReplacer("Ë", "%C3%8B", "ü", "%C3%BC", "ë", "%C3%AB").Replace(query)).want(http.StatusOK).all(".entry"), want, query)
	}
	assert.Contains(t, admin.open("/approvals/archive?from=01/02/2027").want(http.StatusBadRequest).text(".field-error"), "write it as 2027-03-01")
	assert.Regexp(t, "^Asked by clerk over the API.*Signed by Olive over the API.*Done", admin.open("/approvals/archive").follow("send mail").text(".timeline"))
}

func TestFormulasStayTextInTheExport(t *testing.T) {
	s := newSite(t)
	s.owner.refuse(s.clerk.hold("=cmd|calc", `{"id":9007199254740993}`, `"note":" @SUM(A1)","run":"00123"`), "-1+1;=2\n+3")
	rows := readCSV(t, s.visitor("admin").open("/approvals/archive.csv"))
	for column, want := range map[string]string{
		"tool": "'=cmd|calc", "note": "' @SUM(A1)", "run": "'00123", "refusal": "'-1+1;'=2\n'+3", "arguments": `{"id":9007199254740993}`,
	} {
		assert.Equal(t, want, rows[1][slices.Index(rows[0], column)], column)
	}
}
