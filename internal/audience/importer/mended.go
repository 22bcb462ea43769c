package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/writing/plaintext"
)

// inherit reads a mended download of rejected rows as their own import did. It
// finds that import by the file that the rows name, and by their column of addresses.
func (i *Import) inherit(ctx context.Context, q db.Querier) error {
	mended := &i.Plan[0]
	fileColumn := slices.IndexFunc(mended.Columns, func(c Column) bool { return c.Header == fileHeader })
	if fileColumn < 0 {
		return nil
	}
	const candidates = 200
	rows, _ := q.Query(ctx, selectImports+`WHERE rejected > 0 ORDER BY i.id DESC LIMIT $1`, candidates)
	earlier, err := pgx.CollectRows(rows, scanImport)
	if err != nil {
		return fmt.Errorf("look for the import of rejected rows: %w", err)
	}
	for _, source := range earlier {
		layout := source.Plan.rejectionLayout()
		for p, part := range source.Plan {
			isNamed := slices.Contains(mended.Columns[fileColumn].Samples, plaintext.Excerpt(cmp.Or(part.Name, source.Name), sampleLength))
			if part.Skip || !isNamed {
				continue
			}
			addresses := layout.header[layout.places[p][part.column(Email)]]
			if slices.ContainsFunc(mended.Columns, func(c Column) bool { return c.Header == addresses }) {
				mended.inherit(source.Plan, p, layout)
				i.Choices.Formats = source.Choices.Formats
				return nil
			}
		}
	}
	return nil
}

// inherit takes each column from the part that the rows name, or else from any.
func (p *Part) inherit(plan Plan, named int, layout rejectionLayout) {
	p.Origin, p.Own, p.Confirms, p.Status, p.Label = plan[named].Origin, plan[named].Own, plan[named].Confirms, contact.Subscribed, ""
	for c := range p.Columns {
		column := &p.Columns[c]
		if column.Header == statusHeader {
			// "Subscribed" was the table's default there, and confirmed nobody.
			column.Statuses = map[string]contact.Status{string(contact.Subscribed): ""}
			column.Everywhere = slices.ContainsFunc(plan, func(part Part) bool { return part.verdict().suppress != "" })
			continue
		}
		place, found := slices.Index(layout.header, column.Header), false
		for from, part := range plan {
			if at := slices.Index(layout.places[from], place); at >= 0 && !part.Skip && (!found || from == named) {
				header, samples := column.Header, column.Samples
				*column, found = part.Columns[at], true
				column.Header, column.Samples = header, samples
			}
		}
		if column.Use.isSingle() && p.column(column.Use) < c && !found {
			column.Use = Field
		}
	}
}
