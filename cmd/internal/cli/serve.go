package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound"
)

const defaultAddr = "127.0.0.1:8080"

// addressFlags say where the server is.
type addressFlags struct {
	Addr      string `default:"${addr}" help:"The address to listen on."`
	PublicURL string `placeholder:"URL" help:"The URL at which people reach the server, for links. By default, the address."`
}

// publicURL falls back on an address at which the server listens.
func (f addressFlags) publicURL(addr string) (*url.URL, error) {
	if f.PublicURL == "" {
		host, port, err := net.SplitHostPort(addr)
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		return &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}, err
	}
	public, err := url.Parse(strings.ToLower(strings.TrimRight(strings.TrimSpace(f.PublicURL), "/")))
	if err != nil || public.Host == "" ||
		public.String() != "http://"+public.Host && public.String() != "https://"+public.Host {
		return nil, fmt.Errorf(
			"--public-url %q must be a scheme and a host with no path, such as https://countersign.example.com",
			f.PublicURL,
		)
	}
	return public, nil
}

// serverFlags are what serve and demo share.
type serverFlags struct {
	addressFlags
	Hold         time.Duration `default:"25s" help:"How long a held MCP call waits in line before it is told to come back."`
	Drain        time.Duration `default:"0s" help:"How long to go on serving after a signal to stop, with /readyz failing, so that a load balancer can turn away."`
	AllowPrivate []string      `placeholder:"NETWORK" help:"Private addresses that URLs typed in a browser may lead to: loopback, all, none, or ranges such as 10.1.0.0/16. By default none, or loopback if the server listens there and has no --public-url."`
	TrustedProxy []string      `placeholder:"NETWORK" help:"The proxies whose X-Forwarded-For is believed: loopback, addresses or ranges."`
	MetricsAddr  string        `placeholder:"ADDR" help:"An address to serve Prometheus metrics on, with no key."`
	NewSecretKey bool          `help:"Go on with this secret key although the database was used with another."`
	TelegramURL  string        `default:"https://api.telegram.org" placeholder:"URL" help:"The Bot API server."`
	SlackURL     string        `default:"https://slack.com/api" placeholder:"URL" help:"Slack's Web API."`
}

func (f serverFlags) allowedNetworks(listening net.Addr) (outbound.Networks, error) {
	if local, _ := listening.(*net.TCPAddr); len(f.AllowPrivate) == 0 && f.PublicURL == "" && local.IP.IsLoopback() {
		return outbound.Loopback, nil // whoever types a URL is on this machine already
	}
	return outbound.ParseNetworks(f.AllowPrivate)
}

// serve runs a server until ctx ends, and calls ready once it answers.
func (f serverFlags) serve(
	ctx context.Context,
	data server.Location,
	ready func(*server.Server) error,
	options ...func(*server.Server),
) error {
	if f.Hold < 0 || f.Drain < 0 {
		return errors.New("--hold and --drain cannot be negative")
	}
	// First, so that a port which is taken is reported before anything is started.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.Addr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --addr)", err)
	}
	defer func() { _ = listener.Close() }() // closed already, if it was served
	s, err := f.configure(listener.Addr())
	if err != nil {
		return err
	}
	for _, option := range options {
		option(s)
	}
	if f.MetricsAddr != "" {
		s.MetricsListener, err = new(net.ListenConfig).Listen(ctx, "tcp", f.MetricsAddr)
		if err != nil {
			return fmt.Errorf("--metrics-addr: %w", err)
		}
		defer func() { _ = s.MetricsListener.Close() }()
	}
	if f.NewSecretKey {
		data.NewKey = secret.GenerateKey()
	}
	return data.Use(ctx, func(storage *server.Storage) error {
		if err := storage.CheckSecretKey(ctx, f.NewSecretKey); err != nil {
			return err
		}
		s.Storage = storage
		go server.PaceCollector(ctx)
		return s.Run(ctx, listener, ready)
	})
}

func (f serverFlags) configure(listening net.Addr) (s *server.Server, err error) {
	allowed, err := f.allowedNetworks(listening)
	if err != nil {
		return nil, fmt.Errorf("--allow-private: %w", err)
	}
	s = &server.Server{
		Options: server.Options{
			Hold:        f.Hold,
			Drain:       f.Drain,
			Now:         time.Now,
			Clients:     outbound.New(allowed),
			TelegramURL: f.TelegramURL,
			SlackURL:    f.SlackURL,
		},
	}
	s.Proxies, err = outbound.ParseNetworks(f.TrustedProxy)
	if err != nil {
		return nil, fmt.Errorf("--trusted-proxy: %w", err)
	}
	s.PublicURL, err = f.publicURL(listening.String())
	return s, err
}

type serveCommand struct {
	serverFlags
	server.Location
}

func (cmd *serveCommand) Run(ctx context.Context, c Console) error {
	return cmd.serve(ctx, cmd.Location, func(s *server.Server) error {
		link, err := s.Accounts.NewSetUpLink(ctx)
		if err != nil {
			return err
		}
		c.remark("Countersign is serving at %s", s.PublicURL)
		if link != "" {
			purpose := "set the owner's password"
			if s.Workspace.Cached().Settings.SSO.On() {
				purpose = "sign in as the owner"
			}
			c.remark("Open this link to %s. It works once, for a day:", purpose)
			c.print("%s%s", s.PublicURL, link.Path())
		}
		return nil
	})
}
