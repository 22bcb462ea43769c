package campaign

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
)

// The first batch is small, so that the first mail leaves at once. The others
// are short enough that a pause, which waits for the lock, is not held up.
const (
	firstBatch = 250
	laterBatch = 2000
)

// FanOut writes ledger rows for the next recipients of one campaign. The rows
// and the cursor share a transaction, so each recipient gets exactly one. A
// paused campaign goes on fanning out, which fixes its audience and its total.
//
// An A/B test holds back the recipients that it does not draw, and gives them
// their rows once it has a winner.
func (w Worker) FanOut(ctx context.Context, _ time.Time) (more bool, err error) {
	// An idle Worker should not open a transaction every second.
	if ids, err := idsWhere(ctx, w.DB, needsFanOut); err != nil || len(ids) == 0 {
		return false, err
	}
	err = pgx.BeginFunc(ctx, w.DB, func(tx pgx.Tx) error {
		var id, cursor int64
		var versions int
		err := tx.QueryRow(ctx, `
			SELECT id, fanout_cursor, versions FROM campaigns WHERE `+needsFanOut+`
			ORDER BY status = 'paused', `+sendingOrder+` LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED`).Scan(&id, &cursor, &versions)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil // Another process has locked the campaign.
		}
		if err != nil {
			return err
		}
		c, err := getListed(ctx, tx, id)
		if more = true; err != nil {
			return err
		}
		if c.FannedOut {
			return c.releaseHeld(ctx, tx)
		}
		return c.addRecipients(ctx, tx, cursor, versions)
	})
	if err != nil {
		return false, fmt.Errorf("fan out: %w", err)
	}
	return more, nil
}

const needsFanOut = `status IN ('sending', 'paused') AND started_at IS NOT NULL AND (NOT fanned_out OR held > 0 AND decided_at IS NOT NULL)`

func (c Campaign) addRecipients(ctx context.Context, tx db.Querier, cursor int64, versions int) error {
	size := laterBatch
	if cursor == 0 {
		size = firstBatch
	}
	recipients, err := segment.Recipients(ctx, tx, c.Audience, cursor, size)
	if err != nil {
		return err
	}
	if len(recipients) > 0 {
		cursor = recipients[len(recipients)-1].ID
	}
	if _, err := tx.Exec(ctx, `UPDATE campaigns SET fanout_cursor = $2, fanned_out = $3 WHERE id = $1`, c.ID, cursor, len(recipients) < size); err != nil {
		return err
	}
	if c.AB == nil {
		return c.addMails(ctx, tx, recipients, nil)
	}
	return c.addTested(ctx, tx, recipients, int64(versions))
}

// addTested draws the test's share of a batch. Drawing from each batch, and
// assigning the versions in turn, gives groups of equal size that are alike in
// how long they have been subscribed.
func (c Campaign) addTested(ctx context.Context, tx db.Querier, recipients []contact.Recipient, versions int64) error {
	soFar := c.ABState.Tested + c.ABState.Held + int64(len(recipients))
	share := (soFar*int64(c.AB.Share) + 99) / 100
	drawn := max(share, min(soFar, versions)) - c.ABState.Tested

	var tested []contact.Recipient
	var testedIDs, assigned, heldIDs []int64
	for i, rank := range rand.Perm(len(recipients)) { //nolint:gosec // A draw needs no secrecy.
		if r := recipients[i]; int64(rank) < drawn {
			tested, testedIDs, assigned = append(tested, r), append(testedIDs, r.ID), append(assigned, (c.ABState.Tested+int64(rank))%versions)
		} else {
			heldIDs = append(heldIDs, r.ID)
		}
	}
	_, err := tx.Exec(ctx, `
		WITH drawn AS (INSERT INTO ab_readers (campaign_id, contact_id, version) SELECT $1, * FROM unnest($2::bigint[], $3::bigint[])),
		kept AS (INSERT INTO ab_held (campaign_id, first_id, contact_ids) SELECT $1, ($4::bigint[])[1], $4 WHERE $4 IS NOT NULL)
		UPDATE campaigns SET tested = tested + $5, held = held + $6 WHERE id = $1`, c.ID, testedIDs, assigned, heldIDs, len(tested), len(heldIDs))
	if err != nil {
		return err
	}
	return c.addMails(ctx, tx, tested, assigned)
}

// releaseHeld gives the winner to one batch of the held readers. Their addresses
// are read only now, and the mailer checks their consent as for any mail.
func (c Campaign) releaseHeld(ctx context.Context, tx db.Querier) error {
	var ids []int64
	err := tx.QueryRow(ctx, `
		WITH batch AS (
			DELETE FROM ab_held WHERE campaign_id = $1 AND first_id = (SELECT min(first_id) FROM ab_held WHERE campaign_id = $1)
			RETURNING contact_ids
		)
		UPDATE campaigns SET held = held - cardinality(contact_ids) FROM batch WHERE id = $1 RETURNING contact_ids`, c.ID).Scan(&ids)
	if err != nil {
		return err
	}
	recipients, err := contact.RecipientsByID(ctx, tx, ids)
	if err != nil {
		return err
	}
	return c.addMails(ctx, tx, recipients, slices.Repeat([]int64{int64(c.ABState.Winner)}, len(recipients)))
}

func (c Campaign) addMails(ctx context.Context, tx db.Querier, recipients []contact.Recipient, versions []int64) error {
	if len(recipients) == 0 {
		return nil
	}
	ids, addresses := make([]int64, len(recipients)), make([]string, len(recipients))
	for i, recipient := range recipients {
		ids[i], addresses[i] = recipient.ID, recipient.Email
	}
	priority := delivery.PriorityNewsletter
	if c.SendAhead {
		priority = delivery.PrioritySendAhead
	}
	return delivery.AddNewsletters(ctx, tx, c.ID, priority, ids, addresses, versions...)
}
