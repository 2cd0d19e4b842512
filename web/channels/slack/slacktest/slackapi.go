// Package slacktest stands in for Slack.
package slacktest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/web/standin"
)

// The tokens that the stand-in takes.
const (
	BotToken = "xoxb-sesame"
	AppToken = "xapp-sesame"
)

// WebAPI stands in for Slack, which no test can reach.
// It speaks the Web API and Socket Mode, and refuses what Slack refuses.
type WebAPI struct {
	*httptest.Server
	standin.Watched

	Messages []PostedMessage
	dialogs  []exact.Value
	sockets  []*websocket.Conn
	acks     map[string]string // payloads, by envelope
	sent     int
	Revoked  bool
	Stuck    bool // posts get no answer
}

// PostedMessage is a message as it stands now.
type PostedMessage struct {
	channel, Text string
	Buttons       map[string]exact.Value // by label
}

// NewWebAPI serves until the test ends.
func NewWebAPI(t *testing.T) *WebAPI {
	s := &WebAPI{Watched: standin.Watched{T: t, Changed: make(chan struct{})}, acks: map[string]string{}}
	s.Server = standin.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *WebAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method := strings.TrimPrefix(r.URL.Path, "/")
	want := BotToken
	if method == "socket" {
		s.serveSocket(w, r)
		return
	}
	token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.FormValue("token"))
	if method == "apps.connections.open" {
		want = AppToken
	}
	s.Await(r.Context(), func() bool { return !s.Stuck })
	var result, fault string
	s.Change(func() {
		switch {
		case token != want:
			fault = "invalid_auth"
		case s.Revoked:
			fault = "token_revoked"
		default:
			result, fault = s.answer(method, r)
		}
	})
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"ok":%t,"error":%q%s}`, fault == "", fault, result)
}

func (s *WebAPI) answer(method string, r *http.Request) (result, fault string) {
	switch method {
	case "auth.test":
		return `,"user":"countersign"`, ""
	case "apps.connections.open":
		return `,"url":"ws://` + r.Host + `/socket"`, ""
	case "users.info":
		return `,"user":{"name":"name-of-` + r.FormValue("user") + `"}`, ""
	case "views.open":
		body, _ := io.ReadAll(r.Body)
		opened, _ := exact.Parse(body)
		view := opened.At("view")
		err := cmp.Or(
			checkBlocks(view.At("blocks"), 100),
			standin.Demand(len(view.At("title", "text").Text) <= 24, "the title is too long"),
			standin.Demand(opened.At("trigger_id").Text != "", "no trigger"),
		)
		if err != nil {
			s.T.Errorf("Slack would refuse: %v", err)
		}
		s.dialogs = append(s.dialogs, view)
		return "", ""
	case "chat.postMessage", "chat.update":
		return s.store(r)
	default:
		return "", "unknown_method"
	}
}

func walk(v exact.Value, visit func(exact.Value)) {
	visit(v)
	for _, item := range v.Items {
		walk(item, visit)
	}
	for _, field := range v.Fields {
		walk(field.Value, visit)
	}
}

func checkBlocks(blocks exact.Value, most int) error {
	err := cmp.Or(
		standin.Demand(len(blocks.Items) <= most, "too many blocks"),
		standin.Demand(len(blocks.String()) <= 13_000, "msg_blocks_too_long"),
	)
	within := func(text exact.Value, most int) bool {
		return text.Text != "" && utf8.RuneCountInString(text.Text) <= most
	}
	walk(blocks, func(v exact.Value) {
		switch v.At("type").Text {
		case "mrkdwn":
			err = standin.Demand(false, "Slack would read text as markup")
		case "section":
			err = cmp.Or(err, standin.Demand(within(v.At("text", "text"), 3000), "a section is too long"))
		case "actions":
			err = cmp.Or(
				err,
				standin.Demand(
					len(v.At("elements").Items) > 0 && len(v.At("elements").Items) <= 25,
					"an actions block has 1 to 25 elements",
				),
			)
		case "button":
			err = cmp.Or(
				err,
				standin.Demand(
					within(v.At("text", "text"), 75) && within(v.At("value"), 2000) && within(v.At("action_id"), 255),
					"a button is too long",
				),
			)
		case "text":
			err = cmp.Or(err, standin.Demand(v.At("text").Text != "", "a text is empty"))
		}
	})
	return err
}

func (s *WebAPI) store(r *http.Request) (result, fault string) {
	blocks, _ := exact.Parse([]byte(cmp.Or(r.FormValue("blocks"), "[]")))
	m := PostedMessage{
		channel: strings.TrimPrefix(r.FormValue("channel"), "id-"),
		Text:    r.FormValue("text") + "\n",
		Buttons: map[string]exact.Value{},
	}
	walk(blocks, func(v exact.Value) {
		if kind := v.At("type").Text; kind == "button" {
			m.Buttons[v.At("text", "text").Text] = v
		} else if kind == "text" || kind == "link" {
			m.Text += v.At("text").Text
		}
	})
	err := cmp.Or(
		checkBlocks(blocks, 50),
		standin.Demand(!strings.ContainsAny(r.FormValue("text"), "<>"), "Slack would read a mention or a link"),
		standin.Demand(
			r.FormValue("unfurl_links") == "false" && r.FormValue("unfurl_media") == "false",
			"Slack would fetch the links",
		),
	)
	at, _ := strconv.Atoi(r.FormValue("ts"))
	switch {
	case err != nil:
		s.T.Errorf("Slack would refuse: %v\n%s", err, m.Text)
		return "", "invalid_blocks"
	case m.channel == "#private", at != 0 && r.FormValue("channel") != "id-"+s.Messages[at-1].channel:
		// only its ID finds a conversation again
		return "", "channel_not_found"
	case at == 0:
		at = len(s.Messages) + 1
		s.Messages = append(s.Messages, m)
	}
	s.Messages[at-1] = m
	return fmt.Sprintf(`,"channel":"id-%s","ts":"%d"`, m.channel, at), ""
}

func (s *WebAPI) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	s.Change(func() {
		_ = socket.WriteJSON(map[string]string{"type": "hello"})
		s.sockets = append(s.sockets, socket)
	})
	defer s.Change(func() {
		_ = socket.Close()
		s.sockets = slices.DeleteFunc(s.sockets, func(open *websocket.Conn) bool { return open == socket })
	})
	for {
		var ack struct {
			Envelope string `json:"envelope_id"`
			Payload  json.RawMessage
		}
		if socket.ReadJSON(&ack) != nil {
			return
		}
		s.Change(func() { s.acks[ack.Envelope] = string(ack.Payload) })
	}
}

// push sends an envelope over a connection, after a ping as Slack would, and gives what it was acknowledged with.
func (s *WebAPI) push(kind, payload string) (ack string) {
	s.T.Helper()
	var id string
	s.Until("a connection", func() bool {
		if len(s.sockets) > 0 {
			s.sent++
			id = strconv.Itoa(s.sent)
			socket := s.sockets[len(s.sockets)-1]
			_ = socket.WriteMessage(websocket.PingMessage, nil)
			_ = socket.WriteMessage(
				websocket.TextMessage,
				fmt.Appendf(nil, `{"envelope_id":%q,"type":%q,"payload":%s}`, id, kind, payload),
			)
		}
		return id != ""
	})
	s.Until("an acknowledgement", func() (acknowledged bool) { ack, acknowledged = s.acks[id]; return acknowledged })
	return ack
}

// Account is someone's account, or a channel.
type Account struct {
	*WebAPI
	ID string
}

func (a Account) Write(text string) {
	a.push(
		"events_api",
		fmt.Sprintf(
			`{"type":"event_callback","event":{"type":"message","channel_type":"im","user":%q,"text":%q}}`,
			a.ID,
			text,
		),
	)
}

// Press presses a message's button.
func (a Account) Press(m PostedMessage, label string) {
	a.T.Helper()
	require.Contains(a.T, m.Buttons, label)
	a.push(
		"interactive",
		fmt.Sprintf(
			`{"type":"block_actions","user":{"id":%q},"trigger_id":"1","actions":[%s]}`,
			a.ID,
			m.Buttons[label].With("block_id", exact.Text("b")),
		),
	)
}

// Submit fills in the latest dialog.
func (a Account) Submit(reason string) (ack string) {
	var dialog exact.Value
	a.Until("a dialog", func() bool {
		dialog = slices.Concat([]exact.Value{{}}, a.dialogs)[len(a.dialogs)]
		return len(a.dialogs) > 0
	})
	return a.push(
		"interactive",
		fmt.Sprintf(
			`{"type":"view_submission","user":{"id":%q},"view":{"private_metadata":%s,"state":{"values":{"own":{"own":{"value":%q}}}}}}`,
			a.ID,
			dialog.At("private_metadata"),
			reason,
		),
	)
}

// Sees waits for a message that matches.
func (a Account) Sees(pattern string) (found PostedMessage) {
	a.T.Helper()
	a.Until(pattern, func() bool {
		return slices.ContainsFunc(a.Messages, func(m PostedMessage) bool {
			found = m
			return m.channel == a.ID && regexp.MustCompile("(?s)"+pattern).MatchString(m.Text)
		})
	})
	return found
}
