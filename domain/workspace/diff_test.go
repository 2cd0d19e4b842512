package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
)

func TestEachStepOfAPinHasItsOwnWords(t *testing.T) {
	const first, second = `{"description":"first"}`, `{"description":"second"}`
	unseen, pinned, changed, accepted := domain.Tool{}, domain.Tool{
		Pinned: first,
	}, domain.Tool{
		Pinned:  first,
		Changed: second,
	}, domain.Tool{
		Pinned: second,
	}
	for want, step := range map[string][2]domain.Tool{
		"its definition is pinned":                            {unseen, pinned},
		"its server has changed its definition, so it is off": {pinned, changed},
		"its server has gone back to the pinned definition":   {changed, pinned},
		"its changed definition is accepted":                  {changed, accepted},
	} {
		var d differ
		compare(&d, domain.NounTool, map[string]domain.Tool{"a.b": step[0]}, map[string]domain.Tool{"a.b": step[1]})
		require.Len(t, d.changes, 1)
		assert.Equal(t, "updated tool a.b: "+want, d.changes[0].Summary)
	}
}
