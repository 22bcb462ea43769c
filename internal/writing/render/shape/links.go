package shape

import (
	"postlane/internal/writing/render/href"
)

// Links say what becomes of the links that may be tracked. The zero value leaves them alone.
type Links struct {
	UTM href.UTM
	// Sign is as render.Source.SignLink, and Note is told the name of each such link.
	Sign func(destination, name string) string
	Note func(name string)
	// Trusted are addresses that count as the author's, even where a value supplies them.
	Trusted []string
}

func (l Links) apply() bool { return l.UTM != href.UTM{} || l.Sign != nil || l.Note != nil }

// rewrite returns the tagged address or, if it is tracked, what follows the reader's ClickURL.
func (l Links) rewrite(address, name string) (_ string, tracked bool) {
	address = l.UTM.AddTo(address)
	if l.Sign != nil {
		if signed := l.Sign(address, name); signed != "" {
			return signed, true
		}
	}
	return address, false
}
