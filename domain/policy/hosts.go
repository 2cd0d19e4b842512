package policy

import (
	"net/mail"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
)

var (
	urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	// A comma belongs to the URL that it is in, unless another URL follows it.
	gluedURL = regexp.MustCompile(`[,;]([A-Za-z][A-Za-z0-9+.-]*://)`)
)

// inDomain tests every mail address or URL in text.
func inDomain(text, domain string) truth {
	hosts, parsed := hostsIn(strings.TrimSpace(text))
	domain, valid := normalHost(domain)
	if !parsed || !valid {
		return unclear
	}
	return unanimous(hosts, func(host string) truth {
		host, valid := normalHost(host)
		if !valid {
			return unclear
		}
		return truthOf(host == domain || strings.HasSuffix(host, "."+domain))
	})
}

func isDomain(text string) bool {
	host, valid := normalHost(text)
	return valid && !strings.HasPrefix(host, ".")
}

func normalHost(host string) (normal string, valid bool) {
	normal, err := idna.Lookup.ToASCII(strings.TrimSuffix(host, "."))
	return normal, err == nil && normal != ""
}

func hostsIn(text string) (hosts []string, parsed bool) {
	switch {
	case text == "":
		return nil, true
	case urlStart.MatchString(text):
		return urlHosts(text)
	default:
		return mailHosts(strings.TrimPrefix(text, "mailto:"))
	}
}

func urlHosts(text string) (hosts []string, parsed bool) {
	for word := range strings.FieldsSeq(gluedURL.ReplaceAllString(text, " $1")) {
		link, err := url.Parse(strings.TrimRight(word, ",;"))
		if err != nil || !urlStart.MatchString(word) {
			return nil, false
		}
		hosts = append(hosts, link.Hostname())
	}
	return hosts, true
}

func mailHosts(text string) (hosts []string, parsed bool) {
	addresses, err := mail.ParseAddressList(strings.ReplaceAll(text, ";", ","))
	if err != nil || strings.ContainsAny(text, "\r\n") {
		return nil, false
	}
	for _, address := range addresses {
		// Mail servers may pass a%b@c, a!b@c and "a@b"@c on to another host.
		mailbox, host, _ := strings.Cut(address.Address, "@")
		if strings.ContainsAny(mailbox, "%!") || strings.Contains(host, "@") {
			return nil, false
		}
		hosts = append(hosts, host)
	}
	return hosts, true
}
