package contact

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/field"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// MaxKnownFields limits the custom fields of all contacts together, since each
// is a column of an export.
const MaxKnownFields = 500

// Field is a custom field. Its Format reads the values that come one at a time.
type Field struct {
	Name string
	field.Format
	Slot int // Its place in each contact's keys and search text.
}

// FieldSet is the known custom fields, oldest first.
type FieldSet []Field

// Named returns the field of this name. One that does not exist reads as text.
func (fields FieldSet) Named(name string) (_ Field, exists bool) {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return fields[i], true
	}
	return Field{Name: name, Format: field.Format{Type: field.Text}}, false
}

// Fields returns the known custom fields.
func Fields(ctx context.Context, q db.Querier) (FieldSet, error) {
	rows, _ := q.Query(ctx, `SELECT name, type, spelling, slot FROM contact_fields ORDER BY id`)
	fields, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f Field, err error) {
		err = row.Scan(&f.Name, (*string)(&f.Type), (*string)(&f.Spelling), &f.Slot)
		f.Format = f.For(f.Name)
		return f, err
	})
	if err != nil {
		return nil, fmt.Errorf("read the custom fields: %w", err)
	}
	return fields, nil
}

// GetField returns the custom field of this name.
func GetField(ctx context.Context, q db.Querier, name string) (Field, error) {
	fields, err := Fields(ctx, q)
	if err != nil {
		return Field{}, err
	}
	f, exists := fields.Named(name)
	if !exists {
		return f, problem.NotFound("contact.field_not_found", "Name", Excerpt(name))
	}
	return f, nil
}

// FieldNames returns the names of the known custom fields, oldest first.
func FieldNames(ctx context.Context, q db.Querier) (names []string, err error) {
	fields, err := Fields(ctx, q)
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names, err
}

// AddFields makes custom fields known, in this order. One that exists keeps
// its type, and takes the spelling if it has none. Storing a contact makes its
// fields known by itself, in the order of the alphabet.
func AddFields(ctx context.Context, q db.Querier, fields ...Field) error {
	if len(fields) == 0 {
		return nil
	}
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		var batch pgx.Batch
		for _, f := range fields {
			batch.Queue(`
				WITH known AS (UPDATE contact_fields SET spelling = $3 WHERE name = $1 AND type = $2 AND spelling = '' AND $3 <> '')
				INSERT INTO contact_fields (name, type, spelling, slot)
				SELECT $1, $2, $3, min(free) FROM generate_series(1, (SELECT count(*) + 1 FROM contact_fields)) free
				WHERE free NOT IN (SELECT slot FROM contact_fields) ON CONFLICT (name) DO NOTHING`,
				f.Name, f.Type, f.Spelling)
		}
		var known int
		batch.Queue(`SELECT count(*) FROM contact_fields`).QueryRow(func(row pgx.Row) error { return row.Scan(&known) })
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return fmt.Errorf("add custom fields: %w", err)
		}
		if known > MaxKnownFields {
			return errTooManyFields()
		}
		return nil
	})
}

// CreateField adds a field that no contact has a value for yet.
func CreateField(ctx context.Context, q db.Querier, by staff.Actor, name string, t field.Type) error {
	f := Field{Name: name, Format: field.Format{Type: t}}
	if err := CheckFieldName(name); err != nil {
		return problem.InField("name", err)
	}
	if !f.IsValid() {
		return problem.Invalid("type", "contact.unknown_format")
	}
	if _, err := GetField(ctx, q, name); err == nil {
		return problem.InField("name", problem.Conflict("contact.field_exists", "Name", name))
	}
	if err := AddFields(ctx, q, f); err != nil {
		return problem.InField("name", err)
	}
	return staff.Audit(ctx, q, by, staff.Created, "audience.audit_field", name)
}

func errTooManyFields() error {
	return problem.Invalid("fields", "contact.too_many_fields", "Max", strconv.Itoa(MaxKnownFields))
}

// FieldCount is a field with the number of its values, and of those that do not fit its type.
type FieldCount struct {
	Field
	Values, Misfits int64
}

// CountValues returns the counts that a trigger keeps for the fields.
func CountValues(ctx context.Context, q db.Querier, fields ...Field) ([]FieldCount, error) {
	counts := make([]FieldCount, len(fields))
	for i, f := range fields {
		counts[i].Field = f
	}
	var slot int
	var readAs field.Type
	var contacts int64
	rows, _ := q.Query(ctx, `SELECT slot, type, contacts FROM field_counts`)
	_, err := pgx.ForEachRow(rows, []any{&slot, &readAs, &contacts}, func() error {
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.Slot == slot }); i >= 0 {
			counts[i].Values += contacts
			if t := fields[i].Type; t != field.Text && t != readAs {
				counts[i].Misfits += contacts
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count the fields' values: %w", err)
	}
	return counts, nil
}
