package importer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
)

// ConsentDates stands for the dates of consent among the names of custom
// fields, none of which has a space.
const ConsentDates = "consent dates"

// Choices is what has been said about how to read a file. It is stored as JSON.
type Choices struct {
	Charset spreadsheet.Charset `json:"charset,omitempty"`
	// Formats is by the name of a field. Its type or its spelling may be empty.
	// Once an import has begun, it holds all the formats that were settled.
	Formats map[string]field.Format `json:"formats,omitempty"`
	// Spellings settle any column that has two readings and no answer above.
	Spellings []field.Spelling `json:"spellings,omitempty"`
	// Enrol lets the import start automations.
	Enrol bool `json:"enrol,omitempty"`
}

// Reading is how the values of one field are read.
type Reading struct {
	Name  string `json:"name"`
	Label string `json:"label"` // the name of its first column
	field.Finding
	// Found is the type that it has unless the admin chooses another, which
	// they can do here only for a field that is not Known yet.
	Found field.Type `json:"found"`
	Known bool       `json:"known"`
}

// IsOpen reports whether values have two readings, and nobody has said which.
func (r Reading) IsOpen() bool { return len(r.Choices) > 0 && r.Spelling == "" }

// question says what is open, and how to answer in the preview.
func (r Reading) question() error {
	return problem.Invalid("spelling."+r.Name, "import.which_spelling", "Column", r.Label, "Value", r.Doubt)
}

// warning says what became of an open question, and how to answer by the API.
func (r Reading) warning() *problem.Problem {
	id := "import.kept_as_text"
	switch {
	case r.Name == ConsentDates:
		id = "import.consent_dates_unread"
	case r.Known:
		id = "import.read_as_before"
	}
	warning, _ := problem.As(problem.Invalid("spelling", id, "Column", r.Label, "Field", r.Name, "Value", r.Doubt, "Type", string(r.Type),
		"First", string(r.Choices[0].Spelling), "Second", string(r.Choices[1].Spelling)))
	return warning
}

// readings settles each field by its values, by what is known of it here, and
// by what has been chosen.
func (s *survey) readings(known contact.FieldSet, chosen Choices, from Origin) []Reading {
	readings := make([]Reading, len(s.names))
	for i, name := range s.names {
		values, wish := s.fields[name], chosen.Formats[name]
		r := Reading{Name: name, Label: values.Heading, Found: values.Guess().Type}
		if f, exists := known.Named(name); exists {
			r.Found, r.Known, wish.Type = f.Type, true, ""
		} else if name == ConsentDates {
			r.Found, wish = field.Date, field.Format{Spelling: cmp.Or(wish.Spelling, from.product().Spelling)}
		}
		r.Finding = values.As(cmp.Or(wish.Type, r.Found))
		for _, spelling := range append([]field.Spelling{wish.Spelling}, chosen.Spellings...) {
			if r.IsOpen() && slices.Contains(r.Choices, field.Format{Type: r.Type, Spelling: spelling}) {
				r.Spelling = spelling
			}
		}
		readings[i] = r
	}
	return readings
}

// typing gives values their meaning.
type typing struct {
	formats map[string]field.Format // by the name of a field
	zone    *time.Location
	now     time.Time
}

// settle gives the readings of a surveyed file, and the typing that follows them.
func (s *survey) settle(ctx context.Context, q db.Querier, plan Plan, chosen Choices) ([]Reading, typing, error) {
	known, err := contact.Fields(ctx, q)
	if err != nil {
		return nil, typing{}, err
	}
	zone, err := db.TimeZone(ctx, q)
	if err != nil {
		return nil, typing{}, err
	}
	readings := s.readings(known, chosen, plan.Origin())
	return readings, newTyping(readings, zone), nil
}

// newTyping keeps a new field as text while its spelling is open.
func newTyping(readings []Reading, zone *time.Location) typing {
	t := typing{formats: map[string]field.Format{}, zone: zone, now: time.Now()}
	for _, r := range readings {
		if t.formats[r.Name] = r.For(r.Name); r.IsOpen() && !r.Known && r.Name != ConsentDates {
			t.formats[r.Name] = field.Format{Type: field.Text}
		}
	}
	return t
}

// meaning prefers what a workbook stores to what it shows.
func (t typing) meaning(name string, value field.Value) field.Meaning {
	format := t.formats[name]
	switch format.Type {
	case "", field.Text:
		return field.Misfit
	case value.Meaning.Type():
		return value.Meaning
	default:
		return format.Read(value.Text)
	}
}

// consentTime is zero for what can be no date of consent. The history then has
// the time of the import.
func (t typing) consentTime(value field.Value) time.Time {
	at, isDate := t.meaning(ConsentDates, value).Time(t.zone)
	if !isDate || at.Unix() <= 0 || at.After(t.now) {
		return time.Time{}
	}
	return at
}
