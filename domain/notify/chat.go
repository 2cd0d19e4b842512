package notify

import (
	"context"
	"sync"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// Chat is a Sender by which people also answer. Linking an account and pressing a button are this package's.
type Chat interface {
	Sender
	// Listen takes presses and messages until ctx ends. One replica runs it, and anew whenever the tokens change.
	Listen(ctx context.Context)
	// Test says which of some tokens does not work, as an error in the field with that token's name.
	Test(ctx context.Context, tokens map[string]string) error
	// Guide is the chat's own words for the pages that set it up.
	Guide() Guide
	// Invite says how to get a link code to the workspace's program.
	Invite(ctx context.Context, code string) (Invitation, error)
}

// Guide says how a chat is set up.
type Guide struct {
	Offers   string // what people get from it
	Steps    string
	URL      string            // where those steps are taken, if on the web
	Manifest string            // what to paste there, if anything
	Hints    map[string]string // where each token is found, by its name
}

// Invitation is how a person gets their link code to a chat's program.
type Invitation struct {
	Channel domain.Channel
	Program string // its user name
	URL     string // opens the chat with the code, if the chat can do that
	Message string // to send it
}

// TokensOf gives the tokens that the workspace has for a chat now.
func (s *Service) TokensOf(chat domain.Channel) (map[string]string, error) {
	tokens, err := s.Secrets.Open(s.Workspace.Cached().Settings.ChatTokens[chat])
	if err != nil || len(tokens) == 0 {
		return nil, Failure{Why: "there are no tokens that this server can read"}
	}
	return tokens, nil
}

// listen keeps a chat listening for as long as it has tokens, until ctx ends.
func (s *Service) listen(ctx context.Context, channel domain.Channel, chat Chat) {
	var listening sync.WaitGroup
	var current secret.Sealed
	stop := func() {}
	s.Workspace.Follow(ctx, s.Watcher, func(snapshot *policy.Snapshot) {
		tokens := snapshot.Settings.ChatTokens[channel]
		if tokens == current {
			return
		}
		stop()
		listening.Wait()
		current = tokens
		if tokens != "" {
			withThese, cancel := context.WithCancel(ctx)
			stop = cancel
			listening.Go(func() { chat.Listen(withThese) })
		}
	})
	stop()
	listening.Wait()
}
