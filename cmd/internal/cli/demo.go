package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/countersign/countersign/cmd/internal/demo"
	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/secret"
)

type demoCommand struct{ serverFlags }

func (cmd *demoCommand) Run(ctx context.Context, c Console) (err error) {
	dir, err := os.MkdirTemp("", "countersign-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	shop := &http.Server{Handler: demo.Servers(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = shop.Serve(listener) }() // if it fails, so do the calls below
	defer func() { err = errors.Join(err, shop.Close()) }()

	var key string
	clock := new(demo.Clock)
	return cmd.serve(
		ctx,
		server.Location{Data: dir},
		func(s *server.Server) error { return printWayIn(ctx, c, s, key) },
		func(s *server.Server) {
			s.Now = clock.Now
			s.StageSample = func(s *server.Server) (err error) {
				key, err = demo.Stage(ctx, s.Workspace, s.Gate, s.Runs, "http://"+listener.Addr().String(), clock)
				return err
			}
		},
	)
}

func printWayIn(ctx context.Context, c Console, s *server.Server, key string) error {
	password := secret.NewToken()[:account.MinPasswordLength+2]
	for _, person := range []domain.Email{demo.Owner, demo.Finance, demo.Auditor} {
		err := s.Accounts.SetPassword(ctx, domain.Actor{Person: person, Via: domain.ViaCommand}, password)
		if err != nil {
			return err
		}
	}
	link, err := s.Accounts.NewLink(ctx, domain.Operator, account.ForEntry, demo.Owner)
	if err != nil {
		return err
	}
	c.print(`
A sample shop's agent is waiting for your signature. Open:

    %[1]s%[2]s

Or sign in at %[1]s/sign-in as %[3]s, with the password %[4]s
The same password signs in %[6]s and %[7]s.
To be the agent yourself, connect an MCP client to %[1]s/mcp with the key %[5]s
Everything is thrown away when you press Ctrl-C.`, s.PublicURL, link.Path(), demo.Owner, password, key, demo.Finance, demo.Auditor)
	return nil
}
