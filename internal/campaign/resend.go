package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// IsResend reports whether the campaign goes only to those who did not open another.
func (d Draft) IsResend() bool { return d.Audience.Unopened != 0 }

// CanResend reports whether it is known who did not open the campaign. A resend
// is not resent, so nobody gets the same mail three times.
func (c Campaign) CanResend() bool {
	return c.Track && c.AutomationID == 0 && c.Started() && !c.IsResend() && (c.Status == Finished || c.Status == Cancelled)
}

// Resend drafts a campaign again, with a new subject in its main language, for
// those who were sent it and have not opened it. A campaign has one resend at
// most: asking again returns that one, unchanged.
func Resend(ctx context.Context, q db.Querier, id int64, subject string, lang locale.Lang) (resend Campaign, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		original, err := getLocked(ctx, tx, id)
		if err != nil {
			return err
		}
		if resend, err = ResendOf(ctx, tx, id); err != nil || resend.ID != 0 {
			return err
		}
		if !original.CanResend() {
			return problem.Conflict("report.cannot_resend")
		}
		d := original.Final().Draft
		d.Variants = slices.Clone(d.Variants)
		d.Variants[0].Subject, d.AB, d.InArchive = subject, nil, false
		if err := CheckContent(ctx, tx, d); err != nil {
			return err
		}
		if resend, err = createCopy(ctx, tx, id, d, locale.T(lang, "report.resend_name", "Name", original.Title(lang))); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE campaigns SET resend_of = $2 WHERE id = $1`, resend.ID, id); err != nil {
			return fmt.Errorf("resend campaign %d: %w", id, err)
		}
		resend, err = Get(ctx, tx, resend.ID)
		return err
	})
	return resend, err
}

// ResendOf returns a campaign's resend without its bodies, or the zero Campaign.
func ResendOf(ctx context.Context, q db.Querier, id int64) (Campaign, error) {
	found, err := collect(ctx, q, `WHERE resend_of = $1 AND resend_of <> 0`, id)
	if err != nil || len(found) == 0 {
		return Campaign{}, err
	}
	return found[0], nil
}
