package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/writing/plaintext"
)

// sample is a column of a table's first rows.
type sample struct {
	header string
	name   string   // the folded header
	values []string // without the empty ones
}

func (s sample) has(test func(value string) bool) bool { return slices.ContainsFunc(s.values, test) }

// all passes over the words for "no value", such as NULL.
func (s sample) all(test func(value string) bool) bool {
	return !s.has(func(value string) bool { return word(value) != "" && !test(value) })
}

// planPart matches a table's columns by their names and first values.
func planPart(t spreadsheet.Table, fileName string, rows []spreadsheet.Row) (part Part, holdsContacts bool) {
	header, data := splitHeader(rows)
	part = Part{Name: t.Name, HeaderLine: header.Line}
	if t.Delimited {
		part.Width = header.Width
	}
	samples := sampleColumns(header, data, part.Width)
	names := make([]string, len(samples))
	for i, s := range samples {
		names[i] = s.name
	}
	var from product
	if part.Own = isOwnExport(header.Cells); !part.Own {
		from = recognise(names)
	}
	part.Origin = from.Name
	productUses := index(from.Columns)

	emailColumn, holdsContacts := findEmailColumn(samples)
	for i, s := range samples {
		use := cmp.Or(productUses[s.name], s.guessUse(part.Own))
		if i == emailColumn {
			use = Email
		} else if use == Email || use.isSingle() && part.column(use) >= 0 {
			use = Field
		}
		part.Columns = append(part.Columns, Column{Header: s.header, Use: use, Samples: s.shown()})
	}
	part.settleFullName(data)
	part.nameFields()
	if part.Origin == Mailchimp {
		part.Status = mailchimpStatus(cmp.Or(t.Name, fileName), names)
	}
	if part.Status == "" {
		part.readLabels(fileName, titles(rows, header), samples)
	}
	return part, holdsContacts
}

func sampleColumns(header spreadsheet.Row, data []spreadsheet.Row, limit int) []sample {
	width := len(header.Cells)
	for _, row := range data {
		width = max(width, min(len(row.Cells), cmp.Or(limit, spreadsheet.MaxColumns)))
	}
	samples := make([]sample, width)
	for i := range samples {
		samples[i] = sample{header: header.Cell(i), name: fold(header.Cell(i))}
		for _, row := range data {
			if value := row.Cell(i); value != "" {
				samples[i].values = append(samples[i].values, value)
			}
		}
	}
	return samples
}

// findEmailColumn returns -1 when several columns hold addresses and no name
// says which is the contact's own.
func findEmailColumn(samples []sample) (column int, holdsContacts bool) {
	hasAddresses := func(s sample) bool { return s.has(isAddress) }
	isNamed := func(s sample) bool { return headerUses[s.name] == Email }
	for _, fits := range []func(sample) bool{
		func(s sample) bool { return isNamed(s) && hasAddresses(s) },
		func(s sample) bool {
			return (strings.Contains(s.name, "mail") || strings.Contains(s.name, "courriel")) && hasAddresses(s)
		},
		isNamed,
	} {
		if column := slices.IndexFunc(samples, fits); column >= 0 {
			return column, true
		}
	}
	column = slices.IndexFunc(samples, hasAddresses)
	if column >= 0 && slices.ContainsFunc(samples[column+1:], hasAddresses) {
		return -1, true
	}
	return column, column >= 0
}

// guessUse trusts a column's name as far as its values bear it out. In our own
// export a custom field can have any name, such as "name" or "newsletter".
func (s sample) guessUse(ownExport bool) Use {
	use := headerUses[s.name]
	switch {
	case s.header == "" && len(s.values) == 0:
		return Ignore
	case ownExport && use != OptOut && use != Bounce && contact.FieldName(s.header) == s.header && contact.CheckFieldName(s.header) == nil:
		return Field
	case use == "":
		return s.guessConsent()
	case use == Status && len(s.values) > 0 && !s.holdsStatuses(),
		use == FullName && len(s.values) > 0 && !s.has(letters.MatchString), // "Nombre" is also French.
		use == Consent && !s.has(isStatus),
		use == OptOut && s.has(func(value string) bool { return strings.Contains(value, "://") }),
		use == Language && s.has(isNoLanguage):
		return Field
	}
	return use
}

