package e2e

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"
)

const password = "correct horse battery"

// visitor is a browser with scripts off.
type visitor struct {
	t    *testing.T
	url  *string
	http *http.Client
}

func (s *site) stranger() visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	return visitor{s.t, &s.url, &http.Client{Jar: jar}}
}

func (s *site) passwordLink(person string) string {
	link, err := url.Parse(strings.TrimSpace(s.command("link", "--person", person+"@example.com").succeeded(s.t).out))
	require.NoError(s.t, err)
	return link.Path
}

// visitor has chosen a password, and is signed in.
func (s *site) visitor(person string) visitor {
	s.t.Helper()
	v := s.stranger()
	v.open(s.passwordLink(person)).submit("form", "password", password).want(http.StatusOK)
	return v
}

func (v visitor) signIn(email, password string) page {
	v.t.Helper()
	return v.open("/sign-in").submit("form", "email", email, "password", password)
}

type page struct {
	*goquery.Document
	visitor visitor
	status  int
	header  http.Header
	path    string
	body    string
}

func (v visitor) open(path string) page {
	v.t.Helper()
	return v.send(http.MethodGet, path, nil, nil)
}

func (v visitor) send(method, path string, form url.Values, header http.Header) page {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, *v.url+path, strings.NewReader(form.Encode()))
	require.NoError(v.t, err)
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.http.Do(request)
	require.NoError(v.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(body))
	require.NoError(v.t, err)
	return page{document, v, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(body)}
}

func (p page) want(status int) page {
	p.visitor.t.Helper()
	require.Equal(p.visitor.t, status, p.status, "%.1000s", p.text("body"))
	return p
}

func (p page) text(selector string) string {
	return strings.Join(strings.Fields(p.Find(selector).Text()), " ")
}

func (p page) html() string {
	text, err := p.Html()
	require.NoError(p.visitor.t, err)
	return text
}

// form reads the first form that matches, and fills it in from pairs of names and values.
func (p page) form(selector string, typed ...string) (action string, values url.Values) {
	p.visitor.t.Helper()
	form := p.Find(selector).First()
	require.Equal(p.visitor.t, 1, form.Length(), "no %s in: %.1000s", selector, p.text("body"))
	values = url.Values{}
	for _, input := range form.Find("input[name]:not([type=checkbox], [type=radio]), input[checked]:not([disabled])").EachIter() {
		values.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	for _, area := range form.Find("textarea").EachIter() {
		values.Add(area.AttrOr("name", ""), area.Text())
	}
	for _, list := range form.Find("select").EachIter() {
		values.Add(
			list.AttrOr("name", ""),
			list.Find("option[selected]").AddSelection(list.Find("option")).AttrOr("value", ""),
		)
	}
	for i := 0; i < len(typed); i += 2 {
		values.Del(typed[i])
	}
	for i := 0; i < len(typed); i += 2 {
		values.Add(typed[i], typed[i+1])
	}
	maps.DeleteFunc(values, func(_ string, given []string) bool { return given[0] == unticked })
	return form.AttrOr("action", p.path), values
}

func (p page) submit(selector string, typed ...string) page {
	p.visitor.t.Helper()
	action, values := p.form(selector, typed...)
	return p.visitor.send(http.MethodPost, action, values, nil)
}

const (
	signForm   = `form[action*="/sign?"], form[action$="/sign"]`
	refuseForm = `form[action*="/refuse"]`
	alert      = "[role=alert]"
	mainForm   = "form.form"
	unticked   = "(unticked)" // as a typed value, leaves the field out
)

func (r request) path() string { return "/requests/" + r.ID }

func textOfNode(_ int, node *goquery.Selection) string { return strings.TrimSpace(node.Text()) }

// save submits a page's main form, which must take it, with a second press if it asks for one.
func (p page) save(typed ...string) page {
	p.visitor.t.Helper()
	return p.submit(mainForm, typed...).confirmed().want(http.StatusOK)
}

// confirmed presses again, if the page says that the change loosens something.
func (p page) confirmed() page {
	p.visitor.t.Helper()
	if p.Find(`[name="held"]`).Length() == 0 {
		return p
	}
	return p.submit(mainForm)
}

// follow opens the first link with this text in it.
func (p page) follow(text string) page {
	p.visitor.t.Helper()
	path, found := p.Find("main a").
		FilterFunction(func(_ int, a *goquery.Selection) bool { return strings.Contains(a.Text(), text) }).
		Attr("href")
	require.True(p.visitor.t, found, "no link %q in: %.1000s", text, p.text("main"))
	return p.visitor.open(path).want(http.StatusOK)
}

func (p page) all(selector string) []string {
	return p.Find(selector).
		Map(func(_ int, node *goquery.Selection) string { return strings.Join(strings.Fields(node.Text()), " ") })
}

// post sends a form that no page offered.
func (v visitor) post(path string, typed ...string) page {
	v.t.Helper()
	_, values := v.open("/account").form("form", typed...)
	return v.send(http.MethodPost, path, values, nil).confirmed()
}
