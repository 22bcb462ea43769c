package spreadsheet_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"postlane/internal/audience/field"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/testenv"
	"postlane/internal/testenv/budget"
	"postlane/internal/testenv/files"
)

func walk(content string, each func(spreadsheet.Table, spreadsheet.Row)) error {
	return walkIn(spreadsheet.Unstated, content, each)
}

func walkIn(charset spreadsheet.Charset, content string, each func(spreadsheet.Table, spreadsheet.Row)) error {
	return spreadsheet.WithCopy(strings.NewReader(content), func(path string) error {
		return spreadsheet.Walk(context.Background(), path, charset, func(t spreadsheet.Table) error {
			for row, err := range t.Rows() {
				if err != nil {
					return err
				}
				each(t, row)
			}
			return nil
		})
	})
}

// read shows each row as name:line:cell/cell.
func read(content string) (string, error) {
	var rows []string
	err := walk(content, func(t spreadsheet.Table, row spreadsheet.Row) {
		if t.Hidden {
			t.Name += "(hidden)"
		}
		rows = append(rows, strings.TrimPrefix(fmt.Sprintf("%s:%d:%s", t.Name, row.Line, strings.Join(row.Cells, "/")), ":"))
	})
	return strings.Join(rows, " "), err
}

func want(t *testing.T, content, rows string) {
	t.Helper()
	if got, err := read(content); err != nil || got != rows {
		t.Errorf("read %.200q\n got %.300q, %v\nwant %.300q", content, got, err, rows)
	}
}

func TestSeparatorsLineEndsAndPaddingChangeNothing(t *testing.T) {
	for _, text := range []string{
		"email,name\nana@example.org,\"Lee, Jr.\"\n",
		"email;name\r\nana@example.org;Lee, Jr.\r\n",
		"email\tname\rana@example.org\tLee, Jr.",
		"email|name\r\nana@example.org|Lee, Jr.\n\n  \n",
		"\"email\" , \"name\" \n \"ana@example.org\"\t, \"Lee, Jr.\" ,\n,,\n",
		"email\u00a0;name;\n\u200bana@example.org;Lee, Jr.\x00;\n```\n",
	} {
		want(t, text, "1:email/name 2:ana@example.org/Lee, Jr.")
	}
}

func TestQuotes(t *testing.T) {
	want(t, "email,town,note\nana@example.org,Oslo,\"cc:\nbo@example.org\"", "1:email/town/note 2:ana@example.org/Oslo/cc:\nbo@example.org")
	want(t, "ana@example.org,\"two\r\nlines\"\n\nbo@example.org,\"say \"\"hi\"\"\"", "1:ana@example.org/two\nlines 4:bo@example.org/say \"hi\"")
	want(t, "ana@example.org,Ana \"Annie\" Lee,5\" nail\n", `1:ana@example.org/Ana "Annie" Lee/5" nail`)
	want(t, "to,city\n\"Lee, Ana\" <ana@example.org>,Oslo\n\"a b\"@example.org,Rome", `1:to/city 2:"Lee, Ana" <ana@example.org>/Oslo 3:"a b"@example.org/Rome`)
	want(t, "email\tfirst\tlast\nana@example.org\t\t\"Lee\"\t\n", "1:email/first/last 2:ana@example.org//Lee")
}

func TestPastedAddressesBecomeOneRowEach(t *testing.T) {
	want(t, "ana@example.org, bo@example.org;cy@example.org di@example.org", "1:ana@example.org 1:bo@example.org 1:cy@example.org 1:di@example.org")
	want(t, `"Lee, Ana" <ana@example.org>; Ray, Bo <bo@example.org>; cy@example.org <cy@example.org>`,
		`1:"Lee, Ana" <ana@example.org> 1:Ray, Bo <bo@example.org> 1:cy@example.org <cy@example.org>`)
	want(t, "Lee, Ana <ana@example.org>\nnobody\nBo <bo@example.org>,\n", "1:Lee, Ana <ana@example.org> 2:nobody 3:Bo <bo@example.org>")
	want(t, "email,backup\nana@example.org,ana@example.com\n", "1:email/backup 2:ana@example.org/ana@example.com")

	count := 0
	testenv.Must(t, walk(strings.Repeat("ana@example.org, ", 20_000), func(spreadsheet.Table, spreadsheet.Row) { count++ }))
	if count != 20_000 {
		t.Errorf("one long line gave %d addresses", count)
	}
}

