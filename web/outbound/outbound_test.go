package outbound

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Nothing is connected to here: the rule is a function.
func TestWhichAddressesAURLMayLeadTo(t *testing.T) {
	const never = "(never)"
	for address, needs := range map[string]string{
		"203.0.113.7": "none", "2001:db8::1": "none", "64:ff9b::203.0.113.7": "none",
		"127.0.0.1": "Loopback", "127.8.9.1": "loopback", "::1": "loopback", "::ffff:127.0.0.1": "loopback", "0.0.0.0": "loopback", "::": "loopback",
		"10.1.2.3": " 10.1.0.0/16", "192.168.1.5": "192.168.1.5", "172.16.0.1": "all", "100.64.0.1": "all", "fd12::1": "all", "64:ff9b::10.0.0.1": "all",
		"169.254.1.1": never, "::ffff:169.254.1.1": never, "64:ff9b::169.254.1.1": never, "fe80::1%eth0": never, "224.0.0.1": never, "fd00:ec2::254": never,
	} {
		addr := netip.MustParseAddr(address)
		assert.Equal(t, needs == "none", Networks{}.check(addr) == nil, address)
		if needs == never {
			require.ErrorContains(t, prefixes("0.0.0.0/0 ::/0").check(addr), "never", address)
			continue
		}
		allowed, err := ParseNetworks([]string{needs})
		require.NoError(t, err)
		assert.NoError(t, allowed.check(addr), address)
	}
	require.Error(t, Loopback.check(netip.MustParseAddr("10.0.0.1")))
	_, err := ParseNetworks([]string{"10.0.0"})
	assert.ErrorContains(t, err, "is no network")
}

func TestAClientKeepsToTheRuleAndToOneServer(t *testing.T) {
	other := httptest.NewServer(
		http.HandlerFunc(
			func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed to another server") },
		),
	)
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		}
	}))
	defer server.Close()
	get := func(client *http.Client, address string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		require.NoError(t, err)
		response, err := client.Do(request)
		if err != nil {
			return Why(err)
		}
		require.NoError(t, response.Body.Close())
		return response.Status
	}
	assert.Contains(
		t,
		get(New(nil).Typed, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)),
		"--allow-private loopback",
	)
	assert.Equal(t, "200 OK", get(New(nil).Operator, server.URL))
	assert.Equal(t, "200 OK", get(New(Loopback).Typed, server.URL+"?to=/here"))
	assert.Equal(t, "307 Temporary Redirect", get(New(Loopback).Typed, server.URL+"?to="+other.URL))
}
