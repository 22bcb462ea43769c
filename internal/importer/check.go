package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"postlane/internal/contact"
	"postlane/internal/field"
	"postlane/internal/problem"
	"postlane/internal/table"
)

// MaxRows is how many rows one file can have.
const MaxRows = 5_000_000

// batchBytes ends a batch early when its rows are very long.
const batchBytes = 4 << 20

// checker reads the whole file before anybody is stored.
type checker struct {
	*run
	batches *spool
	rows    int64
	fields  []string // in the order of the file
}

// check reads the file into batches, and makes its custom fields known.
func (r *run) check(ctx context.Context, path string, batches *spool) (err error) {
	if r.Plan == nil {
		if r.Plan, err = makePlan(path, r.Name); err != nil {
			return err
		}
		if err := r.Plan.check(); err != nil {
			return err
		}
		if _, err := r.db.Exec(ctx, `UPDATE imports SET plan = $2 WHERE id = $1`, r.ID, r.Plan.withoutSamples()); err != nil {
			return fmt.Errorf("save the plan: %w", err)
		}
	}
	c := &checker{run: r, batches: batches}
	err = r.Plan.walk(path, func(index int, t table.Table) error { return c.readTable(ctx, t, index) })
	if err != nil {
		return err
	}
	if c.rows == 0 {
		return problem.Invalid("file", "import.no_rows")
	}
	fields := make([]contact.Field, len(c.fields))
	for i, name := range c.fields {
		fields[i].Name, fields[i].Type = name, field.Text
	}
	return contact.AddFields(ctx, r.db, fields...)
}

func (c *checker) readTable(ctx context.Context, t table.Table, index int) error {
	part := c.Plan[index]
	for _, column := range part.Columns {
		if column.Use == Field {
			c.noteField(column.Field)
		}
	}
	hasJSON := part.column(JSONFields) >= 0
	next, size := batch{Part: index}, 0
	for row, err := range t.Rows() {
		if err != nil {
			return err
		}
		if !part.takes(row) {
			continue
		}
		if part.startsOptOuts(row) {
			return problem.Invalid("file", "import.second_table", "File", part.Name, "Line", strconv.Itoa(row.Line))
		}
		if hasJSON {
			person, _ := part.convert(row) // A rejected row has no fields.
			c.noteField(slices.Sorted(maps.Keys(person.Fields))...)
		}
		next.Rows, size = append(next.Rows, row), size+rowBytes(row)
		if len(next.Rows) == contact.BatchSize || size > batchBytes {
			if err := c.keep(ctx, next); err != nil {
				return err
			}
			next.Rows, size = next.Rows[:0], 0
		}
	}
	return c.keep(ctx, next)
}

// noteField stops one past the limit, for AddFields to refuse.
func (c *checker) noteField(names ...string) {
	for _, name := range names {
		if len(c.fields) <= contact.MaxKnownFields && !slices.Contains(c.fields, name) {
			c.fields = append(c.fields, name)
		}
	}
}

func (c *checker) keep(ctx context.Context, b batch) error {
	if len(b.Rows) == 0 {
		return nil
	}
	if c.rows += int64(len(b.Rows)); c.rows > MaxRows {
		return problem.TooLarge("file", "import.too_many_rows", "Max", strconv.Itoa(MaxRows/1_000_000))
	}
	tag, err := c.db.Exec(ctx, `
		UPDATE imports SET total_rows = greatest(total_rows, $2), leased_until = $3 WHERE id = $1 AND status = 'running'`,
		c.ID, c.rows, time.Now().Add(lease))
	if err != nil {
		return fmt.Errorf("record progress: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return errTakenOver
	}
	return c.batches.add(b)
}
