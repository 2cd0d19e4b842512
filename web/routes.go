package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/static"
)

// addRoutes says only how each route learns who is there. What they may do is checked in the domain.
func (r router) addRoutes(e *echo.Echo) {
	e.GET("/healthz", r.health)
	e.GET(static.Prefix()+"*", echo.StaticDirectoryHandler(static.Files, false), keepForGood)

	e.GET("/sign-in", r.anyone(r.Pages.SignInForm))
	e.POST("/sign-in", r.anyone(r.Pages.SignIn))
	e.GET("/welcome/:token", r.anyone(r.Pages.WelcomeForm))
	e.POST("/welcome/:token", r.anyone(r.Pages.Welcome))

	e.GET("/", r.signedIn(r.Pages.Briefing))
	e.GET("/account", r.signedIn(r.Pages.Account))
	e.POST("/sign-out", r.signedIn(r.Pages.SignOut))
	e.GET("/live", r.signedIn(r.Pages.Live))
	e.GET("/live/updates", r.signedIn(r.Pages.Updates))
	e.GET("/approvals", r.signedIn(r.Pages.Pending))
	e.GET("/approvals/archive", r.signedIn(r.Pages.Archive))
	e.GET("/requests/:id", r.signedIn(r.Pages.Request))
	e.POST("/requests/:id/sign", r.signedIn(r.Pages.Sign))
	e.POST("/requests/:id/refuse", r.signedIn(r.Pages.Refuse))
	e.POST("/requests/:id/finding", r.signedIn(r.Pages.NoteFinding))

	e.POST("/api/v1/calls", r.withKey(domain.ViaAPI, r.API.Call))
	e.POST("/api/v1/explain", r.withKey(domain.ViaAPI, r.API.Explain))
	e.GET("/api/v1/requests", r.withKey(domain.ViaAPI, r.API.Requests))
	e.GET("/api/v1/requests/:id", r.withKey(domain.ViaAPI, r.API.Request))
	e.POST("/api/v1/requests/:id/sign", r.withKey(domain.ViaAPI, r.API.Sign))
	e.POST("/api/v1/requests/:id/always", r.withKey(domain.ViaAPI, r.API.Always))
	e.POST("/api/v1/requests/batch", r.withKey(domain.ViaAPI, r.API.Batch))
	e.POST("/api/v1/requests/:id/refuse", r.withKey(domain.ViaAPI, r.API.Refuse))
	e.POST("/api/v1/requests/:id/cancel", r.withKey(domain.ViaAPI, r.API.Cancel))
	e.POST("/api/v1/requests/:id/finding", r.withKey(domain.ViaAPI, r.API.NoteFinding))

	e.Match([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, "/mcp", r.withKey(domain.ViaMCP, r.MCP.Serve), r.ownHost)
}

func (r router) health(c echo.Context) error {
	if err := r.Healthy(c.Request().Context()); err != nil {
		return err
	}
	return c.String(http.StatusOK, "ok\n")
}
