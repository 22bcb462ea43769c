// Package css copies style sheets into the elements that they style.
package css

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/writing/render/dom"
)

const (
	// offsetAttribute ties an element of the parsed tree to its tag in the source.
	offsetAttribute = "data-postlane-offset"

	// A document that takes more work than this is not inlined, and goes out with
	// its style sheets alone. Work is counted, not timed, so that every machine
	// makes the same mail: the comparisons of selectors with elements and between
	// declarations, and copyCost for each declaration that is copied to an element.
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
	if !slices.ContainsFunc(rules, func(rule *cssRule) bool { return !rule.conditional }) {
		return document
	}
	styles, ok := cascade(labelled.String(), rules)
	if !ok {
		cache.gaveUp.Store(true)
		return document
	}

	var inlined strings.Builder
	inlined.Grow(2 * len(document))
	for t := range dom.Tokens(document) {
		if style := styles[t.Offset]; len(style.always)+len(style.conditional) > 0 {
			writeStyledTag(&inlined, t, style)
		} else {
			inlined.WriteString(cmp.Or(sheets[t.Offset], t.Raw))
		}
		if inlined.Len() > maxInlinedSize {
			cache.gaveUp.Store(true)
			return document
		}
	}
	return inlined.String()
}

// elementStyle is what the sheets say of one element.
type elementStyle struct {
	always      []declaration // The weakest first.
	conditional []declaration // Only for an element with a style of its own.
}

// cascade returns the style for the start tag at each offset.
func cascade(labelled string, rules []*cssRule) (styles map[int]elementStyle, ok bool) {
	root, err := html.Parse(strings.NewReader(labelled))
	if err != nil {
		return nil, false // It is nested too deeply.
	}
	type candidate struct {
		selector
		rule *cssRule
	}
	var candidates []candidate
	for _, rule := range rules {
		for _, selector := range rule.selectors {
			candidates = append(candidates, candidate{selector, rule})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		first, second := a.Specificity(), b.Specificity()
		return slices.Compare(first[:], second[:])
	})

	styles = map[int]elementStyle{}
	path, work := []position{{node: root}}, 0 // From the root to the present node.
	for node := range root.Descendants() {
		for path[len(path)-1].node != node.Parent {
			path = path[:len(path)-1]
		}
		at, attributes := positionIn(path[len(path)-1], node), dom.Attributes(node.Attr)
		path = append(path, at)
		offset, err := strconv.Atoi(attributes.Get(offsetAttribute))
		if _, done := styles[offset]; err != nil || node.Parent.DataAtom == atom.Head || done {
			continue
		}
		var style elementStyle
		own := attributes.Get("style")
		for _, c := range candidates {
			if work++; work > maxInlineWork {
				return nil, false
			}
			if c.rule.conditional && own == "" || !at.matches(c.selector, &work) {
				continue
			}
			if work += len(c.rule.declarations) * (len(style.always) + copyCost + len(own)/8); work > maxInlineWork {
				return nil, false
			}
			if c.rule.conditional {
				style.conditional = append(style.conditional, c.rule.declarations...)
			} else {
				style.always = override(style.always, c.rule.declarations)
			}
		}
		styles[offset] = style
	}
	return styles, work <= maxInlineWork
}

// position is what makes an element costly to match.
type position struct {
	node     *html.Node
	depth    int
	siblings int // The most that it or an ancestor has.
	children int
	weight   int // Of comparing one part of a selector with it or an ancestor, at worst.
}

func positionIn(parent position, node *html.Node) position {
	p := position{node: node, depth: parent.depth + 1, siblings: max(parent.siblings, parent.children)}
	for range node.ChildNodes() {
		p.children++
	}
	p.weight = max(parent.weight, 1+(len(dom.Attributes(node.Attr).Get("class"))+4*len(node.Attr))/64)
	return p
}

// matches adds the most work that a match can take, and does not try one that
// would pass the limit.
func (p position) matches(s selector, work *int) bool {
	cost := p.weight
	if s.countsSiblings {
		cost *= 1 + p.siblings/8
	}
	if *work += cost; s.subject != nil && !s.subject.Match(p.node) {
		return false
	}
	for i := range s.ancestors { // The ways to choose so many of its ancestors.
		cost = cost * max(1, p.depth-i) / (i + 1)
	}
	*work += cost
	return *work <= maxInlineWork && s.Match(p.node)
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

// protectOwnStyle keeps an element's own style winning over a rule such as a:hover.
// We add "!important" to such rules, so it repeats the declarations that they would
// now beat, as important too. The plain ones stay for Outlook, which ignores an important one.
func (s elementStyle) protectOwnStyle(own string) (repeated []string) {
	for statement := range strings.SplitSeq(own, ";") {
		property, value, ok := strings.Cut(statement, ":")
		if !ok || len(s.conditional) == 0 || strings.Count(value, "(") != strings.Count(value, ")") {
			continue
		}
		d := newDeclaration(property, value)
		isImportant := func(other declaration) bool { return other.important && other.overlaps(d) }
		if !d.important && slices.ContainsFunc(s.conditional, d.overlaps) && !slices.ContainsFunc(s.conditional, isImportant) && !slices.ContainsFunc(s.always, isImportant) {
			repeated = append(repeated, d.property+":"+d.value+" !important")
		}
	}
	return repeated
}

// overlaps holds for one property, or for a shorthand and a part of it.
func (d declaration) overlaps(other declaration) bool {
	short, long := d.property, other.property
	if len(short) > len(long) {
		short, long = long, short
	}
	return strings.EqualFold(short, long[:len(short)]) && (len(short) == len(long) || long[len(short)] == '-')
}

func writeStyledTag(out *strings.Builder, t *dom.Token, style elementStyle) {
	all := t.Attributes()
	var normal, important []string
	for _, d := range style.always {
		// An important declaration goes last but loses its "!important", so that a
		// media query can still override it.
		if d.important {
			important = append(important, d.property+":"+d.value)
		} else {
			normal = append(normal, d.property+":"+d.value)
		}
	}
	if own := strings.Trim(all.Get("style"), "; \t\n"); own != "" {
		normal, important = append(normal, own), append(important, style.protectOwnStyle(own)...)
	}
	out.WriteString("<" + t.Name)
	for _, attribute := range all {
		if attribute.Key != "style" {
			out.WriteString(" " + attribute.Key + `="` + dom.EscapeAttribute(attribute.Val) + `"`)
		}
	}
	out.WriteString(` style="` + dom.EscapeAttribute(strings.Join(append(normal, important...), ";")) + `"` + t.Closing())
}
