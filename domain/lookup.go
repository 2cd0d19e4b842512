package domain

import (
	"encoding/json"
	"time"

	"github.com/countersign/countersign/domain/exact"
)

// Lookup names a read tool of the same module, whose answer a held call's card shows.
type Lookup struct {
	Tool string `json:"tool"`           // without its module
	Args ArgMap `json:"args,omitempty"` // each of its arguments, with the held call's argument that fills it
}

// ArgMap is a JSON object of argument names. It is text so that tools stay comparable.
type ArgMap string

// NewArgMap makes one.
func NewArgMap(from map[string]string) ArgMap {
	if len(from) == 0 {
		return ""
	}
	text, _ := json.Marshal(from) // it is plain data
	return ArgMap(text)
}

// Pairs lists its members by name.
func (m ArgMap) Pairs() []exact.Field {
	value, _ := exact.Parse([]byte(m))
	return value.Fields
}

// MarshalJSON writes the object.
func (m ArgMap) MarshalJSON() ([]byte, error) { return []byte(m), nil }

// Context is what came of a request's lookup. It is its server's word, and no part of what is signed.
type Context struct {
	Tool    ToolName  `json:"tool"`
	At      time.Time `json:"at"`
	Text    string    `json:"text,omitempty"`
	Failure string    `json:"failure,omitempty"`
}

// Comment is a signer's remark on a request. It amends nothing, and the caller never gets it.
type Comment struct {
	By   Email     `json:"by"`
	Via  Via       `json:"via"`
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}
