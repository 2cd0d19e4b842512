package domain

import "strings"

// Why another server cannot be reached. These get stored, inside the sentences of whatever failed.
const (
	NoAnswerInTime    = "it did not answer in time"
	RefusedConnection = "it refused the connection"
	UnknownHost       = "its host name is not known"
	BadCertificate    = "its certificate is not valid"
	NoTLSThere        = "it does not speak TLS there"
	BrokenConnection  = "the connection failed"
	NotUnderstood     = "its answer cannot be understood"
)

var advice = []struct {
	signs []string
	try   string
}{
	{[]string{NoAnswerInTime}, "Check that it is running, and that no firewall is in the way."},
	{[]string{RefusedConnection}, "Check that it is running, and that the port is right."},
	{[]string{UnknownHost}, "Check the spelling of its address."},
	{[]string{BadCertificate}, "Renew the certificate, or add its authority to the system that Countersign runs on."},
	{[]string{NoTLSThere}, "Check the port, or try http:// in place of https://."},
	{[]string{BrokenConnection}, "Check its address, and look in its own log."},
	{
		[]string{"no such file or directory", "executable file not found"},
		"Install the program where Countersign runs, or give its whole path.",
	},
	{
		[]string{NotUnderstood, "is no MCP message", "broke off before the end"},
		"Check that the address is that of its API, and not of a web page, and look in its own log.",
	},
	{[]string{" 401 Unauthorized", " 403 Forbidden"}, "Check its key or token."},
	{[]string{" 404 Not Found", " 405 Method"}, "Check the path of its address, and any name that it was asked for."},
	{[]string{" 429 Too Many"}, "Wait a while, or raise your limit there."},
	{
		[]string{" 500 Internal", " 502 Bad", " 503 Service", " 504 Gateway"},
		"The fault is at its end: look in its own log, or try later.",
	},
}

// AdviceOn says what to try about a trouble with another server, if anything is known to help.
func AdviceOn(trouble string) string {
	trouble, _ = SplitDetail(trouble)
	for _, a := range advice {
		for _, sign := range a.signs {
			if strings.Contains(trouble, sign) {
				return a.try
			}
		}
	}
	return ""
}

const detailMark = "\n\nDetail: "

// WithDetail adds a program's own words to ours. Pages keep those one tap away.
func WithDetail(trouble, detail string) string {
	if detail == "" {
		return trouble
	}
	return trouble + detailMark + Storable(Cut(detail, 500, "…"))
}

// SplitDetail undoes WithDetail.
func SplitDetail(text string) (trouble, detail string) {
	trouble, detail, _ = strings.Cut(text, detailMark)
	return trouble, detail
}
