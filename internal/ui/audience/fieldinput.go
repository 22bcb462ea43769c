package audience

import (
	"strings"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

const fieldPrefix = "fields."

// fieldInput is the control for one custom field on a contact's form.
type fieldInput struct {
	Name, Value, Hint string
	Control           string // text, textarea, number, date or boolean
}

// newFieldInput falls back on text where the type's own control would lose the value.
func newFieldInput(r *page.Request, f contact.Field, c contact.Contact) fieldInput {
	text, meaning := c.Fields[f.Name], c.Meanings[f.Name]
	input := fieldInput{Name: f.Name, Value: text, Control: "text"}
	switch {
	case strings.ContainsAny(text, "\r\n"):
		input.Control = "textarea"
	case f.Type == field.Text:
	case text != "" && meaning.Type() != f.Type:
		input.Hint = r.T("fields.misfit_" + string(f.Type))
	case f.Type == field.Boolean:
		input.Control, input.Value = "boolean", describe(r, meaning)
	case f.Type == field.Date && len(meaning) <= len(time.DateOnly) && !strings.HasPrefix(string(meaning), "0000"):
		if input.Control, input.Value = "date", string(meaning); text != input.Value {
			input.Hint = r.T("fields.printed_as", "Day", describe(r, meaning), "Value", text)
		}
	default:
		if f.Type == field.Number {
			input.Control = "number"
		}
		if text != string(meaning) {
			input.Hint = r.T("fields.read_as", "Value", describe(r, meaning))
		}
	}
	return input
}

// describe puts a meaning into words that cannot be taken in two ways.
func describe(r *page.Request, meaning field.Meaning) string {
	at, isDate := meaning.Time(r.Zone)
	switch n, isNumber := meaning.Number(); {
	case isNumber:
		return r.Exact(n)
	case meaning.Type() == field.Boolean:
		return r.T("fields." + string(meaning))
	case !isDate:
		return string(meaning)
	case at.Year() == 0:
		return r.T("fields.every_year", "Day", strings.TrimRight(r.Date(at), "0, "))
	case len(meaning) == len(time.DateOnly):
		return r.Date(at.Add(12 * time.Hour)) // Some zones skip a midnight.
	}
	return r.DateTime(at)
}

// checkFieldEdits refuses a new value that does not fit its field. The API keeps such
// a value, but on this page someone can correct it at once.
func (h handlers) checkFieldEdits(r *page.Request) error {
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return err
	}
	for control, value := range edits(r) {
		name, isField := strings.CutPrefix(control, fieldPrefix)
		if control == "field_value" {
			name, isField = contact.FieldName(r.Field("field_name")), true
		}
		if f, _ := fields.Named(name); isField && value != "" && f.Type != field.Text && f.Read(value) == field.Misfit {
			return problem.Invalid(control, "fields.write_"+string(f.Type))
		}
	}
	return nil
}
