package importer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// Rejection is a row that was not stored.
type Rejection struct {
	Position int64 // among all the rows of the file
	Part     int   // in the plan
	Line     int
	Reason   *problem.Problem
	Cells    []string // none for a person who was erased
}

func reject(part int, row source, reason error) Rejection {
	why, _ := problem.As(reason)
	cells := append([]string{}, row.Cells...)
	for i := range cells {
		// A workbook may show no more of a date than "Mar-26".
		if meaning := row.Meaning(i); meaning.Type() == field.Date {
			cells[i] = string(meaning)
		}
	}
	return Rejection{Position: row.position, Part: part, Line: row.Line, Reason: why, Cells: cells}
}

func saveRejections(ctx context.Context, tx pgx.Tx, id int64, rejections []Rejection) error {
	if len(rejections) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"import_rejections"}, []string{"import_id", "position", "part", "line", "reason", "cells"},
		pgx.CopyFromSlice(len(rejections), func(i int) ([]any, error) {
			r := rejections[i]
			return []any{id, r.Position, r.Part, r.Line, r.Reason, r.Cells}, nil
		}))
	if err != nil {
		return fmt.Errorf("save the rejected rows: %w", err)
	}
	return nil
}

// Rejections returns up to limit rejected rows, from the one after a position.
func Rejections(ctx context.Context, q db.Querier, id, after int64, limit int) ([]Rejection, error) {
	rows, _ := q.Query(ctx, `
		SELECT position, part, line, reason, cells FROM import_rejections
		WHERE import_id = $1 AND position > $2 ORDER BY position LIMIT $3`, id, after, limit)
	rejections, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Rejection])
	if err != nil {
		return nil, fmt.Errorf("read the rejected rows of import %d: %w", id, err)
	}
	return rejections, nil
}

// WriteRejections writes the rejected rows as CSV, each with its line and
// reason, in a form that can be mended and imported again.
func (i Import) WriteRejections(ctx context.Context, q db.Querier, by staff.Actor, w io.Writer, lang locale.Lang) error {
	if err := staff.Audit(ctx, q, by, staff.Exported, "api.audit_rejected_rows", i.Name); err != nil {
		return err
	}
	layout := i.Plan.rejectionLayout()
	out := spreadsheet.NewWriter(w)
	if err := out.Write(layout.header...); err != nil {
		return err
	}
	for after := int64(0); ; {
		const pageSize = 500
		page, err := Rejections(ctx, q, i.ID, after, pageSize)
		if err != nil {
			return err
		}
		for _, rejection := range page {
			if err := out.Write(layout.cells(i, rejection, lang)...); err != nil {
				return err
			}
			after = rejection.Position
		}
		if len(page) < pageSize {
			return out.Flush()
		}
	}
}

// Two of the columns that the download adds.
const (
	fileHeader   = "import_file"
	statusHeader = "import_status"
)

// rejectionLayout lines up the columns of all parts by their headers.
type rejectionLayout struct {
	header []string
	places [][]int // for each part and column
	// hasStatus keeps a file of unsubscribed people from coming back as subscribers.
	hasStatus bool
}

func (p Plan) rejectionLayout() rejectionLayout {
	layout := rejectionLayout{header: []string{fileHeader, "import_line", "import_reason"}, places: make([][]int, len(p))}
	if layout.hasStatus = slices.ContainsFunc(p, func(part Part) bool { return part.Status != contact.Subscribed }); layout.hasStatus {
		layout.header = append(layout.header, statusHeader)
	}
	own := len(layout.header)
	for i, part := range p {
		for _, column := range part.Columns {
			header := cmp.Or(column.Header, column.Field)
			if column.Header == "" && column.Use != Field {
				header = string(column.Use)
			}
			place := own + slices.Index(layout.header[own:], header)
			if place < own || slices.Contains(layout.places[i], place) {
				place, layout.header = len(layout.header), append(layout.header, header)
			}
			layout.places[i] = append(layout.places[i], place)
		}
	}
	return layout
}

func (l rejectionLayout) cells(i Import, r Rejection, lang locale.Lang) []string {
	part, places := i.Plan[r.Part], l.places[r.Part]
	cells := make([]string, len(l.header))
	copy(cells, []string{cmp.Or(part.Name, i.Name), strconv.Itoa(r.Line), r.Reason.Text(lang)})
	if l.hasStatus {
		cells[3] = string(part.Status)
	}
	var surplus []string
	for column, cell := range r.Cells {
		if cell = spreadsheet.Unescape(cell); column < len(places) {
			cells[places[column]] = cell
		} else {
			surplus = append(surplus, cell)
		}
	}
	return slices.Concat(cells, surplus)
}
