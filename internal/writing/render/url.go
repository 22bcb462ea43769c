package render

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"postlane/internal/writing/render/liquid"
)

// fixedHost matches the start of an address up to the end of its host.
var fixedHost = regexp.MustCompile(`^(?i)https?://[^/?#\\]+([/?#]|$)`)

// url writes an address, tagged and tracked if it may be. Its values are
// percent-encoded first, and escape then prepares the whole address for its place.
func (c *cutter) url(address string, trackable bool, escape escaper) {
	parts, name := c.cutURL(address)
	common, personal := parts[0].fixed, len(parts) > 1

	// Signing a host that a reader's own field supplies would make an open redirect.
	var links linkRules
	all := c.links
	if host := fixedHost.FindStringSubmatch(common); trackable && host != nil && (!personal || host[1] != "") {
		links = all
	}
	if links.note != nil {
		links.note(name)
	}
	if personal {
		c.fill(func(dst []byte, r *run) []byte {
			destination := string(parts.appendPlain(dst, r)[len(dst):])
			if runsCode(destination) {
				return escape(dst, liquid.Value{Text: "#"})
			}
			links, name := links, name
			if trackable && slices.Contains(all.trusted, destination) {
				links, name = all, destination
			}
			destination, tracked := links.rewrite(destination, name)
			if tracked {
				destination = r.reader.Tracking.ClickURL + destination
			}
			return escape(dst, liquid.Value{Text: destination})
		})
		return
	}
	common, tracked := links.rewrite(common, name)
	if tracked {
		c.fill(func(dst []byte, r *run) []byte { return escape(dst, liquid.Value{Text: r.reader.Tracking.ClickURL}) })
	}
	c.fixed = escape(c.fixed, liquid.Value{Text: common})
}

// cutURL cuts an address at the reader's values. Its name has the author's Liquid in their place.
func (c *cutter) cutURL(address string) (parts segments, name string) {
	inner := cutter{holes: c.holes}
	var written []byte
	for rest := address; rest != ""; {
		before, h, after := c.holes.cut(rest)
		escape := inURL(address[:len(address)-len(rest)+len(before)])
		inner.write(before)
		inner.value(h, escape)
		if written = append(written, before...); h != nil && h.Constant != nil {
			written = escape(written, *h.Constant)
		} else if h != nil && *h != unsubscribeHole {
			written = append(written, h.Source()...)
		}
		rest = after
	}
	return inner.finish(), string(written)
}

// The characters beside letters and digits that each part of a URL keeps.
const (
	keptInQuery = "-._~"
	keptInPath  = keptInQuery + "/@:+,="
	keptInURL   = keptInPath + "?#%&;!$'()*[]"
)

// inURL returns the escaper for a value that follows this much of a URL.
func inURL(before string) escaper {
	switch {
	case before == "":
		return appendWholeURL
	case before == "http://" || before == "https://":
		// Visual editors put a scheme before any link that lacks one, {{ view_url }} included.
		return func(dst []byte, v liquid.Value) []byte {
			if fixedHost.MatchString(v.Text) {
				return appendWholeURL(dst[:len(dst)-len(before)], v)
			}
			return appendInURL(dst, v, keptInPath)
		}
	case strings.ContainsAny(before, "?#&="):
		return func(dst []byte, v liquid.Value) []byte { return appendInURL(dst, v, keptInQuery) }
	}
	return func(dst []byte, v liquid.Value) []byte { return appendInURL(dst, v, keptInPath) }
}

func appendInURL(dst []byte, v liquid.Value, kept string) []byte {
	if v.Kind == liquid.URLEncoded || v.Kind == liquid.Markup {
		kept = keptInURL
	}
	return appendPercentEncoded(dst, v.Text, kept)
}

// A site and a mailbox, as people type them: "www.example.org/shop", "ana@example.org".
var (
	bareHost    = regexp.MustCompile(`^(?://)?[\p{L}\d-]+(\.[\p{L}\d-]+)+(?::\d+)?([/?#]|$)`)
	bareMailbox = regexp.MustCompile(`^[^\s@:/?#]+@[\p{L}\d-]+(\.[\p{L}\d-]+)+(\?|$)`)
)

// completeURL gives an address the scheme that its author left out, since a mail
// has no base for a relative link. One that starts with a field is completed by its value.
func completeURL(address string) string {
	switch {
	case strings.HasPrefix(address, "https://"), strings.HasPrefix(address, markerStart): // The first spares nearly every link the patterns.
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

// appendWholeURL is for a value that is an address by itself.
func appendWholeURL(dst []byte, v liquid.Value) []byte {
	return appendPercentEncoded(dst, completeURL(cleanURL(v.Text)), keptInURL)
}

// runsCode reports whether an address has a scheme that runs script or opens
// local files. Others pass, since applications have their own.
func runsCode(address string) bool {
	scheme, rest, found := strings.Cut(address, ":")
	scheme = strings.ToLower(scheme)
	if scheme == "data" {
		return !strings.HasPrefix(rest, "image/") || strings.HasPrefix(rest, "image/svg")
	}
	return found && slices.Contains([]string{"javascript", "vbscript", "file"}, scheme)
}

func appendPercentEncoded(dst []byte, text, kept string) []byte {
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || 'A' <= c && c <= 'Z' || strings.IndexByte(kept, c) >= 0 {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return dst
}

var lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// cleanURL drops what a browser ignores in an address (WHATWG URL, section 4.4).
func cleanURL(address string) string {
	return lineBreaks.Replace(strings.TrimFunc(address, func(r rune) bool { return r <= ' ' }))
}
