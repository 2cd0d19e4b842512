package insight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
)

const (
	// Hasty is less time than it takes to read a card.
	Hasty = 3 * time.Second
	// It takes so many signatures to say that a signer is hasty, or that a card is always signed.
	enoughToTell = 10
	mostReasons  = 3
)

// TrackRecord is what has come of an agent's calls in the last 30 days, since its model, instructions or skills changed.
type TrackRecord struct {
	workspace.Stretch
	Total   Line
	Lines   []Line  // those with the most refusals first
	Before  Answers // in the rest of the 30 days
	Signers []Signer
	Sampled bool // there were more requests than it has read
	Partial bool // the reader may not use all that the agent may
}

// Line is the record of one tool or operation.
type Line struct {
	Tool domain.ToolName
	Part string // the operation, command or statement, for a tool that has those
	Answers
	Failed     int // of those that were signed
	Unanswered int
	Unasked    Unasked
	Marks      Answers // on the calls that ran under a watch

	Reasons    []Said        // for refusing, the commonest first
	AsksFor    domain.Reason // most often
	Trend      Trend
	SpotChecks Answers
	Dodged     int // spot checks that were withdrawn, or expired
}

// Said is a reason for refusing, and how often it was given.
type Said struct {
	Text  string
	Count int
}

// Unasked counts a tool's calls that ran with no card.
type Unasked struct {
	Tool        domain.ToolName
	Ran, Failed int
}

// AlwaysSigned reports whether its cards may be teaching people to sign blind.
func (l Line) AlwaysSigned() bool {
	return l.Refused == 0 && l.Signed-l.SpotChecks.Signed >= enoughToTell
}

// Signer is someone who seems to sign without reading.
type Signer struct {
	Person        domain.Email
	Signed, Hasty int
}

// TrackRecord gives an agent's, for the modules that the actor may use.
func (s *Service) TrackRecord(ctx context.Context, actor domain.Actor, agent domain.AgentName) (TrackRecord, error) {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToRecords)
	if err != nil {
		return TrackRecord{}, err
	}
	stretch, err := s.latestStretch(ctx, agent)
	if err != nil {
		return TrackRecord{}, err
	}
	ended, err := s.Store.EndedCalls(ctx, agent, s.since(), maxSample)
	if err != nil {
		return TrackRecord{}, err
	}
	sampled := len(ended) == maxSample
	unasked, err := s.Store.UnaskedCalls(ctx, stretch, s.since())
	if err != nil {
		return TrackRecord{}, err
	}
	watched, err := s.Store.WatchTallies(
		ctx,
		agent,
		slices.MaxFunc([]time.Time{s.since(), stretch.Since}, time.Time.Compare),
	)
	reader := snapshot.Acting(actor)
	ended = slices.DeleteFunc(ended, func(r domain.Request) bool { return !reader.Uses(r.Tool.Module()) })
	unasked = slices.DeleteFunc(unasked, func(u Unasked) bool { return !reader.Uses(u.Tool.Module()) })
	slices.Reverse(ended)
	record := recordOf(snapshot.Workspace, stretch, ended, unasked)
	record.Sampled = sampled
	record.Partial = !reader.Covers(snapshot.Agents[agent].Modules)
	for _, tally := range watched {
		at := slices.IndexFunc(record.Lines, func(l Line) bool { return l.Tool == tally.Tool && l.Part == "" })
		if at >= 0 {
			record.Lines[at].Marks.add(tally)
			record.Total.Marks.add(tally)
		}
	}
	return record, err
}

func (s *Service) latestStretch(ctx context.Context, agent domain.AgentName) (workspace.Stretch, error) {
	stretches, err := s.Store.Stretches(ctx, s.since())
	for _, stretch := range slices.Backward(stretches) {
		if stretch.Agent == agent {
			return stretch, err
		}
	}
	return workspace.Stretch{Agent: agent}, err
}

