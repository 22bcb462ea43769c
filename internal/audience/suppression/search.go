package suppression

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/spreadsheet"
)

// Entry is one reason of one address.
type Entry struct {
	ID        int64
	Email     string // empty if only its hash is kept, as after an erasure
	Reason    Reason
	Detail    string
	CreatedAt time.Time
}

// Filter narrows the list. Its zero value takes everything.
type Filter struct {
	Reason Reason
	Text   string // part of an address; a whole address also finds its erasure
}

// Search returns up to limit entries, newest first, from the one after the
// entry with the id after. An after of 0 starts at the newest.
func Search(ctx context.Context, q db.Querier, filter Filter, after int64, limit int) ([]Entry, error) {
	var keyHash []byte
	if address, err := email.Parse(filter.Text); err == nil {
		keyHash = hash(address)
	}
	rows, _ := q.Query(ctx, `
		SELECT id, email, reason, detail, created_at FROM suppressions
		WHERE ($1 = '' OR reason = $1) AND ($2::bigint = 0 OR id < $2)
		  AND ($3 = '' OR key_hash = $4 OR strpos(fold(email), fold($3)) > 0)
		ORDER BY id DESC LIMIT $5`, filter.Reason, after, filter.Text, keyHash, limit)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
	if err != nil {
		return nil, fmt.Errorf("search suppressions: %w", err)
	}
	return entries, nil
}

// Export writes the entries as CSV, without those of erased addresses. Its
// status column makes an import of the file keep these people out.
func Export(ctx context.Context, q db.Querier, by staff.Actor, w io.Writer, filter Filter) error {
	const batch = 5000
	if err := staff.Audit(ctx, q, by, staff.Exported, "audience.audit_suppressions", ""); err != nil {
		return err
	}
	out := spreadsheet.NewWriter(w)
	if err := out.Write("email", "status", "reason", "detail", "since"); err != nil {
		return err
	}
	for after := int64(0); ; {
		entries, err := Search(ctx, q, filter, after, batch)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if after = entry.ID; entry.Email == "" {
				continue
			}
			status := Unsubscribed
			if entry.Reason == Bounced {
				status = Bounced
			}
			since := entry.CreatedAt.UTC().Format(time.RFC3339)
			if err := out.Write(entry.Email, string(status), string(entry.Reason), entry.Detail, since); err != nil {
				return err
			}
		}
		if len(entries) < batch {
			return out.Flush()
		}
	}
}
