package contact

import (
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/selection"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/spreadsheet"
)

// Export writes the contacts that a filter takes as CSV, oldest first, in flat
// memory. The columns are email, first_name, last_name and status, then those
// of the custom fields, tags, language and tracking_refused that some contact
// in the file has. It writes nothing before it has checked the filter.
func Export(ctx context.Context, q db.Querier, by staff.Actor, w io.Writer, filter Filter) error {
	noun, name := "audience.audit_contacts", ""
	if filter.ListID != 0 {
		list, err := GetList(ctx, q, filter.ListID)
		if err != nil {
			return err
		}
		noun, name = "audience.audit_list", list.Name
	}
	s, err := filter.selection(ctx, q)
	if err != nil {
		return err
	}
	if err := staff.Audit(ctx, q, by, staff.Exported, noun, name); err != nil {
		return err
	}
	columns, err := exportColumns(ctx, q, s)
	if err != nil {
		return err
	}
	out := spreadsheet.NewWriter(w)
	if err := out.Write(columns...); err != nil {
		return err
	}
	cells := make([]string, len(columns))
	err = eachBatch(ctx, q, s, 0, func(batch []Contact) error {
		for _, c := range batch {
			for i, column := range columns {
				cells[i] = c.cell(column, filter.ListID)
			}
			if err := out.Write(cells...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func exportColumns(ctx context.Context, q db.Querier, s selection.Set) ([]string, error) {
	fields, err := Fields(ctx, q)
	if err != nil {
		return nil, err
	}
	var optional []string
	for _, f := range fields {
		optional = append(optional, f.Name)
	}
	optional = append(optional, "tags", "language", "tracking_refused")
	build := func(from string, p *selection.Query) string {
		var tests []string
		for _, f := range fields {
			tests = append(tests, f.KeySQL(p)+" IS NOT NULL")
		}
		tests = append(tests, "c.tags IS NOT NULL", "c.language <> ''", "c.tracking_refused")
		return "SELECT ARRAY[bool_or(" + strings.Join(tests, ") IS TRUE, bool_or(") + ") IS TRUE] " + from
	}
	s.From = selection.FactsTable
	columns := []string{"email", "first_name", "last_name", "status"}
	read := func(rows pgx.Rows) error {
		used, err := pgx.CollectOneRow(rows, pgx.RowTo[[]bool])
		for i, isUsed := range used {
			if isUsed {
				columns = append(columns, optional[i])
			}
		}
		return err
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error { return s.Scan(ctx, tx, build, read) }) // It must miss no contact.
	return columns, err
}

// cell relies on CheckFieldName, which keeps custom fields off the other names.
func (c *Contact) cell(column string, listID int64) string {
	switch column {
	case "email":
		return c.Email
	case "first_name":
		return c.FirstName
	case "last_name":
		return c.LastName
	case "status":
		return c.exportedStatus(listID)
	case "tags":
		return strings.Join(c.Tags, ", ")
	case "language":
		return string(c.Language)
	case "tracking_refused":
		return strconv.FormatBool(c.TrackingRefused)
	}
	return c.Fields[column]
}

// exportedStatus tells a block by staff from an opt-out, or importing the file
// would record one that the person never made.
func (c *Contact) exportedStatus(listID int64) string {
	hasLeft := c.saidOn(listID) == Unsubscribed || listID == 0 && c.leftEverything()
	switch {
	case c.Suppression == suppression.Manual && !hasLeft:
		return "blocked"
	case listID != 0:
		return string(c.StatusOn(listID))
	}
	return string(c.Status)
}
