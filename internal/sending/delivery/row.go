package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

// Row is a mail as the log shows it.
type Row struct {
	ID          int64
	Kind        Kind
	Priority    Priority
	StreamID    int64
	BrandID     int64 // As in Mail.
	ContactID   int64
	SourceID    int64
	To          string // Empty once erased.
	Subject     string // Empty for a newsletter, which has its campaign's.
	State       State
	Attempts    int    // The successful one included.
	Reason      Reason // If it failed or was skipped.
	Reply       string // The relay's last words, or the error that stood in for them.
	Relay       string // The name of the one that gave them.
	CreatedAt   time.Time
	DueAt       time.Time
	FinishedAt  time.Time // Zero while it is open.
	DeliveredAt time.Time // Zero unless a provider has said so.
	Scheduled   bool      // It waits for its SendAt.
	Labels
	Visits
}

const rowColumns = `id, kind, priority, stream_id, coalesce(brand_id, 0), contact_id, source_id, address, subject,
	state, attempts, reason, reply, coalesce(relay, ''), created_at, due_at, finished_at, delivered_at, scheduled,
	coalesce(api_key_id, 0), coalesce(sender, ''), coalesce(template, ''), tags, metadata, send_at, opened_at, clicked_at, clicked_links`

func scanRow(row pgx.CollectableRow) (Row, error) {
	var r Row
	orZero := func(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }
	err := row.Scan(&r.ID, &r.Kind, &r.Priority, &r.StreamID, &r.BrandID, &r.ContactID, &r.SourceID, &r.To, &r.Subject,
		&r.State, &r.Attempts, &r.Reason, &r.Reply, &r.Relay, &r.CreatedAt, &r.DueAt, orZero(&r.FinishedAt), orZero(&r.DeliveredAt), &r.Scheduled,
		&r.KeyID, &r.Sender, &r.Template, &r.Tags, (*[]byte)(&r.Metadata), orZero(&r.SendAt), orZero(&r.OpenedAt), orZero(&r.ClickedAt), &r.ClickedLinks)
	return r, err
}

// Get returns one mail, or a problem of the kind NotFound.
func Get(ctx context.Context, q db.Querier, id int64) (Row, error) {
	rows, _ := q.Query(ctx, `SELECT `+rowColumns+` FROM deliveries WHERE id = $1`, id)
	return oneRow(rows)
}

// GetAll returns those of the mails that exist.
func GetAll(ctx context.Context, q db.Querier, ids []int64) (map[int64]Row, error) {
	rows, _ := q.Query(ctx, `SELECT `+rowColumns+` FROM deliveries WHERE id = ANY($1)`, ids)
	found, err := pgx.CollectRows(rows, scanRow)
	if err != nil {
		return nil, fmt.Errorf("read %d mails: %w", len(ids), err)
	}
	mails := make(map[int64]Row, len(found))
	for _, mail := range found {
		mails[mail.ID] = mail
	}
	return mails, nil
}

// ByRelayID is Get by the id that the relay gave in its reply.
func ByRelayID(ctx context.Context, q db.Querier, relayID string) (Row, error) {
	rows, _ := q.Query(ctx, `SELECT `+rowColumns+` FROM deliveries WHERE relay_id = $1 LIMIT 1`, relayID)
	return oneRow(rows)
}

// ByReference is Get by Mail.Reference.
func ByReference(ctx context.Context, q db.Querier, signer *token.Signer, text string) (Row, error) {
	ids, ok := signer.Verify(referencePurpose, text, 2)
	if !ok {
		return Row{}, errNotFound()
	}
	row, err := Get(ctx, q, ids[0])
	if err == nil && row.CreatedAt.Unix() != ids[1] {
		return Row{}, errNotFound()
	}
	return row, err
}

const referencePurpose = "mail"

// Reference names a mail in its headers. It holds the time as well, because a
// restored backup gives ids out again.
func Reference(signer *token.Signer, id int64, createdAt time.Time) string {
	return signer.Sign(referencePurpose, id, createdAt.Unix())
}

func oneRow(rows pgx.Rows) (Row, error) {
	row, err := pgx.CollectOneRow(rows, scanRow)
	if errors.Is(err, pgx.ErrNoRows) {
		return Row{}, errNotFound()
	}
	if err != nil {
		return Row{}, fmt.Errorf("read a mail: %w", err)
	}
	return row, nil
}

func errNotFound() error { return problem.NotFound("delivery.not_found") }

// Attempt is one try at handing a mail to the relay.
type Attempt struct {
	At       time.Time
	Reply    string
	Relay    string
	Accepted bool
}

// Attempts returns a mail's tries, oldest first, with those that a fault of
// the relay kept from counting.
func Attempts(ctx context.Context, q db.Querier, id int64) ([]Attempt, error) {
	rows, _ := q.Query(ctx, `
		SELECT at, reply, coalesce(relay, ''), false FROM delivery_attempts WHERE delivery_id = $1
		UNION ALL
		SELECT finished_at, reply, coalesce(relay, ''), true FROM deliveries WHERE id = $1 AND state = 'sent'
		ORDER BY 1`, id)
	attempts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Attempt])
	if err != nil {
		return nil, fmt.Errorf("read the attempts of mail %d: %w", id, err)
	}
	return attempts, nil
}
