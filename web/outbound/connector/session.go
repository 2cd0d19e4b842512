package connector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/web/outbound/connector/internal/client"
)

const maxListPages = 100

// session is one connection to a server.
type session struct {
	link    *link
	dialect dialect
	conn    *client.Conn
	dropped atomic.Bool
	inUse   sync.RWMutex // read-locked by each call, so that close can wait for it
	asking  atomic.Int64 // how many calls wait for an answer to the server's question

	listing       chan struct{} // full while the tools are being listed
	tools         atomic.Pointer[listing]
	catalogs      sync.Map // domain.Catalog → catalog
	announced     chan struct{}
	announcements atomic.Int64 // how often the server has said that its lists changed
}

func newSession(l *link, way dialect) *session {
	return &session{link: l, dialect: way, listing: make(chan struct{}, 1), announced: make(chan struct{}, 1)}
}

// Said puts a line in the connector's log.
func (s *session) Said(line string) { s.link.write(line, false) }

// ListsChanged has the tools listed again before the next call.
func (s *session) ListsChanged() {
	s.announcements.Add(1)
	select {
	case s.announced <- struct{}{}:
	default:
	}
}

func (s *session) usable() bool { return s != nil && !s.dropped.Load() && s.conn.Err() == nil }

// close lets the calls that are out finish first.
func (s *session) close() {
	s.dropped.Store(true)
	s.inUse.Lock()
	defer s.inUse.Unlock()
	s.conn.Close()
}

func (s *session) report() domain.ServerReport {
	transport := "Streamable HTTP"
	if s.dialect == olderSSE {
		transport = "the older SSE transport"
	} else if len(s.link.settings.Load().Command) > 0 {
		transport = "stdio"
	}
	return domain.ServerReport{
		Speaks:  fmt.Sprintf("MCP %s over %s", s.conn.Revision, transport),
		LeftOut: s.tools.Load().leftOut,
	}
}

// list gives the items of every page, unread.
// A server that does not know the method has none, unless it said that it has.
func (s *session) list(ctx context.Context, method, field string, declared bool) (items []json.RawMessage, err error) {
	var cursor string
	for range maxListPages {
		request := client.Request{Method: method}
		if cursor != "" {
			request.Params = map[string]any{"cursor": cursor}
		}
		result, err := s.conn.Call(ctx, request)
		if _, turnedDown := errors.AsType[*client.Error](err); turnedDown && !declared {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		var page map[string]json.RawMessage
		var more []json.RawMessage
		if json.Unmarshal(result, &page) != nil || page[field] != nil && json.Unmarshal(page[field], &more) != nil {
			return nil, client.Fault("its list of " + field + " cannot be read")
		}
		items = append(items, more...)
		var next string
		// Some servers end with a cursor that is empty, null, or the one that they were given.
		_ = json.Unmarshal(page["nextCursor"], &next)
		if next == "" || next == cursor {
			return items, nil
		}
		cursor = next
	}
	return nil, client.Fault(fmt.Sprintf("its list of %s has more than %d pages", field, maxListPages))
}
