package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
)

// A key that opens more loses its oldest, whose calls are then served without a session,
// and so without word of changed lists.
const maxSessionsPerKey = 500

// A session keeps its greeting for as long as it lasts.
const maxGreetingBytes = 64 << 10

func checkGreeting(greeting *sdk.InitializeParams) error {
	text, err := json.Marshal(greeting)
	if len(text) > maxGreetingBytes {
		return &jsonrpc.Error{
			Code:    jsonrpc.CodeInvalidParams,
			Message: fmt.Sprintf("initialize is larger than the limit of %d KiB", maxGreetingBytes>>10),
		}
	}
	return err
}

// session is what is needed of the SDK's.
type session interface {
	ID() string
	Wait() error
	Close() error
}

// sessions are those that this process holds, and those that their clients have ended lately.
type sessions struct {
	mu    sync.Mutex
	byID  map[string]*heldSession
	byKey map[domain.KeyName][]string // oldest first
}

type heldSession struct {
	session // nil once it is over
	key     domain.KeyName
	deleted bool
}

func (s *sessions) add(key domain.KeyName, opened session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := opened.ID()
	held := &heldSession{session: opened, key: key}
	if id == "" || s.byID[id] != nil {
		return
	}
	if s.byID == nil {
		s.byID = map[string]*heldSession{}
		s.byKey = map[domain.KeyName][]string{}
	}
	s.byID[id] = held
	s.byKey[key] = append(s.byKey[key], id)
	if own := s.byKey[key]; len(own) > maxSessionsPerKey {
		oldest := own[max(0, slices.IndexFunc(own, func(id string) bool { return s.byID[id].deleted }))]
		if open := s.byID[oldest].session; open != nil {
			go func() { _ = open.Close() }() // which waits for its calls
		}
		s.forget(key, oldest)
	}
	go func() {
		_ = opened.Wait() // however it ends, it is over
		s.mu.Lock()
		defer s.mu.Unlock()
		held.session = nil
		if !held.deleted {
			s.forget(key, id)
		}
	}()
}

func (s *sessions) forget(key domain.KeyName, id string) {
	delete(s.byID, id)
	s.byKey[key] = slices.DeleteFunc(s.byKey[key], func(other string) bool { return other == id })
}

// find says whether this process holds a session, or its client has ended it before.
func (s *sessions) find(key domain.KeyName, id string, deleting bool) (ours, deleted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byID[id]
	if held == nil {
		return false, false
	}
	deleted = held.deleted
	held.deleted = held.deleted || deleting && held.key == key
	return true, deleted
}
