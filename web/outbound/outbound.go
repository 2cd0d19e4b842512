// Package outbound is the one HTTP client that every way out goes through. It says which addresses a URL may lead to.
package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/countersign/countersign/domain"
)

// Clients has a client for each source of URLs.
type Clients struct {
	Typed    *http.Client // in a browser, or by a stranger
	Operator *http.Client // in the workspace file or a flag, which is leave to use a private address
}

// New makes the clients.
func New(allowed Networks) Clients {
	// A proxy would connect in our place, to addresses that we never see.
	return Clients{Typed: allowed.client(nil), Operator: private.client(http.ProxyFromEnvironment)}
}

// For picks the client by where a URL came from.
func (c Clients) For(typed bool) *http.Client {
	if typed {
		return c.Typed
	}
	return c.Operator
}

// onlyToTheSameServer keeps secret headers, and what is being sent, from going anywhere else.
func onlyToTheSameServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if len(earlier) > 3 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme ||
		next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// Why says why a server cannot be reached, without quoting it or its URL, which may hold a secret.
func Why(err error) string {
	barred, isBarred := errors.AsType[Barred](err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case isBarred:
		return string(barred)
	case errors.Is(err, context.DeadlineExceeded):
		return domain.NoAnswerInTime
	case errors.Is(err, syscall.ECONNREFUSED):
		return domain.RefusedConnection
	case unknownHost:
		return domain.UnknownHost
	case badCertificate:
		return domain.BadCertificate
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return domain.NoTLSThere
	default:
		return domain.BrokenConnection
	}
}

// Detail is Go's own text for a connection that failed, without the URL.
func Detail(err error) string {
	if request, failed := errors.AsType[*url.Error](err); failed {
		return request.Err.Error()
	}
	if network, failed := errors.AsType[*net.OpError](err); failed {
		return network.Error()
	}
	return ""
}

// Answered is the error for an HTTP status.
func Answered(status int) error {
	return fmt.Errorf("it answered HTTP %d %s", status, http.StatusText(status))
}

// Dial connects to a server that does not speak HTTP, under the same rule on addresses.
func (c Clients) Dial(ctx context.Context, typed bool, address string) (net.Conn, error) {
	return c.For(typed).Transport.(*http.Transport).DialContext(ctx, "tcp", address)
}

// RetryAfter is how long an answer asks its sender to wait, or zero.
func RetryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if until, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(until))
	}
	seconds, _ := strconv.ParseUint(header, 10, 24) // none is no wait
	return time.Duration(seconds) * time.Second
}
