// Package web puts the ways in behind one HTTP handler: the route table, sessions and middleware.
package web

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/handlers"
	"github.com/countersign/countersign/handlers/api"
	"github.com/countersign/countersign/handlers/mcp"
	"github.com/countersign/countersign/handlers/problem"
)

// Config is what the routes lead to.
type Config struct {
	Pages     handlers.Pages
	API       api.API
	MCP       *mcp.Server
	Healthy   func(context.Context) error
	PublicURL *url.URL
	Secrets   secret.Key
}

type router struct {
	Config
	cookies cookieStore
	origins *http.CrossOriginProtection
}

// New makes the handler.
func New(config Config) (*echo.Echo, error) {
	r := router{config, newCookieStore(config.Secrets, config.PublicURL), http.NewCrossOriginProtection()}
	if err := r.origins.AddTrustedOrigin(config.PublicURL.String()); err != nil {
		return nil, fmt.Errorf("the public URL: %w", err)
	}
	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect() // a forwarded address is whatever the sender says it is
	e.HTTPErrorHandler = answerError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: logPanic}), r.protect)
	r.addRoutes(e)
	return e, nil
}

func logPanic(_ echo.Context, err error, stack []byte) error {
	slog.Error("a handler panicked", "error", err, "stack", string(stack))
	return err
}

func answerError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	answer := handlers.ShowError
	if path := c.Request().URL.Path; strings.HasPrefix(path, "/api/") || path == "/mcp" || path == "/healthz" {
		answer = problem.Write
	}
	if err := answer(c, err); err != nil {
		slog.Debug("cannot send an error", "error", err)
	}
}
