package ui

import (
	"postlane/internal/audience/contact"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

// ScannedAtOnce is the number of contacts or mails up to which reading them all is quick.
const ScannedAtOnce = 20_000

// ScansLater reports whether a page should come without what takes a scan of
// the contacts. It then fetches itself again with ?count=1.
func ScansLater(r *page.Request, q db.Querier) (bool, error) {
	totals, err := contact.Totals(r.Context(), q)
	return totals.Total() > ScannedAtOnce && !r.Checked("count"), err
}
