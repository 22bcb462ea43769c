package audience

import (
	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

func (h handlers) timeZone(r *page.Request) error {
	zone, err := db.TimeZone(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("audience/time-zone", zone.String())
}

func (h handlers) changeTimeZone(r *page.Request) error {
	if err := contact.SetTimeZone(toTheEnd(r), h.db, r.Field("time_zone")); err != nil {
		return err
	}
	if err := staff.Audit(toTheEnd(r), h.db, r.Member.Actor(), staff.Changed, "fields.audit_time_zone", r.Field("time_zone")); err != nil {
		return err
	}
	return r.Done(segmentsPath, "audience.saved")
}
