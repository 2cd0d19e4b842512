package e2e

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
)

// behindAProxy serves from a database whose connections can go silent.
func behindAProxy(t *testing.T) (*site, *dbtest.Proxy) {
	s := newDeployment(t)
	proxy, err := dbtest.NewProxy(context.Background(), s.database.URL)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, proxy.Close()) })
	s.flags.DatabaseURL = proxy.URL(s.database.URL)
	s.serve()
	return s, proxy
}

func TestASilentDatabaseIsRefusedAndAllHeals(t *testing.T) {
	s, proxy := behindAProxy(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	letThrough := proxy.Silence()
	for _, refused := range []func() reply{
		meanwhile(func() reply { return s.owner.send(http.MethodGet, "/healthz", "") }),
		meanwhile(func() reply { return s.owner.send(http.MethodGet, "/readyz", "") }),
		meanwhile(func() reply { return s.clerk.call("shop.send_mail", `{"n":2}`) }),
		meanwhile(func() reply { return s.owner.sign(held) }),
	} {
		refused().want(t, http.StatusServiceUnavailable)
	}
	assert.Empty(t, s.shop.calls())

	letThrough()
	require.Eventually(
		t,
		func() bool { return s.owner.sign(held).status == http.StatusOK },
		time.Minute,
		100*time.Millisecond,
	)
	assert.Len(t, s.shop.calls(), 1)
	proxy.Silence() // and it still stops when it is told to
}

//countersign:race
func TestAWaitersAnswerIsNeverStale(t *testing.T) {
	s, proxy := behindAProxy(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	arrived, stop := s.Watcher.Watch(domain.TopicWaiters)
	defer stop()
	waiting := meanwhile(func() reply { return s.clerk.call("shop.send_mail", `{}`, `"wait":8`) })
	<-arrived
	proxy.SilenceListeners()
	s.owner.sign(held).want(t, http.StatusOK)
	assert.Equal(t, "signed", waiting().want(t, http.StatusOK).Reason)
}

func TestReadinessSaysThatTheDiskIsFull(t *testing.T) {
	s := newSite(t)
	s.owner.send(http.MethodGet, "/readyz", "").want(t, http.StatusOK)
	s.tamper(`CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER full_disk BEFORE INSERT ON log EXECUTE FUNCTION full_disk()`)
	s.clerk.call("local.fetch", `{}`).want(t, http.StatusServiceUnavailable)
	assert.Contains(
		t,
		s.owner.send(http.MethodGet, "/readyz", "").want(t, http.StatusServiceUnavailable).Detail,
		"disk is full",
	)
	s.owner.send(http.MethodGet, "/healthz", "").want(t, http.StatusOK)
}
