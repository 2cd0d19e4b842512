package domain

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/secret"
)

// RequestID identifies a request.
type RequestID string

// Status is where a request is in its life:
//
//	pending → signed → done | failed | unknown
//	        → refused | expired | cancelled
//
// A signed call that was never started can still expire or be cancelled.
type Status string

// The statuses.
const (
	StatusPending   Status = "pending"
	StatusSigned    Status = "signed"
	StatusDone      Status = "done"
	StatusFailed    Status = "failed"
	StatusUnknown   Status = "unknown"
	StatusRefused   Status = "refused"
	StatusExpired   Status = "expired"
	StatusCancelled Status = "cancelled"
)

// ParseStatus reads a status as a person types it.
func ParseStatus(text string) (Status, error) {
	return ParseChoice("status", text, StatusPending, StatusSigned, StatusDone, StatusFailed,
		StatusUnknown, StatusRefused, StatusExpired, StatusCancelled)
}

// Open reports whether a request with this status has yet to reach its end.
func (s Status) Open() bool { return s == StatusPending || s == StatusSigned }

// Caller is who makes a call. It is always made for a person.
type Caller struct {
	Person Email
	Agent  AgentName // empty for a plain key, or the person themselves
	Key    KeyName
}

// Taint is the latest outside content that a run has read.
type Taint struct {
	Tool   ToolName
	At     time.Time
	Source string // the addresses that were read, where they are known
}

// RunID identifies a hosted run.
type RunID string

// Path is where the run's page is, below the public URL.
func (id RunID) Path() string { return "/runs/" + string(id) }

// Kind is what a request asks for.
type Kind string

// The kinds of request. Only a call has a tool run when it is signed.
const (
	KindCall  Kind = "call"
	KindDraft Kind = "draft" // a mail to read. Nothing waits for it, and it never expires
	KindGate  Kind = "gate"  // leave for a pipeline to go on, as the signer
)

// Request is a call that was held for a person. What was asked never changes.
type Request struct {
	ID   RequestID
	Seq  int64 // the order of arrival, for paging
	Kind Kind

	Caller
	Via      Via
	Run      string
	HandedBy AgentName // the agent that handed the work on

	DefinedAs ToolName // the name that was called, if that is a tool which an agent defined
	TaintedBy ToolName // the outside content that its run had read
	Tool      ToolName
	Module    ModuleName // empty for a tool in no module
	Class     Class
	Money     bool
	CallerRun bool
	Args      json.RawMessage // the text that came, with a mask for each secret
	// Secrets are those of its arguments while it is open, and then its whole result, if that has any.
	Secrets secret.Sealed
	Size    int             // of that, in bytes
	Lead    json.RawMessage // if it is large, a few short arguments for lists
	Surroundings
	Parts       []Part   // of a call that is judged by its parts, those that asked
	Note        string   // the caller's own claim
	Grounds     []Ground // why it asked; the first is the verdict's reason
	Digest      string   // of this request: what a signature is given for
	Fingerprint string   // of the call: what a repeat is found by
	CreatedAt   time.Time
	ExpiresAt   time.Time
	LastRanAt   time.Time // when the same call last ran, if it did
	// WorkspaceVersion is the one that it was held under.
	// It is for the server, tool and agent of that version, and no other.
	WorkspaceVersion int64

	Trace          Trace
	OwnCredentials bool // it runs with its person's own sign-in to its connector

	// These follow the workspace while it waits, and stand as they were once it is signed.
	Demands Demands
	Payment Payment

	Status      Status
	Earlier     []Decision // the signatures before the deciding one
	Decision    Decision   // the refusal, or the signature that released it
	SignedUnder int64      // the version of the workspace at that signature
	Deadline    time.Time  // set by the claim, just before the call is sent: its outcome is due by then
	// what its server has asked since. Each one, and each sending of its answers, sets a new deadline
	Questions   []Question
	Outcome     Outcome
	CollectedAt time.Time // when the caller first got the outcome
	Finding     Finding
	Awaited     bool // its caller is on the line now
	InDoubt     bool // it was waiting when the database went back in time, so it may have been decided and run already
	Erased      bool // retention has taken its arguments, note and answer
}

// Decision is a person's answer to a request.
type Decision struct {
	By     Email           `json:"by"`
	For    Email           `json:"for,omitempty"` // the absent approver whose place they took
	Via    Via             `json:"via"`
	At     time.Time       `json:"at"`
	Reason string          `json:"reason,omitempty"` // of a refusal
	Proof  json.RawMessage `json:"proof,omitempty"`  // of a signature with a passkey
}

