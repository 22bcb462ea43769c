package importer

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// takes reports whether a row is somebody's, rather than a title or the header.
func (p Part) takes(row spreadsheet.Row) bool {
	return row.Line > p.HeaderLine || row.Line < p.HeaderLine && isAddress(row.Cell(p.column(Email)))
}

// reader turns the rows of one part into people.
type reader struct {
	Part
	statusReaders []*statusReader // by column
	tagSeparator  string
	// How values are read. It is empty until the whole file has been surveyed.
	typing typing
}

func (p Plan) readers() []*reader {
	readers := make([]*reader, len(p))
	for i, part := range p {
		readers[i] = &reader{Part: part, tagSeparator: cmp.Or(part.Origin.product().TagSeparator, ",")}
		for _, column := range part.Columns {
			readers[i].statusReaders = append(readers[i].statusReaders, newStatusReader(part, column))
		}
	}
	return readers
}

// convert reads one person. Its error is the reason to reject the row.
func (r *reader) convert(row spreadsheet.Row) (person contact.Row, err error) {
	if row.Line < r.HeaderLine {
		return person, problem.Invalid("", "import.above_header", "Line", strconv.Itoa(r.HeaderLine))
	}
	name, address, err := parseAddress(row.Cell(r.column(Email)))
	if err != nil {
		return person, err
	}
	said, err := r.verdict(row)
	person = contact.Row{Email: address, Status: said.status, Suppress: said.suppress, Exported: r.Own}
	if r.isShifted(row) {
		err = problem.Invalid("", "import.too_many_cells", "Cells", strconv.Itoa(row.Width), "Columns", strconv.Itoa(r.Width))
	}
	if err == nil {
		person.Profile, person.ConsentAt, err = r.details(row, name)
		person.NameWasSplit = row.Cell(r.column(FirstName)) == "" && row.Cell(r.column(LastName)) == ""
	}
	if person.Status == contact.Unsubscribed || person.Status == contact.Bounced {
		return person, nil // An opt-out counts whatever else is wrong with its row.
	}
	return person, err
}

// isShifted reports whether a stray separator has moved a row's cells.
func (p Part) isShifted(row spreadsheet.Row) bool {
	return p.Width > 0 && row.Width > p.Width && len(row.Cells) > p.namedColumns()
}

func (p Part) namedColumns() int {
	for i, column := range slices.Backward(p.Columns) {
		if column.Header != "" {
			return i + 1
		}
	}
	return 0
}

// markedDigits is a postcode or a phone number behind the apostrophe that keeps
// a spreadsheet from taking it for a number.
var markedDigits = regexp.MustCompile(`^'[0-9][^']*$`)

// text is a cell without what its program has added.
func (r *reader) text(row spreadsheet.Row, column int) string {
	cell := spreadsheet.Unescape(row.Cell(column))
	switch {
	case r.Own || cell == "":
	case cell[0] == '\'' && markedDigits.MatchString(cell):
		return cell[1:]
	case r.Origin == Google && r.Columns[column].Use != Tags:
		return strings.ReplaceAll(cell, r.tagSeparator, ", ")
	case r.Origin == Outlook && (cell == "0/0/00" || cell == "Unspecified"):
		return ""
	}
	return cell
}

func (r *reader) details(row spreadsheet.Row, fullName string) (profile contact.Profile, consentAt time.Time, err error) {
	for i, column := range r.Columns {
		value := field.Value{Text: r.text(row, i), Meaning: row.Meaning(i)}
		if value.Text == "" {
			continue
		}
		if column.fillsField() {
			r.setField(&profile, column.Field, value)
		}
		switch column.Use {
		case FirstName:
			profile.FirstName = value.Text
		case LastName:
			profile.LastName = value.Text
		case FullName:
			fullName = value.Text
		case Language:
			profile.Language = locale.Lang(value.Text)
		case Tags:
			profile.Tags = append(profile.Tags, r.splitTags(value.Text)...)
		case NoTracking:
			profile.TrackingRefused = answer(word(value.Text)) == field.Yes
		case JSONFields:
			if err := readJSONFields(&profile, value.Text, func(name string, v field.Value) { r.setField(&profile, name, v) }); err != nil {
				return contact.Profile{}, time.Time{}, problem.Invalid("", "import.bad_json", "Column", column.Header)
			}
		case ConsentDate:
			consentAt = cmp.Or(r.typing.consentTime(value), consentAt)
		}
	}
	first, last := splitName(fullName)
	profile.FirstName, profile.LastName = cmp.Or(profile.FirstName, first), cmp.Or(profile.LastName, last)
	profile, err = profile.Clean()
	return profile, consentAt, err
}

func (r *reader) setField(profile *contact.Profile, name string, value field.Value) {
	if profile.Fields == nil {
		profile.Fields = map[string]string{}
	}
	profile.Fields[name] = value.Text
	if meaning := r.typing.meaning(name, value); meaning != field.Misfit {
		if profile.Meanings == nil {
			profile.Meanings = map[string]field.Meaning{}
		}
		profile.Meanings[name] = meaning
	}
}

// splitName reads "Ana Lee" and "Lee, Ana". An address is nobody's name.
func splitName(name string) (first, last string) {
	if name == "" || strings.Contains(name, "@") {
		return "", ""
	}
	name = strings.Join(strings.Fields(name), " ")
	last, first, isInverted := strings.Cut(name, ", ")
	if isInverted && !slices.Contains([]string{"jr", "sr", "ii", "iii", "phd", "md"}, fold(first)) {
		return first, last
	}
	first, last, _ = strings.Cut(name, " ")
	if strings.HasSuffix(first, ",") {
		return "", name
	}
	return first, last
}

// splitTags also reads Mailchimp's "a","b", and a list in JSON or in Python.
func (r *reader) splitTags(cell string) (tags []string) {
	if r.Own {
		return []string{cell} // Profile.Clean splits at commas.
	}
	if json.Unmarshal([]byte(cell), &tags) == nil {
		return tags
	}
	isQuoted := strings.HasPrefix(cell, `"`) || strings.HasPrefix(cell, `["`) || strings.HasPrefix(cell, "['")
	for tag := range strings.SplitSeq(cell, r.tagSeparator) {
		if isQuoted {
			tag = strings.Trim(tag, `[]"' `)
		}
		// Google's own groups, such as "* myContacts", are nobody's labels.
		if r.Origin != Google || !strings.HasPrefix(tag, "* ") {
			tags = append(tags, tag)
		}
	}
	return tags
}
