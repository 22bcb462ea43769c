package importer

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

const (
	// sampleRows are the first rows of a table, from which its plan is made.
	sampleRows  = 200
	sampleBytes = 1 << 20
	// sampleLength is how many letters of a value the preview shows.
	sampleLength = 60
	// MaxTables is how many files or sheets with addresses an upload can hold.
	MaxTables = 50
)

// makePlan gives an import its first plan. A preview asks about any table whose
// status rests on a label.
func (i *Import) makePlan(ctx context.Context, q db.Querier, file string) (err error) {
	if i.Plan, err = matchColumns(ctx, file, i.Name, i.Choices.Charset); err != nil {
		return err
	}
	known, err := contact.FieldNames(ctx, q)
	if err != nil {
		return err
	}
	for p, part := range i.Plan {
		if part.Label != "" && i.Status == Previewing {
			i.Plan[p].Status = unclear
		}
		part.fillKnownFields(known)
	}
	return i.inherit(ctx, q)
}

// fillKnownFields lets each column that is named like a custom field fill it.
// In our own export it does nothing else, even if it is called "unsubscribed".
func (p Part) fillKnownFields(known []string) {
	for c, column := range p.Columns {
		isTaken := slices.ContainsFunc(p.Columns, func(other Column) bool { return other.fillsField() && other.Field == column.Field })
		switch {
		case isTaken || column.Field != contact.FieldName(column.Header) || !slices.Contains(known, column.Field):
		case p.Own:
			p.Columns[c].Use = Field
		default:
			p.Columns[c].AlsoField = column.Use != Email && column.Use != Ignore && column.Use != JSONFields
		}
	}
}

// matchColumns makes a plan from the first rows of a file, which its owner calls name.
func matchColumns(ctx context.Context, file, name string, charset spreadsheet.Charset) (Plan, error) {
	if strings.HasPrefix(name, ByAPI) {
		name = ""
	}
	var plan Plan
	position := -1
	err := spreadsheet.Walk(ctx, file, charset, func(t spreadsheet.Table) error {
		position++
		if isActivityLog(t.Name) || t.Hidden && !mayNameOptOuts(path.Base(t.Name)) {
			return nil
		}
		rows, err := firstRows(t)
		if err != nil {
			return err
		}
		if part, holdsContacts := planPart(t, name, rows); holdsContacts {
			part.Table = position
			plan = append(plan, part)
		}
		if len(plan) > MaxTables {
			return problem.TooLarge("file", "import.too_many_tables", "Max", strconv.Itoa(MaxTables))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(plan) == 0 {
		return nil, problem.Invalid("file", "import.no_addresses", "Rows", strconv.Itoa(sampleRows))
	}
	// A mailer's other files, such as reports, also name people who have left since.
	if plan.Origin().IsMailer() {
		for i, part := range plan {
			plan[i].Skip = part.Origin == "" && part.Status == contact.Subscribed
		}
	}
	return plan, nil
}

// isActivityLog recognises the files in which Substack and Mailchimp note who
// got or opened each mail.
func isActivityLog(name string) bool {
	return strings.HasSuffix(name, ".delivers.csv") || strings.HasSuffix(name, ".opens.csv") ||
		strings.Contains("/"+name, "/granular_activity/") || strings.Contains("/"+name, "/aggregate_activity/")
}

func firstRows(t spreadsheet.Table) (rows []spreadsheet.Row, err error) {
	size := 0
	for row, err := range t.Rows() {
		if err != nil {
			return nil, err
		}
		rows, size = append(rows, row), size+rowBytes(row)
		if len(rows) == sampleRows || size > sampleBytes {
			break
		}
	}
	return rows, nil
}

// rowBytes is about what a row takes in memory.
func rowBytes(row spreadsheet.Row) (size int) {
	const stringHeader = 16
	for _, cell := range row.Cells {
		size += stringHeader + len(cell)
	}
	return size
}