// Outcome is how a request ended, unless it was refused.
type Outcome struct {
	At      time.Time
	Message string          // Countersign's words: why it failed, was cancelled or is unknown
	Result  json.RawMessage // the MCP result, with masks, kept until the caller can no longer collect it
	Excerpt string          // what the archive keeps of the result
	Cut     bool            // the excerpt is not all of it
	Unsent  bool            // the call failed before it left
	Taint   ToolName        // where a built-in tool's result came from, if it is outside content
}

// Finding is a person's note of what really happened to a call whose outcome is unknown.
type Finding struct {
	By   Email
	At   time.Time
	Text string
}

// LargeArgsBytes is the size above which lists neither read a call's arguments nor judge it by them.
const LargeArgsBytes = 16 << 10

// HasSecrets reports whether it is a call that may still run, and has masks in its arguments.
func (r Request) HasSecrets() bool {
	return r.Kind == KindCall && r.Status.Open() && (r.Secrets != "" || mask.In(string(r.Args)))
}

// Reason is its verdict's. It is empty for no request.
func (r Request) Reason() Reason {
	if len(r.Grounds) == 0 {
		return ""
	}
	return r.Grounds[0].Reason
}

// Pays is the tool or the operation that its payment is made with.
func (r Request) Pays() Action { return Action{r.Tool, r.Payment.Operation} }

// Large reports whether its arguments are above that.
func (r Request) Large() bool { return max(r.Size, len(r.Args)) > LargeArgsBytes }

// FirstOfSeveral is the first signature, unless that was the deciding one.
func (r Request) FirstOfSeveral() Decision {
	if len(r.Earlier) == 0 {
		return Decision{}
	}
	return r.Earlier[0]
}

// Signatures lists all that it has had, in order.
func (r Request) Signatures() []Decision {
	if r.Decision.By == "" || r.Status == StatusRefused {
		return slices.Clone(r.Earlier)
	}
	return append(slices.Clone(r.Earlier), r.Decision)
}

// Running reports whether the signed call is Countersign's to finish. A signed
// caller-run call is a grant instead, which waits for its caller.
func (r Request) Running() bool { return r.Status == StatusSigned && !r.CallerRun }

// LastQuestion is zero if its server has asked none.
func (r Request) LastQuestion() Question {
	if len(r.Questions) == 0 {
		return Question{}
	}
	return r.Questions[len(r.Questions)-1]
}

// Asking reports whether the signed call waits for a person to answer its server.
func (r Request) Asking() bool { return r.Running() && r.LastQuestion().Open() }

// Paused reports whether its server has ended the call to ask, and has had no answer.
// Nothing is out, so it can still be stopped.
func (r Request) Paused() bool {
	asked := r.LastQuestion()
	return r.Running() && len(r.Questions) > 0 && !asked.Sent && !asked.OnTheLine
}

// HostedIn gives the hosted run that the request comes from, if it does.
func (r Request) HostedIn() (run RunID, hosted bool) { return RunID(r.Run), r.Key == "" && r.Run != "" }

// DueAt is when an open request ends if nothing else happens.
func (r Request) DueAt() time.Time {
	if !r.Deadline.IsZero() {
		return r.Deadline
	}
	return r.ExpiresAt
}

// AsOf returns the request as it stands now. Time ends a request whether or not a sweep has seen it.
func (r Request) AsOf(now time.Time) Request {
	if !r.Status.Open() || now.Before(r.DueAt()) {
		return r
	}
	r.Outcome.At = r.DueAt()
	switch {
	case r.Paused():
		r.Status = StatusFailed
		r.Outcome.Message = "Its server asked a question, which was not answered in time. The call did not finish."
	case !r.Deadline.IsZero():
		r.Status = StatusUnknown
		r.Outcome.Message = "The call was started, and no answer was stored."
	case r.Status == StatusSigned:
		r.Status = StatusExpired
		r.Outcome.Message = "The signature was not used in time. Nothing ran."
	default:
		r.Status = StatusExpired
		r.Outcome.Message = "Nobody decided in time. Nothing ran."
	}
	return r
}

// Path is where the request's page is, below the public URL.
func (id RequestID) Path() string { return "/requests/" + string(id) }
