package campaigns

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/db"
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
	shown, done := r.Checked("shown"), "post.withdrawn"
	if shown {
		done = "campaign.now_in_archive"
	}
	return confirm(r, done, campaign.SetInArchive(r.Context(), h.db, r.Member.Actor(), r.ID("id"), shown))
}

// goOn leads to the campaign's page with this suffix, which shows its new status.
// It says so if a second click or another tab had nothing left to change.
func goOn(r *page.Request, suffix string, changed bool, err error) error {
	if err != nil {
		return err
	}
	if !changed {
		r.Flash(r.T("campaign.done_already"))
	}
	return r.Redirect(pathOf(r.ID("id"), suffix))
}

// confirm leads to the campaign's page with a message, unless the change has failed.
func confirm(r *page.Request, message string, err error) error {
	if err != nil {
		return err
	}
	return r.Done(pathOf(r.ID("id"), ""), message)
}
