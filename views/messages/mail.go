package messages

import (
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/views/ui"
)

// Mail words a letter for a mailbox. It has no arguments, and no link in it decides anything.
func Mail(letter notify.Letter, publicURL string) (subject, body string) {
	switch letter.Kind {
	case notify.Invited:
		return "You have been invited to Countersign", invitation(letter.Link, publicURL)
	case notify.Reset:
		return "Your Countersign password", passwordReset(letter.Link, publicURL)
	case notify.Digest:
		subject, body = digest(letter, publicURL)
	default:
		money, _ := RiskOf(letter)
		subject = ui.TextIf(money, "Money: ") + domain.Cut(Headline(letter), 150, "…")
		body = Headline(letter) + "\n\n" + publicURL + PathOfLetter(letter)
		body += ui.TextIf(
			letter.Gathers,
			"\n\nThose that follow in the next minutes are not mailed. The link has them all.",
		)
	}
	return subject, body + "\n\n-- \nChoose how Countersign reaches you: " + publicURL + "/notifications/channels\n"
}

func invitation(link, publicURL string) string {
	const about = "Countersign is where you sign for what AI agents want to do.\n\n"
	if link == "" {
		return about + "Sign in with your company account:\n\n" + publicURL + "/sign-in\n"
	}
	return about + "Choose your password here. The link works once, for a day:\n\n" + link + "\n"
}

func passwordReset(link, publicURL string) string {
	if link == "" {
		return "Someone has asked for a new password for you. " +
			"Your account cannot get one by mail, and nothing has changed.\n\n" +
			"Use single sign-on or a passkey if you have one, or ask an owner for a link. " +
			"On the server, “countersign link” makes one too.\n\n" + publicURL + "/sign-in\n"
	}
	return "Choose a new password here. The link works once, for a day:\n\n" + link +
		"\n\nIf you did not ask for one, there is nothing to do.\n"
}

func digest(letter notify.Letter, publicURL string) (subject, body string) {
	subject = ui.Plural(len(letter.Cards), "request waits", "requests wait") + " for your signature"
	if len(letter.Cards) >= notify.MaxInDigest {
		subject = "At least " + subject
	}
	for _, c := range letter.Cards {
		body += ui.TextIf(c.Money, "Money: ") + Headline(notify.Letter{Cards: []gate.Card{c}}) + "\n"
		body += "It expires on " + domain.Moment(c.ExpiresAt) + ".\n"
		body += publicURL + c.ID.Path() + "\n\n"
	}
	return subject, body + "The whole queue: " + publicURL + "/approvals"
}
