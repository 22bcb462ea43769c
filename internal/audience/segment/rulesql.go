package segment

import (
	"strings"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/selection"
)

// table returns the narrowest one that can answer the rule.
func (r Rule) table(fields contact.FieldSet) (t selection.Table) {
	for _, c := range r.AllConditions() {
		switch f, _ := fields.Named(c.Field); {
		case c.searchesText():
			t = t.And(selection.SearchTable)
		case c.Subject == OnField:
			t = t.And(f.Table())
		default:
			t = selection.FactsTable
		}
	}
	return t
}

// searchesText reports whether the condition needs the text itself, and not a key.
func (c Condition) searchesText() bool {
	operator, _ := c.Operator.positive()
	return operator == Contains || operator == StartsWith || operator == EndsWith ||
		operator == Is && (c.Subject == OnEmail || c.Subject == OnFirstName || c.Subject == OnLastName)
}

// sql turns a clean rule into a condition.
func (r Rule) sql(p *selection.Query, s scope) string { return r.logic(p, s, false) }

// logic carries each negation down to the conditions, because someone who
// refuses tracking, or got no mail, has neither opened one nor failed to.
func (r Rule) logic(p *selection.Query, s scope, negated bool) string {
	negated = negated != (r.Match == None)
	joint := " OR "
	if (r.Match == All) != negated {
		joint = " AND "
	}
	var parts []string
	var ofText []Condition
	for _, c := range r.Conditions {
		if c.searchesText() {
			ofText = append(ofText, c)
		} else {
			parts = append(parts, "("+c.sql(p, s, negated)+")")
		}
	}
	if ofText != nil { // One look at the text answers them all.
		parts = append(parts, selection.InSearch(p, func(p *selection.Query) string {
			tests := make([]string, len(ofText))
			for i, c := range ofText {
				tests[i] = "(" + c.sql(p, s, negated) + ")"
			}
			return strings.Join(tests, joint)
		}))
	}
	for _, group := range r.Groups {
		parts = append(parts, Rule{Match: group.Match, Conditions: group.Conditions}.logic(p, s, negated))
	}
	return "(" + strings.Join(parts, joint) + ")"
}

func (c Condition) sql(p *selection.Query, s scope, negated bool) string {
	var isNegative bool
	c.Operator, isNegative = c.Operator.positive()
	sql := c.positiveSQL(p, s)
	if negated = negated != isNegative; negated {
		sql = selection.Not(sql)
	}
	if c.Subject.isTracked() {
		sql += " AND NOT c.tracking_refused"
		if negated {
			sql += " AND " + c.sentSQL(p, s)
		}
	}
	return sql
}

func (c Condition) positiveSQL(p *selection.Query, s scope) string {
	if c.searchesText() {
		return c.textSQL(p, s)
	}
	switch c.Subject {
	case OnList:
		return p.Add(c.integer(), "bigint") + " = ANY (c.subscribed) AND c.suppression = ''"
	case OnTag:
		return selection.HasTag(p, c.Value)
	case OnLanguage:
		// "pt" also finds "pt-BR".
		return "c.language = " + p.Add(c.Value, "text") + " OR c.language ^@ " + p.Add(c.Value+"-", "text")
	case OnFirstName, OnLastName: // Only Empty is left.
		return "NOT c.has_" + string(c.Subject)
	case OnAdded:
		return c.instantSQL(p, s, "c.created_at")
	case OnConsented:
		return c.instantSQL(p, s, "c.consented_at")
	case OnSent:
		return c.sentSQL(p, s)
	case OnOpened, OnClicked, OnLink:
		return c.activitySQL(p, s)
	default:
		return c.fieldSQL(p, s)
	}
}
