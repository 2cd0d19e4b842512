package page

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views/ui"
)

// ShowError answers a browser with an error that no screen has explained in place.
func ShowError(c echo.Context, err error) error {
	trouble := problem.Of(c, err)
	header := c.Response().Header()
	switch {
	case trouble.Code == domain.CodeUnauthorized:
		return askToSignIn(c)
	case WantsFragment(c):
		header.Set("HX-Retarget", "#announcer")
		header.Set("HX-Reswap", "innerHTML")
		header.Set("HX-Reselect", "p")
		return render(c.Request().Context(), c, trouble.Status, ui.Announcement(trouble.Detail))
	default:
		return render(c.Request().Context(), c, trouble.Status, ui.Trouble(trouble.Title, trouble.Detail))
	}
}

func askToSignIn(c echo.Context) error {
	switch request := c.Request(); {
	case WantsFragment(c):
		c.Response().Header().Set("HX-Refresh", "true") // the page itself then leads there, and back
		return c.NoContent(http.StatusUnauthorized)
	case request.Method == http.MethodGet && request.URL.Path != "/":
		return c.Redirect(
			http.StatusSeeOther,
			"/sign-in?next="+url.QueryEscape(
				strings.TrimSuffix(request.URL.EscapedPath()+"?"+request.URL.Query().Encode(), "?"),
			),
		)
	case request.Method == http.MethodPost && CameFrom(c) != "":
		return c.Redirect(http.StatusSeeOther, "/sign-in?unsaved=yes&next="+url.QueryEscape(CameFrom(c)))
	default:
		return c.Redirect(http.StatusSeeOther, "/sign-in")
	}
}

// CameFrom is the page before this one, if the browser says and it is ours.
func CameFrom(c echo.Context) string {
	before, err := url.Parse(c.Request().Referer())
	if err != nil || before.Host != c.Request().Host || !OwnPath.MatchString(before.RequestURI()) {
		return ""
	}
	return before.RequestURI()
}
