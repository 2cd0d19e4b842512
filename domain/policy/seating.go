package policy

import (
	"slices"

	"github.com/countersign/countersign/domain"
)

// Each team of approvers has seats, and a signature fills one of them. So someone who is in two teams counts for one,
// and for whichever lets the others sign. Only an owner's signature counts for every team.

// seat is one signature that a team must give.
// It holds the demands that want it: rules that name the same approvers are one team.
type seat []domain.Demand

// seating is the best way to share out the signatures that a request has.
type seating struct {
	signatures []domain.Decision // each with the absent person whose place it takes, if any
	empty      []seat
	uninvited  bool // one is by someone who can take no seat at all
}

func (p Panel) with(signature domain.Decision) Panel {
	p.Given = append(slices.Clone(p.Given), signature)
	return p
}

// seats lists those that are left once some owners have signed.
func (p Panel) seats(owners int) (seats []seat) {
	var teams [][]domain.Demand
	for _, demand := range p.Demands {
		at := slices.IndexFunc(teams, func(team []domain.Demand) bool { return sameApprovers(team[0], demand) })
		if at >= 0 {
			teams[at] = append(teams[at], demand)
		} else if len(demand.Approvers) > 0 {
			teams = append(teams, []domain.Demand{demand})
		}
	}
	for _, team := range teams {
		for n := owners; n < domain.Demands(team).Signatures(); n++ {
			seats = append(
				seats,
				slices.DeleteFunc(slices.Clone(team), func(d domain.Demand) bool { return max(1, d.Signatures) <= n }),
			)
		}
	}
	return seats
}

func sameApprovers(a, b domain.Demand) bool {
	return slices.Equal(slices.Sorted(slices.Values(a.Approvers)), slices.Sorted(slices.Values(b.Approvers)))
}

// countsForEveryTeam reports whether a signature is an owner's, where that is enough.
func (p Panel) countsForEveryTeam(signature domain.Decision) bool {
	return p.snapshot.People[signature.By].Role == domain.RoleOwner && !p.Demands.Exclusive()
}

func (p Panel) owners() (count int) {
	for _, signature := range p.Given {
		if p.countsForEveryTeam(signature) {
			count++
		}
	}
	return count
}

// capacities lists those in whose name a signature may count: its signer, and then whoever they covered for on its day.
func (p Panel) capacities(signature domain.Decision) []domain.Email {
	absent := []domain.Email{signature.For}
	for _, person := range p.coveredBy(signature.By) {
		if person.Away.Includes(domain.DateOf(signature.At, p.snapshot.Settings.Zone())) {
			absent = append(absent, person.Email)
		}
	}
	absent = slices.DeleteFunc(absent, func(person domain.Email) bool {
		return !p.snapshot.People[person].Decides() || p.hasSigned(person) ||
			p.Demands.NotOwn() && person == p.request.Person
	})
	return append([]domain.Email{signature.By}, absent...)
}

func (p Panel) fits(person domain.Email, s seat) bool {
	return !slices.ContainsFunc(s, func(demand domain.Demand) bool { return !p.names(demand, person) })
}

// seating finds a largest matching of signatures to seats, by augmenting paths.
func (p Panel) seating() seating {
	s := seating{signatures: slices.Clone(p.Given)}
	seats := p.seats(p.owners())
	takenBy := slices.Repeat([]int{-1}, len(seats))

	var place func(signer int, tried []bool) bool
	place = func(signer int, tried []bool) bool {
		for _, person := range p.capacities(p.Given[signer]) {
			for at := range seats {
				if tried[at] || !p.fits(person, seats[at]) {
					continue
				}
				tried[at] = true
				if takenBy[at] < 0 || place(takenBy[at], tried) {
					takenBy[at] = signer
					s.signatures[signer] = inNameOf(person, p.Given[signer])
					return true
				}
			}
		}
		return false
	}

	for i, signature := range p.Given {
		s.signatures[i].For = ""
		if p.countsForEveryTeam(signature) || !p.Demands.NameApprovers() || place(i, make([]bool, len(seats))) {
			continue
		}
		// It has no seat, and may still count towards a number of signatures.
		capacities := p.capacities(signature)
		if at := slices.IndexFunc(capacities, p.isNamed); at >= 0 {
			s.signatures[i] = inNameOf(capacities[at], signature)
		} else {
			s.uninvited = true
		}
	}
	for at, signer := range takenBy {
		if signer < 0 {
			s.empty = append(s.empty, seats[at])
		}
	}
	return s
}

func (p Panel) isNamed(person domain.Email) bool {
	return slices.ContainsFunc(
		p.Demands, func(d domain.Demand) bool { return len(d.Approvers) > 0 && p.names(d, person) },
	)
}

func inNameOf(person domain.Email, signature domain.Decision) domain.Decision {
	signature.For = ""
	if person != signature.By {
		signature.For = person
	}
	return signature
}

// shortOfTheCount is how many signatures the rules that name nobody still want.
func (p Panel) shortOfTheCount() (short int) {
	for _, demand := range p.Demands {
		if len(demand.Approvers) == 0 {
			short = max(short, max(1, demand.Signatures)-len(p.Given))
		}
	}
	return short
}

// helps reports whether a signature would bring the request nearer to its release.
func (p Panel) helps(signature domain.Decision) bool {
	if !p.Demands.NameApprovers() {
		return true
	}
	after := p.with(signature).seating()
	return !after.uninvited && (len(after.empty) < len(p.seating().empty) || p.shortOfTheCount() > 0)
}

// GivenBeside gives the earlier signatures as they count once one more is added. A cover's may have changed its seat.
func (p Panel) GivenBeside(signature domain.Decision) []domain.Decision {
	return p.with(signature).seating().signatures[:len(p.Given)]
}

// CompletedBy reports whether one more signature meets every demand.
func (p Panel) CompletedBy(signature domain.Decision) bool {
	after := p.with(signature)
	return after.shortOfTheCount() == 0 && len(after.seating().empty) == 0
}

// Lacks is the fewest signatures that the request still needs, which takes an owner's where several teams are named.
func (p Panel) Lacks() int {
	fewest := max(1, p.shortOfTheCount())
	empty := p.seating().empty
	for _, one := range empty {
		var ofItsTeam int
		for _, other := range empty {
			if sameApprovers(one[0], other[0]) {
				ofItsTeam++
			}
		}
		fewest = max(fewest, ofItsTeam)
	}
	return fewest
}

// CanBeMet reports whether the people that there are could release the request, if only once it has escalated.
// Where that would take long to find out, there are so many ways that it says yes.
func (p Panel) CanBeMet() bool {
	for _, demand := range p.Demands {
		if escalates := p.EscalatesAt(demand); escalates.After(p.at) {
			p.at = escalates
		}
	}
	tries := 200
	var metBy func(p Panel, people []domain.Person) bool
	metBy = func(p Panel, people []domain.Person) bool {
		for i, person := range people {
			signature, why := p.Seat(person)
			if why != nil {
				continue
			}
			tries--
			if tries < 0 || p.CompletedBy(signature) || metBy(p.with(signature), people[i+1:]) {
				return true
			}
		}
		return false
	}
	return metBy(p, p.snapshot.Owners()) || metBy(p, p.Signers())
}
