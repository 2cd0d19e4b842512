package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain/gate"
)

const (
	firstSignOfLife, signOfLifeEvery = time.Second, 10 * time.Second
	// Progress must rise each time. Steps this small leave the server's own numbers above them.
	signOfLifeStep = 0.001
)

// reportProgress passes the server's progress on, and fills silences so that the client does not time out.
// None is sent once stop has returned.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (report func(gate.Progress), stop func()) {
	heard := make(chan gate.Progress, 64)
	done := make(chan struct{})
	last := gate.Progress{Done: -signOfLifeStep, Message: "With Countersign"}
	send := func(next gate.Progress) {
		if next.Done > last.Done {
			last = next
			// The answer itself will find out if the client has gone.
			_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
				ProgressToken: request.Params.GetProgressToken(),
				Progress:      next.Done,
				Total:         next.Total,
				Message:       next.Message,
			})
		}
	}
	var sending sync.WaitGroup
	sending.Go(func() {
		for silence := firstSignOfLife; ; silence = signOfLifeEvery {
			select {
			case next := <-heard:
				send(next)
			case <-time.After(silence):
				send(gate.Progress{Done: last.Done + signOfLifeStep, Total: last.Total, Message: last.Message})
			case <-done:
				for len(heard) > 0 {
					send(<-heard)
				}
				return
			}
		}
	})
	report = func(progress gate.Progress) {
		select {
		case heard <- progress:
		default: // a slow client must not hold up the connector
		}
	}
	return report, func() { close(done); sending.Wait() }
}