func TestEncodings(t *testing.T) {
	western := []string{"René", "Müller", "D’Arc", "Ørsted", "Éric", "Zoë Besançon", "Åsa Öberg", "Hélène Lefèvre-Bœuf",
		"Straße", "O’Brien", "Jääskeläinen", "CONCEIÇÃO", "Guðrún", "«\u00a0créé\u00a0»", "€€€€"}
	for _, c := range []struct {
		charset encoding.Encoding
		names   []string
	}{
		{unicode.UTF8, append([]string{"Łukasz", "Şule", "Nguyễn", "Иван", "李", "😀", "Ren\ufffd"}, western...)},
		{unicode.UTF8BOM, western},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), []string{"Zoë", "Иван"}},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), []string{"Zoë", "李"}},
	} {
		for _, name := range c.names {
			want(t, files.Encode(t, c.charset, "email,first_name\nana@example.org,"+name+"\n"), "1:email/first_name 2:ana@example.org/"+name)
		}
	}
	for _, name := range western {
		text, got := files.Encode(t, charmap.Windows1252, name), ""
		shownIn := spreadsheet.Encoding{Samples: [][]byte{[]byte(text)}}.FirstTry()
		if err := walkIn(shownIn, "ana@example.org|"+text, func(_ spreadsheet.Table, row spreadsheet.Row) { got = row.Cell(1) }); err != nil || got != name {
			t.Errorf("a preview shows %s as %q, %v", name, got, err)
		}
	}
	long := strings.Repeat("word ", 300) + "René"
	want(t, "ana@example.org,"+long, "1:ana@example.org/"+long)
	want(t, "ana@example.org,Zoe\u0308", "1:ana@example.org/Zoë")
}

func TestWithoutACharsetOnlyUnicodeIsRead(t *testing.T) {
	for _, names := range [][2]string{
		{"Ana", files.Encode(t, charmap.Macintosh, "René")},
		{"Ana", files.Encode(t, charmap.Macintosh, "François")},
		{"Ana", files.Encode(t, charmap.Windows1250, "Šťastný")},
		{"Ana", files.Encode(t, charmap.Windows1250, "Dvořák")},
		{"Ana", files.Encode(t, charmap.Windows1250, "Kučera")},
		{"Ana", files.Encode(t, charmap.ISO8859_2, "Wałęsa")},
		{"Ana", files.Encode(t, charmap.Windows1254, "Yılmaz")},
		{"Ana", files.Encode(t, charmap.Windows1257, "Bērziņš")},
		{"Ana", files.Encode(t, charmap.Windows1251, "Иван")},
		{"Ana", files.Encode(t, japanese.ShiftJIS, "佐藤")},
		{"Ana", files.Encode(t, simplifiedchinese.GBK, "李娜")},
		{"Ana", files.Encode(t, charmap.Windows1252, "Müller")},
		{"Ana", files.Encode(t, charmap.Windows1257, "Jānis")},
		{"Ana", files.Encode(t, charmap.ISO8859_2, "Dąbrowski")},
		{"Ana", files.Encode(t, charmap.Macintosh, "Jörg")},
		{"Ana", files.Encode(t, charmap.Macintosh, "Muñoz")},
		{"René", "Ren\xe9"},
	} {
		for _, form := range []string{"ana@example.org,%s\nbo@example.org,%s", "%s <ana@example.org>\n%s <bo@example.org>"} {
			got, err := read(fmt.Sprintf(form, names[0], names[1]))
			if err == nil || !strings.Contains(err.Error(), "line 2 is in doubt") {
				t.Errorf("%q gave %q, %v", names, got, err)
			}
		}
	}
}

