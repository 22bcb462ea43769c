package webhook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"postlane/internal/platform/problem"
)

const maxURLLength = 2000

var errPrivateTarget = errors.New("private address refused")

// reservedRanges are not on the public internet, and netip has no test for
// them (IANA special-purpose registries). The IPv6 ones wrap an IPv4 address,
// which may be a private one.
var reservedRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

// nat64 is how a host with IPv6 alone reaches IPv4 addresses (RFC 6052).
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// Guard keeps webhooks and feeds from reaching into the network that Postlane runs in.
type Guard struct {
	AllowPrivate bool
}

func (g Guard) allows(address netip.Addr) bool {
	if g.AllowPrivate {
		return true
	}
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reservedRanges, func(r netip.Prefix) bool { return r.Contains(address) })
}

// Transport makes the connections that the guard allows. It uses no proxy, which would hide the target.
func (g Guard) Transport() *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Control: g.checkDial}).DialContext,
		MaxIdleConnsPerHost:    postsAtOnce,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: maxAnswerBytes,
	}
}

// NewGet returns a request for a URL that a person has typed, or a problem in the field "url".
func (g Guard) NewGet(ctx context.Context, raw string) (*http.Request, error) {
	if err := g.checkURL(raw); err != nil {
		return nil, err
	}
	return http.NewRequestWithContext(ctx, http.MethodGet, raw, nil)
}

// checkDial runs after the name is resolved and before connecting, so a name
// that points inward, now or later, is refused as well.
func (g Guard) checkDial(_, hostPort string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(hostPort)
	if err != nil {
		return fmt.Errorf("read target address: %w", err)
	}
	if !g.allows(target.Addr()) {
		return errPrivateTarget
	}
	return nil
}

// checkURL tells the admin at once about what checkDial is sure to refuse.
func (g Guard) checkURL(raw string) error {
	target, err := url.Parse(raw)
	if err != nil || len(raw) > maxURLLength || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" {
		return problem.Invalid("url", "webhook.bad_url")
	}
	host := strings.TrimSuffix(strings.ToLower(target.Hostname()), ".")
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		host = "127.0.0.1"
	}
	if address, err := netip.ParseAddr(host); err == nil && !g.allows(address) {
		return problem.Invalid("url", "webhook.private_url")
	}
	return nil
}
