package form

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/problem"
)

// What a box for a boolean sends. A hidden No comes before it, since a browser
// sends nothing for a box that is not ticked.
const (
	Yes = "yes"
	No  = "no"
)

// Input is a question as a page asks it.
type Input struct {
	Question
	Type  field.Type
	Value string // What the control starts with.
}

// Name is the name of its control.
func (in Input) Name() string {
	if in.IsName() {
		return in.Field
	}
	return "fields." + in.Field
}

// Control is "select", "textarea", or the type of an HTML input. A stored value
// that the type's own control would lose is shown as text.
func (in Input) Control() string {
	_, notADay := time.Parse(time.DateOnly, in.Value)
	switch {
	case strings.Contains(in.Value, "\n"):
		return "textarea"
	case len(in.Choices) > 0:
		return "select"
	case in.Type == field.Boolean:
		return "checkbox"
	case in.Type == field.Number && (in.Value == "" || field.Meaning(in.Value) == in.meaning(in.Value)):
		return "number"
	case in.Type == field.Date && (in.Value == "" || notADay == nil):
		return "date"
	}
	return "text"
}

func (in Input) meaning(answer string) field.Meaning {
	return field.Format{Type: in.Type}.ReadPlainFirst(answer)
}

// answerIn returns the last of the values that a page has sent for it.
func (in Input) answerIn(sent url.Values) string {
	values := sent[in.Name()]
	if len(values) == 0 {
		return ""
	}
	return strings.TrimSpace(values[len(values)-1])
}

// put checks an answer, and writes it into a profile.
func (in Input) put(p *contact.Profile, answer string) error {
	meaning := in.meaning(answer)
	switch {
	case in.Required && in.Type == field.Boolean && meaning != field.Yes:
		return problem.Invalid(in.Name(), "reader.tick_box")
	case in.Required && answer == "":
		return problem.Invalid(in.Name(), "reader.required")
	case answer == "":
	case len(in.Choices) > 0 && !slices.Contains(in.Choices, answer), in.Type == field.Boolean && meaning == field.Misfit:
		return problem.Invalid(in.Name(), "reader.choose_one")
	case in.Type != field.Text && meaning == field.Misfit:
		return problem.Invalid(in.Name(), "reader.write_"+string(in.Type))
	}
	switch in.Field {
	case FirstName:
		p.FirstName = answer
	case LastName:
		p.LastName = answer
	default:
		p.Fields[in.Field], p.Meanings[in.Field] = answer, meaning
	}
	return nil
}

// Inputs are the questions of one page.
type Inputs []Input

// Read checks what a page has sent, and returns it as a profile. Empty answers
// are in it too. What the page did not ask for is ignored.
func (inputs Inputs) Read(sent url.Values) (contact.Profile, error) {
	p := contact.Profile{Fields: map[string]string{}, Meanings: map[string]field.Meaning{}}
	for _, in := range inputs {
		if err := in.put(&p, in.answerIn(sent)); err != nil {
			return p, err
		}
	}
	return p, nil
}

// Showing returns the inputs with a profile's custom fields as their values.
func (inputs Inputs) Showing(p contact.Profile) Inputs {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		in := &inputs[i]
		text, meaning := p.Fields[in.Field], p.Meanings[in.Field]
		switch in.Value = text; {
		case in.Type == field.Boolean:
			if in.Value = No; meaning == field.Yes {
				in.Value = Yes
			}
		case meaning != field.Misfit && !strings.HasPrefix(string(meaning), "0000-"): // A date input needs a year.
			in.Value = string(meaning)
		case len(in.Choices) > 0 && text != "" && !slices.Contains(in.Choices, text):
			in.Choices = append(slices.Clip(in.Choices), text)
		}
	}
	return inputs
}

// Edited keeps the inputs whose answer differs from what the page showed, which
// it sends back as "was.NAME". So a page left open undoes nothing, and a value
// keeps the spelling that it was stored in.
func (inputs Inputs) Edited(sent url.Values) Inputs {
	return slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool {
		return !sent.Has(in.Name()) || in.answerIn(sent) == strings.TrimSpace(sent.Get("was."+in.Name()))
	})
}
