package server

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// PaceCollector lets a small heap grow to a fixed size, and a large one only a little,
// unless the operator has set GOGC.
// By default a small heap is collected many times a second under load, and thousands of waiting callers cost double.
func PaceCollector(ctx context.Context) {
	const roomyHeap, leastPercent = 112 << 20, 10
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for os.Getenv("GOGC") == "" {
		metrics.Read(sizes)
		inUse := max(4<<20, sizes[0].Value.Uint64()+sizes[1].Value.Uint64())
		debug.SetGCPercent(max(leastPercent, int(100*roomyHeap/inUse)-100))
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}
