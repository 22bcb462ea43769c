package audience

import (
	"slices"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

const (
	campaignsOffered = 200
	linksOffered     = 300
)

// ruleForm is the part of the segment form that builds the rule.
type ruleForm struct {
	Groups []groupForm
	Tags   []string
	Zone   string
	IsFull bool
}

type groupForm struct {
	Index      int
	Match      segment.Match
	Label      string // Says how the group joins the rest of the rule.
	Conditions []conditionForm
	Add        string // The value of its button, unless the rule is full.
}

type conditionForm struct {
	segment.Condition
	Kind      segment.ValueKind
	Test      string // The value of the chosen operator's option.
	Choice    string // The subject, with the field's name if it is a field.
	Remove    string // The value of its button.
	Subjects  []choiceGroup
	Operators []page.Choice
	Values    []page.Choice // For a value that is picked, not typed.
}

type choiceGroup struct {
	Label   string
	Choices []page.Choice
}

func (h handlers) ruleForm(r *page.Request, groups []segment.Group) (form ruleForm, err error) {
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return form, err
	}
	if form.Tags, err = contact.TagNames(r.Context(), h.db); err != nil {
		return form, err
	}
	zone, err := db.TimeZone(r.Context(), h.db)
	if err != nil {
		return form, err
	}
	form.Zone = zone.String()
	values, err := h.valueChoices(r)
	if err != nil {
		return form, err
	}
	var conditions int
	for _, group := range groups {
		conditions += len(group.Conditions)
	}
	form.IsFull = conditions >= segment.MaxConditions
	subjects := subjectChoices(r, fields)
	for g, group := range groups {
		shown := groupForm{Index: g, Match: group.Match, Label: r.T("audience.rule_matches")}
		if g > 0 {
			shown.Label = r.T("audience.group_in_" + string(groups[0].Match))
		}
		if !form.IsFull {
			shown.Add = addButton(g)
		}
		for i, c := range group.Conditions {
			row := newConditionForm(r, c, fields, values)
			row.Remove, row.Subjects = removeButton(g, i), subjects
			shown.Conditions = append(shown.Conditions, row)
		}
		form.Groups = append(form.Groups, shown)
	}
	return form, nil
}

func newConditionForm(r *page.Request, c segment.Condition, fields contact.FieldSet, values map[segment.ValueKind][]page.Choice) conditionForm {
	f, _ := fields.Named(c.Field)
	row := conditionForm{Condition: c, Kind: c.Takes(f.Type), Choice: subjectChoice(c), Test: string(c.Operator)}
	for _, operator := range c.Subject.Operators(f.Type) {
		row.Operators = append(row.Operators, page.Choice{Value: string(operator), Label: operatorLabel(r, c.Subject, operator, f.Type)})
	}
	// A stored test or value that is no longer offered must not turn into another on saving.
	isOffered := slices.Contains(c.Subject.Operators(f.Type), c.Operator)
	if c.Operator == segment.Is && f.Type != field.Text && c.Value != "" {
		meaning := f.ReadPlainFirst(c.Value)
		if isOffered = meaning != field.Misfit && (f.Type != field.Date || len(meaning) == len(time.DateOnly)); isOffered {
			row.Value = string(meaning)
		}
	}
	if !isOffered {
		row.Kind, row.Test = c.Takes(field.Text), keptOperator(c)
		row.Operators = append(row.Operators, page.Choice{Value: row.Test, Label: r.T("fields.as_written", "Test", operatorLabel(r, c.Subject, c.Operator, field.Text))})
	}
	row.Values = values[row.Kind]
	switch {
	case row.Kind == segment.LanguageValue:
		row.Values = r.CommonLanguages(locale.Lang(c.Value))
	case c.Value == "" || slices.ContainsFunc(row.Values, func(choice page.Choice) bool { return choice.Value == row.Value }):
	case row.Kind == segment.ListValue || row.Kind == segment.CampaignValue || row.Kind == segment.TrackedValue:
		row.Values = append(slices.Clip(row.Values), page.Choice{Value: c.Value, Label: "#" + c.Value})
	case row.Kind == segment.LinkValue:
		row.Values = append(slices.Clip(row.Values), page.Choice{Value: c.Value, Label: c.Value})
	}
	return row
}

func operatorLabel(r *page.Request, subject segment.Subject, operator segment.Operator, t field.Type) string {
	wording := "audience.operator_"
	switch {
	case subject == segment.OnList || subject == segment.OnTag || subject == segment.OnLink || subject == segment.OnSent:
		wording += string(subject) + "_"
	case subject == segment.OnOpened || subject == segment.OnClicked:
		wording += "activity_"
	case operator == segment.Is && (t == field.Date || subject == segment.OnAdded || subject == segment.OnConsented):
		wording += "date_"
	}
	return r.T(wording + string(operator))
}

func (h handlers) valueChoices(r *page.Request) (map[segment.ValueKind][]page.Choice, error) {
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return nil, err
	}
	started := []campaign.Status{campaign.Sending, campaign.Paused, campaign.Cancelled, campaign.Finished}
	campaigns, err := campaign.List(r.Context(), h.db, campaign.Filter{Statuses: started, Limit: campaignsOffered})
	if err != nil {
		return nil, err
	}
	values := map[segment.ValueKind][]page.Choice{
		segment.ListValue:    listChoices(lists),
		segment.BooleanValue: {{Value: string(field.Yes), Label: r.T("fields.true")}, {Value: string(field.No), Label: r.T("fields.false")}},
	}
	for _, period := range segment.Periods() {
		values[segment.PeriodValue] = append(values[segment.PeriodValue], page.Choice{Value: string(period), Label: r.T("fields.period_" + string(period))})
	}
	for _, c := range campaigns {
		choice := page.Choice{Value: text(c.ID), Label: c.Name}
		if values[segment.CampaignValue] = append(values[segment.CampaignValue], choice); c.Track {
			values[segment.TrackedValue] = append(values[segment.TrackedValue], choice)
		}
	}
	links, err := tracking.ClickedLinks(r.Context(), h.db, linksOffered)
	values[segment.LinkValue] = nameChoices(links)
	return values, err
}

func subjectChoices(r *page.Request, fields contact.FieldSet) []choiceGroup {
	group := func(label string, subjects ...segment.Subject) choiceGroup {
		g := choiceGroup{Label: r.T(label)}
		for _, subject := range subjects {
			g.Choices = append(g.Choices, page.Choice{Value: string(subject), Label: r.T("audience.subject_" + string(subject))})
		}
		return g
	}
	custom := group("audience.custom_fields")
	for _, f := range fields {
		custom.Choices = append(custom.Choices, page.Choice{Value: string(segment.OnField) + ":" + f.Name, Label: f.Name})
	}
	return []choiceGroup{
		group("audience.contact", segment.OnList, segment.OnTag, segment.OnLanguage, segment.OnEmail,
			segment.OnFirstName, segment.OnLastName, segment.OnConsented, segment.OnAdded),
		custom,
		group("nav.campaigns", segment.OnSent, segment.OnOpened, segment.OnClicked, segment.OnLink),
	}
}
