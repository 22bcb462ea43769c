package bounce

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Source is the way by which a report came.
type Source string

// The sources. The last three are providers.
const (
	Relay    Source = "relay" // It refused the mail at once.
	API      Source = "api"
	Mailbox  Source = "mailbox"
	Amazon   Source = "ses"
	Postmark Source = "postmark"
	Brevo    Source = "brevo"
)

// Record is a bounce or a complaint that answers a mail of ours.
type Record struct {
	ID         int64
	MailID     int64
	CampaignID int64
	SentAt     time.Time
	ReceivedAt time.Time
	Kind       Kind
	Blocked    bool
	Harmless   bool
	Source     Source
	AddressKey string // empty after erasure or retention
	Reason     string
}

// Add stores a record, and reports whether it is the mail's first of its kind.
func Add(ctx context.Context, q db.Querier, r Record) (bool, error) {
	tag, err := q.Exec(ctx, `
		INSERT INTO bounces (mail_id, campaign_id, sent_at, kind, blocked, harmless, source, address_key, reason)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT DO NOTHING`,
		r.MailID, r.CampaignID, r.SentAt, r.Kind, r.Blocked, r.Harmless, r.Source, r.AddressKey, r.Reason)
	if err != nil {
		return false, fmt.Errorf("record a bounce of mail %d: %w", r.MailID, err)
	}
	return tag.RowsAffected() > 0, nil
}

// Recent lists records, newest first. Before is an ID, or zero to start.
func Recent(ctx context.Context, q db.Querier, before int64, limit int) ([]Record, error) {
	return selectRecords(ctx, q, `WHERE id < $1 ORDER BY id DESC LIMIT $2`, cmp.Or(before, math.MaxInt64), limit)
}

// OfMail lists what came back about one mail.
func OfMail(ctx context.Context, q db.Querier, mailID int64) ([]Record, error) {
	return selectRecords(ctx, q, `WHERE mail_id = $1 ORDER BY id`, mailID)
}

// OfAddress lists what came back about a person, latest mail first.
func OfAddress(ctx context.Context, q db.Querier, address email.Address) ([]Record, error) {
	return selectRecords(ctx, q, `WHERE address_key = $1 AND address_key <> '' ORDER BY mail_id DESC`, address.Key())
}

func selectRecords(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Record, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, mail_id, campaign_id, sent_at, received_at, kind, blocked, harmless, source, address_key, reason
		FROM bounces `+clauses, args...)
	records, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Record])
	if err != nil {
		return nil, fmt.Errorf("read bounces: %w", err)
	}
	return records, nil
}

// Gravest returns the gravest kind of report about each of the mails that has one.
func Gravest(ctx context.Context, q db.Querier, mailIDs []int64) (kinds map[int64]Kind, err error) {
	// The kinds happen to sort by their weight.
	err = q.QueryRow(ctx, `
		SELECT jsonb_object_agg(mail_id, kind) FROM (SELECT mail_id, min(kind) AS kind FROM bounces WHERE mail_id = ANY($1) GROUP BY 1) gravest`,
		mailIDs).Scan(&kinds)
	if err != nil {
		return nil, fmt.Errorf("read the bounces of %d mails: %w", len(mailIDs), err)
	}
	return kinds, nil
}

// Counts are the mails of a campaign that were reported. One that bounced softly
// and then for good is only Hard. Soft includes Blocked.
type Counts struct{ Hard, Soft, Blocked, Complaints int64 }

// Count counts all the reports about a campaign's mail.
func Count(ctx context.Context, q db.Querier, campaignID int64) (Counts, error) {
	return count(ctx, q, campaignID, `true`)
}

func count(ctx context.Context, q db.Querier, campaignID int64, condition string, args ...any) (Counts, error) {
	var c Counts
	err := q.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE hard), count(*) FILTER (WHERE soft AND NOT hard),
			count(*) FILTER (WHERE blocked AND NOT hard), count(*) FILTER (WHERE complaint)
		FROM (
			SELECT bool_or(kind = 'hard') AS hard, bool_or(kind = 'soft') AS soft, bool_or(blocked) AS blocked, bool_or(kind = 'complaint') AS complaint
			FROM bounces WHERE campaign_id = $1 AND campaign_id <> 0 AND `+condition+` GROUP BY mail_id
		) mails`, append([]any{campaignID}, args...)...).Scan(&c.Hard, &c.Soft, &c.Blocked, &c.Complaints)
	if err != nil {
		return Counts{}, fmt.Errorf("count the bounces of campaign %d: %w", campaignID, err)
	}
	return c, nil
}

const anonymise = `UPDATE bounces SET address_key = '', reason = '' WHERE address_key <> '' AND `

// Forget takes a person out of the records. The counts stay.
func Forget(ctx context.Context, q db.Querier, address email.Address) error {
	if _, err := q.Exec(ctx, anonymise+`address_key = $1`, address.Key()); err != nil {
		return fmt.Errorf("forget an address's bounces: %w", err)
	}
	return nil
}

// Expire is Forget for one batch of the records received before a time, and
// reports whether more may be left.
func Expire(ctx context.Context, q db.Querier, before time.Time) (more bool, err error) {
	const batch = 5000
	tag, err := q.Exec(ctx, anonymise+`id IN (
		SELECT id FROM bounces WHERE address_key <> '' AND received_at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED)`, before, batch)
	if err != nil {
		return false, fmt.Errorf("expire old bounces: %w", err)
	}
	return tag.RowsAffected() == batch, nil
}
