package connector

import (
	"cmp"
	"errors"
	"strings"

	"github.com/countersign/countersign/web/outbound"
)

// plainFault is an error in Countersign's own words. Others may quote the server, whose
// words are outside content, or its URL, which may hold a secret.
type plainFault struct{ error }

func (f plainFault) Unwrap() error { return f.error }

// inOurWords says why a server cannot be reached, in words that any caller may read.
func inOurWords(err error) string {
	if fault, isPlain := errors.AsType[plainFault](err); isPlain {
		return fault.Error()
	}
	if errors.Is(err, errReplaced) {
		return errReplaced.Error()
	}
	return outbound.Why(err)
}

// scrub takes the connector's secrets out of text that its server, or a library, wrote.
func (l *link) scrub(text string) string {
	secrets, _ := l.pool.Secrets.Open(cmp.Or(l.module.Headers, l.module.Env)) // what cannot be opened was never sent
	for _, value := range secrets {
		for word := range strings.FieldsSeq(value) { // a server quotes the token, not "Bearer TOKEN"
			if len(word) >= 8 {
				text = strings.ReplaceAll(text, word, "[secret]")
			}
		}
	}
	if _, query, _ := strings.Cut(l.module.URL, "?"); query != "" {
		text = strings.ReplaceAll(text, "?"+query, "?[secret]")
	}
	return text
}
