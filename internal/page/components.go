package page

import (
	"fmt"
	"html/template"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
)

// This file holds the data of the components in web/templates/shared.

// Choice is one option of a select, or of a group of radios or checkboxes.
type Choice struct{ Value, Label, Hint string }

// field is a labelled control.
type field struct {
	ID, Name, Label string
	Hint, Error     string
	Type            string
	Values          []string
	Choices         []Choice
	MaxBytes        int64 // Of a file, checked in the browser before it is sent.
	// Attributes can only be literals: a template turns no other string into this type.
	Attributes []template.HTMLAttr
}

func (f field) Value() string {
	if len(f.Values) == 0 {
		return ""
	}
	return f.Values[0]
}

func (f field) Has(value string) bool { return slices.Contains(f.Values, value) }

// IsPassword marks a control whose value is never sent back.
func (f field) IsPassword() bool {
	return slices.ContainsFunc(f.Attributes, func(a template.HTMLAttr) bool { return strings.Contains(string(a), `type="password"`) })
}

// As sets the type of a group's inputs.
func (f field) As(inputType string) field {
	f.Type = inputType
	return f
}

func (p *renderer) field(name, label string, stored any, attributes ...template.HTMLAttr) field {
	return field{ID: name, Name: name, Label: label, Error: p.refusal(name), Values: p.values(name, stored), Attributes: attributes}
}

func (p *renderer) value(name string, stored any) string {
	return field{Values: p.values(name, stored)}.Value()
}

// values is what a control shows: what was typed if its form was refused, and
// else what is stored. Browsers leave unticked boxes out, so for those absence
// counts as input; any other absent control belongs to another form.
func (p *renderer) values(name string, stored any) []string {
	value := reflect.ValueOf(stored)
	isBoxes := value.Kind() == reflect.Bool || value.Kind() == reflect.Slice
	if typed, sent := p.r.PostForm[name]; p.r.refusal != nil && (sent || isBoxes && len(p.r.PostForm) > 0) {
		return typed
	}
	switch {
	case !value.IsValid(), value.Kind() == reflect.Bool && !value.Bool():
		return nil
	case value.Kind() != reflect.Slice:
		return []string{fmt.Sprint(stored)}
	}
	var values []string
	for _, element := range value.Seq2() {
		values = append(values, fmt.Sprint(element))
	}
	return values
}

// refusal is the message to show beside a field, if the form was refused for it.
func (p *renderer) refusal(name string) string {
	refusal := p.r.refusal
	if refusal == nil || refusal.Field != name {
		return ""
	}
	p.refusalShown = true
	return p.r.explain(refusal)
}

func withHint(hint string, f field) field {
	f.Hint = hint
	return f
}

func withMaxBytes(size reflect.Value, f field) field {
	f.MaxBytes = size.Int()
	return f
}

// withID tells apart controls of one name in several forms of a page.
func withID(id string, f field) field {
	f.ID = id
	return f
}

func withOption(value any, label string, f field) field {
	return withOptions([]Choice{{Value: fmt.Sprint(value), Label: label}}, f)
}

func withOptions(choices []Choice, f field) field {
	f.Choices = slices.Concat(f.Choices, choices)
	return f
}

// listChoices offers lists to a reader.
func listChoices(lists []contact.List) (choices []Choice) {
	for _, list := range lists {
		choices = append(choices, Choice{Value: strconv.FormatInt(list.ID, 10), Label: list.Name, Hint: list.Description})
	}
	return choices
}

type link struct{ URL, Label string }

func (p *renderer) link(path, label string) link { return link{URL: p.r.Path(path), Label: label} }

type emptyState struct {
	Icon, Title, Text string
	Action            link
}

func newEmptyState(icon, title, text string) emptyState {
	return emptyState{Icon: icon, Title: title, Text: text}
}

func (p *renderer) withAction(path, label string, state emptyState) emptyState {
	state.Action = p.link(path, label)
	return state
}

type stat struct{ Label, Value, Note string }

func newStat(label, value string) stat { return stat{Label: label, Value: value} }

func withNote(note string, s stat) stat {
	s.Note = note
	return s
}
