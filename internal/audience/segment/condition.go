package segment

import (
	"slices"
	"strconv"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/problem"
)

// Condition is one test of a contact. Text is compared without regard to case
// or accents.
type Condition struct {
	Subject  Subject  `json:"subject"`
	Field    string   `json:"field,omitempty"` // the custom field, for OnField
	Operator Operator `json:"operator"`
	Value    string   `json:"value,omitempty"`
}

// ValueKind is the sort of value that a condition takes.
type ValueKind string

// The kinds of value.
const (
	NoValue       ValueKind = "none"
	TextValue     ValueKind = "text"
	TagValue      ValueKind = "tag"
	LanguageValue ValueKind = "language"
	NumberValue   ValueKind = "number"
	DateValue     ValueKind = "date" // 2027-03-29, in the installation's time zone
	BooleanValue  ValueKind = "boolean"
	DaysValue     ValueKind = "days"
	PeriodValue   ValueKind = "period"
	ListValue     ValueKind = "list"     // an id
	CampaignValue ValueKind = "campaign" // an id
	TrackedValue  ValueKind = "tracked"  // the id of a campaign with tracking
	LinkValue     ValueKind = "link"     // an address, as a campaign's report shows it
)

var (
	kindsByOperator = map[Operator]ValueKind{
		Empty: NoValue, NotEmpty: NoValue, Misfit: NoValue, Before: DateValue, After: DateValue, Anniversary: PeriodValue,
		Within: DaysValue, NotWithin: DaysValue, OlderThan: DaysValue, WithinNext: DaysValue,
		Greater: NumberValue, AtLeast: NumberValue, Less: NumberValue, AtMost: NumberValue, OtherThan: NumberValue,
	}
	kindsBySubject = map[Subject]ValueKind{
		OnList: ListValue, OnTag: TagValue, OnLanguage: LanguageValue, OnAdded: DateValue, OnConsented: DateValue,
		OnSent: CampaignValue, OnOpened: TrackedValue, OnClicked: TrackedValue, OnLink: LinkValue,
	}
	kindsByType = map[field.Type]ValueKind{field.Number: NumberValue, field.Date: DateValue, field.Boolean: BooleanValue}
)

// Takes says what sort of value suits the condition, on a field of this type.
func (c Condition) Takes(t field.Type) ValueKind {
	switch {
	case kindsByOperator[c.Operator] != "":
		return kindsByOperator[c.Operator]
	case kindsBySubject[c.Subject] != "":
		return kindsBySubject[c.Subject]
	case c.Subject == OnField && c.Operator == Is && kindsByType[t] != "":
		return kindsByType[t]
	}
	return TextValue
}

const (
	maxDays = 36500 // keeps "the last so many days" inside the calendar
	maxLink = 2000
)

// Clean returns the condition as it is stored, or what is wrong with it.
func (c Condition) Clean() (_ Condition, err error) {
	if !slices.ContainsFunc(field.Types(), func(t field.Type) bool { return c.Subject.Allows(c.Operator, t) }) {
		return c, problem.Invalid("rule", "contact.rule_operator", "Subject", contact.Excerpt(string(c.Subject)), "Operator", contact.Excerpt(string(c.Operator)))
	}
	if c.Field = contact.FieldName(c.Field); c.Subject != OnField {
		c.Field = ""
	} else if err := contact.CheckFieldName(c.Field); err != nil {
		return c, problem.InField("rule", err)
	}
	limit := contact.MaxName
	if c.Subject == OnLink {
		limit = maxLink
	}
	if c.Value, err = contact.CleanLine("rule", c.Value, limit); err != nil {
		return c, err
	}
	c.Value, err = c.cleanValue()
	return c, problem.InField("rule", err)
}

func (c Condition) cleanValue() (string, error) {
	refuse := func(id string) (string, error) {
		return c.Value, problem.Invalid("rule", id, "Value", contact.Excerpt(c.Value), "Max", strconv.Itoa(maxDays))
	}
	switch kind := c.Takes(field.Text); { // "Is" takes any text, since a field's type can change.
	case kind == NoValue:
		return "", nil
	case c.Value == "":
		return refuse("contact.rule_value_missing")
	case kind == LanguageValue:
		lang, err := contact.ParseLanguage(c.Value)
		return string(lang), err
	case kind == NumberValue:
		if number := (field.Format{Type: field.Number}).ReadPlainFirst(c.Value); number != field.Misfit {
			return string(number), nil
		}
		return refuse("contact.rule_number")
	case kind == DateValue:
		if _, err := time.Parse(time.DateOnly, c.Value); err != nil {
			return refuse("contact.rule_date")
		}
	case kind == DaysValue && (c.integer() < 1 || c.integer() > maxDays):
		return refuse("contact.rule_days")
	case kind == PeriodValue && !slices.Contains(Periods(), Period(c.Value)):
		return refuse("contact.rule_period")
	case (kind == ListValue || kind == CampaignValue || kind == TrackedValue) && c.integer() < 1:
		return refuse("contact.rule_id")
	}
	return c.Value, nil
}

// integer is the value as an id or a number of days, or 0 if it is neither.
func (c Condition) integer() int64 {
	n, err := strconv.ParseInt(c.Value, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// ListID returns the list that the condition names, or 0.
func (c Condition) ListID() int64 {
	if c.Subject != OnList {
		return 0
	}
	return c.integer()
}
