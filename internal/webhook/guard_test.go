package webhook

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/platform/problem"
)

// These tests call the checks alone: nothing is resolved or connected to.

func TestGuardJudgesResolvedAddresses(t *testing.T) {
	for address, public := range map[string]bool{
		"203.0.113.7": true, "172.32.0.1": true, "2001:db8::7": true, "64:ff9b::cb00:7107": true,

		"127.0.0.1": false, "127.8.9.10": false, "0.0.0.0": false, "0.1.2.3": false,
		"10.1.2.3": false, "172.16.0.9": false, "192.168.1.20": false, "100.64.0.1": false,
		"169.254.10.20": false, "198.18.0.1": false, "224.0.0.1": false, "255.255.255.255": false,
		"::": false, "::1": false, "fd00::1": false, "fe80::1%eth0": false, "ff02::1": false,
		"::ffff:127.0.0.1": false, "64:ff9b::a01:203": false, "2002:a01:203::1": false,
	} {
		target := netip.AddrPortFrom(netip.MustParseAddr(address), 443).String()
		if err := (Guard{}).checkDial("tcp", target, nil); errors.Is(err, errPrivateTarget) == public {
			t.Errorf("%s: got %v, want public = %t", address, err, public)
		}
		if err := (Guard{AllowPrivate: true}).checkDial("tcp", target, nil); err != nil {
			t.Errorf("%s, with private targets allowed: %v", address, err)
		}
	}
}

func TestGuardSeesThroughIPv6Wrappers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain := netip.AddrFrom4([4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address")))
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			if wrapped := netip.MustParseAddr(prefix + plain.String()); (Guard{}).allows(wrapped) != (Guard{}).allows(plain) {
				t.Fatalf("%s and %s are judged differently", wrapped, plain)
			}
		}
	})
}

func TestGuardChecksURLs(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.org/hooks?token=1":                "",
		"http://203.0.113.7:8000/":                         "",
		"example.org/hooks":                                "webhook.bad_url",
		"ftp://example.org/":                               "webhook.bad_url",
		"https:///hooks":                                   "webhook.bad_url",
		"https://example.org/\x00":                         "webhook.bad_url",
		"https://example.org/" + strings.Repeat("a", 2000): "webhook.bad_url",
		"http://LOCALHOST.:3000/":                          "webhook.private_url",
		"http://shop.localhost/":                           "webhook.private_url",
		"http://[::1]:3000/":                               "webhook.private_url",
		"https://user@10.1.2.3/":                           "webhook.private_url",
	} {
		got := ""
		if p, refused := problem.As(Guard{}.checkURL(url)); refused {
			got = p.ID
		}
		if got != want {
			t.Errorf("%.40q: got %q, want %q", url, got, want)
		}
	}
}
