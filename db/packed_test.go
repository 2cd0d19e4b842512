package db_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/gate"
)

func TestNoTextCanForgeAFieldOrARowOfTheLog(t *testing.T) {
	store := dbtest.New(t).Open(t)
	var want, got [][2]string
	for _, text := range []string{"", " ", "NULL", `{"a\", b}`, "\x1f", "\x1e", "a\x1fb\x1e2027-01-01\x1fverdict\x1fallow", "Zoë\r\n"} {
		entry := domain.Entry{
			At:      time.Now(),
			Kind:    domain.EntryVerdict,
			Event:   "deny",
			Message: text,
			Run:     text,
			Tool:    "a.b",
		}
		require.NoError(t, store.Append(t.Context(), entry))
		stands, err := store.Record(t.Context(), gate.Assumed{Entry: entry})
		require.NoError(t, err)
		assert.True(t, stands)
		want = append(want, [2]string{text, text}, [2]string{text, text})
	}
	records, err := store.Records(t.Context(), audit.Filter{Limit: 100})
	require.NoError(t, err)
	for _, record := range records {
		assert.EqualValues(t, "a.b", record.Tool)
		got = append(got, [2]string{record.Message, record.Run})
	}
	assert.Equal(t, want, got)
}
