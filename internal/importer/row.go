package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/contact"
	"postlane/internal/locale"
	"postlane/internal/problem"
	"postlane/internal/sheet"
	"postlane/internal/suppression"
	"postlane/internal/table"
)

// takes reports whether a row is somebody's, rather than a title or the header.
func (p Part) takes(row table.Row) bool {
	return row.Line > p.HeaderLine || row.Line < p.HeaderLine && isAddress(row.Cell(p.column(Email)))
}

// convert reads one person. Its error is the reason to reject the row.
func (p Part) convert(row table.Row) (person contact.Row, err error) {
	if row.Line < p.HeaderLine {
		return person, problem.Invalid("", "import.above_header", "Line", strconv.Itoa(p.HeaderLine))
	}
	name, address, err := parseAddress(row.Cell(p.column(Email)))
	if err != nil {
		return person, err
	}
	person.Email = address
	person.Status, err = p.status(row)
	if p.Width > 0 && row.Width > p.Width && len(row.Cells) > p.namedColumns() {
		err = problem.Invalid("", "import.too_many_cells", "Cells", strconv.Itoa(row.Width), "Columns", strconv.Itoa(p.Width))
	}
	if err == nil {
		person.Profile, person.ConsentAt, err = p.details(row, name)
		person.NameWasSplit = row.Cell(p.column(FirstName)) == "" && row.Cell(p.column(LastName)) == ""
	}
	person.Suppress = p.suppression(row, person.Status)
	if person.Status == contact.Unsubscribed || person.Status == contact.Bounced {
		err = nil // An opt-out counts whatever else is wrong with its row.
	}
	if person.Exported = p.Own; p.Own && row.Cell(3) == "blocked" {
		person.Status, person.Suppress = contact.Unconfirmed, suppression.Manual
	}
	return person, err
}

func (p Part) namedColumns() int {
	for i, column := range slices.Backward(p.Columns) {
		if column.Header != "" {
			return i + 1
		}
	}
	return 0
}

func (p Part) details(row table.Row, fullName string) (profile contact.Profile, consentAt time.Time, err error) {
	for i, column := range p.Columns {
		cell := sheet.Unescape(row.Cell(i))
		if cell == "" {
			continue
		}
		switch column.Use {
		case FirstName:
			profile.FirstName = cell
		case LastName:
			profile.LastName = cell
		case FullName:
			fullName = cell
		case Language:
			profile.Language = locale.Lang(cell)
		case Tags:
			profile.Tags = append(profile.Tags, p.splitTags(cell)...)
		case NoTracking:
			profile.TrackingRefused = answers[word(cell)]
		case Field:
			setField(&profile, column.Field, cell)
		case JSONFields:
			if err := addJSONFields(&profile, cell); err != nil {
				return contact.Profile{}, time.Time{}, problem.Invalid("", "import.bad_json", "Column", column.Header)
			}
		case ConsentDate:
			consentAt = cmp.Or(parseDate(cell, p.Origin), consentAt)
		}
	}
	first, last := splitName(fullName)
	profile.FirstName, profile.LastName = cmp.Or(profile.FirstName, first), cmp.Or(profile.LastName, last)
	profile, err = profile.Clean()
	return profile, consentAt, err
}

func setField(profile *contact.Profile, name, value string) {
	if profile.Fields == nil {
		profile.Fields = map[string]string{}
	}
	profile.Fields[name] = value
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

// splitTags also reads Mailchimp's "a","b" and a JSON array.
func (p Part) splitTags(cell string) []string {
	if p.Own || !strings.HasPrefix(cell, `"`) && !strings.HasPrefix(cell, `["`) && cell != "[]" {
		return []string{cell} // Profile.Clean splits at commas.
	}
	tags := strings.Split(strings.Trim(cell, "[]"), ",")
	for i, tag := range tags {
		tags[i] = strings.Trim(tag, `" `)
	}
	return tags
}

var dateLayouts = []string{
	time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07",
	"2006-01-02 15:04:05 -0700 MST", "2006-01-02 15:04", time.DateOnly,
}

// parseDate gives the zero time for a date such as 01/02/2025, whose order
// cannot be known: the history then has the time of the import.
func parseDate(cell string, origin Origin) time.Time {
	if day := len(time.DateOnly); len(cell) > day && cell[day] == 'T' {
		cell = cell[:day] + " " + cell[day+1:]
	}
	layouts := dateLayouts
	if origin == Brevo {
		layouts = append([]string{"02-01-2006"}, layouts...)
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, cell); err == nil {
			return date
		}
	}
	return time.Time{}
}
