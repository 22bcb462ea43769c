package config

import (
	"errors"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// parseBaseURL gives the address in ASCII, as a mail's header must have it.
func parseBaseURL(text string) (url.URL, error) {
	malformed := errors.New("write the public address, such as https://news.example.com or https://example.com/mail, with a plain path and no query")
	u, ok := parseURL(text, "http", "https")
	if !ok || u.User != nil || strings.ContainsAny(text, "?#") {
		return url.URL{}, malformed
	}
	host, err := idna.ToASCII(strings.ToLower(u.Hostname()))
	base := url.URL{Scheme: u.Scheme, Host: strings.Replace(u.Host, u.Hostname(), host, 1), Path: strings.TrimRight(u.Path, "/")}
	if err != nil || base.EscapedPath() != base.Path || base.Path != "" && path.Clean(base.Path) != base.Path {
		return url.URL{}, malformed
	}
	return base, nil
}

// LinksReachReaders is false when newsletters go to real people, but the base
// URL names a host that only this machine or its network can reach.
func (c Config) LinksReachReaders() bool {
	return c.OnlyCatchers() || isPublicHost(c.BaseURL.Hostname())
}

// IsLoopback reports whether a host name or IP address means this machine.
func IsLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

func isPublicHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsGlobalUnicast() && !ip.IsPrivate() && !netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
	}
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	privateTops := []string{"localhost", "local", "localdomain", "internal", "lan", "home", "arpa", "invalid"}
	return len(labels) > 1 && !slices.Contains(privateTops, labels[len(labels)-1])
}
