package audience

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
)

// The form treats a rule as a row of groups, of which the first holds the
// rule's own conditions. It sends one "match" for each group, and one "group",
// "subject", "operator", "kind" and "value" for each condition.

var newCondition = segment.Condition{Subject: segment.OnList, Operator: segment.Is}

func groupsOf(rule segment.Rule) []segment.Group {
	return append([]segment.Group{{Match: rule.Match, Conditions: rule.Conditions}}, rule.Groups...)
}

func (h handlers) readRule(r *page.Request) (segment.Rule, error) {
	groups, err := h.readGroups(r)
	if err != nil {
		return segment.Rule{}, err
	}
	return segment.Rule{Match: groups[0].Match, Conditions: groups[0].Conditions, Groups: groups[1:]}, nil
}

func (h handlers) readGroups(r *page.Request) (groups []segment.Group, err error) {
	if err := r.ParseForm(); err != nil {
		return nil, problem.Invalid("", "page.bad_form")
	}
	form := r.Form
	if max(len(form["subject"]), len(form["match"])-1) > segment.MaxConditions {
		return nil, problem.Invalid("rule", "contact.rule_too_large", "Max", strconv.Itoa(segment.MaxConditions))
	}
	lacks := func(name string) bool { return len(form[name]) != len(form["subject"]) }
	if len(form["match"]) == 0 || slices.ContainsFunc([]string{"group", "operator", "kind", "value"}, lacks) {
		return nil, problem.Invalid("", "page.bad_form")
	}
	for _, match := range form["match"] {
		if !slices.Contains(segment.Combinations(), segment.Match(match)) {
			return nil, problem.Invalid("rule", "contact.rule_match")
		}
		groups = append(groups, segment.Group{Match: segment.Match(match)})
	}
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return nil, err
	}
	for i, choice := range form["subject"] {
		c, isKnown := readCondition(fields, choice, form["operator"][i], form["kind"][i], form["value"][i])
		g, err := strconv.Atoi(form["group"][i])
		if err != nil || g < 0 || g >= len(groups) || !isKnown {
			return nil, problem.Invalid("", "page.bad_form")
		}
		// Saving must refuse a test that a field has lost since the form was drawn, and not swap it.
		if operator, _, _ := strings.Cut(form["operator"][i], "@"); r.Method == http.MethodPost && operator != string(c.Operator) && c.Subject == segment.OnField {
			c.Operator, c.Value = segment.Operator(operator), form["value"][i]
		}
		groups[g].Conditions = append(groups[g].Conditions, c)
	}
	return groups, nil
}

// readCondition drops an operator or a value that no longer suits, after a change of subject.
func readCondition(fields contact.FieldSet, choice, operator, kind, value string) (c segment.Condition, isKnown bool) {
	subject, name, _ := strings.Cut(choice, ":")
	test, _, _ := strings.Cut(operator, "@")
	c = segment.Condition{Subject: segment.Subject(subject), Field: name, Operator: segment.Operator(test)}
	f, _ := fields.Named(name)
	offered := c.Subject.Operators(f.Type)
	switch {
	case offered == nil:
		return c, false
	case operator == keptOperator(c) && slices.ContainsFunc(field.Types(), func(t field.Type) bool { return c.Subject.Allows(c.Operator, t) }):
		c.Value = value
		return c, true
	case !slices.Contains(offered, c.Operator):
		c.Operator = offered[0]
	}
	if string(c.Takes(f.Type)) == kind {
		c.Value = value
	}
	return c, true
}

func subjectChoice(c segment.Condition) string {
	if c.Subject == segment.OnField {
		return string(c.Subject) + ":" + c.Field
	}
	return string(c.Subject)
}

// keptOperator is the option for a stored test that the field's type does not
// offer, such as "starts with" for a number. It lasts while the subject stays.
func keptOperator(c segment.Condition) string { return string(c.Operator) + "@" + subjectChoice(c) }

// edited applies one of the form's buttons: "group", "add G" or "remove G C".
func edited(groups []segment.Group, button string) []segment.Group {
	if button == "group" {
		return append(groups, segment.Group{Match: segment.Any, Conditions: []segment.Condition{newCondition}})
	}
	for g := range groups {
		group := &groups[g]
		if button == addButton(g) {
			group.Conditions = append(group.Conditions, newCondition)
		}
		for c := range group.Conditions {
			if button != removeButton(g, c) {
				continue
			}
			if group.Conditions = slices.Delete(group.Conditions, c, c+1); len(group.Conditions) == 0 && g > 0 {
				return slices.Delete(groups, g, g+1)
			}
			return groups
		}
	}
	return groups
}

func addButton(group int) string { return "add " + strconv.Itoa(group) }

func removeButton(group, condition int) string {
	return "remove " + strconv.Itoa(group) + " " + strconv.Itoa(condition)
}
