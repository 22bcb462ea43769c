package campaign

import (
	"context"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/plaintext"
)

// Topic is notified whenever a campaign's status changes.
const Topic = "campaigns"

// Reason says why a campaign paused itself. It is the id of a text.
type Reason string

// The reasons.
const (
	RelayRefused  Reason = "campaign.pause_relay_refused"
	BounceRate    Reason = "campaign.pause_bounce_rate"
	ComplaintRate Reason = "campaign.pause_complaint_rate"
	Downtime      Reason = "campaign.pause_downtime"
	Overdue       Reason = "campaign.pause_overdue"
	Unsendable    Reason = "campaign.pause_unsendable"
)

// Cause is a Reason and its particulars, such as the relay's words.
type Cause struct {
	Reason Reason
	Detail string
}

// Text explains the Reason, without the Detail.
func (c Cause) Text(lang locale.Lang) string { return locale.T(lang, string(c.Reason)) }

// Pause holds the mail that is still waiting. Like every transition, it
// reports no change and no error when it has been done already.
func Pause(ctx context.Context, q db.Querier, by staff.Actor, id int64) (changed bool, err error) {
	return transition{from: []Status{Sending}, set: `status = 'paused'`, done: []Status{Paused}}.applyAs(ctx, q, by, staff.Paused, id)
}

// PauseItself pauses a campaign for a reason that the admins are told. It does
// nothing to one that is not sending.
func PauseItself(ctx context.Context, q db.Querier, id int64, reason Reason, detail string) error {
	detail = plaintext.Storable(detail)
	_, err := change(ctx, q, selfPause+` WHERE status = 'sending' AND id = $3`, reason, detail, id)
	return err
}

// PauseAll makes every campaign that is sending wait for an admin. It is for a
// long downtime, which may be a restored backup whose mail has long since left.
func PauseAll(ctx context.Context, q db.Querier) error {
	_, err := change(ctx, q, selfPause+` WHERE status = 'sending'`, Downtime, "")
	return err
}

const selfPause = `status = 'paused', pause_reason = $1, pause_detail = $2, notice_due = true`

// Cancel stops a campaign for good. The status stops the mailers at once; the
// Worker then marks the waiting mail as skipped, while the column "clearing" is set.
func Cancel(ctx context.Context, q db.Querier, by staff.Actor, id int64) (changed bool, err error) {
	return transition{
		from: []Status{Scheduled, Sending, Paused},
		set:  `status = 'cancelled', ended_at = now(), clearing = started_at IS NOT NULL, ` + noCause,
		done: []Status{Cancelled},
	}.applyAs(ctx, q, by, staff.Cancelled, id)
}

// Unschedule turns a campaign that has not started back into a draft.
func Unschedule(ctx context.Context, q db.Querier, by staff.Actor, id int64) (changed bool, err error) {
	return transition{
		from: []Status{Scheduled, Paused},
		set:  `status = 'draft', scheduled_at = NULL, snapshot = NULL, ` + noCause,
		and:  `started_at IS NULL`,
		done: []Status{Drafting},
	}.applyAs(ctx, q, by, staff.Changed, id)
}

// Reopen makes a finished campaign send again. Call it in the transaction that
// puts its failed mail back to waiting: it also locks a campaign that is still
// sending, which keeps the Worker from finishing it on the older counts.
func Reopen(ctx context.Context, q db.Querier, id int64) error {
	_, err := change(ctx, q, `
		status = CASE status WHEN 'finished' THEN 'sending' ELSE status END,
		ended_at = CASE status WHEN 'cancelled' THEN ended_at END,
		notice_due = notice_due AND status = 'paused',
		clearing = (status = 'cancelled')
		WHERE id = $1 AND started_at IS NOT NULL`, id)
	return err
}

const noCause = `pause_reason = '', pause_detail = '', notice_due = false`
