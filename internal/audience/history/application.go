package history

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// AppEvent is something that an application says a contact has done.
type AppEvent struct {
	Address email.Address
	Name    string
	Data    string // JSON, or empty.
	Key     string // If set, the contact's later events with this key are not stored.
	KeyName string // Of the API key that reported it.
}

// RecordAppEvents stores events, and returns the id of each one's contact, or 0
// where the address is none. That changes nothing about the contacts, so it needs
// no lock but the one that keeps them from being deleted meanwhile.
func RecordAppEvents(ctx context.Context, q db.Querier, events []AppEvent) (contactIDs []int64, err error) {
	var addresses, names, data, keys, keyNames []string
	for _, e := range events {
		addresses, names, data = append(addresses, e.Address.Key()), append(names, e.Name), append(data, e.Data)
		keys, keyNames = append(keys, e.Key), append(keyNames, e.KeyName)
	}
	err = q.QueryRow(ctx, `
		WITH given AS (
			SELECT *, (SELECT id FROM contacts WHERE email_key = address FOR KEY SHARE) AS contact_id
			FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[]) WITH ORDINALITY e (address, name, data, key, key_name, n)
		), stored AS (
			INSERT INTO contact_events (contact_id, at, kind, source, detail, name, data, key, list_id, campaign_id, status, ip)
			SELECT contact_id, now(), $6, $7, key_name, name, nullif(data, ''), nullif(key, ''), 0, 0, '', ''
			FROM given WHERE contact_id IS NOT NULL ORDER BY contact_id, n ON CONFLICT DO NOTHING
		)
		SELECT array_agg(coalesce(contact_id, 0) ORDER BY n) FROM given`, addresses, names, data, keys, keyNames, Reported, ByAPI).Scan(&contactIDs)
	if err != nil {
		return nil, fmt.Errorf("record %d events of applications: %w", len(events), err)
	}
	return contactIDs, nil
}

// PruneAppEvents deletes up to limit of the events that applications reported before a time.
func PruneAppEvents(ctx context.Context, q db.Querier, before time.Time, limit int) (int64, error) {
	tag, err := q.Exec(ctx, `
		DELETE FROM contact_events WHERE ctid = ANY (ARRAY(SELECT ctid FROM contact_events WHERE kind = 'event' AND at < $1 LIMIT $2))`, before, limit)
	if err != nil {
		return 0, fmt.Errorf("prune the events of applications: %w", err)
	}
	return tag.RowsAffected(), nil
}
