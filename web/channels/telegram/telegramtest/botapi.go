// Package telegramtest stands in for Telegram.
package telegramtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/web/standin"
)

// BotToken is the one token that the stand-in takes.
const BotToken = "42:sesame-token"

// BotAPI stands in for Telegram, which no test can reach.
// It speaks the Bot API, and refuses what that documents as refused.
type BotAPI struct {
	*httptest.Server
	standin.Watched

	messages []BotMessage
	updates  []string
	answers  map[string]string
	Faults   []int // the statuses of the next sends
	Sends    int
	pollers  int
	Overlaps int
	Refusing int // the status of every poll, if any
}

// BotMessage is a message as it stands now.
type BotMessage struct {
	ID      int
	chat    int64
	Text    string
	Buttons map[string]string // data by label
}

// NewBotAPI serves until the test ends.
func NewBotAPI(t *testing.T) *BotAPI {
	b := &BotAPI{Watched: standin.Watched{T: t, Changed: make(chan struct{})}, answers: map[string]string{}}
	b.Server = standin.NewServer(b)
	t.Cleanup(b.Close)
	return b
}

func (b *BotAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	result := "true"
	switch method, known := strings.CutPrefix(r.URL.Path, "/bot"+BotToken+"/"); {
	case !known:
		status = http.StatusUnauthorized
	case method == "getMe":
		result = `{"id":42,"is_bot":true,"username":"sign_bot"}`
	case method == "getUpdates":
		status, result = b.poll(r)
	case method == "answerCallbackQuery":
		b.Change(func() { b.answers[r.FormValue("callback_query_id")] = r.FormValue("text") })
	default:
		b.Change(func() { status, result = b.store(r) })
	}
	w.WriteHeader(status)
	switch status {
	case http.StatusOK:
		_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
	case http.StatusInternalServerError: // as a proxy would
		_, _ = fmt.Fprintf(w, "<h1>Cannot serve %s</h1>", r.URL.Path)
	default:
		_, _ = fmt.Fprintf(
			w,
			`{"ok":false,"error_code":%d,"description":%q,"parameters":{"retry_after":600}}`,
			status,
			result,
		)
	}
}

func (b *BotAPI) poll(r *http.Request) (status int, result string) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	b.Change(func() {
		b.Overlaps += b.pollers
		b.pollers++
		clear(b.updates[:offset-1]) // which confirms them
	})
	defer b.Change(func() { b.pollers-- })
	b.Await(r.Context(), func() bool {
		waiting := slices.DeleteFunc(slices.Clone(b.updates), func(update string) bool { return update == "" })
		result = "[" + strings.Join(waiting, ",") + "]"
		status = cmp.Or(b.Refusing, http.StatusOK)
		return len(waiting) > 0 || b.Refusing != 0
	})
	return status, result
}

var ourTags = regexp.MustCompile(`</?(b|code|pre|blockquote)>`)

func (b *BotAPI) store(r *http.Request) (status int, result string) {
	b.Sends++
	if len(b.Faults) > 0 {
		status = b.Faults[0]
		b.Faults = b.Faults[1:]
		return status, ""
	}
	bare := ourTags.ReplaceAllString(r.FormValue("text"), "")
	m := BotMessage{Text: html.UnescapeString(bare), Buttons: map[string]string{}}
	m.chat, _ = strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	m.ID, _ = strconv.Atoi(r.FormValue("message_id"))
	var markup struct {
		Rows [][]map[string]string `json:"inline_keyboard"`
	}
	err := cmp.Or(
		json.Unmarshal([]byte(r.FormValue("reply_markup")), &markup),
		standin.Demand(markup.Rows != nil, "inline_keyboard must be an array"),
		standin.Demand(
			!strings.ContainsAny(bare, "<>"), "can't parse entities",
		),
		standin.Demand(m.Text != "" && len(utf16.Encode([]rune(m.Text))) <= 4096, "the text is empty or too long"),
		standin.Demand(
			strings.Contains(r.FormValue("link_preview_options"), "true"), "a preview would fetch the links",
		),
	)
	for _, button := range slices.Concat(markup.Rows...) {
		m.Buttons[button["text"]] = button["callback_data"]
		err = cmp.Or(err, standin.Demand(len(button["callback_data"]) <= 64, "BUTTON_DATA_INVALID"))
	}
	switch {
	case err != nil:
		b.T.Errorf("Telegram would refuse: %v\n%s", err, r.FormValue("text"))
		return http.StatusBadRequest, err.Error()
	case m.ID == 0:
		m.ID = len(b.messages) + 1
		b.messages = append(b.messages, m)
	case reflect.DeepEqual(b.messages[m.ID-1], m):
		return http.StatusBadRequest, "Bad Request: message is not modified"
	}
	b.messages[m.ID-1] = m
	return http.StatusOK, fmt.Sprintf(`{"message_id":%d,"date":1,"chat":{"id":%d}}`, m.ID, m.chat)
}

// Phone is someone's account.
type Phone struct {
	*BotAPI
	ID int64
}

func (p Phone) push(kind, content string) (id int) {
	p.Change(func() {
		id = len(p.updates) + 1
		p.updates = append(
			p.updates,
			fmt.Sprintf(
				`{"update_id":%[1]d,%[2]q:{"id":"%[1]d","from":{"id":%[3]d,"username":"user%[3]d"},%[4]s}}`,
				id,
				kind,
				p.ID,
				content,
			),
		)
	})
	return id
}

func (p Phone) Write(text string, fields ...string) {
	p.push(
		"message",
		strings.Join(
			append(
				fields,
				fmt.Sprintf(`"message_id":1,"date":1,"chat":{"id":%d,"type":"private"},"text":%q`, p.ID, text),
			),
			",",
		),
	)
}

// Press presses a button in a group, where anyone can, and gives the bot's answer.
func (p Phone) Press(data string) (answer string) {
	p.T.Helper()
	require.NotEmpty(p.T, data, "there is no such button")
	id := p.push(
		"callback_query",
		fmt.Sprintf(`"data":%q,"message":{"message_id":1,"date":1,"chat":{"id":-1,"type":"group"}}`, data),
	)
	p.Until(
		"an answer to "+data,
		func() (answered bool) { answer, answered = p.answers[strconv.Itoa(id)]; return answered },
	)
	return answer
}

// Sees waits for a message that matches.
func (p Phone) Sees(pattern string) (found BotMessage) {
	p.T.Helper()
	p.Until(pattern, func() bool {
		return slices.ContainsFunc(p.messages, func(m BotMessage) bool {
			found = m
			return m.chat == p.ID && regexp.MustCompile("(?s)"+pattern).MatchString(m.Text)
		})
	})
	return found
}

// Count counts the account's messages that have a text.
func (p Phone) Count(text string) (count int) {
	p.Change(func() {
		for _, m := range p.messages {
			if m.chat == p.ID && strings.Contains(m.Text, text) {
				count++
			}
		}
	})
	return count
}
