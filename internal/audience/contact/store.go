package contact

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

// edit is a contact that is being changed, or made if its ID is 0.
type edit struct {
	Contact
	before    Contact
	consentAt time.Time // when a file says that the person consented
	// restated are the lists on which the edit asks for the status that the contact has already: see say.
	restated    []int64
	suppressing bool // a row of an import asks to suppress the address
	// brandLists are those of the brand that enrol adds to. Nil stands for all.
	brandLists []int64
}

// editing starts without Meanings, so that none outlives its value: see understand.
func editing(c Contact) *edit {
	e := &edit{Contact: c, before: c}
	e.Fields, e.Meanings, e.Tags = maps.Clone(c.Fields), nil, slices.Clone(c.Tags)
	return e
}

// dateConsent keeps the earliest time at which the contact is known to have subscribed.
func (e *edit) dateConsent(now time.Time) {
	if len(e.subscribed) > 0 && e.ConsentedAt.IsZero() {
		e.ConsentedAt = now
	}
	if !e.consentAt.IsZero() && e.consentAt.Before(e.ConsentedAt) {
		e.ConsentedAt = e.consentAt
	}
}

func (e *edit) changed() bool {
	return e.Email != e.before.Email || !e.sameProfile(e.before.Profile) ||
		!slices.Equal(e.subscribed, e.before.subscribed) ||
		!slices.Equal(e.unconfirmed, e.before.unconfirmed) ||
		!slices.Equal(e.unsubscribed, e.before.unsubscribed)
}

// changeOne lets change edit one contact, and returns the contact as stored.
func changeOne(ctx context.Context, q db.Querier, id int64, consent history.Cause, change func(pgx.Tx, *edit) error) (stored Contact, err error) {
	err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		c, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		e := editing(c)
		if err := change(tx, e); err != nil {
			return err
		}
		stored, err = storeOne(ctx, tx, consent, e)
		return err
	})
	return stored, err
}

func storeOne(ctx context.Context, tx pgx.Tx, consent history.Cause, e *edit) (Contact, error) {
	if _, err := store(ctx, tx, consent, []*edit{e}); err != nil {
		return Contact{}, err
	}
	return Get(ctx, tx, e.ID)
}

// store writes the edits that change something, with all that follows from
// them, and returns their number. New contacts get their ID.
func store(ctx context.Context, tx pgx.Tx, consent history.Cause, edits []*edit) (int, error) {
	if err := understand(ctx, tx, consent.Source, edits); err != nil {
		return 0, err
	}
	var made, changed []*edit
	now := time.Now()
	for _, e := range edits {
		e.dateConsent(now)
		switch {
		case e.ID == 0:
			made = append(made, e)
		case e.changed() || !maps.Equal(e.Meanings, e.before.Meanings) || !e.ConsentedAt.Equal(e.before.ConsentedAt):
			changed = append(changed, e)
		}
	}
	if err := insert(ctx, tx, made); err != nil {
		return 0, fmt.Errorf("add contacts: %w", err)
	}
	if err := update(ctx, tx, changed); err != nil {
		return 0, fmt.Errorf("update contacts: %w", err)
	}
	stored := slices.Concat(made, changed)
	if err := rememberTags(ctx, tx, stored); err != nil {
		return 0, err
	}
	if err := noteHolders(ctx, tx, stored); err != nil {
		return 0, err
	}
	return len(stored), recordEvents(ctx, tx, consent, edits)
}

// insert copies straight into the table, which is quicker than an upsert. No
// key can conflict, since the caller looked them up under the lock.
func insert(ctx context.Context, tx pgx.Tx, edits []*edit) error {
	if len(edits) == 0 {
		return nil
	}
	var ids []int64
	err := tx.QueryRow(ctx, `SELECT ARRAY(SELECT nextval('contacts_id_seq') FROM generate_series(1, $1))`, len(edits)).Scan(&ids)
	if err != nil {
		return err
	}
	columns := []string{"id", "email", "email_key", "first_name", "last_name", "language", "tracking_refused",
		"suppression", "consented_at", "fields", "meanings", "tags", "subscribed", "unconfirmed", "unsubscribed"}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"contacts"}, columns, pgx.CopyFromSlice(len(edits), func(i int) ([]any, error) {
		edits[i].ID = ids[i]
		r := edits[i].row()
		return []any{r.ID, r.Email, r.Key, r.FirstName, r.LastName, string(r.Language), r.TrackingRefused,
			string(r.Suppression), r.ConsentedAt, r.Fields, r.Meanings,
			array(r.Tags), array(r.Subscribed), array(r.Unconfirmed), array(r.Unsubscribed)}, nil
	}))
	return err
}

// update sends its rows as JSON, since an array cannot hold arrays of
// different lengths.
func update(ctx context.Context, tx pgx.Tx, edits []*edit) error {
	if len(edits) == 0 {
		return nil
	}
	rows := make([]row, len(edits))
	for i, e := range edits {
		rows[i] = e.row()
	}
	_, err := tx.Exec(ctx, `
		UPDATE contacts c
		SET (email, email_key, first_name, last_name, language, tracking_refused,
		     suppression, consented_at, fields, meanings, tags, subscribed, unconfirmed, unsubscribed)
		  = (r.email, r.email_key, r.first_name, r.last_name, r.language, r.tracking_refused,
		     r.suppression, r.consented_at, r.fields, r.meanings, r.tags, r.subscribed, r.unconfirmed, r.unsubscribed)
		FROM jsonb_populate_recordset(NULL::contacts, $1) r WHERE c.id = r.id`, rows)
	return err
}

// row is a contact as its table takes it: with no nil, which would be NULL.
type row struct {
	ID              int64                    `json:"id"`
	Email           string                   `json:"email"`
	Key             string                   `json:"email_key"`
	FirstName       string                   `json:"first_name"`
	LastName        string                   `json:"last_name"`
	Language        locale.Lang              `json:"language"`
	TrackingRefused bool                     `json:"tracking_refused"`
	Suppression     suppression.Reason       `json:"suppression"`
	ConsentedAt     pgtype.Timestamptz       `json:"consented_at"`
	Fields          map[string]string        `json:"fields"`
	Meanings        map[string]field.Meaning `json:"meanings"`
	Tags            []string                 `json:"tags"`
	Subscribed      []int64                  `json:"subscribed"`
	Unconfirmed     []int64                  `json:"unconfirmed"`
	Unsubscribed    []int64                  `json:"unsubscribed"`
}

func (c Contact) row() row {
	if c.Fields == nil {
		c.Fields = map[string]string{}
	}
	if c.Meanings == nil {
		c.Meanings = map[string]field.Meaning{}
	}
	consentedAt := pgtype.Timestamptz{Time: c.ConsentedAt, Valid: !c.ConsentedAt.IsZero()}
	return row{c.ID, c.Email, c.key, c.FirstName, c.LastName, c.Language, c.TrackingRefused, c.Suppression,
		consentedAt, c.Fields, c.Meanings, orEmpty(c.Tags), orEmpty(c.subscribed), orEmpty(c.unconfirmed), orEmpty(c.unsubscribed)}
}

func orEmpty[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}

// array spares pgx the search for an encoder, which it repeats for each slice.
func array[T any](values []T) pgtype.FlatArray[T] { return values }
