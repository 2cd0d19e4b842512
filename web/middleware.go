package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// protect sets the headers that every answer has, and turns down whatever another site has a browser send.
func (r router) protect(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if r.origins.Check(c.Request()) != nil {
			return domain.Errorf(domain.CodeForbidden, "This request came from another site, and was not carried out.")
		}
		return next(c)
	}
}

func keepForGood(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		return next(c)
	}
}

// ownHost stops DNS rebinding, as the MCP specification asks: on loopback, only our own names are answered.
func (r router) ownHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		local, _ := c.Request().Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		host := strings.ToLower((&url.URL{Host: c.Request().Host}).Hostname())
		if local != nil && local.IP.IsLoopback() && host != "localhost" && net.ParseIP(host) == nil && host != r.PublicURL.Hostname() {
			return domain.Errorf(domain.CodeForbidden, "This server does not answer to the name %.100q. Behind a proxy, start it with --public-url.", host)
		}
		return next(c)
	}
}

// withKey admits a program by its bearer key. It never looks at cookies, so it needs no CSRF token.
func (r router) withKey(via domain.Channel, handler func(echo.Context, domain.Actor) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		var token string
		if words := strings.Fields(c.Request().Header.Get("Authorization")); len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
			token = words[1]
		}
		actor, err := r.API.Gate.Authenticate(c.Request().Context(), token, via, c.RealIP())
		if err != nil {
			return err
		}
		return handler(c, actor)
	}
}
