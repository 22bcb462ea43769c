package contact

import (
	"strconv"
	"strings"
	"time"
)

// params gathers the bound parameters of a query that is put together from
// parts. People's text only ever reaches SQL through it.
type params []any

// add returns the placeholder for the value, cast to the SQL type.
func (p *params) add(value any, sqlType string) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p)) + "::" + sqlType
}

func (p *params) ids(ids []int64) string { return p.add(orEmpty(ids), "bigint[]") }

func subscribedToAnyOf(p *params, listIDs []int64) string { return "c.subscribed && " + p.ids(listIDs) }

// onAnyOf holds for a member of any of the lists, in any status.
func onAnyOf(p *params, listIDs []int64) string {
	if len(listIDs) == 0 {
		return "false"
	}
	lists := p.ids(listIDs)
	return "(c.subscribed && " + lists + " OR c.unconfirmed && " + lists + " OR c.unsubscribed && " + lists + ")"
}

// atPresent is the zero time.
var atPresent time.Time

// sql turns a clean rule into a condition on "contacts c", as it stood at a
// time in the past or, with atPresent, as it stands.
func (r Rule) sql(p *params, now time.Time) string { return r.logic(p, now, false) }

// logic carries each negation down to the conditions, because someone who
// refuses tracking has neither opened a mail nor failed to.
func (r Rule) logic(p *params, now time.Time, negated bool) string {
	negated = negated != (r.Match == None)
	var parts []string
	for _, c := range r.Conditions {
		parts = append(parts, "("+c.sql(p, now, negated)+")")
	}
	for _, group := range r.Groups {
		parts = append(parts, Rule{Match: group.Match, Conditions: group.Conditions}.logic(p, now, negated))
	}
	joint := " OR "
	if (r.Match == All) != negated {
		joint = " AND "
	}
	return "(" + strings.Join(parts, joint) + ")"
}

var opposites = map[Operator]Operator{IsNot: Is, NotContains: Contains, NotEmpty: Empty, NotWithin: Within}

func (c Condition) sql(p *params, now time.Time, negated bool) string {
	if opposite, isNegative := opposites[c.Operator]; isNegative {
		c.Operator, negated = opposite, !negated
	}
	sql := c.positiveSQL(p, now)
	if negated {
		sql = "NOT (" + sql + ")"
	}
	if c.Subject == OnOpened || c.Subject == OnClicked {
		sql += " AND NOT c.tracking_refused"
	}
	return sql
}

func (c Condition) positiveSQL(p *params, now time.Time) string {
	switch c.Subject {
	case OnList:
		return p.add(c.integer(), "bigint") + " = ANY (c.subscribed) AND c.suppression = ''"
	case OnTag:
		return hasTagSQL(p, c.Value)
	case OnLanguage:
		// "pt" also finds "pt-BR".
		return p.add(c.Value, "text") + " IN (c.language, split_part(c.language, '-', 1))"
	case OnAdded:
		return c.addedSQL(p, now)
	case OnOpened, OnClicked:
		return c.activitySQL(p, now)
	case OnField:
		return c.textSQL(p, "coalesce(c.fields ->> "+p.add(c.Field, "text")+", '')")
	case OnFirstName:
		return c.textSQL(p, "c.first_name")
	case OnLastName:
		return c.textSQL(p, "c.last_name")
	default:
		return c.textSQL(p, "c.email")
	}
}

// hasTagSQL finds the tag's spellings once, and not for each contact.
func hasTagSQL(p *params, tag string) string {
	return "c.tags && ARRAY(SELECT name FROM contact_tags WHERE fold(name) = fold(" + p.add(tag, "text") + "))"
}

func (c Condition) textSQL(p *params, text string) string {
	switch c.Operator {
	case Empty:
		return text + " = ''"
	case Contains:
		return c.likeSQL(p, text, "%", "%")
	case StartsWith:
		return c.likeSQL(p, text, "", "%")
	case EndsWith:
		return c.likeSQL(p, text, "%", "")
	case Greater, Less:
		// Plain digits are spared the regular expression.
		number := "CASE WHEN ltrim(" + text + ", '0123456789') = '' THEN nullif(" + text + ", '') WHEN " +
			text + ` COLLATE "C" ~ '` + numberPattern + "' THEN replace(" + text + ", ',', '.') END::numeric"
		return "(" + number + c.sign() + p.add(strings.ReplaceAll(c.Value, ",", "."), "text::numeric") + ") IS TRUE"
	case Before, After:
		// Dates written as in ISO 8601 sort as text, and need no cast that could fail.
		return "left(" + text + `, 10) COLLATE "C"` + c.sign() + p.add(c.Value, "text") + " AND " + text + " LIKE '____-__-__%'"
	default:
		return c.likeSQL(p, text, "", "")
	}
}

// likeSQL folds only the text of those whose search column, which is stored
// folded, has the value somewhere. That column holds fields as JSON, so it
// cannot vouch for a value that JSON escapes.
func (c Condition) likeSQL(p *params, text, before, after string) string {
	exact := "fold(" + text + ") LIKE " + pattern(p, before, c.Value, after)
	if strings.ContainsFunc(c.Value, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return exact
	}
	return "c.search LIKE " + pattern(p, "%", c.Value, "%") + " AND " + exact
}

func (c Condition) sign() string {
	if c.Operator == Greater || c.Operator == After {
		return " > "
	}
	return " < "
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// pattern is a folded LIKE pattern that takes the text literally.
func pattern(p *params, before, text, after string) string {
	return "fold(" + p.add(before+likeEscapes.Replace(text)+after, "text") + ")"
}

func (c Condition) addedSQL(p *params, now time.Time) string {
	day, _ := time.Parse(time.DateOnly, c.Value) // Clean has checked it.
	switch c.Operator {
	case Before:
		return "c.created_at < " + p.add(day, "timestamptz")
	case After:
		return "c.created_at >= " + p.add(day.AddDate(0, 0, 1), "timestamptz")
	default:
		return "c.created_at >= " + c.daysBefore(p, now)
	}
}

func (c Condition) daysBefore(p *params, now time.Time) string {
	if now.IsZero() {
		now = time.Now()
	}
	return p.add(now.AddDate(0, 0, -int(c.integer())), "timestamptz")
}

// activitySQL reads the table of package tracking, where an open has no URL. It
// ignores what came after now, so that reading a campaign does not take the
// reader out of the segment that it was sent to.
func (c Condition) activitySQL(p *params, now time.Time) string {
	where, latest := "a.url = ''", "c.opened_at"
	if c.Subject == OnClicked {
		where, latest = "a.url <> ''", "c.clicked_at"
	}
	switch {
	case c.Operator != Within:
		where += " AND a.campaign_id = " + p.add(c.integer(), "bigint")
	case now.IsZero(): // A count then needs no join.
		return latest + " >= " + c.daysBefore(p, now)
	default:
		where += " AND a.last_at >= " + c.daysBefore(p, now)
	}
	if !now.IsZero() {
		where += " AND a.first_at <= " + p.add(now, "timestamptz")
	}
	return "EXISTS (SELECT FROM activity a WHERE a.contact_id = c.id AND " + where + ")"
}