func TestAStatedCharsetIsFollowed(t *testing.T) {
	for _, c := range []struct {
		label   string
		charset encoding.Encoding
		name    string
	}{
		{"cp1250", charmap.Windows1250, "Dvořák"}, {"latin2", charmap.ISO8859_2, "Šťastný"}, {"mac", charmap.Macintosh, "René"},
		{"windows-1251", charmap.Windows1251, "Иван"}, {"Shift_JIS", japanese.ShiftJIS, "ポール"}, {"latin1", unicode.UTF8, "René"},
		{"utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "Zoë"}, {"UTF-8", unicode.UTF8, "René"},
	} {
		charset, err := spreadsheet.ParseCharset(c.label)
		testenv.Must(t, err)
		var got string
		err = walkIn(charset, files.Encode(t, c.charset, "ana@example.org|"+c.name), func(_ spreadsheet.Table, row spreadsheet.Row) { got = row.Cell(1) })
		if err != nil || got != c.name {
			t.Errorf("%s gave %q, %v", c.label, got, err)
		}
	}
	if err := walkIn(spreadsheet.Western, "ana@example.org|Ren\xe9\nbo@example.org|René", func(spreadsheet.Table, spreadsheet.Row) {}); !problem.Is(err, problem.KindInvalid) {
		t.Errorf("two encodings in one file gave %v", err)
	}
	if _, err := spreadsheet.ParseCharset("klingon"); !problem.Is(err, problem.KindInvalid) {
		t.Errorf("an unknown charset gave %v", err)
	}
}

func TestSamplesShowEachAccentedLetterOnce(t *testing.T) {
	text := strings.Repeat("ana@example.org;Novák\n", 5000) + "bo@example.org;Dvořák"
	testenv.Must(t, spreadsheet.WithCopy(strings.NewReader(files.Encode(t, charmap.Windows1250, text)), func(path string) error {
		found, err := spreadsheet.FindEncoding(context.Background(), path)
		if got := spreadsheet.Western.Decode(bytes.Join(found.Samples, []byte(" "))); got != "Novák Dvoøák" || found.Known != spreadsheet.Unstated {
			t.Errorf("found %q in %q", got, found.Known)
		}
		return err
	}))
}

func TestAWorkbookGivesTheValuesBehindWhatItShows(t *testing.T) {
	book := excelize.NewFile()
	for i, c := range []struct {
		value  float64
		format string
	}{
		{25000.4, `"$"#,##0,"k"`}, {46096, "mmm-yy"}, {46096.5, `[$-40C]d\ mmmm\ yyyy`}, {0.15, "0%"}, {0.5, "h:mm"},
		{1234, "00000"}, {0.1 + 0.7, "General"}, {3, `[Red]0 "days"`},
	} {
		cell := fmt.Sprint(string(rune('B'+i)), 3)
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		testenv.Must(t, errors.Join(err, book.SetCellFloat("Sheet1", cell, c.value, -1, 64), book.SetCellStyle("Sheet1", cell, cell, style)))
	}
	testenv.Must(t, errors.Join(book.SetCellBool("Sheet1", "J3", false), book.SetCellStr("Sheet1", "A3", "12")))
	file, err := book.WriteToBuffer()
	testenv.Must(t, err)

	var got spreadsheet.Row
	testenv.Must(t, walk(file.String(), func(_ spreadsheet.Table, row spreadsheet.Row) { got = row }))

	meanings := []field.Meaning{"", "25000.4", "2026-03-15", "2026-03-15T12:00:00", "15", "", "1234", "0.8", "3", field.No}
	if !slices.Equal(got.Meanings, meanings) || got.Cell(2) != "Mar-26" || got.Cell(6) != "01234" {
		t.Errorf("the row shows %q and means %q", got.Cells, got.Meanings)
	}
}

func TestOnlyAccentOnTheLastLine(t *testing.T) {
	text := strings.Repeat("ana@example.org,Ana\n", 10_000) + "bo@example.org,René\n"
	for _, charset := range []encoding.Encoding{unicode.UTF8, charmap.Windows1252} {
		var last spreadsheet.Row
		err := walkIn(spreadsheet.Western, files.Encode(t, charset, text), func(_ spreadsheet.Table, row spreadsheet.Row) { last = row })
		if err != nil || last.Line != 10_001 || last.Cell(1) != "René" {
			t.Errorf("%v: ends in %v, %v", charset, last, err)
		}
	}
}

func TestWorkbooksAndArchives(t *testing.T) {
	book := files.XLSX(t,
		files.Sheet{Name: "People", Rows: [][]any{{"email", "age"}, {}, {" ana@example.org", 41}}},
		files.Sheet{Name: "Old", Hidden: true, Rows: [][]any{{"bo@example.org"}}})
	want(t, book, "People:1:email/age People:3:ana@example.org/41 Old(hidden):1:bo@example.org")
	want(t, files.ZIP(t, "a/one.CSV", "cy@example.org;Cy", "__MACOSX/a/._one.CSV", "\x00\x05", "logo.png", "\x89PNG", "b.xlsx", book),
		"a/one.CSV:1:cy@example.org/Cy b.xlsx/People:1:email/age b.xlsx/People:3:ana@example.org/41 b.xlsx/Old(hidden):1:bo@example.org")
	want(t, files.ZIP(t, "2026\\d\x82sabonn\x82s.csv", "cy@example.org", "2026\\._a.csv", "\x00\x05"), "2026/désabonnés.csv:1:cy@example.org")
}

func TestAWorkbooksDatesReadOneWayOnly(t *testing.T) {
	day := time.Date(2025, time.March, 2, 0, 0, 0, 0, time.UTC)
	book := files.XLSX(t, files.Sheet{Name: "People", Rows: [][]any{{day, day.Add(14 * time.Hour)}}})
	want(t, book, "People:1:2025-03-02/2025-03-02 14:00")
}

// withSheet returns a workbook whose sheet holds this XML.
func withSheet(tb testing.TB, rows string) string {
	book := files.XLSX(tb, files.Sheet{Name: "People", Rows: [][]any{{"email"}}})
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	testenv.Must(tb, err)
	var parts []string
	for _, part := range archive.File {
		content, err := fs.ReadFile(archive, part.Name)
		testenv.Must(tb, err)
		if part.Name == "xl/worksheets/sheet1.xml" {
			content = []byte("<worksheet><sheetData>" + rows + "</sheetData></worksheet>")
		}
		parts = append(parts, part.Name, string(content))
	}
	return files.ZIP(tb, parts...)
}

// claiming returns an archive whose directory describes data that it does not hold.
func claiming(t *testing.T, headers ...zip.FileHeader) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, header := range headers {
		_, err := archive.CreateRaw(&header)
		testenv.Must(t, err)
	}
	testenv.Must(t, archive.Close())
	return file.String()
}

