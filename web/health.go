package web

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
)

// ready also says no once the server is leaving, so that a load balancer stops sending to it.
func (r *router) ready(c echo.Context) error {
	select {
	case <-r.Stopping:
		return domain.Errorf(domain.CodeInterrupted, "The server is stopping.")
	default:

		return answerHealth(c, r.Ready)
	}
}

func (r *router) health(c echo.Context) error { return answerHealth(c, r.Healthy) }

func answerHealth(c echo.Context, check func(context.Context) error) error {
	// A database that hangs is as unhealthy as one that is down.
	ctx, cancel := context.WithTimeout(c.Request().Context(), 3*time.Second)
	defer cancel()
	if err := check(ctx); err != nil {
		return err
	}
	return c.String(http.StatusOK, "ok\n")
}
