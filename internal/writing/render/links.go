package render

import (
	"slices"
	"strings"
)

// linkRules say what becomes of the links that may be tracked. The zero value leaves them alone.
type linkRules struct {
	utm  UTM
	sign func(destination, name string) string
	note func(name string)
	// trusted are addresses that count as the author's, even where a value supplies them.
	trusted []string
}

func (l linkRules) apply() bool { return l.utm != UTM{} || l.sign != nil || l.note != nil }

// rewrite returns the tagged address or, if it is tracked, what follows the reader's ClickURL.
func (l linkRules) rewrite(address, name string) (_ string, tracked bool) {
	address = l.utm.addTo(address)
	if l.sign != nil {
		if signed := l.sign(address, name); signed != "" {
			return signed, true
		}
	}
	return address, false
}

// LinkNames returns the names that SignLink would be given, in any branch of a source.
func LinkNames(source Source) (names []string, err error) {
	t, err := Compile(source)
	if err != nil {
		return nil, err
	}
	written := source.Design.Layout + t.source.Body
	hasBranches := tagInAddress.MatchString(written)
	_, _, err = t.cutEverything(linkRules{note: func(name string) {
		if !slices.Contains(names, name) && (!hasBranches || strings.Contains(written, name)) {
			names = append(names, name)
		}
	}})
	return names, err
}
