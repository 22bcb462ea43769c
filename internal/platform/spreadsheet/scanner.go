package spreadsheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/platform/problem"
)

// scanner splits text into rows. It stands in for encoding/csv, which knows
// no lone CR, puts no bound on a cell, and either refuses padding after a
// closing quote or lets a stray quote swallow the following rows unnoticed.
type scanner struct {
	table string
	text  *bufio.Reader
	line  int
	width int // of the last row, to size the next
	cell  []byte
	err   error

	wrong *regexp.Regexp // see Charset.decoding
}

func newScanner(table string, text *bufio.Reader) *scanner {
	return &scanner{table: table, text: text, line: 1}
}

// read returns the next byte, with '\n' for every kind of line end. Past the
// end of the text it returns '\n' too, and sets s.err.
func (s *scanner) read() byte {
	if s.err != nil {
		return '\n'
	}
	var b byte
	if b, s.err = s.text.ReadByte(); s.err != nil {
		return '\n'
	}
	if b == '\r' {
		s.skip('\n')
		b = '\n'
	}
	if b == '\n' {
		s.line++
	}
	return b
}

// skip consumes the next byte if it is b.
func (s *scanner) skip(b byte) bool {
	next, err := s.text.Peek(1)
	if s.err = err; err != nil || next[0] != b {
		return false
	}
	_, s.err = s.text.Discard(1)
	return true
}

// failure is the read error, if any. The end of the text is none.
func (s *scanner) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// nextRow reads a row of delimited text (RFC 4180), or returns io.EOF.
func (s *scanner) nextRow(separator byte) (Row, error) {
	if s.err != nil {
		return Row{}, s.err
	}
	line, cells := s.line, make([]string, 0, s.width)
	for {
		end, err := s.readCell(separator)
		if err != nil {
			return Row{}, err
		}
		cell, err := s.cellText(line)
		if err != nil {
			return Row{}, err
		}
		// Spreadsheets pad rows with thousands of empty cells once a whole
		// row has been formatted.
		if len(cells) < MaxColumns {
			cells = append(cells, cell)
		} else if cell != "" {
			return Row{}, tooManyColumns(s.table, line)
		}
		if end == '\n' {
			if s.line > line+1 || s.line > line && s.err != nil {
				if err := s.refuseSwallowedRows(line, cells, string(separator)); err != nil {
					return Row{}, err
				}
			}
			s.width = len(cells)
			return newRow(line, cells), s.failure()
		}
	}
}

// refuseSwallowedRows looks at a row that spans lines. If two of them would each
// be a whole row, with an address in the same column, then one stray quote was
// closed by another.
func (s *scanner) refuseSwallowedRows(line int, cells []string, separator string) error {
	var addressColumns []int
	for text := range strings.Lines(strings.Join(cells, separator)) {
		alone := strings.Split(text, separator)
		column := slices.IndexFunc(alone, func(cell string) bool { return loneAddress.MatchString(cell) })
		if column < 0 || len(alone) < s.width {
			continue
		}
		if slices.Contains(addressColumns, column) {
			return problem.Invalid("file", "table.stray_quote", "File", s.table, "Line", strconv.Itoa(line))
		}
		addressColumns = append(addressColumns, column)
	}
	return nil
}

var loneAddress = regexp.MustCompile(`^\s*\S+@\S+\.\S+\s*$`)

// readCell fills s.cell and returns the byte that ended it.
func (s *scanner) readCell(separator byte) (byte, error) {
	s.cell = s.cell[:0]
	line := s.line
	b := s.read()
	for b == ' ' {
		b = s.read()
	}
	if b == '"' {
		if err := s.readQuoted(); err != nil {
			return 0, err
		}
		spansLines := s.line > line
		for b = s.read(); b == ' ' || b == '\t' && b != separator; {
			b = s.read()
		}
		if b == separator || b == '\n' {
			return b, nil
		}
		if spansLines {
			return 0, s.openQuote(line)
		}
		// The quotes were part of the text, as in "Lee, Ana" <ana@example.org>.
		s.cell = append(append([]byte{'"'}, s.cell...), '"')
		if b != '@' {
			s.cell = append(s.cell, ' ')
		}
	}
	for ; b != separator && b != '\n'; b = s.read() {
		if s.cell = append(s.cell, b); len(s.cell) > MaxCellBytes {
			return 0, cellTooLong(s.table, line)
		}
	}
	return b, nil
}

// readQuoted reads up to the closing quote.
func (s *scanner) readQuoted() error {
	for line := s.line; ; {
		b := s.read()
		switch {
		case s.failure() != nil:
			return s.err
		case s.err != nil:
			return s.openQuote(line)
		case b == '"' && !s.skip('"'):
			return nil
		case len(s.cell) < MaxCellBytes:
			s.cell = append(s.cell, b)
		case bytes.IndexByte(s.cell, '\n') >= 0:
			return s.openQuote(line)
		default:
			return cellTooLong(s.table, line)
		}
	}
}

func (s *scanner) openQuote(line int) error {
	return problem.Invalid("file", "table.open_quote", "File", s.table, "Line", strconv.Itoa(line))
}
