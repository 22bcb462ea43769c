package spreadsheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/transform"

	"postlane/internal/platform/problem"
)

// headBytes is how much text decides between the separators.
const headBytes = 32 << 10

// separators are in order of preference: when two split a file equally well,
// the one that is rarer in names and addresses is the real one.
var separators = []byte{'\t', ';', '|', ','}

func textTable(name string, charset Charset, open opener) Table {
	return Table{Name: name, Delimited: true, open: open, read: func(keep func(Row) bool) error {
		decode, wrong, err := charset.decoding(open)
		if err != nil {
			return err
		}
		file, err := open()
		if err != nil {
			return err
		}
		defer file.Close()
		return readText(name, transform.NewReader(file, decode), wrong, keep)
	}}
}

func readText(name string, file io.Reader, wrong *regexp.Regexp, keep func(Row) bool) error {
	text := bufio.NewReaderSize(file, headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.Count(head, []byte{0}) > len(head)/3 {
		return problem.Invalid("file", "table.not_text", "File", name)
	}
	source := newScanner(name, text)
	source.wrong = wrong
	next := source.nextAddress
	if !isAddressList(head) {
		separator := findSeparator(head)
		next = func() (Row, error) { return source.nextRow(separator) }
	}
	for {
		row, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(row.Cells) > 0 && !isCodeFence(row) && !keep(row) {
			return nil
		}
	}
}

// isCodeFence recognises the lines around a table copied from a chat.
func isCodeFence(row Row) bool {
	return len(row.Cells) == 1 && strings.HasPrefix(row.Cells[0], "```")
}

func scanHead(head []byte) *scanner {
	return newScanner("", bufio.NewReader(bytes.NewReader(head)))
}

// findSeparator picks the separator that best sets the addresses apart, and
// among equals the one that splits the most rows. Counting separators would
// be misled by a title, or by commas in names and numbers.
func findSeparator(head []byte) byte {
	best, bestScore := byte(','), 0
	for _, separator := range separators {
		score := 0
		for source := scanHead(head); ; {
			row, err := source.nextRow(separator)
			if err != nil {
				break
			}
			if len(row.Cells) > 1 {
				score++
			}
			if holdsLoneAddress(row) {
				score += 2
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

func holdsLoneAddress(row Row) bool {
	for _, cell := range row.Cells {
		if strings.HasSuffix(cell, ">") {
			cell = cell[strings.LastIndexByte(cell, '<')+1:]
		}
		if strings.Contains(cell, "@") && !strings.ContainsAny(cell, string(separators)) {
			return true
		}
	}
	return false
}
