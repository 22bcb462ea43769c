package spreadsheet

import (
	"context"
	"io"
	"path"
	"slices"

	"github.com/xuri/excelize/v2"
	"golang.org/x/sync/errgroup"
)

const sheetPrefix = "xl/worksheets/sheet"

// walkWorkbook visits the sheets of an XLSX file. name is the
// workbook's path in an archive, if it came in one.
func walkWorkbook(ctx context.Context, file, name string, visit func(Table) error) error {
	archive, err := openArchive(file, name)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := makeRoom(ctx, archive, name); err != nil {
		return err
	}
	parts, err := sheetParts(archive)
	if err != nil {
		return damaged(name)
	}
	book, err := excelize.OpenFile(file, excelize.Options{
		UnzipSizeLimit:    MaxUnpackedBytes,
		UnzipXMLSizeLimit: streamedAbove,
		// Excel shows a plain date in the order of the viewer's country; ISO 8601 reads one way only.
		// Without a language code, excelize searches its languages for every date.
		ShortDatePattern: "[$-409]yyyy-mm-dd",
	})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return damaged(name)
	}
	values := newValueReader(book)
	for _, sheet := range book.GetSheetList() {
		visible, err := book.GetSheetVisible(sheet)
		t := Table{Name: path.Join(name, Clean(sheet)), Hidden: err != nil || !visible}
		t.read = func(keep func(Row) bool) error {
			content, err := archive.Open(parts[sheet])
			if err != nil {
				return damaged(t.Name)
			}
			defer content.Close()
			return t.readSheet(book, sheet, values, content, keep)
		}
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

// readSheet takes cells as the sheet shows them, so a postcode keeps its
// leading zero, and their meanings from the values that content stores.
func (t Table) readSheet(book *excelize.File, sheet string, values valueReader, content io.Reader, keep func(Row) bool) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return damaged(t.Name)
	}
	defer rows.Close()
	const rowsAhead = 256
	storedRows := make(chan storedRow, rowsAhead)
	ctx, stop := context.WithCancel(context.Background())
	var reading errgroup.Group
	reading.Go(func() error {
		defer close(storedRows)
		return values.read(ctx, content, storedRows)
	})
	defer func() {
		stop()
		_ = reading.Wait()
	}()
	stored, more := storedRow{}, true
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return damaged(t.Name)
		}
		for more && stored.line < line {
			stored, more = <-storedRows
		}
		row := newRow(line, cells)
		if stored.line == line {
			row.Meanings = stored.meanings
		}
		switch {
		case len(row.Cells) > MaxColumns:
			return tooManyColumns(t.Name, line)
		case slices.ContainsFunc(row.Cells, func(cell string) bool { return len(cell) > MaxCellBytes }):
			return cellTooLong(t.Name, line)
		case len(row.Cells) > 0 && !keep(row):
			return nil
		}
	}
	for more {
		_, more = <-storedRows
	}
	if rows.Error() != nil || reading.Wait() != nil {
		return damaged(t.Name)
	}
	return nil
}
