package segment

import (
	"slices"

	"postlane/internal/audience/field"
)

// Subject is what a condition looks at.
type Subject string

// The subjects of conditions.
const (
	OnList      Subject = "list"
	OnTag       Subject = "tag"
	OnLanguage  Subject = "language"
	OnEmail     Subject = "email"
	OnFirstName Subject = "first_name"
	OnLastName  Subject = "last_name"
	OnField     Subject = "field"
	OnAdded     Subject = "added"
	OnConsented Subject = "consented"
	OnSent      Subject = "sent"
	OnOpened    Subject = "opened"
	OnClicked   Subject = "clicked"
	OnLink      Subject = "link" // a click on it
)

// Subjects lists every Subject.
func Subjects() []Subject {
	return []Subject{OnList, OnTag, OnLanguage, OnEmail, OnFirstName, OnLastName, OnField, OnAdded, OnConsented,
		OnSent, OnOpened, OnClicked, OnLink}
}

func (s Subject) isTracked() bool { return s == OnOpened || s == OnClicked || s == OnLink }

// Operator is how a condition compares its subject with its value.
type Operator string

// The operators. Subject.Operators says which go with which subject.
const (
	Is          Operator = "is"
	IsNot       Operator = "is_not"
	Contains    Operator = "contains"
	NotContains Operator = "not_contains"
	StartsWith  Operator = "starts_with"
	EndsWith    Operator = "ends_with"
	Empty       Operator = "empty"
	NotEmpty    Operator = "not_empty"
	Greater     Operator = "greater"
	AtLeast     Operator = "at_least"
	Less        Operator = "less"
	AtMost      Operator = "at_most"
	OtherThan   Operator = "other_than" // unlike IsNot, it takes only numbers
	Before      Operator = "before"
	After       Operator = "after"
	Within      Operator = "within" // the last so many days
	NotWithin   Operator = "not_within"
	OlderThan   Operator = "older_than" // so many days
	WithinNext  Operator = "within_next"
	Anniversary Operator = "anniversary"
	Misfit      Operator = "misfit" // has a value that does not fit the field's type
)

var (
	textOperators   = []Operator{Is, IsNot, Contains, NotContains, StartsWith, EndsWith}
	numberOperators = []Operator{Greater, AtLeast, Less, AtMost, OtherThan}
	dateOperators   = []Operator{Within, OlderThan, WithinNext, Before, After, Anniversary}
	emptyOperators  = []Operator{Empty, NotEmpty}
)

// Operators lists the operators to offer for the subject. The type counts only for OnField.
func (s Subject) Operators(t field.Type) []Operator {
	switch {
	case s == OnList || s == OnTag || s == OnLink:
		return []Operator{Is, IsNot}
	case s == OnLanguage:
		return []Operator{Is, IsNot, Empty, NotEmpty}
	case s == OnEmail:
		return slices.Clone(textOperators)
	case s == OnFirstName || s == OnLastName || s == OnField && t == field.Text:
		return slices.Concat(textOperators, emptyOperators)
	case s == OnField:
		typed := map[field.Type][]Operator{field.Number: numberOperators, field.Date: dateOperators}[t]
		return slices.Concat(typed, []Operator{Is, Empty, NotEmpty, Misfit})
	case s == OnAdded:
		return []Operator{Within, NotWithin, Before, After, Is, Anniversary}
	case s == OnConsented:
		return []Operator{Within, OlderThan, Before, After, Is, Anniversary, Empty, NotEmpty}
	case s == OnSent || s == OnOpened || s == OnClicked:
		return []Operator{Within, NotWithin, Is, IsNot}
	}
	return nil
}

// Allows reports whether the subject has the operator. Any field can also be
// tested as the text that was written.
func (s Subject) Allows(o Operator, t field.Type) bool {
	return slices.Contains(s.Operators(t), o) || slices.Contains(s.Operators(field.Text), o)
}

// needs returns the type that a field must have for the operator, or Text for any.
func (o Operator) needs() field.Type {
	switch {
	case slices.Contains(numberOperators, o):
		return field.Number
	case slices.Contains(dateOperators, o):
		return field.Date
	}
	return field.Text
}

var opposites = map[Operator]Operator{IsNot: Is, NotContains: Contains, NotEmpty: Empty, NotWithin: Within}

// positive returns the operator that this one negates, or else itself.
func (o Operator) positive() (_ Operator, isNegative bool) {
	if opposite, isNegative := opposites[o]; isNegative {
		return opposite, true
	}
	return o, false
}
