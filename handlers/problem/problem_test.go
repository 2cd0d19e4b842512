package problem_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/problem"
)

func exchange(t *testing.T) (echo.Context, *httptest.ResponseRecorder) {
	answer := httptest.NewRecorder()
	return echo.New().NewContext(httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/", nil), answer), answer
}

// Clients go by both, so they are spelt out and not taken from the constants.
func TestEachCodeKeepsItsStatus(t *testing.T) {
	t.Parallel()
	for status, codes := range map[int][]domain.Code{
		400: {"invalid"},
		401: {"unauthorized"},
		403: {"forbidden"},
		404: {"not_found"},
		409: {
			"already_decided", "expired", "unreadable", "no_longer_allowed",
			"paused", "over_cap", "digest_mismatch", "changed",
		},
		413: {"too_large"},
		422: {"reason_required", "cannot_hold", "idempotency_mismatch"},
		429: {"too_many_waiting", "rate_limited"},
		502: {"upstream_failed"},
		503: {"interrupted", "overloaded", "cannot_record", "in_doubt"},
		504: {"outcome_unknown"},
	} {
		for _, code := range codes {
			c, _ := exchange(t)
			assert.Equal(t, status, problem.Of(c, domain.Errorf(code, "No.")).Status, code)
		}
	}
}

func TestAnErrorIsWrittenWithTheHeadersThatGoWithIt(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		err                   error
		body                  string
		retryAfter, challenge string
	}{
		"wrapped": {
			err:  fmt.Errorf("look it up: %w", domain.Errorf(domain.CodeNotFound, "No.")),
			body: `{"title":"Not Found","status":404,"code":"not_found","detail":"No."}`,
		},
		"no key": {
			err:       domain.Errorf(domain.CodeUnauthorized, "No."),
			body:      `{"title":"Unauthorized","status":401,"code":"unauthorized","detail":"No."}`,
			challenge: "Bearer",
		},
		"waiting helps": {
			err:        &domain.Error{Code: domain.CodeRateLimited, Message: "No.", RetryAfter: time.Minute},
			body:       `{"title":"Too Many Requests","status":429,"code":"rate_limited","detail":"No."}`,
			retryAfter: "60",
		},
		"replayed": {
			err:  &domain.Error{Code: domain.CodeUpstreamFailed, Message: "No.", Replayed: true},
			body: `{"title":"Bad Gateway","status":502,"code":"upstream_failed","detail":"No.","replayed":true}`,
		},
		"no route": {
			err:  echo.ErrNotFound,
			body: `{"title":"Not Found","status":404,"code":"not_found","detail":"There is nothing at this address."}`,
		},
		"another method": {
			err: echo.ErrMethodNotAllowed,
			body: `{"title":"Method Not Allowed","status":405,"code":"method_not_allowed",` +
				`"detail":"This address does not take PUT requests."}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, answer := exchange(t)
			require.NoError(t, problem.Write(c, row.err))
			assert.Equal(t, row.body+"\n", answer.Body.String())
			assert.Contains(t, row.body, fmt.Sprintf(`"status":%d`, answer.Code))
			assert.Equal(t, "application/problem+json", answer.Header().Get("Content-Type"))
			assert.Equal(t, row.retryAfter, answer.Header().Get("Retry-After"))
			assert.Equal(t, row.challenge, answer.Header().Get("WWW-Authenticate"))
		})
	}
}

func TestAChallengeThatSaysWhereToSignInIsKept(t *testing.T) {
	t.Parallel()
	const challenge = `Bearer resource_metadata="https://gate.example/metadata"`
	c, answer := exchange(t)
	c.Response().Header().Set("WWW-Authenticate", challenge)
	require.NoError(t, problem.Write(c, domain.Errorf(domain.CodeUnauthorized, "No.")))
	assert.Equal(t, challenge, answer.Header().Get("WWW-Authenticate"))
}

// It replaces the default logger, so it runs alone.
func TestACauseGoesToTheOperatorAndNotToTheCaller(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	hungUp, hangUp := context.WithCancel(t.Context())
	hangUp()
	cause := errors.New("pq: no such table")
	for name, row := range map[string]struct {
		ctx    context.Context
		err    error
		told   string
		logged bool
	}{
		"from storage":        {t.Context(), cause, "cannot use its database", true},
		"a commit in doubt":   {t.Context(), errors.Join(domain.ErrCommitInDoubt, cause), "may or may not", true},
		"the caller has gone": {hungUp, cause, "cannot use its database", false},
		"the caller's own":    {t.Context(), domain.Errorf(domain.CodeInvalid, "Say why."), "Say why.", false},
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
			shown := problem.Shown(row.ctx, row.err)
			assert.Contains(t, shown.Message, row.told)
			assert.NotContains(t, shown.Message, cause.Error())
			if row.logged {
				assert.Contains(t, log.String(), cause.Error())
			} else {
				assert.Empty(t, log.String())
			}
		})
	}
}
