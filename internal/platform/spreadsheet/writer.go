package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// A spreadsheet set to another separator also starts a cell after each
// semicolon, tab or line break, whatever the quotes around them.
const cellStart = `((?:^|[;\t\r\n])[\s"]*)`

var (
	// Apostrophes that are already there get one more, so that Unescape is exact.
	formula        = regexp.MustCompile(cellStart + `('*[=+\-@])`)
	escapedFormula = regexp.MustCompile(cellStart + `'('*[=+\-@])`)
	negativeNumber = regexp.MustCompile(`^-[0-9]+([.,][0-9]+)?$`)
)

// Escape returns the cell as a spreadsheet can safely open it. A cell that starts
// with =, +, - or @ runs as a formula; an apostrophe before the sign makes it text.
func Escape(cell string) string {
	if !mayHoldFormula(cell) || negativeNumber.MatchString(cell) {
		return cell
	}
	return formula.ReplaceAllString(cell, "$1'$2")
}

// Unescape undoes Escape.
func Unescape(cell string) string {
	if !strings.Contains(cell, "'") || !mayHoldFormula(cell) {
		return cell
	}
	return escapedFormula.ReplaceAllString(cell, "$1$2")
}

// mayHoldFormula spares nearly every cell the regular expressions.
func mayHoldFormula(cell string) bool {
	return cell != "" && (strings.ContainsAny(cell[:1], "=+-@'\" \f") || strings.ContainsAny(cell, ";\t\r\n"))
}

// ByteOrderMark goes first in a file that a person downloads: without it, Excel
// does not read the file as UTF-8. Programs are better served without.
const ByteOrderMark = "\ufeff"

// Writer writes escaped rows of UTF-8 CSV. Call Flush after the last one.
type Writer struct {
	csv     *csv.Writer
	escaped []string
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{csv: csv.NewWriter(w)}
}

// Write writes one row.
func (w *Writer) Write(cells ...string) error {
	w.escaped = w.escaped[:0]
	for _, cell := range cells {
		w.escaped = append(w.escaped, Escape(cell))
	}
	return w.csv.Write(w.escaped)
}

// Flush writes what is still buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}
