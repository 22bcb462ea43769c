package content

import "slices"

// ForWeb returns a campaign's look as a web page needs it. A page has its own
// header and footer, so a built-in layout is left out; the team's own stays.
// Without a snapshot it is today's brand in the layout with this id.
func (l *Branding) ForWeb(frozen *Snapshot, layoutID int64) *Snapshot {
	if frozen == nil {
		frozen = l.snapshot(layoutID)
	}
	s := *frozen
	isBuiltIn := func(layout Layout) bool { return layout.BuiltIn && layout.HTML == s.Layout }
	if s.BuiltInLayout != "" || slices.ContainsFunc(l.layouts, isBuiltIn) {
		s.Layout, s.BuiltInLayout = "", ""
	}
	return &s
}
