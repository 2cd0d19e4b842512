package insight

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

func TestOneUnlikeCallLeavesTheSuggestionForTheRest(t *testing.T) {
	signed := func(args string) PastCall {
		return PastCall{
			Caller: domain.Caller{Person: "owner@example.com", Agent: "stock"},
			Tool:   "shop.set_status",
			Args:   []byte(args),
			Fate:   Signed,
		}
	}
	var alike []PastCall
	for i := range 6 {
		alike = append(alike, signed(fmt.Sprintf(`{"order":%d,"status":"sent"}`, i)))
	}
	for _, unlike := range []string{`{}`, `{"other":1}`, `{"order":9}`, `{"order":9,"status":"lost"}`, `{"order":9,"status":7}`, `{"order":9,"status":"sent","sql":"x"}`} {
		for place := range len(alike) + 1 {
			suggestions := suggest(
				policy.NewSnapshot(shop()),
				slices.Insert(slices.Clone(alike), place, signed(unlike)),
				time.Now(),
			)
			if assert.Len(t, suggestions, 1, "%s at %d", unlike, place) {
				assert.Equal(
					t,
					`allow shop.set_status for agent stock when status is "sent"`,
					suggestions[0].Rule.Sentence(),
					unlike,
				)
			}
		}
	}
}
