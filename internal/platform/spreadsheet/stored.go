package spreadsheet

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"postlane/internal/audience/field"
)

// A sheet shows 25,000.4 as "$25k" and a date as "Mar-26". excelize streams
// either what is shown or bare numbers, and takes broken XML for the end of the
// sheet. So a second reader goes through the sheet beside it, for the values
// that are stored and for any fault.

// numberKind is what a cell's number format says that its number is.
type numberKind int

const (
	quantity numberKind = iota
	percentage
	day
	timeOfDay
)

// literals are the parts of a number format that stand for themselves, or name
// a colour, a currency or a language.
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|general|e[+-]`)

// kindOfStyle knows the built-in formats by their numbers in ECMA-376, 18.8.30.
func kindOfStyle(style *excelize.Style) numberKind {
	id, code := style.NumFmt, ""
	if style.CustomNumFmt != nil {
		id, code = 0, literals.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), "")
	}
	switch {
	case 14 <= id && id <= 17, id == 22, 27 <= id && id <= 31, 34 <= id && id <= 36, 50 <= id && id <= 58,
		strings.ContainsAny(code, "dy"), strings.Contains(code, "mmm"):
		return day
	case 18 <= id && id <= 21, id == 32, id == 33, 45 <= id && id <= 47, strings.ContainsAny(code, "hs"):
		return timeOfDay
	case id == 9, id == 10, strings.Contains(code, "%"):
		return percentage
	}
	return quantity
}

// valueReader gives stored values their meaning.
type valueReader struct {
	kinds    []numberKind // by style
	date1904 bool
}

func newValueReader(book *excelize.File) valueReader {
	var r valueReader
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		r.date1904 = *properties.Date1904
	}
	for {
		style, err := book.GetStyle(len(r.kinds))
		if err != nil { // There are no more.
			return r
		}
		r.kinds = append(r.kinds, kindOfStyle(style))
	}
}

// storedCell is the attributes of a cell's XML.
type storedCell struct {
	column, style int
	kind          string
}

func (r valueReader) meaning(cell storedCell, value string) field.Meaning {
	switch cell.kind {
	case "b":
		return field.OfBool(value != "0")
	case "d":
		return field.Format{Type: field.Date}.Read(value)
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return field.Misfit
	}
	kind := quantity
	if 0 <= cell.style && cell.style < len(r.kinds) {
		kind = r.kinds[cell.style]
	}
	switch kind {
	case timeOfDay:
		return field.Misfit
	case day:
		const lastDay = 2958465 // 9999-12-31
		date, err := excelize.ExcelDateToTime(number, r.date1904)
		if err != nil || number < 1 || number > lastDay {
			return field.Misfit
		}
		return field.OfWallClock(date.Round(time.Second))
	case percentage:
		number *= 100 // as "15%" reads in text
	case quantity:
	}
	// A spreadsheet keeps 15 digits. Those after them are the error of its sums.
	if number, err = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64); err != nil {
		return field.Misfit
	}
	return field.OfNumber(number)
}

// storedRow is the meanings of one row's numbers, dates and booleans, by column.
type storedRow struct {
	line     int
	meanings []field.Meaning
}

// read sends each row of a sheet.
func (r valueReader) read(ctx context.Context, sheet io.Reader, rows chan<- storedRow) error {
	var row storedRow
	var cell storedCell
	inValue := false
	for decoder := xml.NewDecoder(sheet); ctx.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			inValue = token.Name.Local == "v" && (cell.kind == "" || cell.kind == "n" || cell.kind == "b" || cell.kind == "d")
			switch token.Name.Local {
			case "row":
				row, cell = storedRow{line: intAttribute(token, "r", row.line+1)}, storedCell{}
			case "c":
				cell = storedCell{column: cell.column + 1, style: intAttribute(token, "s", 0), kind: attribute(token, "t")}
				if column, _, err := excelize.CellNameToCoordinates(attribute(token, "r")); err == nil {
					cell.column = column
				}
			}
		case xml.CharData:
			if inValue && len(row.meanings) < cell.column && cell.column <= MaxColumns {
				row.meanings = append(row.meanings, make([]field.Meaning, cell.column-len(row.meanings))...)
				row.meanings[cell.column-1] = r.meaning(cell, string(token))
			}
		case xml.EndElement:
			if inValue = false; token.Name.Local == "row" {
				select {
				case rows <- row:
				case <-ctx.Done():
				}
			}
		}
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func intAttribute(element xml.StartElement, name string, otherwise int) int {
	if number, err := strconv.Atoi(attribute(element, name)); err == nil {
		return number
	}
	return otherwise
}

// sheetParts returns the path in the archive of each sheet, by its name.
func sheetParts(archive *zip.ReadCloser) (map[string]string, error) {
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Relations []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	for _, part := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} {
		content, err := fs.ReadFile(archive, part)
		if err != nil {
			return nil, err
		}
		if err := xml.Unmarshal(content, &book); err != nil {
			return nil, err
		}
	}
	targets, parts := map[string]string{}, map[string]string{}
	for _, relation := range book.Relations {
		if target, isAbsolute := strings.CutPrefix(relation.Target, "/"); isAbsolute {
			targets[relation.ID] = target
		} else {
			targets[relation.ID] = path.Join("xl", target)
		}
	}
	for _, sheet := range book.Sheets {
		parts[sheet.Name] = targets[sheet.ID]
	}
	return parts, nil
}