// recordOf takes the requests in the order in which they left the queue.
func recordOf(w *domain.Workspace, stretch workspace.Stretch, ended []domain.Request, unasked []Unasked) TrackRecord {
	type deed struct {
		tool domain.ToolName
		part string
	}
	record := TrackRecord{Stretch: stretch}
	var current, before []domain.Request
	byDeed := map[deed][]domain.Request{}
	for _, r := range ended {
		if r.CreatedAt.Before(stretch.Since) {
			before = append(before, r)
			continue
		}
		current = append(current, r)
		d := deed{r.Tool, partOf(w, r)}
		byDeed[d] = append(byDeed[d], r)
	}
	record.Before = answersTo(before)
	record.Total = lineOf(current)
	record.Signers = hastySigners(current)

	lines := map[deed]Line{}
	for d, requests := range byDeed {
		lines[d] = lineOf(requests)
	}
	for _, u := range unasked { // the log has no parts, so these go with the tool as a whole
		line := lines[deed{tool: u.Tool}]
		line.Unasked = u
		lines[deed{tool: u.Tool}] = line
		record.Total.Unasked.Ran += u.Ran
		record.Total.Unasked.Failed += u.Failed
	}
	for d, line := range lines {
		line.Tool = d.tool
		line.Part = d.part
		record.Lines = append(record.Lines, line)
	}
	slices.SortFunc(record.Lines, func(a, b Line) int {
		return cmp.Or(
			cmp.Compare(b.Refused, a.Refused),
			cmp.Compare(b.Signed, a.Signed),
			cmp.Compare(b.Unasked.Ran, a.Unasked.Ran),
			cmp.Compare(a.Tool, b.Tool),
			cmp.Compare(a.Part, b.Part),
		)
	})
	return record
}

// partOf names the gravest part that asked. A file is no kind of call, so it has no line.
func partOf(w *domain.Workspace, r domain.Request) string {
	if len(r.Parts) == 0 {
		return string(r.Payment.Operation)
	}
	gravest := slices.MaxFunc(r.Parts, func(a, b domain.Part) int {
		return cmp.Compare(slices.Index(domain.Classes(), a.Class), slices.Index(domain.Classes(), b.Class))
	})
	if w.Tools[r.Tool].Takes.Shell != "" || gravest.SQLIn != "" {
		return gravest.Name
	}
	return string(gravest.Operation)
}

func answersTo(requests []domain.Request) (a Answers) {
	for _, r := range requests {
		if r.Status == domain.StatusRefused {
			a.Refused++
		} else if r.Decision.By != "" {
			a.Signed++
		}
	}
	return a
}

func lineOf(requests []domain.Request) Line {
	line := Line{Answers: answersTo(requests)}
	line.Unanswered = len(requests) - line.All()
	var answered, checks []domain.Request
	var refusals, grounds []string
	for _, r := range requests {
		grounds = append(grounds, string(r.Reason()))
		if r.Decision.By != "" {
			answered = append(answered, r)
		}
		if r.Reason() == domain.ReasonSpotCheck {
			checks = append(checks, r)
		}
		switch r.Status {
		case domain.StatusRefused:
			refusals = append(refusals, r.Decision.Reason)
		case domain.StatusFailed:
			line.Failed++
		}
	}
	line.Reasons = commonest(refusals)
	if len(grounds) > 0 {
		line.AsksFor = domain.Reason(commonest(grounds)[0].Text)
	}
	line.Trend = Trend{answersTo(answered[:len(answered)/2]), answersTo(answered[len(answered)/2:])}
	line.SpotChecks = answersTo(checks)
	line.Dodged = len(checks) - line.SpotChecks.All()
	return line
}

// commonest counts texts as the same that differ only in case, spacing or their last full stop.
func commonest(texts []string) (said []Said) {
	places := map[string]int{}
	for _, text := range slices.Backward(texts) { // so that of two that tie, the later comes first
		text = strings.Join(strings.Fields(text), " ")
		key := strings.ToLower(strings.TrimRight(text, ".! "))
		if _, seen := places[key]; !seen {
			places[key] = len(said)
			said = append(said, Said{Text: text})
		}
		said[places[key]].Count++
	}
	slices.SortStableFunc(said, func(a, b Said) int { return cmp.Compare(b.Count, a.Count) })
	return said[:min(mostReasons, len(said))]
}

// hastySigners lists those who gave at least half of their signatures moments after the card came,
// or after their last answer. When a card was opened is not known, so nobody had longer than that.
func hastySigners(requests []domain.Request) (hasty []Signer) {
	signers := map[domain.Email]Signer{}
	lastAnswer := map[domain.Email]time.Time{}
	for _, r := range requests {
		by := r.Decision.By
		if by != "" && r.Status != domain.StatusRefused {
			signer := signers[by]
			signer.Person = by
			signer.Signed++
			if min(r.Decision.At.Sub(r.CreatedAt), r.Decision.At.Sub(lastAnswer[by])) < Hasty {
				signer.Hasty++
			}
			signers[by] = signer
		}
		lastAnswer[by] = r.Decision.At
	}
	for _, by := range slices.Sorted(maps.Keys(signers)) {
		if signer := signers[by]; signer.Signed >= enoughToTell && 2*signer.Hasty >= signer.Signed {
			hasty = append(hasty, signer)
		}
	}
	return hasty
}
