package db

import (
	"errors"
	"sync"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
)

// channel carries every notification, with its topic as the payload. The triggers name it too.
const channel = "countersign"

// Watcher passes PostgreSQL's notifications on to any number of waiters, over one connection.
type Watcher struct {
	listener *pq.Listener
	mu       sync.Mutex
	waiters  map[domain.Topic]map[chan struct{}]bool
}

// Listen starts to listen for committed changes.
func (db *DB) Listen() (*Watcher, error) {
	w := &Watcher{waiters: map[domain.Topic]map[chan struct{}]bool{}}
	w.listener = pq.NewListener(db.url, 50*time.Millisecond, time.Second, func(event pq.ListenerEventType, _ error) {
		if event == pq.ListenerEventDisconnected {
			db.dropIdleConnections()
		}
	})
	if err := w.listener.Listen(channel); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	go w.relay()
	return w, nil
}

// dropIdleConnections spares callers from finding out, one by one, that the database has restarted.
func (db *DB) dropIdleConnections() {
	db.pool.SetMaxIdleConns(0)
	db.pool.SetMaxIdleConns(maxConnections)
}

// Close stops listening.
func (w *Watcher) Close() error { return w.listener.Close() }

// Watch signals whenever the topic may have changed.
func (w *Watcher) Watch(topic domain.Topic) (changed <-chan struct{}, stop func()) {
	signal := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiters[topic] == nil {
		w.waiters[topic] = map[chan struct{}]bool{}
	}
	w.waiters[topic][signal] = true
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.waiters[topic], signal); len(w.waiters[topic]) == 0 {
			delete(w.waiters, topic)
		}
	}
}

func (w *Watcher) relay() {
	for notification := range w.listener.Notify {
		w.mu.Lock()
		if notification != nil {
			w.wake(domain.Topic(notification.Extra))
		} else { // the connection was lost, and with it whatever was said meanwhile
			for topic := range w.waiters {
				w.wake(topic)
			}
		}
		w.mu.Unlock()
	}
}

func (w *Watcher) wake(topic domain.Topic) {
	for signal := range w.waiters[topic] {
		select {
		case signal <- struct{}{}:
		default: // it has yet to look at the last one
		}
	}
}
