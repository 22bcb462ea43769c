package campaigns

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
)

func (h handlers) send(r *page.Request) error {
	changed, err := h.launcher.Send(r.Context(), h.db, r.Member.Actor(), r.ID("id"), int(r.Int("revision")), time.Now())
	return goOn(r, "", changed, err)
}

func (h handlers) schedule(r *page.Request) error {
	zone, err := db.ZoneName(r.Context(), h.db, r.Field("zone"))
	if err != nil {
		return err
	}
	at, err := campaign.LocalTime(r.Field("at"), zone)
	if err != nil {
		return err
	}
	changed, err := h.launcher.Schedule(r.Context(), h.db, r.Member.Actor(), r.ID("id"), int(r.Int("revision")), at, time.Now())
	return goOn(r, "", changed, err)
}

func (h handlers) unschedule(r *page.Request) error {
	changed, err := campaign.Unschedule(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return goOn(r, "/edit", changed, err)
}

func (h handlers) pause(r *page.Request) error {
	changed, err := campaign.Pause(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return goOn(r, "", changed, err)
}

func (h handlers) resume(r *page.Request) error {
	changed, err := h.launcher.Resume(r.Context(), h.db, r.Member.Actor(), r.ID("id"), time.Now())
	return goOn(r, "", changed, err)
}

func (h handlers) cancel(r *page.Request) error {
	changed, err := campaign.Cancel(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return goOn(r, "", changed, err)
}

func (h handlers) archive(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	shown, done := r.Checked("shown"), "post.withdrawn"
	switch {
	case shown && c.Status == campaign.Cancelled:
		return problem.Conflict("campaign.refused_cancelled")
	case shown && c.Started():
		done = "campaign.now_in_archive"
	case shown:
		done = "campaign.later_in_archive"
	}
	changed, err := campaign.SetInArchive(r.Context(), h.db, r.Member.Actor(), c.ID, shown)
	return confirm(r, done, changed, err)
}

// goOn leads to the campaign's page with this suffix, which shows its new status.
func goOn(r *page.Request, suffix string, changed bool, err error) error {
	return ui.GoOn(r, pathOf(r.ID("id"), suffix), changed, err)
}

// confirm leads to the campaign's page, with a message about the change.
func confirm(r *page.Request, message string, changed bool, err error) error {
	return ui.Confirm(r, pathOf(r.ID("id"), ""), r.T(message), changed, err)
}
