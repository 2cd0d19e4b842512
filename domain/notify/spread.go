package notify

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

const (
	// Requests of one agent are a burst while they come within this time of its latest notice, and that one still waits.
	burstWindow = 5 * time.Minute
	maxGathered = 1000
	// So many requests from different runs get a message each, with its own buttons, before the rest share one.
	maxApart = 5
	// The message of a burst is replaced no more often, as Slack takes about 50 edits a minute.
	gatherFor = 2 * time.Second
)

// spread turns events into notices and deliveries.
func (s *Service) spread(ctx context.Context) (more bool, err error) {
	// It is asked for once the events have been read, so that it is no older than they are.
	fresh := sync.OnceValues(func() (*policy.Snapshot, error) { return s.Workspace.Fresh(ctx) })
	return s.Store.TakeEvents(ctx, s.Now(), func(tx Tx, event domain.Event) error {
		snapshot, err := fresh()
		if err != nil {
			return err
		}
		t := teller{tx, snapshot, s.Now(), s.PublicURL, s.LeftTheQueue}
		switch event.Kind {
		case domain.ToolChanged:
			return t.tellOwners(ctx, Notice{Kind: Changed, Subject: event.Subject})
		case domain.RuleUnsatisfiable:
			return t.tellOwners(ctx, Notice{Kind: Unsatisfiable, Subject: event.Subject})
		case domain.PasskeyWaits:
			return t.tellOwners(ctx, Notice{Kind: NewPasskey, Subject: event.Subject})
		case domain.RunAnswered:
			return t.passOnAnswer(ctx, domain.RunID(event.Subject))
		case domain.WatchChanged:
			return t.scheduleEndOfWatch(ctx, domain.AgentName(event.Subject))
		case watchEnds:
			return t.tellOfEndOfWatch(ctx, domain.AgentName(event.Subject))
		case domain.KeyWillExpire:
			return t.scheduleEndOfKey(ctx, snapshot.Keys[domain.KeyName(event.Subject)])
		case keyEnds:
			return t.tellOfEndOfKey(ctx, snapshot.Keys[domain.KeyName(event.Subject)])
		case digestDue:
			return t.sendDigest(ctx, domain.Email(event.Subject))
		default:
			return t.tellOfRequest(ctx, event)
		}
	})
}

// teller works out who hears of an event.
type teller struct {
	Tx
	snapshot     *policy.Snapshot
	now          time.Time
	publicURL    string
	leftTheQueue func(domain.Request, domain.Status)
}

func (t teller) tellOfRequest(ctx context.Context, event domain.Event) error {
	r, err := t.Request(ctx, domain.RequestID(event.Subject))
	switch {
	case err != nil:
		return err
	case event.Kind == reminderDue:
		return t.tell(ctx, Reminder, r, gate.AudienceOf(t.snapshot, r, t.now).Now)
	case event.Kind == domain.ServerAsked:
		return t.tellSigners(ctx, r)
	case event.Kind == domain.AudienceChanged:
		return t.tellAudience(ctx, r)
	case event.Kind == domain.SignersChanged:
		if err := t.Outdate(ctx, r.ID, t.now); err != nil {
			return err
		}
		return t.tellAudience(ctx, r)
	}
	if err := t.tellOfStatus(ctx, r, event.Status); err != nil {
		return err
	}
	return t.queueDeliveries(ctx, r, event.Status)
}

// tellOfStatus tells people that a request has been held, or brings their messages up to date.
func (t teller) tellOfStatus(ctx context.Context, r domain.Request, status domain.Status) error {
	if status == domain.StatusPending {
		if err := t.tellAudience(ctx, r); err != nil {
			return err
		}
		return t.scheduleReminder(ctx, r)
	}
	if err := t.Outdate(ctx, r.ID, t.now); err != nil {
		return err
	}
	if err := t.Unschedule(ctx, string(r.ID)); err != nil {
		return err
	}
	if waitedTillNow := r.Decision.By == "" ||
		status.Event() == domain.EventDecided; waitedTillNow &&
		t.leftTheQueue != nil {
		t.leftTheQueue(r, status)
	}
	switch {
	case status == domain.StatusUnknown:
		return t.tellOwners(ctx, Notice{Kind: Unknown, Requests: []domain.RequestID{r.ID}})
	case status == domain.StatusRefused && r.Reason() == domain.ReasonSpotCheck:
		return t.tellOfFailedCheck(ctx, r)
	}
	return nil
}

func (t teller) scheduleReminder(ctx context.Context, r domain.Request) error {
	if r.Kind == domain.KindDraft || r.Status != domain.StatusPending {
		return nil
	}
	return t.Schedule(ctx, r.Event(reminderDue), r.ExpiresAt.Add(-min(r.ExpiresAt.Sub(r.CreatedAt)/4, time.Hour)))
}

