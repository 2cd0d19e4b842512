package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/countersign/countersign/domain/exact"
)

// Servers is the shop, and below /v1 a script that answers as a Chat Completions server does.
func Servers() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", shopServer())
	mux.HandleFunc("POST /v1/chat/completions", followScript)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"scripted"}]}`) // the client has gone
	})
	return mux
}

type line struct{ text, tool, args string }

type chatMessage struct{ Role, Content string }

// nextLine goes by how many results there are since the last thing that a person said.
func nextLine(messages []chatMessage) line {
	var results []string
	for _, message := range messages {
		switch message.Role {
		case "user":
			results = nil
		case "tool":
			results = append(results, message.Content)
		}
	}
	switch len(results) {
	case 0:
		return line{
			"I am **a script, not a model**, and always do the same. " +
				"First I look up the order, which needs no signature.",
			"shop__get_order",
			`{"order": 1043}`,
		}
	case 1:
		return line{
			"It came late, so I would like to give 5 euros back.",
			"shop__create_refund",
			`{"order": 1043, "amount": 5.00, "currency": "EUR"}`,
		}
	default:
		return line{
			text: "I have carried on by myself. The answer to my call was:\n\n> " + results[1] + "\n\nThat is the end of the script.",
		}
	}
}

func followScript(w http.ResponseWriter, r *http.Request) {
	var asked struct{ Messages []chatMessage }
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(delta, finish string) {
		// the client has gone
		_, _ = fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n", delta, finish)
		_ = http.NewResponseController(w).Flush()
	}
	next := nextLine(asked.Messages)
	for _, word := range strings.SplitAfter(next.text, " ") {
		send(fmt.Sprintf(`{"content":%s}`, exact.Text(word)), "null")
		time.Sleep(30 * time.Millisecond) // so that it can be seen to stream
	}
	if next.tool == "" {
		send("{}", `"stop"`)
		return
	}
	send(
		fmt.Sprintf(
			`{"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]}`,
			len(asked.Messages),
			next.tool,
			exact.Text(next.args),
		),
		`"tool_calls"`,
	)
}
