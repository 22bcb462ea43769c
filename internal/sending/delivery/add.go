package delivery

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// The topics on which the outbox is woken, and on which it tells the mailers
// that urgent mail is in the queue.
const (
	ResetTopic    = "reset_mail" // Instead of UrgentTopic, for the highest priority.
	UrgentTopic   = "urgent_mail"
	BulkTopic     = "bulk_mail"
	DoorbellTopic = "doorbell"
)

// Entry is a mail that belongs to no stream.
type Entry struct {
	Kind      Kind
	Priority  Priority
	To        email.Address
	BrandID   int64     // In whose name it is written. Zero is the first brand.
	ContactID int64     // If the recipient is known to be this contact.
	SourceID  int64     // An id in the table of the Kind's Composer.
	Subject   string    // For the delivery log. It may be empty.
	DueAt     time.Time // It does not leave before this. Zero is now.
	ExpiresAt time.Time // After this it is skipped, not sent late. Zero is never.
	Labels
}

// Labels are what the log knows of an application's message. Each may be empty.
type Labels struct {
	KeyID    int64  // The API key that handed it in.
	Sender   string // Its address. Sending sets it, for every kind of mail.
	Template string
	Tags     []string
	Metadata json.RawMessage // An object.
	SendAt   time.Time       // Until then it is scheduled, and costs other mail nothing.
}

// Add writes the mails to the ledger and returns their ids in the same order.
// They leave once q commits.
func Add(ctx context.Context, q db.Querier, entries ...Entry) ([]int64, error) {
	n := len(entries)
	kinds, addresses, subjects := make([]string, n), make([]string, n), make([]string, n)
	brands, contacts, sources := make([]int64, n), make([]int64, n), make([]int64, n)
	priorities, dues, expiries := make([]int16, n), make([]zeronull.Timestamptz, n), make([]zeronull.Timestamptz, n)
	keys, sendTimes, metadata := make([]int64, n), make([]zeronull.Timestamptz, n), make([]string, n)
	senders, templates, tags := make([]string, n), make([]string, n), make([]string, n)
	topic := UrgentTopic
	for i, e := range entries {
		if e.Priority == PriorityReset {
			topic = ResetTopic
		}
		kinds[i], addresses[i], subjects[i] = string(e.Kind), e.To.String(), e.Subject
		brands[i], contacts[i], sources[i], priorities[i] = e.BrandID, e.ContactID, e.SourceID, int16(e.Priority)
		dues[i], expiries[i] = zeronull.Timestamptz(e.DueAt), zeronull.Timestamptz(e.ExpiresAt)
		keys[i], sendTimes[i], metadata[i] = e.KeyID, zeronull.Timestamptz(e.SendAt), string(e.Metadata)
		senders[i], templates[i], tags[i] = e.Sender, e.Template, strings.Join(e.Tags, "\n")
	}
	var ids []int64
	err := q.QueryRow(ctx, `
		WITH added AS (
			INSERT INTO deliveries (kind, address, subject, contact_id, source_id, priority, due_at, expires_at, brand_id,
				api_key_id, sender, template, tags, metadata, send_at, scheduled)
			SELECT kind, address, subject, contact_id, source_id, priority, coalesce(due_at, greatest(send_at, now())), expires_at, nullif(brand_id, 0),
				nullif(key_id, 0), nullif(sender, ''), nullif(template, ''), string_to_array(nullif(tags, ''), E'\n'), nullif(metadata, '')::jsonb,
				send_at, coalesce(send_at > now(), false)
			FROM unnest($1::text[], $2::text[], $3::text[], $4::bigint[], $5::bigint[], $6::smallint[], $7::timestamptz[], $8::timestamptz[], $9::bigint[],
				$11::bigint[], $12::text[], $13::text[], $14::text[], $15::text[], $16::timestamptz[])
				given (kind, address, subject, contact_id, source_id, priority, due_at, expires_at, brand_id, key_id, sender, template, tags, metadata, send_at)
			RETURNING id
		)
		SELECT ARRAY(SELECT id FROM added ORDER BY id) FROM pg_notify($10, '')`,
		kinds, addresses, subjects, contacts, sources, priorities, dues, expiries, brands, topic,
		keys, senders, templates, tags, metadata, sendTimes).Scan(&ids)
	if err != nil {
		return nil, fmt.Errorf("add %d mails to the ledger: %w", n, err)
	}
	return ids, nil
}

// AddNewsletters writes one batch of a campaign's fan-out. Without sourceIDs, each mail's is 0.
func AddNewsletters(ctx context.Context, q db.Querier, streamID int64, priority Priority, contactIDs []int64, addresses []string, sourceIDs ...int64) error {
	return addToStream(ctx, q, Newsletter, Stream{streamID, priority}, contactIDs, addresses, sourceIDs)
}

func addToStream(ctx context.Context, q db.Querier, kind Kind, stream Stream, contactIDs []int64, addresses []string, sourceIDs []int64) error {
	_, err := q.Exec(ctx, `
		INSERT INTO deliveries (kind, stream_id, priority, contact_id, address, source_id)
		SELECT $1, $2, $3, contact_id, address, coalesce(source_id, 0) FROM unnest($4::bigint[], $5::text[], $6::bigint[]) given (contact_id, address, source_id)`,
		kind, stream.ID, stream.Priority, contactIDs, addresses, sourceIDs)
	if err != nil {
		return fmt.Errorf("add mails to stream %d: %w", stream.ID, err)
	}
	return db.Notify(ctx, q, BulkTopic)
}
