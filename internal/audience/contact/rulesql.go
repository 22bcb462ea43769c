package contact

import "strings"

// table returns the narrowest one that can answer the rule.
func (r Rule) table() (t table) {
	for _, c := range r.AllConditions() {
		t = t.and(c.table())
	}
	return t
}

func (c Condition) table() table {
	switch operator, _ := c.Operator.positive(); {
	case operator == Contains || operator == StartsWith || operator == EndsWith:
		return searchTable
	case c.Subject == OnField:
		return keysTable
	case operator == Is && (c.Subject == OnEmail || c.Subject == OnFirstName || c.Subject == OnLastName):
		return searchTable
	}
	return factsTable
}

// sql turns a clean rule into a condition.
func (r Rule) sql(p *query, s scope) string { return r.logic(p, s, false) }

// logic carries each negation down to the conditions, because someone who
// refuses tracking, or got no mail, has neither opened one nor failed to.
func (r Rule) logic(p *query, s scope, negated bool) string {
	negated = negated != (r.Match == None)
	var parts []string
	for _, c := range r.Conditions {
		parts = append(parts, "("+c.sql(p, s, negated)+")")
	}
	for _, group := range r.Groups {
		parts = append(parts, Rule{Match: group.Match, Conditions: group.Conditions}.logic(p, s, negated))
	}
	joint := " OR "
	if (r.Match == All) != negated {
		joint = " AND "
	}
	return "(" + strings.Join(parts, joint) + ")"
}

func (c Condition) sql(p *query, s scope, negated bool) string {
	var isNegative bool
	c.Operator, isNegative = c.Operator.positive()
	sql := c.positiveSQL(p, s)
	if negated = negated != isNegative; negated {
		sql = not(sql)
	}
	if c.Subject.isTracked() {
		sql += " AND NOT c.tracking_refused"
		if negated {
			sql += " AND " + c.sentSQL(p, s)
		}
	}
	return sql
}

func (c Condition) positiveSQL(p *query, s scope) string {
	if c.table() == searchTable {
		return c.textSQL(p, s)
	}
	switch c.Subject {
	case OnList:
		return p.add(c.integer(), "bigint") + " = ANY (c.subscribed) AND c.suppression = ''"
	case OnTag:
		return hasTagSQL(p, c.Value)
	case OnLanguage:
		// "pt" also finds "pt-BR".
		return "c.language = " + p.add(c.Value, "text") + " OR c.language ^@ " + p.add(c.Value+"-", "text")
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

// hasTagSQL finds the tag's spellings once, and not for each contact.
func hasTagSQL(p *query, tag string) string {
	return "c.tags && ARRAY(SELECT name FROM contact_tags WHERE fold(name) = fold(" + p.add(tag, "text") + "))"
}