func TestRefusalsNameTheCause(t *testing.T) {
	archive := files.ZIP(t, "list.csv", strings.Repeat("ana@example.org\n", 100))
	long := strings.Repeat("x", spreadsheet.MaxCellBytes+1)
	for content, cause := range map[string]string{
		withSheet(t, `<row><c t="s"><v>0</v></c></row><row><c <v>`):               "People: The file is damaged",
		withSheet(t, `<row><c t="s"><v>-1</v></c></row><row><c r="?"/></row>`):    "People: The file is damaged",
		withSheet(t, strings.Repeat(`<row><c><v>1</v></c></row>`, 1500)+`<c <v>`): "People: The file is damaged",
		"a\x00@\x00b\x00":                  "not text",
		"":                                 "is empty",
		"%PDF-1.7":                         "PDF files",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "old Excel",
		"email,name\nana@example.org,\"Ana\nbo@example.org,Bo\n":                                       "Line 2 opens a quotation mark",
		"email,name\nana@example.org,\"Ana\nbo@example.org,\"Bo\",x\n":                                 "Line 2 opens a quotation mark",
		"email,name\nana@example.org,\"Ana\nbo@example.org,Bo\ncy@example.org,Cy\"\ndi@example.org,Di": "Line 2 opens a quotation mark (\") that takes in",
		"name;email\nDi;di@example.org\n\"Ana;ana@example.org\nBo\";bo@example.org":                    "Line 3 opens a quotation mark (\") that takes in",
		"email,name\nana@example.org," + long:                                                          "Line 2 has a cell of more than 64 KB",
		"email,name\nana@example.org,\"" + long + `"`:                                                  "Line 2 has a cell of more than 64 KB",
		"ana@example.org" + strings.Repeat(",x", spreadsheet.MaxColumns):                               "Line 1 has more than 500 columns",
		archive[:len(archive)-30]:                                                                      "damaged",
		archive[:42] + "junk" + archive[46:]:                                                           "list.csv: The file is damaged",
		files.ZIP(t, "a.csv", "x", "left.ods", "x"):                                                    "left.ods cannot be read",
		files.ZIP(t, "photo.jpg", "x"):                                                                 "holds no .csv",
		files.ZIP(t, "content.xml", "x"):                                                               "OpenDocument",
		files.ZIP(t, "xl/workbook.xml", "<"):                                                           "damaged",

		claiming(t, zip.FileHeader{Name: "a.csv", UncompressedSize64: spreadsheet.MaxUnpackedBytes + 1}):                          "more than 1024 MB",
		claiming(t, zip.FileHeader{Name: "a.csv", UncompressedSize64: 9, Flags: 1}):                                               "password",
		claiming(t, zip.FileHeader{Name: "xl/workbook.xml"}, zip.FileHeader{Name: "xl/styles.xml", UncompressedSize64: 99 << 20}): "more than 64 MB",
	} {
		var err error
		budget.Within(t, 16, cause, func() { _, err = read(content) })
		if _, ok := problem.As(err); !ok || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.60q: got %v, want %q", content, err, cause)
		}
	}
}

