// Package href reads and writes the addresses of a mail's links and images.
// An address may hold markers in place of a reader's values.
package href

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"postlane/internal/writing/render/marker"
)

// NoTrack is the attribute that keeps one link from being tracked or tagged.
const NoTrack = "data-no-track"

// FixedHost matches the start of an address up to the end of its host.
var FixedHost = regexp.MustCompile(`^(?i)https?://[^/?#\\]+([/?#]|$)`)

// A site and a mailbox, as people type them: "www.example.org/shop", "ana@example.org".
var (
	bareHost    = regexp.MustCompile(`^(?://)?[\p{L}\d-]+(\.[\p{L}\d-]+)+(?::\d+)?([/?#]|$)`)
	bareMailbox = regexp.MustCompile(`^[^\s@:/?#]+@[\p{L}\d-]+(\.[\p{L}\d-]+)+(\?|$)`)
)

// Complete gives an address the scheme that its author left out, since a mail
// has no base for a relative link. One that starts with a field is completed by its value.
func Complete(address string) string {
	switch {
	case strings.HasPrefix(address, "https://"), strings.HasPrefix(address, marker.Start): // The first spares nearly every link the patterns.
	case isSite(address):
		return "https://" + strings.TrimPrefix(address, "//")
	case bareMailbox.MatchString(address):
		return "mailto:" + address
	}
	return address
}

// isSite tells "example.org" from "offer.html" by the list of top-level domains.
func isSite(address string) bool {
	match := bareHost.FindStringSubmatch(address)
	if match == nil {
		return false
	}
	ending, _ := idna.ToASCII(strings.ToLower(match[1])) // What it cannot convert is no domain.
	_, isDomain := publicsuffix.PublicSuffix("a" + ending)
	return isDomain || match[2] == "/"
}

// RunsCode reports whether an address has a scheme that runs script or opens
// local files. Others pass, since applications have their own.
func RunsCode(address string) bool {
	scheme, rest, found := strings.Cut(address, ":")
	scheme = strings.ToLower(scheme)
	if scheme == "data" {
		return !strings.HasPrefix(rest, "image/") || strings.HasPrefix(rest, "image/svg")
	}
	return found && slices.Contains([]string{"javascript", "vbscript", "file"}, scheme)
}

var lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// Clean drops what a browser ignores in an address (WHATWG URL, section 4.4).
func Clean(address string) string {
	return lineBreaks.Replace(strings.TrimFunc(address, func(r rune) bool { return r <= ' ' }))
}

// IsMalformed reports whether an address would lead nowhere from a mail.
func IsMalformed(address string) bool {
	address = Complete(Clean(address))
	if strings.Contains(strings.ToUpper(address), "%7B%7B") { // An editor has encoded a field's braces.
		return true
	}
	if strings.HasPrefix(address, marker.Start) || (strings.HasPrefix(address, "#") && address != "#") {
		return false
	}
	// Browsers forgive a stray "%" in the path, which package url does not.
	parsed, err := url.Parse(strings.ReplaceAll(address, "%", "%25"))
	switch {
	case err != nil || parsed.Scheme == "" || RunsCode(address):
		return true
	case parsed.Scheme == "http" || parsed.Scheme == "https":
		return parsed.Hostname() == "" || strings.HasSuffix(parsed.Host, ":") || strings.HasPrefix(parsed.Path, "//") && !strings.Contains(parsed.Host, ".")
	case parsed.Scheme == "mailto":
		return parsed.RawQuery == "" && !strings.Contains(parsed.Opaque, "@") && !strings.Contains(parsed.Opaque, marker.Start)
	}
	return mistypedHTTP.MatchString(parsed.Scheme) || strings.Contains(parsed.Scheme, ".") // As in "example.con:8080".
}

var mistypedHTTP = regexp.MustCompile(`^(h+t*|t+)p+s*$|^h+t+s*$`)
