package importer

import (
	"slices"
	"strings"

	"postlane/internal/platform/email"
	"postlane/internal/platform/spreadsheet"
)

// parseAddress reads a cell such as "Ana Lee <ana@example.org>".
func parseAddress(cell string) (name string, address email.Address, err error) {
	cell, _, _ = strings.Cut(cell, " ::: ") // Google Contacts joins one person's addresses.
	cell = strings.TrimRight(cell, ",;")
	if len(cell) > 1 && cell[0] == '\'' && cell[len(cell)-1] == '\'' { // as in Outlook's To field
		cell = cell[1 : len(cell)-1]
	}
	return email.ParseNamed(spreadsheet.Unescape(cell))
}

func isAddress(cell string) bool {
	if !strings.Contains(cell, "@") {
		return false
	}
	_, _, err := parseAddress(cell)
	return err == nil
}

func holdsAddress(row spreadsheet.Row) bool { return slices.ContainsFunc(row.Cells, isAddress) }

// splitHeader finds the row of column names among a table's first rows, below
// any title, and returns it with the rows that follow. The header is the zero
// Row if there is none.
func splitHeader(rows []spreadsheet.Row) (header spreadsheet.Row, data []spreadsheet.Row) {
	found, emailColumn := -1, -1
	for i, row := range rows {
		if found >= 0 && isAddress(row.Cell(emailColumn)) {
			return rows[found], rows[found+1:]
		}
		column := slices.IndexFunc(row.Cells, func(cell string) bool { return headerUses[fold(cell)] == Email })
		if column >= 0 && !holdsAddress(row) {
			found, emailColumn = i, column
		}
	}
	// A word such as "Email" with no address below it may be somebody's value.
	if header, data = splitUnknownHeader(rows); found < 0 || header.Line > 0 && header.Line < rows[found].Line {
		return header, data
	}
	return rows[found], rows[found+1:]
}

// titles returns the rows above the column names, or else above the first address.
func titles(rows []spreadsheet.Row, header spreadsheet.Row) []spreadsheet.Row {
	end := slices.IndexFunc(rows, func(row spreadsheet.Row) bool { return row.Line == header.Line || holdsAddress(row) })
	return rows[:max(end, 0)]
}

// splitUnknownHeader goes by where the addresses start.
func splitUnknownHeader(rows []spreadsheet.Row) (header spreadsheet.Row, data []spreadsheet.Row) {
	column := busiestAddressColumn(rows)
	if column < 0 {
		return spreadsheet.Row{}, rows
	}
	first := slices.IndexFunc(rows, func(row spreadsheet.Row) bool { return strings.Contains(row.Cell(column), "@") })
	// The topmost row that is as wide as the data: those below it are
	// contacts whose address is wrong, and those above it are titles.
	for i, row := range rows[:first] {
		if row.Cell(column) != "" && len(row.Cells) >= len(rows[first].Cells) && !slices.Contains(row.Cells[1:], "") {
			if named := slices.IndexFunc(rows[i:first], hasKnownName); named > 0 {
				i += named
			}
			return rows[i], rows[i+1:]
		}
	}
	if named := slices.IndexFunc(rows[:first], hasKnownName); named >= 0 {
		return rows[named], rows[named+1:]
	}
	return spreadsheet.Row{}, rows
}

func hasKnownName(row spreadsheet.Row) bool {
	return len(row.Cells) > 1 && slices.ContainsFunc(row.Cells, func(cell string) bool { return headerUses[fold(cell)] != "" })
}

// busiestAddressColumn returns -1 if no cell is an address.
func busiestAddressColumn(rows []spreadsheet.Row) int {
	counts, busiest := map[int]int{}, -1
	for _, row := range rows {
		for column, cell := range row.Cells {
			if isAddress(cell) {
				if counts[column]++; counts[column] > counts[busiest] {
					busiest = column
				}
			}
		}
	}
	return busiest
}
