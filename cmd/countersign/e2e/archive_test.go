package e2e

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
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
		assert.Len(
			t,
			admin.open("/approvals/archive?"+strings.NewReplacer("Ë", "%C3%8B", "ü", "%C3%BC", "ë", "%C3%AB").Replace(query)).
				want(http.StatusOK).
				all(".entry"),
			want,
			query,
		)
	}
	assert.Contains(
		t,
		admin.open("/approvals/archive?from=01/02/2027").want(http.StatusBadRequest).text(".field-error"),
		"write it as 2027-03-01",
	)
	assert.Regexp(
		t,
		"^Asked by clerk over the API.*Signed by Olive over the API.*Done",
		admin.open("/approvals/archive").follow("send mail").text(".timeline"),
	)
}

// The spreadsheet is Gnumeric, and also LibreOffice where that is installed.
func TestTextStaysTextInASpreadsheet(t *testing.T) {
	s := newSite(t)
	if _, err := exec.LookPath("ssconvert"); err != nil {
		lacking(t, "This test needs a spreadsheet program: apt install gnumeric")
	}
	const args, refusal = `{"id":9007199254740993,"sql":"a; -1;=1+1;\";=2+2; +SUM(A1)"}`, "No; -1\n+4, \"=5\""
	s.owner.refuse(s.clerk.hold("=6+6", args, `"note":" @SUM(A1);=3+3;\n=4+4\n","run":"00123"`), refusal)
	exported := s.visitor("admin").open("/approvals/archive.csv")
	rows := readCSV(t, exported)
	cell := func(column string) string { return rows[1][slices.Index(rows[0], column)] }
	assert.Equal(t, []string{"'=6+6", "'00123", refusal}, []string{cell("tool"), cell("run"), cell("refusal")})
	assert.JSONEq(t, args, cell("arguments"))
	assert.Contains(t, cell("arguments"), `9007199254740993,"sql":"a; -1`)

	dir := t.TempDir()
	file := filepath.Join(dir, "archive.csv")
	convert := func(content, made string, command ...string) string {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		sheet, err := os.ReadFile(filepath.Join(dir, made))
		require.NoError(t, err)
		return html.UnescapeString(string(sheet))
	}
	gnumeric := []string{"ssconvert", "-T", "Gnumeric_XmlIO:sax:0", file, filepath.Join(dir, "sheet.xml")}
	const formula = `<gnm:Cell Row="\d+" Col="\d+">=.*(SUM|\d\+\d)` // only a formula has no type
	sheet := convert(exported.body, "sheet.xml", gnumeric...)
	assert.NotRegexp(t, formula, sheet)
	assert.Contains(t, sheet, ">"+refusal+"<")
	// Its command line cannot be set to semicolons, so it gets commas in their place.
	assert.NotRegexp(
		t,
		formula,
		convert(strings.NewReplacer(";", ",", ",", "¸").Replace(exported.body), "sheet.xml", gnumeric...),
	)
	if _, err := exec.LookPath("soffice"); err == nil {
		for separator, code := range map[string]string{"comma": "44", "semicolon": "59"} {
			sheet := convert(
				exported.body,
				"archive.fods",
				"soffice",
				"-env:UserInstallation=file://"+dir,
				"--headless",
				"--infilter=CSV:"+code+",34,76",
				"--convert-to",
				"fods",
				"--outdir",
				dir,
				file,
			)
			assert.NotContains(t, sheet, "table:formula", separator)
		}
	}
}

func TestBothSignersAreFoundAndExported(t *testing.T) {
	s := newSite(t)
	s.apply(
		`{rules: [{effect: ask, tool: shop.send_mail, signatures: 2}], people: [{email: editor@example.com, name: Edith Clarke}]}`,
	)
	held := s.key("member").hold("shop.send_mail", `{}`)
	s.key("editor", "--decide").sign(held).want(t, http.StatusOK)
	s.owner.sign(held).want(t, http.StatusOK)
	admin := s.visitor("admin")
	for _, query := range []string{"q=clarke", "q=editor@", "by=editor@example.com", "q=Signed+by+Edith+Clarke+and+Owner"} {
		assert.Len(t, admin.open("/approvals/archive?"+query).all(".entry"), 1, query)
	}
	assert.Subset(
		t,
		readCSV(t, admin.open("/approvals/archive.csv"))[1],
		[]string{"editor@example.com", "owner@example.com"},
	)
}

func TestWhatACardShowedIsFoundAsItWasShown(t *testing.T) {
	s := newSite(t)
	s.owner.sign(
		s.clerk.hold(
			"shop.send_mail",
			`{"order":77,"to":["a@example.com","b@example.com"],"text":"broken on arrival"}`,
		),
	)
	admin := s.visitor("admin")
	for search, want := range map[string]int{
		"order: 77": 1, "order:77": 1, `{"order":77}`: 1, `"broken on arrival"`: 1, "“on arrival”": 1, "'broken on' 77": 1, `"broken`: 1,
		"to: a@example.com, b@example.com · order: 77": 1, "clerk asked to send mail in shop, for Owner": 1, "external calls need a signature": 1,
		"order: 78": 0, `"arrival broken"`: 0,
	} {
		assert.Len(
			t,
			admin.open("/approvals/archive?q="+url.QueryEscape(search)).want(http.StatusOK).all(".entry"),
			want,
			search,
		)
	}
}
