package link

import (
	"context"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// patience is how long a connection waits for an answer before it asks whether one is coming.
const patience = 4 * time.Second

// socket gives up on a read or a write that makes no progress, unless the server is at work for it.
type socket struct {
	net.Conn
	patience  time.Duration
	isWorking func() bool
	onSilence func()
	address   string
	gaveUp    atomic.Bool
}

func (s *socket) Read(into []byte) (int, error) {
	for lastChance := false; ; lastChance = !s.isWorking() {
		wait := s.patience
		if lastChance { // the answer may have come meanwhile, or this process may have been the one that stood still
			wait = 100 * time.Millisecond
		}
		_ = s.SetReadDeadline(time.Now().Add(wait)) // it fails only on a closed socket, as the read then does
		if n, err := s.Conn.Read(into); !os.IsTimeout(err) {
			return n, err
		} else if lastChance {
			return n, s.giveUp()
		}
	}
}

func (s *socket) Write(bytes []byte) (written int, err error) {
	for {
		_ = s.SetWriteDeadline(time.Now().Add(2 * s.patience)) // likewise
		n, err := s.Conn.Write(bytes[written:])
		written += n
		if !os.IsTimeout(err) {
			return written, err
		} else if n == 0 {
			return written, s.giveUp()
		}
	}
}

// giveUp gives a net.OpError, on which lib/pq discards the connection,
// and database/sql does not send the statement again.
func (s *socket) giveUp() error {
	_ = s.Close() // nothing more can go wrong with it
	s.gaveUp.Store(true)
	s.onSilence()
	return &net.OpError{Op: "wait", Err: ErrSilent}
}

// Dialer makes the sockets of one connection. They fail after some time without a byte.
type Dialer struct {
	Patience time.Duration
	latest   atomic.Pointer[socket]
	inUse    atomic.Bool // further sockets only carry requests to cancel
}

// HangUp closes the latest, so that whoever waits on it stops.
func (d *Dialer) HangUp() {
	if s := d.latest.Load(); s != nil {
		_ = s.Close() // it may be closed already
	}
}

// DialContext is for lib/pq.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if !d.inUse.Load() {
		// When lib/pq tries again without TLS, it leaves the first socket open.
		// That keeps a server process, and any shutdown, waiting for a minute.
		d.HangUp()
		// It also tries again if the first was never answered, which would double the wait.
		if first := d.latest.Swap(nil); first != nil && first.gaveUp.Load() && first.address == address {
			return nil, ErrSilent
		}
	}
	conn, err := (&net.Dialer{Timeout: d.Patience}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s := &socket{
		Conn:      conn,
		address:   address,
		patience:  d.Patience,
		isWorking: func() bool { return false },
		onSilence: func() {},
	}
	d.latest.Store(s)
	return s, nil
}

// Dial is for lib/pq.
func (d *Dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

// DialTimeout is for lib/pq.
func (d *Dialer) DialTimeout(network, address string, _ time.Duration) (net.Conn, error) {
	return d.Dial(network, address)
}
