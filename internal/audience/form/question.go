package form

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Limits of one form.
const (
	MaxQuestions = 30
	MaxChoices   = 300 // Enough for every country.
)

// The fields that are not custom ones.
const (
	FirstName = "first_name"
	LastName  = "last_name"
)

// Question asks for a name or a custom field.
type Question struct {
	Field    string   `json:"field" doc:"first_name, last_name, or a custom field that exists."`
	Label    string   `json:"label,omitempty" doc:"By default the field's name."`
	Required bool     `json:"required,omitempty" doc:"For a boolean, the box must be ticked."`
	Choices  []string `json:"choices,omitempty" doc:"The only answers to a text field."`
}

// IsName reports whether it asks for a name, whose label is built in.
func (q Question) IsName() bool { return q.Field == FirstName || q.Field == LastName }

// Questions are in the order in which they are asked.
type Questions []Question

// Asks reports whether one of them is about the field.
func (qs Questions) Asks(name string) bool {
	return slices.ContainsFunc(qs, func(q Question) bool { return q.Field == name })
}

func (qs Questions) clean(ctx context.Context, q db.Querier) (Questions, error) {
	if len(qs) > MaxQuestions {
		return nil, problem.Invalid("questions", "form.too_many_questions", "Max", strconv.Itoa(MaxQuestions))
	}
	fields, err := contact.Fields(ctx, q)
	if err != nil {
		return nil, err
	}
	clean := Questions{}
	for _, question := range qs {
		question.Field = contact.FieldName(question.Field)
		f, exists := fields.Named(question.Field)
		switch {
		case !exists && !question.IsName():
			return nil, problem.Invalid("questions", "form.unknown_field", "Name", question.Field)
		case question.Field == contact.ExternalIDField: // A reader could claim another user's.
			return nil, problem.Invalid("questions", "contact.external_id_not_asked")
		case clean.Asks(question.Field):
			return nil, problem.Invalid("questions", "form.asked_twice", "Name", question.Field)
		}
		if question, err = question.clean(f.Type); err != nil {
			return nil, err
		}
		clean = append(clean, question)
	}
	return clean, nil
}

func (q Question) clean(t field.Type) (Question, error) {
	if len(q.Choices) > MaxChoices {
		return q, problem.Invalid("questions", "form.too_many_choices", "Name", q.Field, "Max", strconv.Itoa(MaxChoices))
	}
	typed := q.Choices
	q.Label, q.Choices = plaintext.OneLine(q.Label), nil
	for _, choice := range typed {
		choice = plaintext.OneLine(choice)
		if err := cleanText("questions", &choice, MaxLine); err != nil {
			return q, err
		}
		if choice != "" && !slices.Contains(q.Choices, choice) {
			q.Choices = append(q.Choices, choice)
		}
	}
	if len(q.Choices) > 0 && (t != field.Text || q.IsName()) {
		return q, problem.Invalid("questions", "form.choices_need_text", "Name", q.Field)
	}
	return q, cleanText("questions", &q.Label, MaxLine)
}

// Inputs gives each question the type that its field has now.
func (qs Questions) Inputs(ctx context.Context, q db.Querier) (inputs Inputs, err error) {
	var fields contact.FieldSet
	if slices.ContainsFunc(qs, func(question Question) bool { return !question.IsName() }) {
		if fields, err = contact.Fields(ctx, q); err != nil {
			return nil, err
		}
	}
	for _, question := range qs {
		f, _ := fields.Named(question.Field)
		if !question.IsName() {
			question.Label = cmp.Or(question.Label, labelOf(question.Field))
		}
		if f.Type != field.Text {
			question.Choices = nil
		}
		inputs = append(inputs, Input{Question: question, Type: f.Type})
	}
	return inputs, nil
}

// labelOf turns "home_town" into "Home town".
func labelOf(name string) string {
	letters := []rune(strings.ReplaceAll(name, "_", " "))
	first := min(len(letters), 1)
	return strings.ToUpper(string(letters[:first])) + string(letters[first:])
}
