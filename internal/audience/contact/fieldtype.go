package contact

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/field"
	"postlane/internal/audience/suppression"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Example is one contact's value of a field.
type Example struct {
	ContactID int64
	Email     string
	field.Value
	IsDoubtful bool // It has two readings.
}

// shownExamples is how many a TypePreview has of each kind: values that fit,
// that have two readings, and that have none.
const shownExamples = 4

// TypePreview is what a field's stored values would be in another format.
type TypePreview struct {
	field.Finding
	Examples []Example // with their new meaning
	TwoWays  string    // a value that has two readings, if there is one

	respell bool // Someone chose the spelling, so it also applies to values that have a meaning.
}

// PreviewFieldFormat reads all of a field's values as the format says. Without
// a spelling it takes the one that the values show.
func PreviewFieldFormat(ctx context.Context, q db.Querier, name string, format field.Format) (TypePreview, error) {
	if !format.IsValid() {
		return TypePreview{}, problem.Invalid("type", "contact.unknown_format")
	}
	preview, column := TypePreview{respell: format.Spelling != ""}, field.Column{Heading: name}
	preview.Format = format
	examples := map[int][]Example{} // by their number of readings
	err := eachValue(ctx, q, name, 0, math.MaxInt64, func(e Example) {
		if !preview.keeps(e.Value) {
			e.Meaning = field.Misfit
		}
		column.AddValue(e.Value)
		if readings := format.Type.Readings(e.Text); len(examples[readings]) < shownExamples {
			e.IsDoubtful = readings > 1
			examples[readings] = append(examples[readings], e)
		}
	})
	if preview.Finding = column.As(format.Type); preview.respell {
		preview.Format, preview.Choices, preview.Doubtful = format, nil, 0
	}
	preview.Format = preview.For(name)
	preview.Examples = slices.Concat(examples[2], examples[1], examples[0])
	for i, e := range preview.Examples {
		preview.Examples[i].Meaning = preview.meaning(e.Value)
	}
	if len(examples[2]) > 0 {
		preview.TwoWays = examples[2][0].Text
	}
	return preview, err
}

// keeps reports whether a value's meaning stays. A workbook's cell may have had
// more digits than it showed, so a new spelling changes only what it decides.
func (p TypePreview) keeps(v field.Value) bool {
	return v.Meaning.Type() == p.Type && (!p.respell || p.Type.Readings(v.Text) < 2)
}

func (p TypePreview) meaning(v field.Value) field.Meaning {
	if p.keeps(v) {
		return v.Meaning
	}
	return p.Read(v.Text)
}

// eachValue reads a field's values, for the contacts with ids from first to last.
func eachValue(ctx context.Context, q db.Querier, name string, first, last int64, use func(Example)) error {
	var e Example
	rows, _ := q.Query(ctx, `
		SELECT id, email, fields ->> $1, coalesce(meanings ->> $1, '') FROM contacts
		WHERE id BETWEEN $2 AND $3 AND fields ? $1`, name, first, last)
	_, err := pgx.ForEachRow(rows, []any{&e.ContactID, &e.Email, &e.Text, (*string)(&e.Meaning)}, func() error {
		use(e)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the values of a field: %w", err)
	}
	return nil
}

// Apply gives the field the previewed format, if check passes under the lock, and
// reads its stored values again.
func (p TypePreview) Apply(ctx context.Context, q db.Querier, name string, check func(pgx.Tx) error) error {
	setFormat := func(tx pgx.Tx) error {
		if err := check(tx); err != nil {
			return err
		}
		if err := AddFields(ctx, tx, Field{Name: name, Format: p.Format}); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `
			UPDATE contact_fields SET type = $2, spelling = CASE WHEN type = $2 AND NOT $4 THEN spelling ELSE $3 END
			WHERE name = $1`, name, p.Type, p.Spelling, p.respell)
		return err
	}
	return task.Run(ctx, q, &rereadTask{Name: name, Format: p.Format, Respell: p.respell},
		func(tx pgx.Tx) error { return suppression.Exclusively(ctx, tx, setFormat) })
}

// rereadTask gives a field's stored values their meanings in a new format.
type rereadTask struct {
	Name    string
	Format  field.Format
	Respell bool
}

func (*rereadTask) Kind() string { return "reread" }

func (t *rereadTask) Do(ctx context.Context, q db.Querier, _ task.Save) error {
	p := TypePreview{Finding: field.Finding{Format: t.Format.For(t.Name)}, respell: t.Respell}
	f, err := GetField(ctx, q, t.Name)
	if err != nil {
		return err
	}
	counts, err := CountValues(ctx, q, f)
	if err != nil || counts[0].Values == 0 {
		return err
	}
	return eachRange(ctx, q, func(tx pgx.Tx, first, last int64) error { return p.reread(ctx, tx, t.Name, first, last) })
}

func (p TypePreview) reread(ctx context.Context, tx pgx.Tx, name string, first, last int64) error {
	var ids []int64
	var meanings []string
	err := eachValue(ctx, tx, name, first, last, func(e Example) {
		ids, meanings = append(ids, e.ContactID), append(meanings, string(p.meaning(e.Value)))
	})
	if err != nil {
		return err
	}
	// The last condition stops this change if a later one has overtaken it.
	_, err = tx.Exec(ctx, `
		UPDATE contacts c SET meanings = CASE WHEN $2 = 'text' THEN c.meanings - $1 ELSE c.meanings || jsonb_build_object($1, meaning) END
		FROM unnest($3::bigint[], $4::text[]) AS reading (id, meaning)
		WHERE c.id = reading.id AND c.id BETWEEN $5 AND $6
		  AND c.meanings ->> $1::text IS DISTINCT FROM CASE WHEN $2 <> 'text' THEN meaning END
		  AND EXISTS (SELECT FROM contact_fields WHERE name = $1 AND type = $2 AND (spelling = $7 OR NOT $8))`,
		name, p.Type, ids, meanings, first, last, p.Spelling, p.respell)
	if err != nil {
		return fmt.Errorf("store a field's meanings: %w", err)
	}
	return nil
}
