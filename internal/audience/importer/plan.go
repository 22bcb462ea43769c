package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/writing/plaintext"
)

// Use is what an import does with a column.
type Use string

// The uses of a column.
const (
	Email       Use = "email"
	FirstName   Use = "first_name"
	LastName    Use = "last_name"
	FullName    Use = "full_name"
	Field       Use = "field"
	JSONFields  Use = "json_fields"
	Tags        Use = "tags"
	Language    Use = "language"
	Status      Use = "status"       // subscribed, unsubscribed, …
	Consent     Use = "consent"      // only a yes subscribes
	OptOut      Use = "opt_out"      // a yes or a date unsubscribes
	Bounce      Use = "bounce"       // a yes or a date marks a bounce
	Suppression Use = "suppression"  // a reason of the suppression list
	ConsentDate Use = "consent_date" // for the contact's history
	NoTracking  Use = "no_tracking"
	Ignore      Use = "ignore"
)

// Uses lists every use, in the order in which the preview offers them.
func Uses() []Use {
	return []Use{Email, FirstName, LastName, FullName, Field, JSONFields, Tags, Language,
		Status, Consent, OptOut, Bounce, Suppression, ConsentDate, NoTracking, Ignore}
}

// isSingle reports whether only one column of a table can have this use.
func (u Use) isSingle() bool {
	return slices.Contains([]Use{Email, FirstName, LastName, FullName, Language}, u)
}

// isAboutMailing reports whether the use's values say who may be mailed.
func (u Use) isAboutMailing() bool {
	return u == Status || u == Consent || u == OptOut || u == Bounce || u == Suppression
}

// Plan says how a file is read: one Part for each table that holds addresses.
// It is stored as JSON.
type Plan []Part

// Origin is the mailer that the file comes from, or empty.
func (p Plan) Origin() (origin Origin) {
	for _, part := range p {
		origin = cmp.Or(origin, part.Origin)
	}
	return origin
}

// NamesOptOuts reports whether some column marks those who have opted out.
func (p Plan) NamesOptOuts() bool {
	return slices.ContainsFunc(p, func(part Part) bool { return part.column(OptOut) >= 0 })
}

// Part is the plan for one text file or sheet.
type Part struct {
	Table  int    `json:"table"` // in the order of spreadsheet.Walk
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	Own    bool   `json:"own"` // exported by Postlane
	Skip   bool   `json:"skip"`
	// Status is that of people whose row names none that is graver.
	Status contact.Status `json:"status"`
	// ListOnly keeps a Status of unsubscribed to the import's list.
	ListOnly bool `json:"list_only,omitempty"`
	// Confirms lets a Status of subscribed confirm those who are unconfirmed.
	Confirms bool `json:"confirms,omitempty"`
	// Label is the name or title that speaks of opt-outs, if any does.
	Label      string `json:"label"`
	HeaderLine int    `json:"header_line"` // 0 without a header
	// Width is how many cells a row can have, or 0 for any number.
	Width   int      `json:"width"`
	Columns []Column `json:"columns"`
}

// Column is the plan for one column.
type Column struct {
	Header  string   `json:"header"`
	Use     Use      `json:"use"`
	Field   string   `json:"field"`             // its name as a custom field
	Samples []string `json:"samples,omitempty"` // for the preview only
	// AlsoField is for a column of another use that is named like an existing
	// custom field. Segments and templates may rely on that staying filled.
	AlsoField bool `json:"also_field,omitempty"`
	// Statuses is what the admin says that some values mean, whatever the use.
	Statuses map[string]contact.Status `json:"statuses,omitempty"`
	Notes    NoteChoice                `json:"notes,omitempty"`
	// Everywhere makes its opt-outs hold for every list.
	Everywhere bool `json:"everywhere,omitempty"`
}

func (c Column) fillsField() bool { return c.Use == Field || c.AlsoField }

// NoteChoice says what to do about a custom field's remarks that read like an
// opt-out. While it is empty the preview asks, and the API honours them.
type NoteChoice string

// The choices.
const (
	HonourNotes NoteChoice = "honour"
	MailNotes   NoteChoice = "mail"
)

// walk visits the tables that are imported, each with the index of its part.
func (p Plan) walk(ctx context.Context, path string, charset spreadsheet.Charset, visit func(index int, t spreadsheet.Table) error) error {
	position := -1
	return spreadsheet.Walk(ctx, path, charset, func(t spreadsheet.Table) error {
		position++
		index := slices.IndexFunc(p, func(part Part) bool { return part.Table == position && !part.Skip })
		if index < 0 {
			return nil
		}
		return visit(index, t)
	})
}

// check refuses a plan that cannot be followed, and gives each custom field its
// stored name. A problem's field is "PART" or "PART.COLUMN", counted from 0.
func (p Plan) check() error {
	if !slices.ContainsFunc(p, func(part Part) bool { return !part.Skip }) {
		return problem.Invalid("", "import.nothing_chosen")
	}
	for i, part := range p {
		if part.Skip {
			continue
		}
		if err := part.check(strconv.Itoa(i)); err != nil {
			return err
		}
	}
	return nil
}

// checkStatuses refuses a plan that does not say what the people of a table are.
func (p Plan) checkStatuses() error {
	for i, part := range p {
		if !part.Skip && part.Status == unclear {
			return problem.Invalid(strconv.Itoa(i), "import.which_status", "File", part.Name, "Label", plaintext.Excerpt(part.Label, sampleLength))
		}
	}
	return nil
}

func (p Part) check(field string) error {
	if p.Status != unclear && !slices.Contains(contact.Statuses(), p.Status) {
		return problem.Invalid(field, "import.unknown_choice")
	}
	for i, column := range p.Columns {
		field := field + "." + strconv.Itoa(i)
		isUnknown := func(status contact.Status) bool { return status != "" && !slices.Contains(contact.Statuses(), status) }
		if !slices.Contains(Uses(), column.Use) || slices.ContainsFunc(slices.Collect(maps.Values(column.Statuses)), isUnknown) ||
			!slices.Contains([]NoteChoice{"", HonourNotes, MailNotes}, column.Notes) {
			return problem.Invalid(field, "import.unknown_choice")
		}
		column.Field = contact.FieldName(column.Field)
		if err := contact.CheckFieldName(column.Field); err != nil && column.fillsField() {
			return problem.InField(field, err)
		}
		clashes := func(earlier Column) bool {
			return earlier.Use == column.Use && column.Use.isSingle() || earlier.fillsField() && column.fillsField() && earlier.Field == column.Field
		}
		if slices.ContainsFunc(p.Columns[:i], clashes) {
			return problem.Invalid(field, "import.used_twice")
		}
		p.Columns[i] = column
	}
	if p.column(Email) < 0 {
		return problem.Invalid(field, "import.which_address", "File", p.Name)
	}
	return nil
}

// column returns the first column with this use, or -1.
func (p Part) column(use Use) int {
	return slices.IndexFunc(p.Columns, func(column Column) bool { return column.Use == use })
}

// withoutSamples drops people's data from a plan that outlives its preview.
func (p Plan) withoutSamples() Plan {
	for index, part := range p {
		p[index].Label = ""
		for i := range part.Columns {
			part.Columns[i].Samples = nil
		}
	}
	return p
}
