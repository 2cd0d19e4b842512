package counter

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// shareEvery is the rest between two exchanges, and so about how far the replicas' counts can be apart.
const shareEvery = 200 * time.Millisecond

// Row is some calls of one count that stop counting at the same time.
type Row struct {
	ID      ID
	Until   time.Time
	Calls   int32
	Lasting bool
}

// Store is where replicas leave their counts for each other, and for those that start later.
type Store interface {
	// SaveCounts replaces a replica's rows, and announces domain.TopicCounts.
	SaveCounts(ctx context.Context, replica string, rows []Row) error
	// OthersCounts adds up the rows of all other replicas, for each count that has changed since a mark.
	// It gives the mark to go on from. The zero mark is before everything.
	OthersCounts(ctx context.Context, replica string, since, now time.Time) (rows []Row, mark time.Time, err error)
}

// Sharer keeps one replica's counts in step with the others'.
type Sharer struct {
	Counts  *Counts
	Store   Store
	Watcher domain.Watcher
	Now     func() time.Time

	replica string
	mark    time.Time
}

// Exchange saves what has been counted here, and reads what has been counted elsewhere.
// Call it before serving, so that a restart forgets nothing.
func (s *Sharer) Exchange(ctx context.Context) error {
	s.replica = cmp.Or(s.replica, secret.NewToken())
	if own := s.Counts.takeUnshared(); len(own) > 0 {
		if err := s.Store.SaveCounts(ctx, s.replica, own); err != nil {
			s.Counts.putBack(own)
			return err
		}
	}
	others, mark, err := s.Store.OthersCounts(ctx, s.replica, s.mark, s.Now())
	if err == nil {
		s.mark = mark
		s.Counts.setOthers(others, s.Now())
	}
	return err
}

// Work exchanges whenever there is something new, and a last time once ctx has ended.
func (s *Sharer) Work(ctx context.Context) {
	elsewhere, stop := s.Watcher.Watch(domain.TopicCounts)
	defer stop()
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if err := s.Exchange(ctx); err != nil {
			slog.DebugContext(ctx, "cannot share the counts of calls", "error", err)
			retry = time.After(time.Second)
		}
		time.Sleep(shareEvery)
		select {
		case <-s.Counts.changed:
		case <-elsewhere:
		case <-retry:
		case <-ctx.Done():
		}
	}
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer giveUp()
	if err := s.Exchange(ctx); err != nil {
		slog.WarnContext(ctx, "the last counts of calls are lost", "error", err)
	}
}

func (c *Counts) takeUnshared() (rows []Row) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.unshared {
		for _, s := range c.all[id].spans {
			rows = append(rows, Row{id, time.Unix(s.until, 0), s.own, c.all[id].lasting})
		}
	}
	clear(c.unshared)
	return rows
}

func (c *Counts) putBack(rows []Row) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, row := range rows {
		c.markUnshared(row.ID)
	}
}

func (c *Counts) setOthers(rows []Row, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, row := range rows {
		counted := c.all[row.ID]
		counted.lasting = row.Lasting
		counted.spanUntil(row.Until.Unix(), now).others = row.Calls
		c.all[row.ID] = counted
	}
}