// guessConsent finds who may be mailed in a column whose name is not a known
// one. Every value must fit, since an opt-out cannot be taken back.
func (s sample) guessConsent() Use {
	switch {
	case otherChannel.MatchString(s.name), s.has(leavesSomethingElse):
		return Field
	case s.all(isStatus) && s.has(func(value string) bool { return plainStatus(word(value)) == contact.Unsubscribed }):
		return Status
	case isAboutOptOuts(s.header):
		if s.all(func(value string) bool { return isAnswer(value) || datePattern.MatchString(value) }) {
			return OptOut
		}
	case consentName.MatchString(s.name) && mailName.MatchString(s.name) && s.has(isStatus) && s.all(isStatus):
		return Consent
	}
	return Field
}

var datePattern = regexp.MustCompile(`^\d{1,4}[-/.]\d{1,2}[-/.]\d|^[\pL\d ,.]{3,16} (19|20)\d\d\b`)

func leavesSomethingElse(value string) bool {
	isNote, isAboutMail := readNote(value)
	return isNote && !isAboutMail
}

func isAnswer(value string) bool {
	return answer(word(value)) != field.Misfit
}

// holdsStatuses tells the "Estado" of a subscription from that of an address,
// where one state's code can read as yes or no.
func (s sample) holdsStatuses() bool {
	answers := 0
	for _, value := range s.values {
		if isAnswer(value) {
			answers++
		} else if isStatus(value) {
			return true
		}
	}
	return 2*answers >= len(s.values)
}

func isStatus(value string) bool {
	_, known := parseStatus(word(value))
	return known
}

func isNoLanguage(value string) bool {
	_, err := contact.ParseLanguage(value)
	return err != nil
}

// shown is what the preview displays of a column.
func (s sample) shown() (values []string) {
	const count = 3
	for _, value := range s.values[:min(len(s.values), count)] {
		values = append(values, plaintext.Excerpt(value, sampleLength))
	}
	return values
}

// settleFullName reads "Name" or "Nom" by its neighbours: beside a first name
// it is the last name, and the other way round, unless it mostly repeats them.
func (p Part) settleFullName(data []spreadsheet.Row) {
	full, first, last := p.column(FullName), p.column(FirstName), p.column(LastName)
	if full < 0 || first < 0 && last < 0 {
		return
	}
	var pairs, repeats int
	for _, row := range data {
		name, part := wordsOf(row.Cell(full)), wordsOf(row.Cell(max(first, last)))
		if len(name) == 0 || len(part) == 0 {
			continue
		}
		if pairs++; len(name) > len(part) && strings.Contains(" "+strings.Join(name, " ")+" ", " "+strings.Join(part, " ")+" ") {
			repeats++
		}
	}
	switch {
	case first >= 0 && last >= 0:
		p.Columns[full].Use = Field
	case 2*repeats > pairs:
	case first >= 0:
		p.Columns[full].Use = LastName
	default:
		p.Columns[full].Use = FirstName
	}
}

// nameFields gives each column a free name, also those that are no custom
// field yet, since the preview can make them one.
func (p Part) nameFields() {
	taken := map[string]bool{}
	for i, column := range p.Columns {
		name := freeFieldName(cmp.Or(contact.FieldName(column.Header), "column_"+strconv.Itoa(i+1)), taken)
		p.Columns[i].Field, taken[name] = name, column.Use == Field
	}
}

// freeFieldName shortens a name that is too long, and numbers one that is
// taken or reserved.
func freeFieldName(name string, taken map[string]bool) string {
	const roomForNumber = len("_999")
	letters := []rune(name)
	stem := strings.TrimSuffix(string(letters[:min(len(letters), contact.MaxFieldName-roomForNumber)]), "_")
	if len(letters) > contact.MaxFieldName {
		name = stem
	}
	for number := 2; taken[name] || contact.CheckFieldName(name) != nil; number++ {
		name = stem + "_" + strconv.Itoa(number)
	}
	return name
}
