package connector

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"syscall"
)

// plainFault is an error in Countersign's own words. Others may quote the server, whose
// words are outside content, or its URL, which may hold a secret.
type plainFault struct{ error }

// inOurWords says why a server cannot be reached, in words that any caller may read.
func inOurWords(err error) string {
	if fault, isPlain := errors.AsType[plainFault](err); isPlain {
		return fault.Error()
	}
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errReplaced):
		return errReplaced.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "it refused the connection"
	case unknownHost:
		return "its host name is not known"
	case badCertificate:
		return "its certificate is not valid"
	default:
		return "the connection failed"
	}
}

// scrub takes the connector's secrets out of text that its server, or a library, wrote.
func (l *link) scrub(text string) string {
	secrets, _ := l.pool.secrets.Open(cmp.Or(l.module.Headers, l.module.Env)) // what cannot be opened was never sent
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
