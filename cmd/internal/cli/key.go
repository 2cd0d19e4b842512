package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
)

type keyCreateCommand struct {
	server.Location
	Person  string           `required:"" placeholder:"EMAIL" help:"The person that the key acts for."`
	Name    domain.KeyName   `required:"" placeholder:"NAME" help:"A name that no key has had before."`
	Agent   domain.AgentName `xor:"kind" placeholder:"NAME" help:"Call tools as this agent."`
	Decide  bool             `xor:"kind" help:"Decide requests instead of calling tools."`
	Money   bool             `help:"With --decide: sign money calls too."`
	Log     bool             `xor:"kind" env:"-" help:"Only read the log."`
	Apply   bool             `xor:"kind" env:"-" help:"Only apply workspace files, with apply --url."`
	Expires string           `placeholder:"WHEN" help:"When it stops working: 90d, 12h, or a date or a time, which is in UTC unless it says."`
}

func (cmd *keyCreateCommand) Run(ctx context.Context, c Console) (err error) {
	key := domain.Key{Name: cmd.Name, Agent: cmd.Agent, Kind: domain.KeyCalls}
	switch {
	case cmd.Money && !cmd.Decide:
		return errors.New("--money goes with --decide: a key that calls tools never signs")
	case cmd.Money:
		key.Kind = domain.KeyDecidesMoney
	case cmd.Decide:
		key.Kind = domain.KeyDecides
	case cmd.Log:
		key.Kind = domain.KeyReadsLog
	case cmd.Apply:
		key.Kind = domain.KeyApplies
	}
	if cmd.Expires != "" {
		if key.Expires, err = workspace.ParseKeyExpiry(cmd.Expires); err != nil {
			return err
		}
	}
	key.Person, err = domain.ParseEmail(cmd.Person)
	if err != nil {
		return err
	}
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		token, err := s.Workspace.CreateKey(ctx, domain.Operator, key)
		if err == nil {
			c.print("%s", token)
		}
		return err
	})
}

type keyListCommand struct {
	server.Location
	JSON bool `help:"Print a JSON object for each."`
}

// listedKey has nothing of the token.
type listedKey struct {
	domain.Key
	State    string    `json:"state"`
	LastUsed time.Time `json:"last_used,omitzero"`
}

func (cmd *keyListCommand) Run(ctx context.Context, c Console) error {
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		uses, err := s.DB.KeyUses(ctx, time.Now())
		if err != nil {
			return err
		}
		keys := s.Workspace.Cached().Keys
		var listed []listedKey
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			listed = append(listed, listedKey{keys[name], stateOf(keys[name]), uses[name].LastUsedAt.UTC()})
		}
		if cmd.JSON {
			return printLines(c.Out, listed)
		}
		return printKeys(c.Out, listed)
	})
}

func stateOf(key domain.Key) string {
	switch {
	case key.Revoked:
		return "revoked"
	case key.EndedBy(time.Now()):
		return "expired"
	default:
		return "working"
	}
}

func printKeys(out io.Writer, keys []listedKey) error {
	moment := func(at time.Time) string {
		if at.IsZero() {
			return "never"
		}
		return at.UTC().Format(time.RFC3339)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	lines := "NAME\tPERSON\tKIND\tAGENT\tSTATE\tEXPIRES\tLAST USED\n"
	for _, k := range keys {
		lines += fmt.Sprintf(
			"%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			k.Name,
			k.Person,
			k.Kind,
			cmp.Or(k.Agent, "-"),
			k.State,
			moment(k.Expires),
			moment(k.LastUsed),
		)
	}
	_, err := io.WriteString(table, lines)
	return errors.Join(err, table.Flush())
}

type keyRevokeCommand struct {
	server.Location
	Name domain.KeyName `required:"" placeholder:"NAME" help:"The key's name."`
}

func (cmd *keyRevokeCommand) Run(ctx context.Context) error {
	return cmd.UseExisting(
		ctx, func(s *server.Storage) error { return s.Workspace.RevokeKey(ctx, domain.Operator, cmd.Name) },
	)
}
