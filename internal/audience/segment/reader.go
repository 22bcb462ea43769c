package segment

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/field"
	"postlane/internal/audience/selection"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

// Reader is what writing a campaign's mail to one person needs.
type Reader struct {
	Email, FirstName, LastName string
	Language                   locale.Lang
	Fields                     map[string]string
	Meanings                   map[string]field.Meaning
	TrackingRefused            bool
	// Allowed is false for someone who is suppressed, or whom the campaign no
	// longer reaches through any list.
	Allowed     bool
	Suppression suppression.Reason
}

// Readers looks up a batch of a campaign's recipients just before sending, with
// one read of each one's row. A contact that has been deleted is missing from
// the result. Exclusions are settled at fan-out, and not looked at again.
func Readers(ctx context.Context, q db.Querier, audience Audience, ids []int64) (map[int64]Reader, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	included, err := audience.included(ctx, q)
	if err != nil {
		return nil, err
	}
	p := selection.Over(ids...)
	batch := "c.id = ANY (" + p.IDs(ids) + ")"
	allowed := "(c.status = 'subscribed' AND " + included.either(p, selection.SubscribedToAnyOf) + ")"
	if len(included.rules) > 0 {
		allowed = "c.id IN (SELECT c.id FROM contact_facts c WHERE " + batch + " AND " + allowed + ")"
	}
	sql := `
		SELECT c.id, c.email, c.first_name, c.last_name, c.language, nullif(c.fields, '{}'), nullif(c.meanings, '{}'),
		       c.tracking_refused, (` + allowed + `) IS TRUE, c.suppression
		FROM contacts c WHERE ` + batch
	readers := make(map[int64]Reader, len(ids))
	var id int64
	var r Reader
	rows, _ := q.Query(ctx, sql, p.Args...)
	_, err = pgx.ForEachRow(rows, []any{&id, &r.Email, &r.FirstName, &r.LastName, (*string)(&r.Language), &r.Fields, &r.Meanings,
		&r.TrackingRefused, &r.Allowed, (*string)(&r.Suppression)}, func() error {
		readers[id], r = r, Reader{}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look up readers: %w", err)
	}
	return readers, nil
}
