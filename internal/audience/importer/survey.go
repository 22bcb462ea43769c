package importer

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/writing/plaintext"
)

const (
	// MaxRows is how many rows one file can have.
	MaxRows = 5_000_000
	// FewValues is the most that a column can have for the preview to list them.
	FewValues = 20
	// batchBytes ends a batch early when its rows are very long.
	batchBytes = 4 << 20
)

// ColumnStats is what the rows hold in one column.
type ColumnStats struct {
	// Values are in the order of the file, or none if there are more than a few.
	Values []Value `json:"values,omitempty"`
	Notes  int64   `json:"notes,omitempty"` // remarks that read like an opt-out
	Note   string  `json:"note,omitempty"`  // the first of them

	hasMany bool
}

// Value is one of a column's few values.
type Value struct {
	Text string `json:"text"`
	Rows int64  `json:"rows"`
	// Status is what it means unless the admin says otherwise: empty if it says
	// nothing, or if it is Unknown and so rejects its rows.
	Status  contact.Status `json:"status,omitempty"`
	Unknown bool           `json:"unknown,omitempty"`
}

func (c *ColumnStats) add(s *statusReader, cell string) {
	if s.isNote(cell) {
		if _, chosen := s.Statuses[cell]; !chosen {
			if c.Notes++; c.Note == "" {
				c.Note = plaintext.Excerpt(cell, sampleLength)
			}
		}
	}
	if c.hasMany {
		return
	}
	if i := slices.IndexFunc(c.Values, func(v Value) bool { return v.Text == cell }); i >= 0 {
		c.Values[i].Rows++
		return
	}
	// Values that the admin gives a status are kept after the import, so addresses are not offered.
	if c.hasMany = len(c.Values) == FewValues || len(cell) > 2*sampleLength || strings.Contains(cell, "@"); c.hasMany {
		c.Values = nil
		return
	}
	said := s.reading(cell)
	c.Values = append(c.Values, Value{Text: cell, Rows: 1, Status: said.status, Unknown: said.unknown})
}

// survey is what all the rows of a file show. It takes constant memory.
type survey struct {
	readers     []*reader
	rows        int64
	names       []string // of the fields, in the order of the file
	fields      map[string]*field.Column
	columnStats [][]ColumnStats // by part and column
}

// surveyFile reads the whole file, and hands its rows to keep in batches.
func surveyFile(ctx context.Context, path string, plan Plan, charset spreadsheet.Charset, keep func(b batch, rowsSoFar int64) error) (*survey, error) {
	s := &survey{readers: plan.readers(), fields: map[string]*field.Column{}, columnStats: make([][]ColumnStats, len(plan))}
	err := plan.walk(ctx, path, charset, func(index int, t spreadsheet.Table) error {
		return s.readTable(t, index, keep)
	})
	switch {
	case err != nil:
		return nil, err
	case s.rows == 0:
		return nil, problem.Invalid("file", "import.no_rows")
	}
	return s, nil
}

// readTable surveys each batch while it reads the next.
func (s *survey) readTable(t spreadsheet.Table, index int, keep func(batch, int64) error) error {
	r := s.readers[index]
	s.columnStats[index] = make([]ColumnStats, len(r.Columns))
	for _, column := range r.Columns {
		if column.fillsField() {
			s.field(column.Field, cmp.Or(column.Header, column.Field))
		}
	}
	var surveying errgroup.Group
	surveying.SetLimit(1)
	err := r.eachBatch(t, func(rows []spreadsheet.Row) error {
		if s.rows += int64(len(rows)); s.rows > MaxRows {
			return problem.TooLarge("file", "import.too_many_rows", "Max", strconv.Itoa(MaxRows/1_000_000))
		}
		surveying.Go(func() (err error) {
			defer survive(&err)
			for _, row := range rows {
				s.add(r, s.columnStats[index], row)
			}
			return nil
		})
		return keep(batch{Part: index, Rows: rows}, s.rows)
	})
	return cmp.Or(surveying.Wait(), err)
}

// eachBatch gives use the rows of a table that are somebody's.
func (p Part) eachBatch(t spreadsheet.Table, use func([]spreadsheet.Row) error) error {
	var rows []spreadsheet.Row
	size := 0
	for row, err := range t.Rows() {
		if err != nil {
			return err
		}
		if !p.takes(row) {
			continue
		}
		if p.startsOptOuts(row) {
			return problem.Invalid("file", "import.second_table", "File", p.Name, "Line", strconv.Itoa(row.Line))
		}
		if rows, size = append(rows, row), size+rowBytes(row); len(rows) == contact.BatchSize || size > batchBytes {
			if err := use(rows); err != nil {
				return err
			}
			rows, size = make([]spreadsheet.Row, 0, len(rows)), 0
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return use(rows)
}

func (s *survey) add(r *reader, columnStats []ColumnStats, row spreadsheet.Row) {
	// A row of totals, or the column names again, would spoil the types.
	if !strings.Contains(row.Cell(r.column(Email)), "@") || r.isShifted(row) {
		return
	}
	for i, column := range r.Columns {
		columnStats[i].add(r.statusReaders[i], row.Cell(i))
		value := field.Value{Text: r.text(row, i), Meaning: row.Meaning(i)}
		if value.Text == "" {
			continue
		}
		if column.fillsField() {
			s.field(column.Field, "").AddValue(value)
		}
		switch column.Use {
		case ConsentDate:
			s.field(ConsentDates, column.Header).AddValue(value)
		case JSONFields:
			// What cannot be read rejects its row later.
			_ = readJSONFields(&contact.Profile{}, value.Text, func(name string, v field.Value) { s.field(name, name).AddValue(v) })
		default:
		}
	}
}

// field stops keeping new fields just past the limit, for contact.AddFields to refuse.
func (s *survey) field(name, heading string) *field.Column {
	values := s.fields[name]
	if values == nil {
		if values = (&field.Column{Heading: heading}); len(s.names) <= contact.MaxKnownFields+1 {
			s.names, s.fields[name] = append(s.names, name), values
		}
	}
	return values
}
