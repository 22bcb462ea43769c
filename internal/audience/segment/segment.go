// Package segment says who mail goes to. A Rule selects contacts by what is known
// of them, a Segment is a rule with a name, and a campaign's Audience combines
// segments and lists. All become SQL on the tables of package selection.
package segment

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Segment is a named Rule. Its members are whoever matches when it is used.
type Segment struct {
	ID        int64
	Name      string
	Rule      Rule
	UpdatedAt time.Time
}

// Create adds a segment.
func Create(ctx context.Context, q db.Querier, name string, rule Rule) (Segment, error) {
	return saveSegment(ctx, q, name, rule, `INSERT INTO segments (name) VALUES ($1) RETURNING id`)
}

// Update replaces a segment's name and rule. Campaigns that have started
// keep the rule that they started with.
func Update(ctx context.Context, q db.Querier, id int64, name string, rule Rule) (Segment, error) {
	return saveSegment(ctx, q, name, rule, `UPDATE segments SET name = $1 WHERE id = $3 AND NOT deleted RETURNING id`, id)
}

func saveSegment(ctx context.Context, q db.Querier, name string, rule Rule, write string, args ...any) (Segment, error) {
	name, err := contact.CleanName(name)
	if err != nil {
		return Segment{}, err
	}
	if rule, err = checkRule(ctx, q, rule); err != nil {
		return Segment{}, err
	}
	return onlySegment(collectSegments(q.Query(ctx, `
		WITH segment AS (`+write+`)
		INSERT INTO segment_rules (segment_id, rule) SELECT id, $2 FROM segment
		RETURNING segment_id, $1::text, rule, since`, append([]any{name, rule}, args...)...)))
}

// checkRule cleans a rule, and refuses a list or a field that does not exist, or
// a test that does not suit its field.
func checkRule(ctx context.Context, q db.Querier, rule Rule) (Rule, error) {
	rule, err := rule.Clean()
	if err != nil {
		return rule, err
	}
	if err := rule.checkNames(ctx, q); err != nil {
		return rule, err
	}
	for _, c := range rule.AllConditions() {
		if c.Subject != OnField {
			continue
		}
		if err := c.checkType(ctx, q); err != nil {
			return rule, problem.InField("rule", err)
		}
	}
	return rule, nil
}

// checkNames refuses a list or a field that does not exist.
func (r Rule) checkNames(ctx context.Context, q db.Querier) error {
	fields, err := contact.Fields(ctx, q)
	if err != nil {
		return err
	}
	for _, c := range r.AllConditions() {
		if _, exists := fields.Named(c.Field); c.Subject == OnField && !exists {
			return problem.Invalid("rule", "contact.rule_unknown_field", "Name", c.Field)
		}
	}
	return contact.CheckLists(ctx, q, "rule", r.namedLists())
}

// Delete removes a segment. Its rules stay, for the unsubscribe links of
// the campaigns that used it. Package usage checks that nothing needs it.
func Delete(ctx context.Context, q db.Querier, id int64) error {
	tag, err := q.Exec(ctx, `UPDATE segments SET deleted = true WHERE id = $1 AND NOT deleted`, id)
	if err != nil {
		return fmt.Errorf("delete segment %d: %w", id, err)
	}
	if tag.RowsAffected() == 0 {
		return problem.NotFound("contact.segment_not_found")
	}
	return nil
}

const liveSegments = `
	SELECT id, name, rule, since FROM segments,
	LATERAL (SELECT rule, since FROM segment_rules WHERE segment_id = id ORDER BY since DESC LIMIT 1) latest
	WHERE NOT deleted`

// Get returns the segment with this id.
func Get(ctx context.Context, q db.Querier, id int64) (Segment, error) {
	return onlySegment(collectSegments(q.Query(ctx, liveSegments+` AND id = $1`, id)))
}

// List returns every segment, by name.
func List(ctx context.Context, q db.Querier) ([]Segment, error) {
	return collectSegments(q.Query(ctx, liveSegments+` ORDER BY fold(name), id`))
}

