package insight

import (
	"fmt"
	"slices"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// answered has a request for each letter, a minute apart: s is signed, f failed, r refused and e expired.
// A capital is answered a second after the one before.
func answered(letters string) (ended []domain.Request) {
	statuses := map[rune]domain.Status{
		's': domain.StatusDone, 'f': domain.StatusFailed, 'r': domain.StatusRefused, 'e': domain.StatusExpired,
	}
	at := noon
	for _, letter := range letters {
		r := domain.Request{
			Tool:      "shop.set_stock",
			CreatedAt: at.Add(-time.Hour),
			Status:    statuses[unicode.ToLower(letter)],
		}
		at = at.Add(time.Second)
		if unicode.IsLower(letter) {
			at = at.Add(time.Minute)
		}
		if r.Status != domain.StatusExpired {
			r.Decision = domain.Decision{By: "owner@example.com", At: at}
		}
		ended = append(ended, r)
	}
	return ended
}

func TestWhatARecordSays(t *testing.T) {
	type says struct {
		Answers
		failed, unanswered  int
		trend               Direction
		alwaysSigned, hasty bool
	}
	for letters, want := range map[string]says{
		"ssfre":                {Answers: Answers{3, 1}, failed: 1, unanswered: 1},
		"sssssssss":            {Answers: Answers{9, 0}},
		"ssssssssss":           {Answers: Answers{10, 0}, trend: Steady, alwaysSigned: true},
		"sssssssssr":           {Answers: Answers{9, 1}, trend: Steady},
		"rrrrsrssssssssss":     {Answers: Answers{11, 5}, trend: Better},
		"ssssssssssrrsrrr":     {Answers: Answers{11, 5}, trend: Worse},
		"sSSSSSssssr":          {Answers: Answers{10, 1}, trend: Steady, hasty: true},
		"sSSSSsssssrRRRRRRRRR": {Answers: Answers{10, 10}, trend: Worse},
	} {
		record := recordOf(shop(), workspace.Stretch{}, answered(letters), nil)
		line := record.Lines[0]
		got := says{
			line.Answers,
			line.Failed,
			line.Unanswered,
			line.Trend.Direction(),
			line.AlwaysSigned(),
			len(record.Signers) > 0,
		}
		assert.Equal(t, want, got, letters)
	}
}

func TestARecordIsByOperationAndStartsWithItsStretch(t *testing.T) {
	ended := answered("rrsrs")
	for i, operation := range []domain.OperationName{"a", "a", "a", "b", "a"} {
		ended[i].Parts = []domain.Part{
			{Class: domain.ClassRead, Operation: "look"},
			{Class: domain.ClassWrite, Operation: operation},
		}
	}
	record := recordOf(shop(), workspace.Stretch{Since: ended[2].CreatedAt}, ended, nil)
	assert.Equal(t, Answers{0, 2}, record.Before)
	require.Len(t, record.Lines, 2)
	assert.Equal(t, "b {0 1}, a {2 0}", fmt.Sprintf(
		"%s %v, %s %v", record.Lines[0].Part, record.Lines[0].Answers, record.Lines[1].Part, record.Lines[1].Answers,
	))
}

func TestTheCommonestReasons(t *testing.T) {
	assert.Equal(
		t,
		[]Said{{"Wrong price", 3}, {"Too late", 1}, {"b", 1}},
		commonest([]string{"a", "wrong  price.", "b", "WRONG PRICE!", "Too late", "Wrong price"}),
	)
}

// The values are those of published tables of the exact one-sided bound.
func TestHowLittleSomeCallsProve(t *testing.T) {
	for answers, want := range map[Answers]float64{
		{10, 0}: 0.2589, {29, 0}: 0.0981, {59, 0}: 0.0495, {9, 1}: 0.3942, {95, 5}: 0.1023, {0, 3}: 1,
	} {
		assert.InDelta(t, want, answers.WrongAtMost(), 0.0001, answers)
	}
	assert.Equal(t, 29, signaturesToShow(0.10))
	assert.Equal(t, 59, signaturesToShow(0.05))
}

func TestWhenTheNextLevelIsEarned(t *testing.T) {
	calls := func(count int, tool domain.ToolName, fate Fate) []PastCall {
		caller := domain.Caller{Person: "owner@example.com", Agent: "stock"}
		return slices.Repeat([]PastCall{{Caller: caller, Tool: tool, Args: []byte(`{}`), Fate: fate, At: noon}}, count)
	}
	tainted := calls(29, "shop.set_stock", Signed)
	tainted[0].Tainted = true
	for name, c := range map[string]struct {
		calls  []PastCall
		since  time.Time
		earned bool
	}{
		"by 29 signatures":            {calls: calls(29, "shop.set_stock", Signed), earned: true},
		"or marks":                    {calls: calls(29, "shop.set_stock", Fine), earned: true},
		"not by ten":                  {calls: calls(10, "shop.set_stock", Signed)},
		"nor with a refusal":          {calls: slices.Concat(calls(99, "shop.set_stock", Signed), calls(1, "shop.set_price", Refused))},
		"unless that would still ask": {calls: slices.Concat(calls(29, "shop.set_stock", Signed), calls(9, "shop.refund", Refused)), earned: true},
		"not by what would still ask": {calls: slices.Concat(tainted, calls(99, "shop.send_mail", Signed))},
		"nor in an earlier stretch":   {calls: calls(99, "shop.set_stock", Signed), since: noon.Add(time.Hour)},
	} {
		record := TrackRecord{Stretch: workspace.Stretch{Agent: "stock", Since: c.since}}
		level := advise(policy.NewSnapshot(shop()), record, c.calls, noon).Level
		assert.Equal(t, c.earned, level.Earned(), name)
		if c.earned {
			assert.Equal(
				t,
				[]domain.ToolName{"shop.edit_file", "shop.set_price", "shop.set_status"},
				level.Untried,
				name,
			)
		}
	}
}
