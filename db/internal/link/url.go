package link

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/lib/pq"
)

// These are for libpq and other drivers. lib/pq would pass them on as settings, which PostgreSQL refuses.
var foreignSetting = regexp.MustCompile(
	`([?&]|\s|^)(channel_binding|gssencmode|keepalives\w*|tcp_user_timeout|pgbouncer|supa)=[^&\s]*&?`,
)

var (
	bindsChannel = regexp.MustCompile(`([?&]|\s|^)channel_binding='?require\b`)
	modeSetting  = regexp.MustCompile(`([?&]|\s|^)sslmode=[^&\s]*&?`)
)

// tidy gives a URL, or a list of settings, that every driver reads in the same, safe way.
func tidy(given string) (string, pq.Config, error) {
	tidied := without(foreignSetting, strings.TrimSpace(given))
	config, err := pq.NewConfig(tidied)
	if malformed, ok := errors.AsType[*url.Error](err); ok {
		err = malformed.Err // the whole error quotes the password
	}
	if err != nil {
		return "", config, fmt.Errorf("cannot read the database URL: %w", err)
	}
	switch {
	case bindsChannel.MatchString(given): // the driver cannot bind a channel, and this gives the same protection
		config.SSLMode = pq.SSLModeVerifyFull
	case config.SSLMode != "":
		return tidied, config, nil
	case slices.ContainsFunc(hostsOf(config), isElsewhere):
		config.SSLMode = pq.SSLModeRequire
	default:
		config.SSLMode = pq.SSLModePrefer
	}
	return withMode(tidied, config.SSLMode), config, nil
}

func without(setting *regexp.Regexp, settings string) string {
	for setting.MatchString(settings) {
		settings = strings.TrimRight(setting.ReplaceAllString(settings, "$1"), "?&")
	}
	return settings
}

func withMode(settings string, mode pq.SSLMode) string {
	settings = without(modeSetting, settings)
	switch {
	case !strings.Contains(settings, "://"):
		return settings + " sslmode=" + string(mode)
	case strings.Contains(settings, "?"):
		return settings + "&sslmode=" + string(mode)
	default:
		return settings + "?sslmode=" + string(mode)
	}
}

func hostsOf(config pq.Config) []pq.ConfigMultihost {
	first := pq.ConfigMultihost{Host: config.Host, Hostaddr: config.Hostaddr, Port: config.Port}
	return append([]pq.ConfigMultihost{first}, config.Multi...)
}

// isElsewhere reports whether a host may be another machine. It looks up no name, since the answer could be forged.
func isElsewhere(host pq.ConfigMultihost) bool {
	if host.Hostaddr.IsValid() {
		return !host.Hostaddr.IsLoopback()
	}
	isSocket := strings.HasPrefix(host.Host, "/") || strings.HasPrefix(host.Host, "@")
	return !isSocket && host.Host != "" && !strings.EqualFold(host.Host, "localhost") &&
		!net.ParseIP(host.Host).IsLoopback()
}

// withAdvice names the setting that a failure of TLS comes from.
func withAdvice(err error) error {
	if errors.Is(err, pq.ErrSSLNotSupported) {
		return fmt.Errorf(
			"%w. Turn TLS on there or, if you trust the network between, put sslmode=disable in the database URL",
			err,
		)
	}
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return fmt.Errorf(
			"%w. The database URL has sslmode=verify-full, or channel_binding=require, which is read as that: "+
				"use the host name in the certificate, and give its authority as sslrootcert=FILE",
			err,
		)
	}
	return err
}
