package insight

import "math"

// Answers counts what people have said of some calls.
type Answers struct{ Signed, Refused int }

// All is how many they have answered.
func (a Answers) All() int { return a.Signed + a.Refused }

// confidence is how sure the bounds below are.
const confidence = 0.95

// WrongAtMost is the highest share of wrong calls that could well have given these answers: the one-sided
// Clopper-Pearson bound. It takes the calls to be independent, and the next ones to be like them.
func (a Answers) WrongAtMost() float64 {
	low, high := 0.0, 1.0
	for range 40 {
		if share := (low + high) / 2; a.chanceOfNoMoreRefusals(share) > 1-confidence {
			low = share
		} else {
			high = share
		}
	}
	return high
}

func (a Answers) chanceOfNoMoreRefusals(share float64) (chance float64) {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1)) // its sign is never negative here
		return value
	}
	n := a.All()
	for k := range a.Refused + 1 {
		ways := logFactorial(n) - logFactorial(k) - logFactorial(n-k)
		chance += math.Exp(ways + float64(k)*math.Log(share) + float64(n-k)*math.Log1p(-share))
	}
	return chance
}

// signaturesToShow is how many it takes, with no refusal, to bring WrongAtMost down to a share.
func signaturesToShow(share float64) int {
	return int(math.Ceil(math.Log(1-confidence) / math.Log1p(-share)))
}

// Trend sets the later half of some answers beside the earlier.
type Trend struct{ Earlier, Later Answers }

// Direction is which way a trend goes.
type Direction uint8

// The directions.
const (
	TooFew Direction = iota
	Steady
	Better
	Worse
)

// Direction is Steady unless the halves differ by more than chance would often have them.
func (t Trend) Direction() Direction {
	const fewest, standardErrors = 10, 1.645
	all := t.Earlier.All() + t.Later.All()
	if all < fewest {
		return TooFew
	}
	share := func(a Answers) float64 { return float64(a.Refused) / float64(a.All()) }
	pooled := float64(t.Earlier.Refused+t.Later.Refused) / float64(all)
	margin := standardErrors * math.Sqrt(pooled*(1-pooled)*(1/float64(t.Earlier.All())+1/float64(t.Later.All())))
	switch rise := share(t.Later) - share(t.Earlier); {
	case rise > margin:
		return Worse
	case rise < -margin:
		return Better
	default:
		return Steady
	}
}
