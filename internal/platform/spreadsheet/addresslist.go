package spreadsheet

import (
	"bytes"
	"strings"
)

// isAddressList tells a run of addresses, as copied from a To field, from a
// table. Nearly all that shares a line with an address is then an address too,
// and no row of column names comes first.
func isAddressList(head []byte) bool {
	var addresses, others, lineAddresses, lineOthers, line int
	needsSplitting := false
	for source := scanHead(head); ; {
		entry, err := source.nextAddress()
		if err != nil || entry.Line != line {
			if lineAddresses > 0 {
				addresses, others = addresses+lineAddresses, others+lineOthers
			} else if addresses == 0 && lineOthers > 1 {
				return false
			}
			needsSplitting = needsSplitting || lineAddresses > 1
			line, lineAddresses, lineOthers = entry.Line, 0, 0
		}
		if err != nil {
			return needsSplitting && others*2 < addresses
		}
		if text := entry.Cell(0); strings.Contains(text, "@") {
			lineAddresses++
			needsSplitting = needsSplitting || strings.HasSuffix(text, ">")
		} else if text != "" {
			lineOthers++
		}
	}
}

// nextAddress reads one entry of an address list as a row of one cell, or
// returns io.EOF.
func (s *scanner) nextAddress() (Row, error) {
	if s.err != nil {
		return Row{}, s.err
	}
	s.cell = s.cell[:0]
	line, quoted, hasAddress := s.line, false, false
	for b := s.read(); b != '\n'; b = s.read() {
		if b == '"' {
			quoted = !quoted
		}
		if !quoted && s.endsEntry(b, hasAddress) {
			break
		}
		hasAddress = hasAddress || b == '@' && !quoted
		if s.cell = append(s.cell, b); len(s.cell) > MaxCellBytes {
			return Row{}, cellTooLong(s.table, line)
		}
	}
	entry, err := s.cellText(line)
	if err != nil {
		return Row{}, err
	}
	entry = strings.TrimSpace(entry)
	if strings.Count(entry, `"`) == 2 && entry[0] == '"' && entry[len(entry)-1] == '"' {
		entry = entry[1 : len(entry)-1]
	}
	return newRow(line, []string{entry}), s.failure()
}

func (s *scanner) endsEntry(b byte, hasAddress bool) bool {
	switch b {
	case ';', '\t', '|':
		return true
	case ',':
		// Outlook leaves the comma of "Lee, Ana <ana@example.org>" unquoted.
		next := s.ahead(",;\t\r\n")
		return hasAddress || !bytes.HasPrefix(next, []byte(" ")) || !bytes.Contains(next, []byte(" <"))
	case ' ':
		next := s.ahead(" ,;\t\r\n")
		return hasAddress && bytes.IndexByte(next, '@') > 0 && next[0] != '<'
	}
	return false
}

// ahead returns the coming text up to one of the stops, without consuming it.
func (s *scanner) ahead(stops string) []byte {
	const longestEntry = 400
	next, err := s.text.Peek(longestEntry)
	if len(next) == 0 {
		s.err = err
	}
	if end := bytes.IndexAny(next, stops); end >= 0 {
		return next[:end]
	}
	return next
}
