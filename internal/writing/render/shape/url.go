package shape

import (
	"slices"
	"strings"

	"postlane/internal/writing/render/href"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/marker"
)

// url writes an address, tagged and tracked if it may be. Its values are
// percent-encoded first, and escape then prepares the whole address for its place.
func (c *cutter) url(address string, trackable bool, escape escaper) {
	parts, name := c.cutURL(address)
	common, personal := parts[0].fixed, len(parts) > 1

	// Signing a host that a reader's own field supplies would make an open redirect.
	var links Links
	all := c.links
	if host := href.FixedHost.FindStringSubmatch(common); trackable && host != nil && (!personal || host[1] != "") {
		links = all
	}
	if links.Note != nil {
		links.Note(name)
	}
	if personal {
		c.fill(func(dst []byte, r *Reader) []byte {
			destination := string(parts.Append(dst, r)[len(dst):])
			if href.RunsCode(destination) {
				return escape(dst, liquid.Value{Text: "#"})
			}
			links, name := links, name
			if trackable && slices.Contains(all.Trusted, destination) {
				links, name = all, destination
			} else if trackable && slices.Contains(r.Trusted, destination) {
				links = all // Under the name as written, so that all readers' clicks share a row.
			}
			destination, tracked := links.rewrite(destination, name)
			if tracked {
				destination = r.ClickURL + destination
			}
			return escape(dst, liquid.Value{Text: destination})
		})
		return
	}
	common, tracked := links.rewrite(common, name)
	if tracked {
		c.fill(func(dst []byte, r *Reader) []byte { return escape(dst, liquid.Value{Text: r.ClickURL}) })
	}
	c.fixed = escape(c.fixed, liquid.Value{Text: common})
}

// cutURL cuts an address at the reader's values. Its name has the author's Liquid in their place.
func (c *cutter) cutURL(address string) (parts Part, name string) {
	inner := cutter{holes: c.holes}
	var written []byte
	for rest := address; rest != ""; {
		before, h, after := c.holes.Cut(rest)
		escape := inURL(address[:len(address)-len(rest)+len(before)])
		inner.write(before)
		inner.value(h, escape)
		if written = append(written, before...); h != nil && h.Constant != nil {
			written = escape(written, *h.Constant)
		} else if h != nil && *h != marker.Unsubscribe {
			written = append(written, h.Source()...)
		}
		rest = after
	}
	return inner.finish(), string(written)
}

// inURL returns the escaper for a value that follows this much of a URL.
func inURL(before string) escaper {
	switch {
	case before == "":
		return appendWholeURL
	case before == "http://" || before == "https://":
		// Visual editors put a scheme before any link that lacks one, {{ view_url }} included.
		return func(dst []byte, v liquid.Value) []byte {
			if href.FixedHost.MatchString(v.Text) {
				return appendWholeURL(dst[:len(dst)-len(before)], v)
			}
			return appendInURL(dst, v, href.KeptInPath)
		}
	case strings.ContainsAny(before, "?#&="):
		return func(dst []byte, v liquid.Value) []byte { return appendInURL(dst, v, href.KeptInQuery) }
	}
	return func(dst []byte, v liquid.Value) []byte { return appendInURL(dst, v, href.KeptInPath) }
}

func appendInURL(dst []byte, v liquid.Value, kept string) []byte {
	if v.Kind == liquid.URLEncoded || v.Kind == liquid.Markup {
		kept = href.KeptInURL
	}
	return href.AppendEncoded(dst, v.Text, kept)
}

// appendWholeURL is for a value that is an address by itself.
func appendWholeURL(dst []byte, v liquid.Value) []byte {
	return href.AppendEncoded(dst, href.Complete(href.Clean(v.Text)), href.KeptInURL)
}
