package outbound

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Networks are the private addresses that a URL may lead to.
type Networks []netip.Prefix

func prefixes(list string) (networks Networks) {
	for text := range strings.FieldsSeq(list) {
		networks = append(networks, netip.MustParsePrefix(text))
	}
	return networks
}

var (
	// Loopback is this machine.
	Loopback = prefixes("127.0.0.0/8 ::1/128")
	private  = slices.Concat(
		Loopback,
		prefixes(
			"10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 198.18.0.0/15 192.0.0.0/24 fc00::/7 fec0::/10 "+
				"64:ff9b:1::/48",
		),
	)
	// Clouds hand out a machine's credentials at link-local addresses, and at the last three of these.
	never = prefixes(
		"169.254.0.0/16 fe80::/10 224.0.0.0/3 ff00::/8 0.0.0.0/8 fd00:ec2::254/128 100.100.100.200/32 168.63.129.16/32",
	)
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

// ParseNetworks reads a list of addresses, ranges, and the words loopback and all.
func ParseNetworks(list []string) (networks Networks, err error) {
	for _, typed := range list {
		text := strings.ToLower(strings.TrimSpace(typed))
		if addr, err := netip.ParseAddr(text); err == nil {
			text = netip.PrefixFrom(addr, addr.BitLen()).String()
		}
		switch prefix, err := netip.ParsePrefix(text); {
		case text == "loopback" || text == "localhost":
			networks = append(networks, Loopback...)
		case text == "all":
			networks = append(networks, private...)
		case text == "none":
		case err != nil:
			return nil, fmt.Errorf(
				"%q is no network: write loopback, all, none, an address, or a range such as 10.1.0.0/16",
				typed,
			)
		default:
			networks = append(networks, prefix)
		}
	}
	return networks, nil
}

func (n Networks) has(addr netip.Addr) bool {
	return slices.ContainsFunc(n, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// Barred is the error for an address that a URL may not lead to. Its text is fit to show.
type Barred string

func (b Barred) Error() string { return string(b) }

func (n Networks) check(addr netip.Addr) error {
	addr = addr.Unmap().WithZone("")
	switch {
	case nat64.Contains(addr):
		return n.check(netip.AddrFrom4([4]byte(addr.AsSlice()[12:])))
	case addr.IsUnspecified(): // connecting to it reaches this machine
		return n.check(netip.IPv6Loopback())
	case never.has(addr):
		return Barred("it is at a link-local or reserved address, which Countersign never connects to")
	case !private.has(addr) || n.has(addr):
		return nil
	case addr.IsLoopback():
		return Barred(
			"it is on the server's own machine: to allow that, start the server with --allow-private loopback",
		)
	default:
		return Barred(
			"it is at a private address: " +
				"to allow that, start the server with --allow-private and that address or range",
		)
	}
}

func (n Networks) client(proxy func(*http.Request) (*url.URL, error)) *http.Client {
	// The check is of the address that is being connected to, so a name cannot resolve to another one later.
	dialer := &net.Dialer{
		Timeout: 30 * time.Second,
		Control: func(_, address string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(address)
			return cmp.Or(err, n.check(to.Addr()))
		},
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = proxy
	transport.DialContext = dialer.DialContext
	transport.MaxIdleConnsPerHost = 64
	return &http.Client{Transport: transport, CheckRedirect: onlyToTheSameServer}
}
