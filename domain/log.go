package domain

import (
	"encoding/json"
	"time"
)

// EntryKind says what a log entry is about.
type EntryKind string

// The kinds of entry.
const (
	EntryVerdict  EntryKind = "verdict"
	EntryDecision EntryKind = "decision"
	EntryOutcome  EntryKind = "outcome"
	EntrySignIn   EntryKind = "sign_in"
	EntryChange   EntryKind = "change"
	EntryComment  EntryKind = "comment"
	EntryRun      EntryKind = "run"
	// EntryTurnedDown is a press of a button in a chat that decided nothing.
	EntryTurnedDown EntryKind = "turned_down"
)

// Entry is one line of the log, which is only ever added to.
type Entry struct {
	At      time.Time
	Kind    EntryKind
	Event   string // what happened, in a word: allow, signed, done, added…
	Actor   Actor
	Message string

	// Of a call. Its verdict and its outcome share the ID, which is the request's if it was held.
	Call    RequestID
	Agent   AgentName
	Run     string
	Tool    ToolName
	Class   Class
	Reason  Reason
	Rule    RuleID
	Args    json.RawMessage
	Tainted bool
	Trace   string // its ID
	Surroundings

	// Of a change to the workspace. The verdict of a watched call has in Before the one that it would have had.
	Before, After json.RawMessage
}

// Topic names something whose changes can be waited for, across replicas.
type Topic string

// The topics that cover many things.
const (
	TopicWorkspace Topic = "workspace"
	TopicRequests  Topic = "requests"
	TopicNotices   Topic = "notices"
	TopicWaiters   Topic = "waiters"
	TopicCounts    Topic = "counts"
)

// Topic covers this request alone.
func (id RequestID) Topic() Topic { return Topic("request:" + id) }

// Topic covers this run alone.
func (id RunID) Topic() Topic { return Topic("run:" + id) }

// Watcher tells of committed changes.
type Watcher interface {
	// Watch signals whenever the topic may have changed. Watch first and read
	// second, or a change between the two is missed.
	Watch(topic Topic) (changed <-chan struct{}, stop func())
}
