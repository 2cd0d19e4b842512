package gate

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Card is a request as one actor may see it, with what they can do about it.
type Card struct {
	domain.Request
	PersonName, FirstName, DeciderName, FinderName string

	Hidden     bool              // they may know only that it exists, and the rest has been removed
	Definition domain.Definition // the tool's, as pinned
	Unplaced   bool              // its tool is in no module
	Unreadable string            // why it cannot be signed as it stands
	Difference string            // if that is because the tool's definition has changed
	Down       bool              // its connector could not be reached when last tried

	Delivery Delivery

	NeedsPasskey bool

	// Why each action is switched off for this actor, or nil where it is on offer. SignOff is why they cannot sign.
	// The actions themselves go by these, so a button and its answer agree.
	SignOff, AlwaysOff, OnlyWhenOff, RefuseOff, FindingOff *domain.Error
	ThisRunOff, ClearTaintOff                              *domain.Error
}

// Delivery is who has a request's message in Telegram, and for whom sending it has failed so far.
type Delivery struct{ Reached, Failing []domain.Email }

func (s permissions) card(r domain.Request, now time.Time) Card {
	return s.cardBy(checkRelease, r, now)
}

// listedCard costs the same whatever the size of the call. Signing checks all that it leaves out.
func (s permissions) listedCard(r domain.Request, now time.Time) Card {
	if !r.Large() {
		return s.card(r, now)
	}
	args := r.Args
	r.Size, r.Args = max(r.Size, len(args)), nil
	card := s.cardBy(checkReleaseUnread, r, now)
	if !card.Hidden {
		card.Args = args
	}
	if args == nil {
		card.Digest = "" // so that nothing can be signed from it
	}
	return card
}

func (s permissions) cardBy(check func(*policy.Snapshot, domain.Request, time.Time) release, r domain.Request, now time.Time) Card {
	r = r.AsOf(now)
	target := policy.Resolve(s.snapshot.Workspace, r.Tool)
	card := Card{
		Request: r, Definition: target.Pinned, Unplaced: r.Kind == domain.KindCall && r.Module == "" && !target.Placed(),
		PersonName: s.snapshot.Label(r.Person), DeciderName: s.snapshot.Label(r.Decision.By), FinderName: s.snapshot.Label(r.Finding.By),
	}
	var blocked *domain.Error
	if r.Status == domain.StatusPending {
		release := check(s.snapshot, r, now)
		blocked = release.why
		card.TwoSignatures = r.TwoSignatures || release.ruling.TwoSignatures
		card.Money = r.Money || r.Kind == domain.KindCall && target.Money()
	}
	if blocked != nil && blocked.Code == domain.CodeUnreadable {
		card.Money, card.Unreadable, card.Difference = true, blocked.Message, target.Difference()
	}

	card.NeedsPasskey = card.Money && s.snapshot.Settings.MoneyNeedsPasskey
	if r.Status == domain.StatusPending && !s.firstSignatureStands(card) {
		card.First = domain.Decision{}
	}
	card.FirstName = s.snapshot.Label(card.First.By)

	card.FindingOff = cmp.Or(s.whyNotDecideOn(r), whyNoFinding(card))
	card.RefuseOff = cmp.Or(s.whyNotDecideOn(r), whyNotOpen(card))
	card.SignOff = cmp.Or(card.RefuseOff, s.whyNotPass(r))
	if card.Money && card.Unreadable == "" {
		card.SignOff = cmp.Or(card.SignOff, s.whyNotMoney(), s.whyNoPasskey())
	}
	card.SignOff = cmp.Or(card.SignOff, blocked, s.whyNotOneOfTwo(card))
	card.ClearTaintOff = cmp.Or(card.SignOff, s.whyNotClearTaint(r))
	s.offerRules(&card, now)

	if !s.reads(r) {
		return card.existence()
	}
	return card
}

// existence lists what is kept, so that a field added later is hidden until someone thinks about it.
func (c Card) existence() Card {
	return Card{
		Hidden: true, PersonName: c.PersonName, FirstName: c.FirstName, DeciderName: c.DeciderName,
		SignOff: c.SignOff, AlwaysOff: c.AlwaysOff, OnlyWhenOff: c.OnlyWhenOff, RefuseOff: c.RefuseOff, FindingOff: c.FindingOff,
		ThisRunOff: c.ThisRunOff, ClearTaintOff: c.ClearTaintOff,
		Request: domain.Request{
			ID: c.ID, Seq: c.Seq, Kind: c.Kind, Status: c.Status, Caller: c.Caller, Via: c.Via, Tool: c.Tool, Module: c.Module,
			Class: c.Class, Money: c.Money, CallerRun: c.CallerRun, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt,
			Grounds:  []domain.Ground{{Reason: c.Grounds[0].Reason, Message: "You may see only that this request exists."}},
			First:    domain.Decision{By: c.First.By, Via: c.First.Via, At: c.First.At},
			Decision: domain.Decision{By: c.Decision.By, Via: c.Decision.Via, At: c.Decision.At},
			Outcome:  domain.Outcome{At: c.Outcome.At, Unsent: c.Outcome.Unsent},
			Finding:  domain.Finding{At: c.Finding.At},
		},
	}
}

func whyNotOpen(c Card) *domain.Error {
	switch c.Status {
	case domain.StatusPending:
		return nil
	case domain.StatusExpired:
		return domain.Errorf(domain.CodeExpired, "Expired at %s. Nothing ran.", domain.Moment(c.Outcome.At))
	case domain.StatusCancelled:
		return domain.Errorf(domain.CodeAlreadyDecided, "This request was cancelled. %s", c.Outcome.Message)
	case domain.StatusRefused:
		return domain.Errorf(domain.CodeAlreadyDecided, "%s (%s) was first, and refused it.", c.DeciderName, c.Decision.By)
	default:
		return domain.Errorf(domain.CodeAlreadyDecided, "%s (%s) was first, and signed it.", c.DeciderName, c.Decision.By)
	}
}

func whyNoFinding(c Card) *domain.Error {
	switch {
	case c.Status != domain.StatusUnknown:
		return domain.Errorf(domain.CodeAlreadyDecided, "Only an unknown outcome takes a note, and this request is %s.", c.Status)
	case !c.Finding.At.IsZero():
		return domain.Errorf(domain.CodeAlreadyDecided, "%s was first, and has noted what happened.", c.FinderName)
	}
	return nil
}
