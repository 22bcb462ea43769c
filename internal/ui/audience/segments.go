package audience

import (
	"cmp"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/usage"
)

type segmentsView struct {
	Segments []segment.Segment
	Zone     string
}

func (h handlers) segments(r *page.Request) error {
	segments, err := segment.List(r.Context(), h.db)
	if err != nil {
		return err
	}
	zone, err := db.TimeZone(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("audience/segments", segmentsView{segments, zone.String()})
}

type segmentView struct {
	segment.Segment
	Form  ruleForm
	Shown string // The digest of what is stored.
}

func digestOf(s segment.Segment) string {
	return page.Digest(segment.Segment{Name: s.Name, Rule: s.Rule})
}

func (h handlers) newSegment(r *page.Request) error {
	blank := segment.Rule{Match: segment.All, Conditions: []segment.Condition{newCondition}}
	return h.showSegment(r, segment.Segment{Rule: blank})
}

func (h handlers) segment(r *page.Request) error {
	saved, err := segment.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return h.showSegment(r, saved)
}

// showSegment shows what the request holds of the form in place of what is
// stored. That is how the form's buttons add and remove conditions.
func (h handlers) showSegment(r *page.Request, saved segment.Segment) (err error) {
	view, groups := segmentView{Segment: saved, Shown: digestOf(saved)}, groupsOf(saved.Rule)
	if r.Field("match") != "" {
		view.Name = cmp.Or(r.Field("name"), saved.Name)
		if groups, err = h.readGroups(r); err != nil {
			return err
		}
		groups = edited(groups, r.Field("edit"))
	}
	if view.Form, err = h.ruleForm(r, groups); err != nil {
		return err
	}
	return r.Render("audience/segment", view)
}

func (h handlers) createSegment(r *page.Request) error {
	rule, err := h.readRule(r)
	if err != nil {
		return err
	}
	saved, err := segment.Create(r.Context(), h.db, r.Field("name"), rule)
	if err != nil {
		return err
	}
	return r.Done(pathOf(segmentsPath, saved.ID), "audience.saved")
}

func (h handlers) updateSegment(r *page.Request) error {
	stored, err := segment.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	if err := r.CheckShown(digestOf(stored)); err != nil {
		return err
	}
	rule, err := h.readRule(r)
	if err != nil {
		return err
	}
	saved, err := segment.Update(r.Context(), h.db, r.ID("id"), r.Field("name"), rule)
	if err != nil {
		return err
	}
	return r.Done(pathOf(segmentsPath, saved.ID), "audience.saved")
}

func (h handlers) deleteSegment(r *page.Request) error {
	return ui.Delete(r, h.db, usage.Thing{Kind: usage.Segment, ID: r.ID("id")}, segmentsPath)
}

type countView struct {
	segment.Matches
	Misfits    []contact.FieldCount
	Unfinished string // Why the rule cannot be counted yet.
}

// countRule answers the form's script while the user types.
func (h handlers) countRule(r *page.Request) error {
	var view countView
	rule, err := h.readRule(r)
	if err == nil {
		view.Matches, err = segment.CountRule(r.Context(), h.db, rule)
	}
	if err == nil {
		view.Misfits, err = segment.MisfitsIn(r.Context(), h.db, rule)
	}
	if p, ok := problem.As(err); ok {
		view.Unfinished = p.Text(r.Lang)
	} else if err != nil {
		return err
	}
	return r.Fragment("audience/segment", "count", view)
}

// countSegment comes after the page that shows it, since a count may take a
// scan of all contacts.
func (h handlers) countSegment(r *page.Request) error {
	saved, err := segment.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	matches, err := segment.CountRule(r.Context(), h.db, saved.Rule)
	if err != nil {
		return err
	}
	return r.Fragment("audience/segments", "count", matches)
}
