package dbtest

import (
	"bytes"
	"context"
	"net"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// Proxy stands before an embedded cluster, on loopback. It can stop forwarding and close nothing, as a partition does.
type Proxy struct {
	listener net.Listener

	mu     sync.Mutex
	socket string
	silent bool
	pipes  map[*pipe]bool

	fatalWord atomic.Pointer[string] // see LoseAnswerToCommitOf
}

type pipe struct {
	client, server  net.Conn
	silent, listens atomic.Bool
	doomed          bool // its next commit is the last that gets through
}

// NewProxy forwards to the cluster of a database's URL.
func NewProxy(ctx context.Context, databaseURL string) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, pipes: map[*pipe]bool{}}
	p.PointAt(databaseURL)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.serve(context.WithoutCancel(ctx), client)
		}
	}()
	return p, nil
}

// PointAt has new connections go to another cluster.
func (p *Proxy) PointAt(databaseURL string) {
	address, _ := url.Parse(databaseURL) // the cluster wrote it
	p.mu.Lock()
	defer p.mu.Unlock()
	p.socket = filepath.Join(address.Query().Get("host"), ".s.PGSQL.5432")
}

// URL is a database's URL by way of the proxy.
func (p *Proxy) URL(databaseURL string) string {
	address, _ := url.Parse(databaseURL) // likewise
	return "postgres://" + address.Query().Get("user") + "@" + p.listener.Addr().String() + address.Path
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.silent {
		p.pipes[&pipe{client: client, server: client}] = true
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "unix", p.socket)
	if err != nil {
		_ = client.Close() // which is all that it learns
		return
	}
	both := &pipe{client: client, server: server}
	p.pipes[both] = true
	go p.forward(both, client, server)
	go p.forward(both, server, client)
}

func (p *Proxy) forward(both *pipe, from, to net.Conn) {
	var err error
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = from.Read(buffer)
		if both.silent.Load() {
			return
		}
		if bytes.Contains(buffer[:min(n, 32)], []byte(`LISTEN "countersign"`)) {
			both.listens.Store(true)
		}
		if from == both.client {
			p.watchForCommit(both, buffer[:n])
		}
		if err == nil {
			_, err = to.Write(buffer[:n])
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(both)
}

// LoseAnswerToCommitOf lets the next transaction that sends this word commit,
// and stops its connection before it hears so.
func (p *Proxy) LoseAnswerToCommitOf(word string) { p.fatalWord.Store(&word) }

func (p *Proxy) watchForCommit(both *pipe, sent []byte) {
	word := p.fatalWord.Load()
	if word == nil {
		return
	}
	both.doomed = both.doomed || bytes.Contains(sent, []byte(*word))
	if both.doomed && bytes.Contains(sent, []byte("COMMIT")) && p.fatalWord.CompareAndSwap(word, nil) {
		both.silent.Store(true)
	}
}

func (p *Proxy) drop(both *pipe) {
	_ = both.client.Close()
	_ = both.server.Close() // either may be closed already
	delete(p.pipes, both)
}

// Silence stops every connection for good, and leaves new ones unanswered until letNewOnesThrough is called.
func (p *Proxy) Silence() (letNewOnesThrough func()) {
	set := func(silent bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for both := range p.pipes {
			both.silent.Store(true)
		}
		p.silent = silent
	}
	set(true)
	return func() { set(false) }
}

// SilenceListeners stops only the connections that wait for Countersign's notifications.
func (p *Proxy) SilenceListeners() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for both := range p.pipes {
		if both.listens.Load() {
			both.silent.Store(true)
		}
	}
}

// Listening reports whether notifications can get through to anyone.
func (p *Proxy) Listening() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for both := range p.pipes {
		if both.listens.Load() && !both.silent.Load() {
			return true
		}
	}
	return false
}

// DropSilent closes the connections that were stopped, as TCP's keep-alive would in the end.
func (p *Proxy) DropSilent() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for both := range p.pipes {
		if both.silent.Load() {
			p.drop(both)
		}
	}
}

// Close closes every connection.
func (p *Proxy) Close() error {
	p.Silence()
	p.DropSilent()
	return p.listener.Close()
}