func collectSegments(rows pgx.Rows, _ error) ([]Segment, error) {
	segments, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Segment])
	if err != nil {
		return nil, fmt.Errorf("query segments: %w", err)
	}
	return segments, nil
}

func onlySegment(found []Segment, err error) (Segment, error) {
	if err != nil {
		return Segment{}, err
	}
	if len(found) == 0 {
		return Segment{}, problem.NotFound("contact.segment_not_found")
	}
	return found[0], nil
}

// rulesAt returns the rules that segments, deleted or not, had at that time; or
// their latest, for the zero time.
func rulesAt(ctx context.Context, q db.Querier, ids []int64, at time.Time) ([]Rule, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	// The first rule stands in if the clocks disagree on whether the segment existed.
	rows, _ := q.Query(ctx, `
		SELECT DISTINCT ON (segment_id) rule FROM segment_rules WHERE segment_id = ANY ($1)
		ORDER BY segment_id, CASE WHEN $2 OR since <= $3 THEN since END DESC NULLS LAST, since`, ids, at.IsZero(), at)
	rules, err := pgx.CollectRows(rows, pgx.RowTo[Rule])
	if err != nil {
		return nil, fmt.Errorf("read the segments' rules: %w", err)
	}
	return rules, nil
}

// selection is whoever matches a clean rule now.
func (r Rule) selection(ctx context.Context, q db.Querier) (selection.Set, error) {
	now, err := scopeAt(ctx, q, time.Time{})
	s := contact.MembersOf(r.within(), contact.Subscribed)
	s.From, s.Where = r.table(now.fields), func(p *selection.Query) string { return r.sql(p, now) }
	return s, err
}

// Members narrows a contact.Filter to a segment. The id 0 narrows nothing.
func Members(id int64) *contact.Selector {
	if id == 0 {
		return nil
	}
	return &contact.Selector{SegmentID: id, Select: func(ctx context.Context, q db.Querier) (selection.Set, error) {
		segment, err := Get(ctx, q, id)
		if err != nil {
			return selection.Set{}, err
		}
		return segment.Rule.selection(ctx, q)
	}}
}

// Matches is the size of a segment.
type Matches struct {
	Contacts   int64
	Subscribed int64 // those that a campaign would reach
}

// CountRule counts the contacts that match a rule now.
func CountRule(ctx context.Context, q db.Querier, rule Rule) (m Matches, err error) {
	if rule, err = rule.Clean(); err != nil {
		return m, err
	}
	s, err := rule.selection(ctx, q)
	if err != nil {
		return m, err
	}
	err = s.Sum(ctx, q, func(*selection.Query) string { return "count(*), count(*) FILTER (WHERE c.reachable)" }, &m.Contacts, &m.Subscribed)
	return m, err
}

// InForce returns every segment, and again with an earlier rule if a
// campaign that is on its way started with that one.
func InForce(ctx context.Context, q db.Querier) ([]Segment, error) {
	return collectSegments(q.Query(ctx, liveSegments+`
		UNION SELECT s.id, s.name, rule, since
		FROM campaigns c JOIN segments s ON s.id = ANY (c.segment_ids || c.exclude_segment_ids),
		LATERAL (SELECT rule, since FROM segment_rules WHERE segment_id = s.id AND since <= c.started_at ORDER BY since DESC LIMIT 1) kept
		WHERE c.status IN ('sending', 'paused') ORDER BY name, id`))
}

// TestsTag reports whether a condition of the rule is about this tag, as a
// segment compares them: whatever their case and accents.
func (r Rule) TestsTag(ctx context.Context, q db.Querier, tag string) (tests bool, err error) {
	var named []string
	for _, c := range r.AllConditions() {
		if c.Subject == OnTag {
			named = append(named, c.Value)
		}
	}
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM unnest($1::text[]) named WHERE fold(named) = fold($2))`, named, tag).Scan(&tests)
	if err != nil {
		return false, fmt.Errorf("compare tags: %w", err)
	}
	return tests, nil
}
