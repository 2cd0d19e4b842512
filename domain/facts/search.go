package facts

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/policy"
)

// mostLookups is how many reads one search makes.
const mostLookups = 5

// Finder looks a call's facts up.
type Finder struct {
	Snapshot *policy.Snapshot
	Call     Call
	// RunReads lists the reads that the call's run made of the same connector, the latest first.
	RunReads func() []Read
	// Read makes one through the gate. It is called for several at once.
	Read func(Read) Answer
	Now  time.Time
}

// MayHave reports whether a request is of a kind that can have facts.
func MayHave(w *domain.Workspace, r domain.Request) bool {
	if r.Kind != domain.KindCall {
		return false
	}
	if context := w.Tools[r.Tool].Context; context != nil {
		return len(context) > 0
	}
	module := w.Modules[r.Module]
	holdsSecrets := module.Sensitivity == domain.SensitiveAuth || module.Sensitivity == domain.SensitiveSecrets
	return module.IsConnector() && !module.NoLookups && module.Credentials != domain.Personal && !holdsSecrets
}

// Look is what one look has found.
type Look struct {
	At time.Time

	call    Call
	records []Record
}

// IsEmpty reports whether there was nothing to look up.
func (l Look) IsEmpty() bool { return len(l.records) == 0 }

// Look reads the known records again, all at once. If there are none, or the owner has set others, it searches.
func (f Finder) Look(known Facts) Look {
	look := Look{call: f.Call, At: f.Now}
	switch {
	case !MayHave(f.Snapshot.Workspace, f.Call.request):
	case f.Call.target.Context != nil:
		look.records = f.readAll(f.Call.declared(f.Snapshot.Workspace))
	case known.HasAnswers() && known.Context == f.Call.context():
		var lookups []Lookup
		for _, record := range known.Records {
			lookups = append(lookups, record.Lookup)
		}
		look.records = f.readAll(lookups)
	default:
		look.records = f.search()
	}
	f.findRestless(known, look.records)
	return look
}

func (c Call) context() string {
	text, _ := json.Marshal(c.target.Context) // it is plain data
	return string(text)
}

func (f Finder) readAll(lookups []Lookup) []Record {
	records := make([]Record, len(lookups))
	var reading sync.WaitGroup
	for i, lookup := range lookups {
		reading.Go(func() {
			answer := Answer{Failure: lookup.unfilled, At: f.Now}
			if answer.Failure == "" {
				answer = f.Read(lookup.Read)
			}
			records[i] = f.Call.recordOf(lookup, answer)
		})
	}
	reading.Wait()
	return records
}

// findRestless reads once more whatever seems to have changed. What differs again changes on every read.
func (f Finder) findRestless(known Facts, records []Record) {
	var changed []*Record
	var lookups []Lookup
	for i, fresh := range records {
		old := known.recordLike(fresh)
		if old.Found() && fresh.Found() && len(f.Call.changesIn(old, fresh)) > 0 {
			changed = append(changed, &records[i])
			lookups = append(lookups, fresh.Lookup)
		}
	}
	for i, again := range f.readAll(lookups) {
		changed[i].Restless = map[string]int{}
		if !again.Found() {
			continue
		}
		for _, d := range f.Call.differencesIn(*changed[i], again) {
			for _, spot := range d.spots(again.At.Sub(changed[i].At)) {
				changed[i].Restless[spot] = mostTurnDowns
			}
		}
	}
}

// search has two rounds: one read for each thing that the call names, and then those that the answers lead to.
func (f Finder) search() []Record {
	c := f.Call
	made := f.RunReads()
	named := c.repeatedFrom(made, c.values)
	for _, read := range f.Snapshot.PlainReadsOf(c.request.Module) {
		named = append(named, c.filledFrom(read)...)
	}
	named = c.withoutVaguer(named)
	chosen := f.choose(nil, ranked(named), candidate.asksOfSame)
	records := f.readAll(lookupsOf(chosen))

	further := c.repeatedFrom(made, c.leadsIn(records))
	for i := range further {
		further[i].Role = Linked
		further[i].Exact = false
	}
	if undescribed := c.undescribedBy(records); len(undescribed) > 0 {
		further = append(further, c.sourcesIn(made, undescribed, c.hasChief(records))...)
	}
	// A list is no way round a read of the thing itself that has failed, or needs a signature.
	hasWay := func(way candidate) bool {
		return way.Exact && c.chief.isAmong(way.asked) || way.subject.alike(c.chief.entity)
	}
	if !c.hasChief(records) && !slices.ContainsFunc(slices.Concat(further, named), hasWay) {
		for _, read := range f.Snapshot.PlainReadsOf(c.request.Module) {
			further = append(further, c.listOfChief(read)...)
		}
	}
	// Of read_file and read_text_file, one will do.
	saysSame := func(a, b candidate) bool { return a.asksOfSame(b) && a.subject.last() == b.subject.last() }
	more := f.choose(chosen, append(further, named...), saysSame)[len(chosen):]
	records = append(records, f.readAll(lookupsOf(more))...)

	records = slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !c.isTelling(r, records) })
	return c.withChiefFirst(records)
}

// choose adds as many as there is room for.
func (f Finder) choose(chosen, from []candidate, isSame func(a, b candidate) bool) []candidate {
	for _, next := range from {
		isTaken := func(other candidate) bool { return isSame(other, next) }
		if len(chosen) < mostLookups && !slices.ContainsFunc(chosen, isTaken) && f.mayMake(next.Read) {
			chosen = append(chosen, next)
		}
	}
	return chosen
}

func lookupsOf(chosen []candidate) (lookups []Lookup) {
	for _, c := range chosen {
		lookups = append(lookups, c.Lookup)
	}
	return lookups
}

// mayMake keeps a read that nobody declared from needing a signature, carrying data out or showing a secret.
func (f Finder) mayMake(read Read) bool {
	c := f.Call.request
	isRisky := func(v value) bool {
		isFile := wordsOf(v.name).hasAny(list(`path file filename filepath`))
		return strings.Contains(v.Text, "://") || mask.In(v.Text) || isFile && secretFile.MatchString(v.Text)
	}
	name := wordsOf(read.Tool.Short())
	if read.Tool == c.Tool && read.Args.Canonical() == f.Call.args.Canonical() ||
		name.isSecret() || name.has("key") || slices.ContainsFunc(valuesIn(read.Args, nil), isRisky) ||
		!policy.Resolve(f.Snapshot.Workspace, read.Tool).
			Callable() ||
		f.Snapshot.CheckArgs(read.Tool, read.Args) != nil {
		return false
	}

	ruling := f.Snapshot.Judge(policy.Call{
		Caller: domain.Caller{Person: c.Person},
		Tool:   read.Tool,
		Args:   read.Args,
		Run:    policy.Run{Plan: true},
		At:     f.Now,
	})
	return ruling.Effect == domain.Allow && !ruling.AsksIfTainted()
}
