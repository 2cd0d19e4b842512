package web

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
)

type requestIDKey struct{}

// A proxy's ID is kept, so that its log and ours can be read together.
var fitRequestID = regexp.MustCompile(`^[\w.-]{1,64}$`)

// observe gives each request an ID, and times it.
func observe(metrics prometheus.Registerer) echo.MiddlewareFunc {
	seconds := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "countersign_http_request_seconds",
		Help: "Requests by route and status, waiting included. " +
			"On /api/v1/calls, 200 is allow, 202 ask and 403 deny.",
		Buckets: []float64{.001, .005, .025, .1, .5, 2.5, 10, 60},
	}, []string{"route", "status"})
	metrics.MustRegister(seconds)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			started := time.Now()
			id := c.Request().Header.Get(echo.HeaderXRequestID)
			if id == "" || !fitRequestID.MatchString(id) {
				id = strconv.FormatUint(rand.Uint64(), 36)
			}
			c.Response().Header().Set(echo.HeaderXRequestID, id)
			c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), requestIDKey{}, id)))
			if err := next(c); err != nil {
				c.Error(err)
			}
			seconds.WithLabelValues(c.Path(), strconv.Itoa(c.Response().Status)).Observe(time.Since(started).Seconds())
			return nil
		}
	}
}

// WithRequestIDs adds the request's ID to whatever is logged while serving it.
type WithRequestIDs struct{ slog.Handler }

// Handle writes one line.
func (h WithRequestIDs) Handle(ctx context.Context, record slog.Record) error {
	if id, inRequest := ctx.Value(requestIDKey{}).(string); inRequest {
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}
