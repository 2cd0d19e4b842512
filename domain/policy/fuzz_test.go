package policy

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

func FuzzConditions(f *testing.F) {
	for op, seed := range [][2]string{{`1`, `1.0`}, {`[1]`, `"1"`}, {`5`, `4`}, {`5`, `[5]`}, {`5`, `null`}, {`5`, `6`},
		{`"/srv"`, `"/srv/../etc"`}, {`"example.com"`, `"A <a@example.com>"`}, {`"git log"`, `"git log && $(x)"`}} {
		f.Add(uint8(op), seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, op uint8, wanted, given string) {
		value, unreadable := exact.Parse([]byte(wanted))
		args, refused := exact.ParseArgs([]byte(`{"it":` + given + `}`))
		condition := domain.Condition{Arg: "it", Op: domain.Ops()[int(op)%len(domain.Ops())], Value: value}
		if unreadable != nil || refused != nil || CheckCondition(condition) != nil {
			return
		}
		holds := anywhere.holdsAt(condition, args, "it")
		respelt, err := exact.ParseArgs([]byte(args.Canonical()))
		require.NoError(t, err)
		require.Equal(t, holds, anywhere.holdsAt(condition, respelt, "it"), "calls with one digest get one verdict")
		it := args.At("it")
		if holds == yes && condition.Op == domain.OpUnder && it.Kind == exact.String && path.IsAbs(it.Text) {
			require.True(t, strings.HasPrefix(path.Clean(it.Text), path.Clean(value.Text)))
		}
		if wider, found := Wider(args, "it"); found {
			require.Equal(t, yes, anywhere.holdsAt(wider, args, "it"))
		}
	})
}
