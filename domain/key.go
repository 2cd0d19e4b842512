package domain

import "time"

// KeyName identifies a key for good: a revoked key keeps its name.
type KeyName string

// KeyKind says what a key is for. No key both calls and decides, so no agent can sign for itself.
type KeyKind string

// The kinds of key.
const (
	KeyCalls        KeyKind = "call"
	KeyDecides      KeyKind = "decide"
	KeyDecidesMoney KeyKind = "decide_money"
	KeyReadsLog     KeyKind = "log"
	KeyApplies      KeyKind = "apply" // a workspace file
)

// ParseKeyKind reads a kind of key.
func ParseKeyKind(text string) (KeyKind, error) {
	return ParseChoice("kind of key", text, KeyCalls, KeyDecides, KeyDecidesMoney, KeyReadsLog, KeyApplies)
}

// Decides reports whether a key of this kind signs and refuses.
func (k KeyKind) Decides() bool { return k == KeyDecides || k == KeyDecidesMoney }

// Key lets a program act for a person.
type Key struct {
	Name    KeyName   `json:"name"`
	Hash    string    `json:"-"`
	Person  Email     `json:"person"`
	Kind    KeyKind   `json:"kind"`
	Agent   AgentName `json:"agent,omitempty"` // a calling key may be bound to an agent
	App     string    `json:"app,omitempty"`   // where the connected app is that has tokens in this key's place
	Revoked bool      `json:"revoked"`

	Expires time.Time `json:"expires,omitzero"`

	// Of a connected app.
	Disconnected bool `json:"disconnected,omitempty"` // no person revoked it, so its person may connect it again
	Reconnected  int  `json:"reconnected,omitempty"`  // how often they have
}

// EndedBy reports whether it has been revoked, or has expired by then.
func (k Key) EndedBy(now time.Time) bool {
	return k.Revoked || !k.Expires.IsZero() && !now.Before(k.Expires)
}

// Via is the way by which a call or a decision came in.
type Via string

// The ways. What is done in a chat comes by its Channel.Via.
const (
	ViaBrowser Via = "browser"
	ViaAPI     Via = "api"
	ViaMCP     Via = "mcp"

	ViaCommand  Via = "command" // the operator, on the server's command line
	ViaSystem   Via = "system"  // Countersign itself
	ViaProvider Via = "sso"     // the identity provider, at a sign-in or over SCIM

	// A hosted agent's calls come by the way that its run was started, which may also be the API.
	ViaChat     Via = "chat"
	ViaTask     Via = "task"
	ViaSchedule Via = "schedule"
	ViaPipeline Via = "pipeline"
)

// Actor is who is doing something, and by what way. It carries names only:
// rights are looked up at the moment that they are used.
type Actor struct {
	Person  Email
	Key     KeyName // empty in a browser
	Via     Via
	Address string // the network address, where there is one
	Passkey bool   // they have signed in with one in the last few minutes
	Accepts string // the mark of the loosenings that they have just read, and pressed again for
}

// Operator acts from the server's command line, with the owner's rights.
var Operator = Actor{Via: ViaCommand}
