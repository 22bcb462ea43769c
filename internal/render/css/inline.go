// Package css copies style sheets into the elements that they style.
package css

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/render/dom"
)

const (
	// offsetAttribute ties an element of the parsed tree to its tag in the source.
	offsetAttribute = "data-postlane-offset"

	// A document that takes more time or work than this is not inlined, and goes out
	// with its style sheets alone. Work counts the comparisons between declarations,
	// and copyCost for each that is copied to an element.
	maxInlineTime  = 2 * time.Second
	maxInlineWork  = 50_000_000
	copyCost       = 100
	maxInlinedSize = 8 << 20
)

// Inline copies the rules of a document's style sheets into the style
// attributes of its elements, for mail clients that ignore <style>.
//
// Everything else stays as written, the sheets included. go-premailer 1.39
// prints a parsed tree instead: it drops the rules aimed at one mail client
// (".ExternalClass", "[data-ogsc] p"), breaks @font-face, and turns Outlook's
// "<![if !mso]>" into a comment that hides nothing.
func Inline(document string, cache *Cache) string {
	var (
		rules    []*cssRule
		sheets   = map[int]string{} // By offset.
		labelled strings.Builder
		onScreen bool
	)
	for t := range dom.Tokens(document) {
		switch {
		case t.Opens(atom.Style):
			onScreen = slices.Contains([]string{"", "all", "screen"}, t.Attributes().Get("media"))
			labelled.WriteString(t.Raw)
		case t.Inside == atom.Style && onScreen:
			parsed := cache.parse(t.Raw)
			rules, sheets[t.Offset] = append(rules, parsed.rules...), parsed.text
		case t.IsStart():
			rest := t.Raw[strings.IndexAny(t.Raw, "/> \t\n\f"):]
			labelled.WriteString("<" + t.Name + " " + offsetAttribute + `="` + strconv.Itoa(t.Offset) + `"` + rest)
		case t.Kind == html.EndTagToken || t.Kind == html.DoctypeToken:
			labelled.WriteString(t.Raw)
		}
	}
	if len(rules) == 0 {
		return document
	}
	styles, ok := cascade(labelled.String(), rules)
	if !ok {
		return document
	}

	var inlined strings.Builder
	inlined.Grow(2 * len(document))
	for t := range dom.Tokens(document) {
		if declarations := styles[t.Offset]; len(declarations) > 0 {
			writeStyledTag(&inlined, t, declarations)
		} else {
			inlined.WriteString(cmp.Or(sheets[t.Offset], t.Raw))
		}
		if inlined.Len() > maxInlinedSize {
			return document
		}
	}
	return inlined.String()
}

// cascade returns the declarations for the start tag at each offset, the
// weakest first.
func cascade(labelled string, rules []*cssRule) (styles map[int][]declaration, ok bool) {
	root, err := html.Parse(strings.NewReader(labelled))
	if err != nil {
		return nil, false // It is nested too deeply.
	}
	type candidate struct {
		selector cascadia.Sel
		rule     *cssRule
	}
	var candidates []candidate
	for _, rule := range rules {
		for _, selector := range rule.selectors {
			candidates = append(candidates, candidate{selector, rule})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		first, second := a.selector.Specificity(), b.selector.Specificity()
		return slices.Compare(first[:], second[:])
	})

	styles = map[int][]declaration{}
	started, work := time.Now(), 0
	for node := range root.Descendants() {
		offset, err := strconv.Atoi(dom.Attributes(node.Attr).Get(offsetAttribute))
		if err != nil || node.Parent.DataAtom == atom.Head || styles[offset] != nil {
			continue
		}
		for i, c := range candidates {
			if i%16 == 0 && time.Since(started) > maxInlineTime {
				return nil, false
			}
			if !c.selector.Match(node) {
				continue
			}
			if work += len(c.rule.declarations) * (len(styles[offset]) + copyCost); work > maxInlineWork {
				return nil, false
			}
			styles[offset] = override(styles[offset], c.rule.declarations)
		}
	}
	return styles, true
}

func override(declarations, stronger []declaration) []declaration {
	for _, d := range stronger {
		// A rule may repeat a property, with a fallback before its real value.
		declarations = slices.DeleteFunc(declarations, func(old declaration) bool {
			return old.property == d.property && (d.important || !old.important)
		})
	}
	return append(declarations, stronger...)
}

func writeStyledTag(out *strings.Builder, t *dom.Token, declarations []declaration) {
	all := t.Attributes()
	var normal, important []string
	for _, d := range declarations {
		// An important declaration goes last but loses its "!important", so that a
		// media query can still override it.
		if d.important {
			important = append(important, d.property+":"+d.value)
		} else {
			normal = append(normal, d.property+":"+d.value)
		}
	}
	if own := strings.Trim(all.Get("style"), "; \t\n"); own != "" {
		normal = append(normal, own)
	}
	out.WriteString("<" + t.Name)
	for _, attribute := range all {
		if attribute.Key != "style" {
			out.WriteString(" " + attribute.Key + `="` + dom.EscapeAttribute(attribute.Val) + `"`)
		}
	}
	out.WriteString(` style="` + dom.EscapeAttribute(strings.Join(append(normal, important...), ";")) + `"` + t.Closing())
}
