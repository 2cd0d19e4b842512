package domain

import (
	"regexp"
	"strings"
)

// Trace is a call's W3C trace context, which lets the caller's and the server's spans be joined.
type Trace struct {
	Parent  string `json:"traceparent,omitempty"`
	State   string `json:"tracestate,omitempty"`
	Baggage string `json:"baggage,omitempty"`
}

var (
	traceParent = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)
	traceList   = regexp.MustCompile(`^[!-~][ -~]*$`)
)

// ReadTrace leaves out each part that is not of the form and the size that the W3C gives it.
func ReadTrace(value func(name string) string) (trace Trace) {
	list := func(name string, longest int) string {
		if text := value(name); len(text) <= longest && traceList.MatchString(text) {
			return text
		}
		return ""
	}
	if parent := value("traceparent"); traceParent.MatchString(parent) {
		trace.Parent = parent
		trace.State = list("tracestate", 512)
	}
	trace.Baggage = list("baggage", 8192)
	return trace
}

// Parts gives those that it has, by name.
func (t Trace) Parts() map[string]string {
	parts := map[string]string{}
	for name, value := range map[string]string{"traceparent": t.Parent, "tracestate": t.State, "baggage": t.Baggage} {
		if value != "" {
			parts[name] = value
		}
	}
	return parts
}

// ID is that of the whole trace, if there is one.
func (t Trace) ID() string {
	_, rest, _ := strings.Cut(t.Parent, "-")
	id, _, _ := strings.Cut(rest, "-")
	return id
}

// ForSigning leaves out the baggage. That is the caller's own data for the server, and no signer has read it.
func (t Trace) ForSigning() Trace { return Trace{Parent: t.Parent, State: t.State} }
