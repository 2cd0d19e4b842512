package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector lets garbage grow by a fixed amount rather than with the heap, unless the operator has set GOGC.
// By default a small heap is collected many times a second under load, and thousands of waiting callers cost double.
func paceCollector(ctx context.Context) {
	const garbageBytes, leastPercent = 32 << 20, 25
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for os.Getenv("GOGC") == "" {
		metrics.Read(sizes)
		inUse := max(4<<20, sizes[0].Value.Uint64()+sizes[1].Value.Uint64())
		debug.SetGCPercent(max(leastPercent, int(100*garbageBytes/inUse)))
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}
