package page

import (
	"crypto/sha256"
	"fmt"

	"postlane/internal/platform/problem"
)

// A form that edits something without a revision sends back the Digest of what
// it showed, through the template "shown". So a stale tab undoes nobody's work.

const changedMeanwhile = "page.changed_meanwhile"

// Digest changes with a value that holds no pointers.
func Digest[T any](value T) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}

// Stale is the refusal of such a form.
func Stale() error { return problem.Conflict(changedMeanwhile) }

// CheckShown refuses a form that showed something other than what is stored now.
func (r *Request) CheckShown(stored string) error {
	if r.Checked("shown") && r.Field("shown") != stored {
		return Stale()
	}
	return nil
}

// shown is the digest that a form carries. One that comes back unsaved keeps its
// own, until its user has been told of the change. Saving again then replaces that.
func (p *renderer) shown(stored string) string {
	if isTold := p.r.refusal != nil && p.r.refusal.ID == changedMeanwhile; isTold || !p.r.Checked("shown") {
		return stored
	}
	return p.r.Field("shown")
}
