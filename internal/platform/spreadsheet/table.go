// Package spreadsheet reads rows of cells from the files in which people keep
// contacts: delimited text, pasted addresses, XLSX workbooks, and ZIP archives
// of those. It streams the rows. What the cells mean is the importer's business.
// It also writes CSV files that are safe to open.
package spreadsheet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"postlane/internal/audience/field"
	"postlane/internal/platform/problem"
)

// The limits of one file.
const (
	MaxFileBytes     = 250 << 20
	MaxUnpackedBytes = 1024 << 20
	MaxColumns       = 500
	MaxCellBytes     = 64 << 10
)

// Row is a row with at least one value. Its cells are trimmed and in Unicode
// form NFC, and hold no control character other than a line feed or a tab.
type Row struct {
	// Line is where the row starts, as an editor or a spreadsheet counts.
	Line  int
	Cells []string // without the empty ones at the end
	Width int      // with them
	// Meanings are the values that a workbook stores behind its numbers, dates
	// and booleans, by column. Text has none.
	Meanings []field.Meaning
}

// Meaning returns the value that a workbook stores in a column, or field.Misfit.
func (r Row) Meaning(column int) field.Meaning {
	if column >= len(r.Meanings) {
		return field.Misfit
	}
	return r.Meanings[column]
}

// Cell returns the value in a column, which is empty outside the row.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Table is a text file or one sheet of a workbook.
type Table struct {
	// Name is the path in the archive or the sheet's name. A plain file has none.
	Name string
	// Delimited tables are text, in which a stray separator shifts the cells.
	Delimited bool
	Hidden    bool // a sheet that the spreadsheet does not show

	// read passes each row to keep, until that returns false.
	read func(keep func(Row) bool) error
	open opener // of a text file
}

type opener func() (io.ReadCloser, error)

// Rows yields the table's rows, and stops after an error.
func (t Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := t.read(func(row Row) bool { return yield(row, nil) }); err != nil {
			yield(Row{}, err)
		}
	}
}

// Walk calls visit for each table in the file, always in the same order. A
// table can be read only during its visit. Content decides how a file is
// read, never its name.
func Walk(ctx context.Context, path string, charset Charset, visit func(Table) error) error {
	start, err := readStart(path)
	if err != nil {
		return err
	}
	switch {
	case start == "":
		return problem.Invalid("file", "table.empty_file")
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return walkArchive(ctx, path, charset, visit)
	case strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return problem.Invalid("file", "table.old_workbook")
	}
	for signature, kind := range foreignSignatures {
		if strings.HasPrefix(start, signature) {
			return problem.Invalid("file", "table.foreign_file", "Kind", kind)
		}
	}
	return visit(textTable("", charset, func() (io.ReadCloser, error) { return os.Open(path) }))
}

// foreignSignatures lets the refusal name the files that people bring by mistake.
var foreignSignatures = map[string]string{
	"%PDF-": "PDF", `{\rtf`: "RTF", "\x1f\x8b": "gzip", "7z\xbc\xaf": "7-Zip", "Rar!\x1a": "RAR",
	"\x89PNG": "PNG", "\xff\xd8\xff": "JPEG", "BEGIN:VCARD": "vCard",
}

func readStart(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 16))
	return string(start), err
}

// WithCopy gives use the path of a temporary copy of r, because archives
// cannot be read from a stream.
func WithCopy(r io.Reader, use func(path string) error) error {
	file, err := os.CreateTemp("", "postlane-import-")
	if err != nil {
		return fmt.Errorf("copy the file: %w", err)
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, r)
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("copy the file: %w", err)
	}
	return use(file.Name())
}

// Clean gives a value the form that a Row's cells have.
func Clean(cell string) string {
	cell = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, cell)
	return norm.NFC.String(strings.TrimFunc(cell, isPadding))
}

// isPadding also covers the invisible marks that come along when text is
// copied from a web page or an address book.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\u200e' || r == '\u200f' ||
		'\u202a' <= r && r <= '\u202e'
}

// newRow cleans the cells in place and drops the empty ones at the end, so a
// blank row comes out with none.
func newRow(line int, cells []string) Row {
	width := len(cells)
	for i, cell := range cells {
		cells[i] = Clean(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return Row{Line: line, Cells: cells, Width: width}
}

func tooManyColumns(table string, line int) error {
	return problem.Invalid("file", "table.too_many_columns", "File", table, "Line", strconv.Itoa(line), "Max", strconv.Itoa(MaxColumns))
}

func cellTooLong(table string, line int) error {
	return problem.Invalid("file", "table.cell_too_long", "File", table, "Line", strconv.Itoa(line), "Max", strconv.Itoa(MaxCellBytes>>10))
}
