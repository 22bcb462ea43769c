package campaigns

import (
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/db"
	"postlane/internal/page"
	"postlane/internal/staff"
)

func (h handlers) send(r *page.Request) error {
	return h.control(r, staff.Sent, "", func(tx db.Querier, id int64) (bool, error) {
		return h.launcher.Send(r.Context(), tx, id, int(r.Int("revision")), time.Now())
	})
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
	return h.control(r, staff.Scheduled, "", func(tx db.Querier, id int64) (bool, error) {
		return h.launcher.Schedule(r.Context(), tx, id, int(r.Int("revision")), at, time.Now())
	})
}

func (h handlers) unschedule(r *page.Request) error {
	return h.control(r, staff.Changed, "/edit", func(tx db.Querier, id int64) (bool, error) {
		return campaign.Unschedule(r.Context(), tx, id)
	})
}

func (h handlers) pause(r *page.Request) error {
	return h.control(r, staff.Paused, "", func(tx db.Querier, id int64) (bool, error) {
		return campaign.Pause(r.Context(), tx, id)
	})
}

func (h handlers) resume(r *page.Request) error {
	return h.control(r, staff.Resumed, "", func(tx db.Querier, id int64) (bool, error) {
		return h.launcher.Resume(r.Context(), tx, id, time.Now())
	})
}

func (h handlers) cancel(r *page.Request) error {
	return h.control(r, staff.Cancelled, "", func(tx db.Querier, id int64) (bool, error) {
		return campaign.Cancel(r.Context(), tx, id)
	})
}

func (h handlers) archive(r *page.Request) error {
	return h.control(r, staff.Changed, "", func(tx db.Querier, id int64) (bool, error) {
		return true, campaign.SetInArchive(r.Context(), tx, id, r.Checked("shown"))
	})
}

// control makes a change, audits it unless it was a repeat, and goes on to the
// campaign's page with this suffix.
func (h handlers) control(r *page.Request, action staff.Action, next string, change func(tx db.Querier, id int64) (bool, error)) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	err = pgx.BeginFunc(r.Context(), h.db, func(tx pgx.Tx) error {
		if changed, err := change(tx, c.ID); err != nil || !changed {
			return err
		}
		return audit(r, tx, action, c)
	})
	if err != nil {
		return err
	}
	return r.Redirect(pathOf(c.ID, next))
}
