package oauth

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/secret"
)

// Client is an app, as it describes itself.
type Client struct {
	Name      string   `json:"client_name,omitempty"`
	Redirects []string `json:"redirect_uris"`
}

// Purpose keeps client IDs apart from other tokens.
func (Client) Purpose() string { return "app clients" }

// Documents fetches the description of a client whose ID is its URL.
type Documents interface {
	Client(ctx context.Context, id string) (Client, error)
}

// Register gives a client its ID. The ID holds the description, so strangers cannot fill a table.
func (s *Service) Register(client Client) (id string, err error) {
	if err := client.check(); err != nil {
		return "", err
	}
	return secret.Wrap(s.Secrets.Lasting(), client), nil
}

func (c Client) check() error {
	if len(c.Redirects) == 0 || len(strings.Join(c.Redirects, "")) > 1000 || len(c.Name) > 200 {
		return Fault{
			"invalid_client_metadata",
			"redirect_uris is needed, with a limit of 1000 bytes; client_name has a limit of 200",
		}
	}
	for _, redirect := range c.Redirects {
		if to, err := url.Parse(redirect); err != nil || to.Fragment != "" || to.User != nil || !leadsToAnApp(to) {
			return Fault{
				"invalid_redirect_uri",
				"a redirect URI must be https, http on loopback, or the app's own scheme, with no fragment",
			}
		}
	}
	return nil
}

func leadsToAnApp(to *url.URL) bool {
	switch to.Scheme {
	case "https":
		return to.Hostname() != ""
	case "http":
		return isLoopback(to)
	default:
		return !slices.Contains(
			[]string{"", "javascript", "data", "vbscript", "file", "blob", "about", "ftp", "ws", "wss"},
			to.Scheme,
		)
	}
}

func isLoopback(to *url.URL) bool {
	return to.Hostname() == "localhost" || net.ParseIP(to.Hostname()).IsLoopback()
}

// takes compares exactly, but for the port on loopback, which an app picks each time that it starts.
func (c Client) takes(redirect string) bool {
	withoutPort := func(text string) string {
		to, err := url.Parse(text)
		if err != nil || to.Scheme != "http" || !isLoopback(to) {
			return text
		}
		to.Host = to.Hostname()
		return to.String()
	}
	return slices.ContainsFunc(c.Redirects, func(own string) bool { return withoutPort(own) == withoutPort(redirect) })
}

func (s *Service) client(ctx context.Context, id string) (Client, error) {
	if client, genuine := secret.Unwrap[Client](s.Secrets.Lasting(), id); genuine {
		return client, nil
	}
	if !strings.HasPrefix(id, "https://") {
		return Client{}, errors.New("it has not registered here")
	}
	client, err := s.Documents.Client(ctx, id)
	return client, cmp.Or(err, client.check())
}
