package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/oauth"
	"github.com/countersign/countersign/handlers/scim"
	"github.com/countersign/countersign/static"
	"github.com/countersign/countersign/views/ui"
)

var getAndPost = []string{http.MethodGet, http.MethodPost}

func (r *router) addRoutes(e *echo.Echo) {
	e.GET("/healthz", r.health)
	e.GET("/readyz", r.ready)
	e.GET(static.Prefix()+"*", echo.StaticDirectoryHandler(static.Files, false), keepForGood)
	e.FileFS("/service-worker.js", "service-worker.js", static.Files) // its address must never change
	e.Match(getAndPost, "/sign-in", r.anyone(r.Pages.Account.SignIn))
	e.GET("/sign-in/sso", r.anyone(r.Pages.Account.BeginSSO))
	e.GET(ui.SSOCallbackPath, r.anyone(r.Pages.Account.FinishSSO))
	e.Match(getAndPost, "/sign-in/reset", r.anyone(r.Pages.Account.ResetPassword))
	e.Match(getAndPost, "/welcome/:token", r.anyone(r.Pages.Account.Welcome))
	pageTable{r, e}.addAll(r.Pages)
	r.addPrograms(e)
	r.addOAuth(e)
	e.Match(
		[]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		scim.Path+"/*",
		func(c echo.Context) error {
			c.Request().RemoteAddr = c.RealIP()
			r.scim.ServeHTTP(c.Response(), c.Request())
			return nil
		},
	)
}

// addPrograms only finds out whose key it is. What the key may do is checked in the domain.
func (r *router) addPrograms(e *echo.Echo) {
	e.GET("/api/v1/openapi.json", r.API.Describe)
	e.POST("/api/v1/calls", r.withKey(r.API.Call))
	e.POST("/api/v1/explain", r.withKey(r.API.Explain))
	e.POST("/api/v1/survey", r.withKey(r.API.Survey))
	e.POST("/api/v1/events", r.withKey(r.API.Event))
	e.GET("/api/v1/key", r.withKey(r.API.Key))
	e.GET("/api/v1/requests", r.withKey(r.API.Requests))
	e.GET("/api/v1/requests/:id", r.withKey(r.API.Request))
	e.POST("/api/v1/requests/:id/sign", r.withKey(r.API.Sign))
	e.POST("/api/v1/requests/:id/always", r.withKey(r.API.Always))
	e.POST("/api/v1/requests/batch", r.withKey(r.API.Batch))
	e.POST("/api/v1/requests/:id/refuse", r.withKey(r.API.Refuse))
	e.POST("/api/v1/requests/:id/cancel", r.withKey(r.API.Cancel))
	e.POST("/api/v1/requests/:id/finding", r.withKey(r.API.NoteFinding))
	e.POST("/api/v1/requests/:id/answer", r.withKey(r.API.Answer))
	e.POST("/api/v1/requests/:id/comments", r.withKey(r.API.Comment))
	e.GET("/api/v1/money", r.withKey(r.API.Money))

	e.POST("/api/v1/apply", r.withKeyFor(domain.KeyApplies, r.API.Apply))
	e.GET("/api/v1/log", r.withKeyFor(domain.KeyReadsLog, r.API.ReadLog))

	e.POST("/api/v1/runs", r.withKey(r.API.StartRun))
	e.GET("/api/v1/runs/:id", r.withKey(r.API.Run))
	for _, path := range mcpPaths {
		e.Match(
			[]string{http.MethodGet, http.MethodPost, http.MethodDelete},
			path,
			r.withKeyOrApp(r.MCP.Serve),
			r.ownHost,
		)
	}
}

// mcpPaths answer alike. A redirect would not do: clients drop the key, or the body, when they follow one.
var mcpPaths = []string{"/mcp", "/mcp/"}

const resourceMetadata = "/.well-known/oauth-protected-resource"

func (r *router) addOAuth(e *echo.Echo) {
	server := oauth.Server{Apps: r.Apps}
	e.GET(resourceMetadata, server.Resource)
	for _, path := range mcpPaths {
		e.GET(resourceMetadata+path, server.Resource)
	}
	e.GET("/.well-known/oauth-authorization-server", server.Metadata)
	e.POST("/oauth/register", server.Register)
	e.POST("/oauth/token", server.Token)
	e.POST("/oauth/revoke", server.Revoke)
	e.Match(getAndPost, "/oauth/authorize", r.signedIn(domain.RightToLook, r.Pages.Account.Consent))
}