// tellAudience tells those who should have heard of a request by now, and comes back when there may be more.
func (t teller) tellAudience(ctx context.Context, r domain.Request) error {
	if r.AsOf(t.now).Status != domain.StatusPending {
		return nil
	}
	audience := gate.AudienceOf(t.snapshot, r, t.now)
	told, err := t.Told(ctx, r.ID)
	if err == nil && !audience.Next.IsZero() && audience.Next.Before(r.ExpiresAt) {
		err = t.Schedule(ctx, r.Event(domain.AudienceChanged), audience.Next)
	}
	if err != nil {
		return err
	}
	if audience.Stuck {
		if err := t.tellOwnersItIsStuck(ctx, r); err != nil {
			return err
		}
	}
	if t.snapshot.Settings.Offers(domain.ChannelSlack) {
		for _, group := range gate.GroupsFor(t.snapshot, r, t.now) {
			if group.SlackChannel != "" {
				audience.Now = append(audience.Now, domain.Email(group.Name.Who()))
			}
		}
	}
	return t.tell(
		ctx,
		Asked,
		r,
		slices.DeleteFunc(audience.Now, func(person domain.Email) bool { return slices.Contains(told, person) }),
	)
}

// tellOwnersItIsStuck says so once for a tool, for as long as that request waits.
func (t teller) tellOwnersItIsStuck(ctx context.Context, r domain.Request) error {
	for _, owner := range t.snapshot.Owners() {
		notice := Notice{Person: owner.Email, Kind: Stuck, Subject: string(r.Tool), Requests: []domain.RequestID{r.ID}}
		earlier, err := t.LatestWaiting(ctx, notice, time.Time{}, 1)
		if err == nil && len(earlier) == 0 {
			err = t.add(ctx, notice)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t teller) tell(ctx context.Context, kind Kind, r domain.Request, people []domain.Email) error {
	if r.AsOf(t.now).Status != domain.StatusPending {
		return nil
	}
	subject := r.Subject().String()
	inALoop := r.Reason() == domain.ReasonRepeating
	if inALoop { // which has one notice for all of its requests
		subject += "\nloop\n" + string(r.Tool)
	}
	for _, person := range people {
		notice := Notice{
			Person:   person,
			Kind:     kind,
			Subject:  subject,
			Requests: []domain.RequestID{r.ID},
		}
		latest, inABurst, err := t.burstOf(ctx, notice, r)
		if err != nil {
			return err
		}
		notice.Gathers = inALoop || inABurst
		if latest.Gathers && len(latest.Requests) < maxGathered {
			err = t.Gather(ctx, latest.ID, r.ID, t.now.Add(gatherFor))
		} else {
			err = t.add(ctx, notice)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// burstOf says whether a request is one of many, and gives the latest notice of those.
func (t teller) burstOf(ctx context.Context, like Notice, r domain.Request) (latest Notice, inABurst bool, err error) {
	waiting, err := t.LatestWaiting(ctx, like, t.now.Add(-burstWindow), maxApart)
	if err != nil || len(waiting) == 0 {
		return latest, false, err
	}
	latest = waiting[0]
	if latest.Gathers || len(waiting) == maxApart {
		return latest, true, nil
	}
	previous, err := t.Request(ctx, latest.Requests[0])
	return latest, previous.Run == r.Run, err
}

func (t teller) tellSigners(ctx context.Context, r domain.Request) error {
	if !r.AsOf(t.now).Asking() {
		return nil
	}
	if err := t.Outdate(ctx, r.ID, t.now); err != nil {
		return err
	}
	for _, signed := range r.Signatures() {
		err := t.add(ctx, Notice{Person: signed.By, Kind: Question, Requests: []domain.RequestID{r.ID}})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t teller) tellOwners(ctx context.Context, notice Notice) error {
	for _, owner := range t.snapshot.Owners() {
		notice.Person = owner.Email
		if err := t.add(ctx, notice); err != nil {
			return err
		}
	}
	return nil
}

func (t teller) passOnAnswer(ctx context.Context, id domain.RunID) error {
	run, err := t.Run(ctx, id)
	if err != nil || run.ID == "" { // it may have been deleted
		return err
	}
	return t.addIn(
		ctx,
		Notice{Person: run.Person, Kind: Answered, Subject: string(id), Seen: true},
		domain.Channel(run.Source),
	)
}

// sendDigest also schedules the next, for as long as its person wants one.
func (t teller) sendDigest(ctx context.Context, person domain.Email) error {
	preferences, err := t.Preferences(ctx, person)
	if err != nil || !preferences.Digest {
		return err
	}
	if err := t.addIn(ctx, Notice{Person: person, Kind: Digest, Seen: true}, domain.ChannelMail); err != nil {
		return err
	}
	return t.Schedule(ctx, domain.Event{Kind: digestDue, Subject: string(person)}, preferences.next(digestAt, t.now))
}

func (t teller) add(ctx context.Context, notice Notice) error {
	return t.addIn(ctx, notice, domain.PersonalChannels()...)
}

// addIn stores a notice, with a delivery to each of its person's contacts in some channels.
func (t teller) addIn(ctx context.Context, notice Notice, channels ...domain.Channel) error {
	notice.ID = NoticeID(secret.NewToken())
	notice.At = t.now
	contacts, preferences, err := reach(ctx, t, t.snapshot.Workspace, notice)
	if err != nil {
		return err
	}
	if err := t.AddNotice(ctx, notice); err != nil {
		return err
	}
	for _, to := range contacts {
		if slices.Contains(channels, to.Channel) &&
			(notice.Kind.wanted() || !slices.Contains(preferences.Muted, to.Channel)) {
			if err := t.AddDelivery(ctx, notice.DeliveryTo(to)); err != nil {
				return err
			}
		}
	}
	return nil
}
