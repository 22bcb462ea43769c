package campaigns

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

func (h handlers) send(r *page.Request) error {
	_, err := h.launcher.Send(r.Context(), h.db, r.Member.Actor(), r.ID("id"), int(r.Int("revision")), time.Now())
	return goOn(r, "", err)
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
	_, err = h.launcher.Schedule(r.Context(), h.db, r.Member.Actor(), r.ID("id"), int(r.Int("revision")), at, time.Now())
	return goOn(r, "", err)
}

func (h handlers) unschedule(r *page.Request) error {
	_, err := campaign.Unschedule(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return goOn(r, "/edit", err)
}

func (h handlers) pause(r *page.Request) error {
	_, err := campaign.Pause(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return goOn(r, "", err)
}

func (h handlers) resume(r *page.Request) error {
	_, err := h.launcher.Resume(r.Context(), h.db, r.Member.Actor(), r.ID("id"), time.Now())
	return goOn(r, "", err)
}

func (h handlers) cancel(r *page.Request) error {
	_, err := campaign.Cancel(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return goOn(r, "", err)
}

func (h handlers) archive(r *page.Request) error {
	return goOn(r, "", campaign.SetInArchive(r.Context(), h.db, r.Member.Actor(), r.ID("id"), r.Checked("shown")))
}

// goOn leads to the campaign's page with this suffix, unless the change has failed.
func goOn(r *page.Request, suffix string, err error) error {
	if err != nil {
		return err
	}
	return r.Redirect(pathOf(r.ID("id"), suffix))
}
