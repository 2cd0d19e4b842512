package mail

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/secret"
)

// script has a server's answers by command, where they are not the usual ones. That to "" is its greeting.
type script map[string]string

const hangUp = "hang up"

var usually = script{"": "220 ready", "DATA": "354 go on", "AUTH": "235 welcome", "QUIT": "221 bye"}

// serve speaks SMTP on one connection, and gives the mail that it took.
func (s script) serve(listener net.Listener) (taken []byte) {
	conn, err := listener.Accept()
	if err != nil {
		return nil
	}
	text := textproto.NewConn(conn)
	defer func() { _ = text.Close() }()
	for command := ""; ; {
		answer := cmp.Or(s[command], usually[command], "250 ok")
		if answer == hangUp || text.PrintfLine("%s", answer) != nil {
			return taken
		}
		if command == "DATA" {
			taken, _ = text.ReadDotBytes()
			command = "."
			continue
		}
		line, err := text.ReadLine()
		if err != nil {
			return taken
		}
		command, _, _ = strings.Cut(line, " ")
	}
}

// sendThrough reaches the scripted server, whatever host the settings name.
func sendThrough(t *testing.T, answers script, server domain.MailServer) (taken []byte, err error) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	served := make(chan []byte)
	go func() { served <- answers.serve(listener) }()
	channel := Channel{Dial: func(ctx context.Context, _ bool, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	}}
	server.Host = cmp.Or(server.Host, "localhost")
	server.Port = 25
	server.From = "Countersign <approvals@sign.example>"
	err = channel.send(t.Context(), server, notify.Parcel{
		Delivery: notify.Delivery{ID: "msg_1", Address: "ada@example.com"},
		Letter:   notify.Letter{Notice: notify.Notice{Kind: notify.Test}},
	})
	require.NoError(t, listener.Close())
	return <-served, err
}

func TestAMailIsPlainTextThatNoAbsenceNoteAnswers(t *testing.T) {
	t.Parallel()
	taken, err := sendThrough(t, nil, domain.MailServer{})
	require.NoError(t, err)
	message, err := mail.ReadMessage(bytes.NewReader(taken))
	require.NoError(t, err)
	for header, want := range map[string]string{
		"To":             "<ada@example.com>",
		"Subject":        "This is a test. Countersign can reach you here.",
		"Content-Type":   "text/plain; charset=UTF-8",
		"Auto-Submitted": "auto-generated",
		"Message-Id":     "<msg_1@sign.example>", // the same for every try
	} {
		assert.Equal(t, want, message.Header.Get(header))
	}
}

func TestAMailThatWasTakenIsNotSentAgainForWantOfAGoodbye(t *testing.T) {
	t.Parallel()
	taken, err := sendThrough(t, script{"QUIT": hangUp}, domain.MailServer{})
	require.NoError(t, err)
	assert.NotEmpty(t, taken)
}

func TestHowAFailureIsClassed(t *testing.T) {
	t.Parallel()
	const offersAuth = "250-hello\r\n250 AUTH PLAIN"
	password := secret.Key{}.SealOne("sesame")
	signsIn := domain.MailServer{Username: "us", Password: password}
	for name, c := range map[string]struct {
		answers script
		server  domain.MailServer
		why     string
		final   bool
	}{
		"no such recipient":    {answers: script{"RCPT": "550 5.1.1 no such user"}, why: "no such user", final: true},
		"a recipient, for now": {answers: script{"RCPT": "450 greylisted"}, why: "greylisted"},
		"our own address":      {answers: script{"MAIL": "550 not yours"}, why: "not yours"},
		"a refusal to talk":    {answers: script{"": "554 go away"}, why: "the mail server answered 554"},
		"no greeting":          {answers: script{"": hangUp}, why: "did not answer: check its port"},
		"no STARTTLS":          {server: domain.MailServer{TLS: domain.StartTLS}, why: "does not offer STARTTLS"},
		"no TLS at the start":  {server: domain.MailServer{TLS: domain.ImplicitTLS}, why: "does not start with TLS"},
		"no way to sign in":    {server: signsIn, why: "offers no way to sign in"},
		"a wrong password": {
			answers: script{"EHLO": offersAuth, "AUTH": "535 no"},
			server:  signsIn,
			why:     "does not accept the user name and password",
		},
		"a password in the clear": {
			answers: script{"EHLO": offersAuth},
			server:  domain.MailServer{Host: "mail.example", Username: "us", Password: password},
			why:     "a password is not sent without TLS",
		},
		"a password under another key": {server: domain.MailServer{Password: "other"}, why: "password cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			taken, err := sendThrough(t, c.answers, c.server)
			var failure notify.Failure
			require.ErrorAs(t, err, &failure)
			assert.Contains(t, failure.Why, c.why)
			assert.Equal(t, c.final, failure.Final)
			assert.Empty(t, taken)
		})
	}
}
