package page

import (
	"crypto/sha256"
	"fmt"

	"postlane/internal/platform/problem"
)

// A form sends back the version that it showed, so that a stale tab undoes nobody's
// work: a revision through the template "revision", or else a Digest through "shown".

// Digest changes with a value that holds no pointers.
func Digest[T any](value T) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}

// CheckShown refuses a form that showed something other than what is stored now.
func (r *Request) CheckShown(stored string) error {
	if r.Checked("shown") && r.Field("shown") != stored {
		return problem.Stale()
	}
	return nil
}

// shown is the version that a form carries. One that comes back unsaved keeps its
// own, until its user has been told of the change. Saving again then replaces that.
func (p *renderer) shown(name, stored string) string {
	if isTold := p.r.refusal != nil && p.r.refusal.ID == problem.StaleID; isTold || !p.r.Checked(name) {
		return stored
	}
	return p.r.Field(name)
}
