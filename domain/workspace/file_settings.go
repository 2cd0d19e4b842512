package workspace

import (
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

func (m *merger) mergeSettings() {
	e := m.root.entry("settings", "editors_sign_money", "money_needs_passkey", "request_ttl", "emergency_stop", "keep_arguments", "keep_log", "telegram_token",
		"time_zone", "money_signers", "sso", "scim_token", "slack", "mail")
	settings := &m.draft.Settings
	readOrClear(e, "time_zone", &settings.TimeZone, ParseZoneName)
	m.mergeMoneySigners(e)
	read(e, "money_needs_passkey", &settings.MoneyNeedsPasskey, parseSwitch)
	readOrClear(e, "keep_arguments", &settings.KeepArguments, ParseRetention)
	readOrClear(e, "keep_log", &settings.KeepLog, ParseRetention)
	read(e, "editors_sign_money", &settings.EditorsSignMoney, parseSwitch)
	read(e, "request_ttl", &settings.RequestTTL, ParseTTL)
	readHalt(e, "emergency_stop", &settings.EmergencyStop, "countersign resume")
	var token string
	if read(e, "telegram_token", &token, m.secretAt(e.lineOf("telegram_token"))) && !m.testing() {
		token, err := ParseBotToken(token)
		m.check(e.lineOf("telegram_token"), err)
		m.seal(&settings.TelegramToken, map[string]string{TelegramSecret: token})
	}
	m.readSecret(e, "scim_token", &settings.SCIMToken, ParseSCIMToken)
	if section(e, "sso", &settings.SSO) {
		m.mergeSSO(e.entry("sso", "issuer", "client_id", "client_secret", "domains", "role", "groups_claim", "required"))
	}
	if section(e, "slack", &settings.SlackTokens) {
		m.mergeSlack(e.entry("slack", domain.SlackBotToken, domain.SlackAppToken))
	}
	if section(e, "mail", &settings.Mail) {
		m.mergeMail(e.entry("mail", "host", "port", "tls", "from", "username", "password"))
	}
}

// section reports whether there is something to read under a key. Null takes the whole setting away.
func section[T any](e entry, key string, target *T) bool {
	n, given := e.child(key)
	if given && n.kind == exact.Null {
		*target = *new(T)
	}
	return given && n.kind != exact.Null
}

func (m *merger) mergeSSO(e entry) {
	sso := &m.draft.Settings.SSO
	was, domains := *sso, sso.Domains.List()
	readFirst(e, "issuer", &sso.Issuer, ParseIssuer)
	readFirst(e, "client_id", &sso.ClientID, ParseName)
	if sso.Issuer != was.Issuer {
		sso.Secret, sso.Typed = "", false // they were for another provider
	}
	m.readSecret(e, "client_secret", &sso.Secret, parseText)
	readList(e, "domains", &domains, ParseMailDomain)
	readOrClear(e, "role", &sso.Role, ParseNewcomersRole)
	readOrClear(e, "groups_claim", &sso.GroupsClaim, ParseName)
	read(e, "required", &sso.Required, parseSwitch)
	sso.Domains, sso.Tested = domain.NewMailDomains(domains), was.Tested && sameProvider(was, *sso)
	m.check(e.line, checkSSO(*sso))
}

// readFirst is need for a setting that has no value yet, and read for one that has.
func readFirst(e entry, key string, target *string, parse func(string) (string, error)) {
	if *target == "" {
		need(e, key, target, parse)
	} else {
		read(e, key, target, parse)
	}
}

func (m *merger) mergeSlack(e entry) {
	tokens := map[string]string{}
	for _, key := range [][2]string{{domain.SlackBotToken, "xoxb-"}, {domain.SlackAppToken, "xapp-"}} {
		var token string
		if need(e, key[0], &token, m.secretAt(e.lineOf(key[0]))) && !m.testing() {
			token, err := ParseSlackToken(key[1])(token)
			m.check(e.lineOf(key[0]), err)
			tokens[key[0]] = token
		}
	}
	m.seal(&m.draft.Settings.SlackTokens, tokens)
}

func (m *merger) mergeMail(e entry) {
	server := m.draft.Settings.Mail
	if readFirst(e, "host", &server.Host, ParseMailHost); server.Host != m.draft.Settings.Mail.Host {
		server = domain.MailServer{Host: server.Host, From: server.From} // the rest was for another server
	}
	readFirst(e, "from", &server.From, ParseSender)
	read(e, "port", &server.Port, ParsePort)
	read(e, "tls", &server.TLS, domain.ParseMailTLS)
	readOrClear(e, "username", &server.Username, ParseName)
	m.readSecret(e, "password", &server.Password, parseText)
	m.draft.Settings.Mail = WithMailDefaults(server)
}