func TestReadsWhatACSVWriterWrites(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab é,;|\t\"\n'")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		written := [][]string{{"email", "name", "note"}}
		for i := range rapid.IntRange(1, 6).Draw(t, "rows") {
			written = append(written, []string{fmt.Sprintf("p%d@example.org", i), cell.Draw(t, "name"), cell.Draw(t, "note")})
		}
		text := new(bytes.Buffer)
		writer := csv.NewWriter(text)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator")
		writer.UseCRLF = rapid.Bool().Draw(t, "crlf")
		var rows []spreadsheet.Row
		if err := writer.WriteAll(written); err != nil {
			t.Fatal(err)
		}
		if err := walk(text.String(), func(_ spreadsheet.Table, row spreadsheet.Row) { rows = append(rows, row) }); err != nil || len(rows) != len(written) {
			t.Fatalf("%q gave %+v, %v", text, rows, err)
		}
		for i, cells := range written {
			for column, cell := range cells {
				if got := rows[i].Cell(column); got != strings.TrimSpace(cell) {
					t.Fatalf("%q: row %d, column %d is %q", text, i, column, got)
				}
			}
		}
	})
}

func FuzzWalk(f *testing.F) {
	f.Add("email;name\r\n\"ana@example.org\" ;\"a\"\"\nb\"\r")
	f.Add(`"Lee, Ana" <ana@example.org>; Ray, Bo <bo@example.org> cy@example.org`)
	f.Add("\xff\xfea\x00@\x00b\x00\t\x00\xeb\x00")
	f.Add(files.ZIP(f, "a.csv", "ana@example.org"))
	f.Fuzz(func(t *testing.T, content string) {
		isUnclean := func(cell string) bool { return !utf8.ValidString(cell) || strings.ContainsAny(cell, "\x00\r") }
		err := walk(content, func(in spreadsheet.Table, row spreadsheet.Row) {
			if len(row.Cells) == 0 || len(row.Cells) > spreadsheet.MaxColumns || row.Line < 1 || slices.ContainsFunc(row.Cells, isUnclean) || isUnclean(in.Name) {
				t.Errorf("%q, line %d: %q", in.Name, row.Line, row.Cells)
			}
		})
		if _, ok := problem.As(err); err != nil && !ok {
			t.Errorf("an error that does not name the cause: %v", err)
		}
	})
}
