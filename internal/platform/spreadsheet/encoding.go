package spreadsheet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Charset is the encoding of text that is not Unicode, by its name in the
// WHATWG Encoding Standard. Text that is valid UTF-8, or starts with a byte
// order mark, is read as such whatever the Charset.
//
// Nothing detects it. Detectors go by statistics, which a list of names is too
// thin for: they take Straße for Mac Roman and O’Brien for Shift-JIS.
type Charset string

// The charsets that have a name here.
const (
	// Unstated takes only Unicode: any other letter has several readings.
	Unstated Charset = ""
	Western  Charset = "windows-1252"
	UTF8     Charset = "utf-8"
	UTF16    Charset = "utf-16le"
)

// Charsets lists those in which spreadsheets save text, the commonest first.
func Charsets() []Charset {
	return []Charset{Western, "windows-1250", "iso-8859-2", "macintosh", "windows-1254", "windows-1257", "windows-1251", "windows-1253",
		"windows-1255", "windows-1256", "windows-1258", "windows-874", "shift_jis", "gbk", "big5", "euc-kr"}
}

// ParseCharset reads any label of an encoding, such as "latin2" or "cp1250".
// Many programs label all text UTF-8, so that label says nothing.
func ParseCharset(label string) (Charset, error) {
	if label == "" {
		return Unstated, nil
	}
	found, err := htmlindex.Get(label)
	if err != nil || found == encoding.Replacement {
		return "", problem.Invalid("charset", "table.unknown_charset", "Name", plaintext.Excerpt(label, 40))
	}
	name, err := htmlindex.Name(found)
	if Charset(name) == UTF8 {
		return Unstated, err
	}
	return Charset(name), err
}

func (c Charset) decoder() *encoding.Decoder {
	found, _ := htmlindex.Get(string(c)) // Every Charset comes from that index.
	return found.NewDecoder()
}

// Decode shows how bytes read in this charset.
func (c Charset) Decode(text []byte) string {
	decoded, _ := c.decoder().Bytes(text) // What has no meaning becomes U+FFFD.
	return Clean(string(decoded))
}

var (
	// misread matches a byte without a meaning, and UTF-8 among Western text: René as RenÃ©.
	misread = regexp.MustCompile(`\x{FFFD}|Ã[¡-¿]|â€|[ÄÅ][¡-¿™›‚„†‡]`)
	// garbled adds what other encodings look like as Western: Иван as Èâàí, René as RenŽ.
	garbled = regexp.MustCompile(misread.String() + `|[¡-ÿ]{4}|\p{Ll}Ž`)
)

// decoding returns a transformer to UTF-8 for a text, and what shows that it is
// the wrong one. That is nil for Unicode.
func (c Charset) decoding(open opener) (decode transform.Transformer, wrong *regexp.Regexp, err error) {
	if strings.HasPrefix(string(c), "utf-16") { // Without a byte order mark, it passes for UTF-8.
		return unicode.BOMOverride(c.decoder()), nil, nil
	}
	if c != Unstated {
		if isUnicode, err := holdsUnicode(open); err != nil || !isUnicode {
			return unicode.BOMOverride(c.decoder()), misread, err
		}
	}
	return unicode.BOMOverride(transform.Nop), nil, nil
}

func holdsUnicode(open opener) (bool, error) {
	file, err := open()
	if err != nil {
		return false, err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, transform.NewReader(file, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return false, nil
	}
	return true, err
}

// cellText returns s.cell, unless it shows that the encoding is another.
func (s *scanner) cellText(line int) (string, error) {
	isPlain := !slices.ContainsFunc(s.cell, func(b byte) bool { return b >= utf8.RuneSelf })
	if !isPlain && (!utf8.Valid(s.cell) || s.wrong != nil && s.wrong.Match(s.cell)) {
		return "", problem.Invalid("charset", "table.wrong_encoding", "File", s.table, "Line", strconv.Itoa(line))
	}
	return string(s.cell), nil
}

// Encoding is what a file's bytes tell of its encoding.
type Encoding struct {
	// Known is UTF8 or UTF16, or Unstated if some text is neither.
	Known Charset `json:"known"`
	// Samples are cells of that text, chosen to show its different letters.
	Samples [][]byte `json:"samples,omitempty"`
}

// FirstTry is the charset in which to show the text to someone who can choose
// another: Western, unless that is plainly wrong.
func (e Encoding) FirstTry() Charset {
	if garbled.MatchString(Western.Decode(bytes.Join(e.Samples, []byte(" ")))) {
		return Unstated
	}
	return Western
}

// FindEncoding looks at all the text in a file.
func FindEncoding(ctx context.Context, path string) (Encoding, error) {
	found := Encoding{Known: UTF8}
	err := Walk(ctx, path, Unstated, func(t Table) error {
		if t.open == nil {
			return nil
		}
		file, err := t.open()
		if err != nil {
			return err
		}
		defer file.Close()
		text := bufio.NewReaderSize(file, headBytes)
		if mark, _ := text.Peek(2); string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff" {
			found.Known = UTF16
			return nil
		}
		return found.addSamples(text)
	})
	if len(found.Samples) > 0 {
		found.Known = Unstated
	}
	return found, err
}

func (e *Encoding) addSamples(text *bufio.Reader) error {
	const maxSamples, sampleBytes = 8, 40
	shown := bytes.Join(e.Samples, nil)
	isNew := func(b byte) bool { return b >= utf8.RuneSelf && bytes.IndexByte(shown, b) < 0 }
	for cell := []byte(nil); len(e.Samples) < maxSamples; {
		b, err := text.ReadByte()
		// No encoding uses these bytes within a letter.
		endsCell := err != nil || strings.IndexByte(",;\t\r\n\"", b) >= 0 || b == ' ' && len(cell) > sampleBytes/2
		if !endsCell && len(cell) < MaxCellBytes {
			cell = append(cell, b)
			continue
		}
		if endsCell && !utf8.Valid(cell) && slices.ContainsFunc(cell, isNew) {
			e.Samples, shown = append(e.Samples, bytes.Clone(cell[:min(len(cell), sampleBytes)])), append(shown, cell...)
		}
		if cell = cell[:0]; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}
