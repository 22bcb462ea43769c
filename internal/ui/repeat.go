package ui

import (
	"crypto/sha256"
	"fmt"

	"postlane/internal/page"
)

// GoOn leads to the page that shows what an action did. It says so if a second
// click or another tab had left nothing to change.
func GoOn(r *page.Request, path string, changed bool, err error) error {
	if err != nil {
		return err
	}
	if !changed {
		r.Flash(r.T("campaign.done_already"))
	}
	return r.Redirect(path)
}

// Digest changes with a value that holds no pointers. A form sends back that of
// what it showed, so that a stale tab overwrites nobody's work.
func Digest[T any](value T) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}
