package segment

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Audience is who a campaign goes to: the subscribers of its lists, and the
// subscribers of any list of its brand who match one of its segments. Whoever is
// on an excluded list, in any status, or matches an excluded segment, is left out.
type Audience struct {
	BrandID                           int64 // Zero stands for all brands.
	ListIDs, SegmentIDs               []int64
	ExcludeListIDs, ExcludeSegmentIDs []int64
	// AsOf is when the campaign started, and zero until then. Segments keep the
	// rules that they had at that time, and count days back from it.
	AsOf time.Time
	// Unopened, unless zero, keeps only those who were sent this tracked campaign
	// and are known not to have opened it.
	Unopened int64
}

// Check refuses an audience that names a list or a segment that does not exist,
// or a list of another brand.
func (a Audience) Check(ctx context.Context, q db.Querier) error {
	if err := contact.CheckLists(ctx, q, "list_ids", a.ListIDs); err != nil {
		return err
	}
	if err := contact.CheckBrand(ctx, q, a.ListIDs, a.BrandID); err != nil {
		return err
	}
	if err := contact.CheckLists(ctx, q, "exclude_list_ids", a.ExcludeListIDs); err != nil {
		return err
	}
	if err := checkSegments(ctx, q, "segment_ids", a.SegmentIDs); err != nil {
		return err
	}
	return checkSegments(ctx, q, "exclude_segment_ids", a.ExcludeSegmentIDs)
}

func checkSegments(ctx context.Context, q db.Querier, field string, ids []int64) error {
	for _, id := range ids {
		segment, err := Get(ctx, q, id)
		if problem.Is(err, problem.KindNotFound) {
			return problem.Invalid(field, "contact.unknown_segment", "ID", strconv.FormatInt(id, 10))
		}
		if err == nil { // It may have been saved while its list or field was being deleted.
			err = problem.InField(field, segment.Rule.checkNames(ctx, q))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// circle is one half of an audience, the included or the excluded, with its
// segments' rules at hand.
type circle struct {
	lists []int64
	rules []Rule
	scope scope
	// Unless it is nil, the rules count only for members of these lists.
	brandLists []int64
}

func (a Audience) included(ctx context.Context, q db.Querier) (circle, error) {
	c, err := a.circle(ctx, q, a.ListIDs, a.SegmentIDs)
	if err == nil && len(c.rules) > 0 && a.BrandID != 0 {
		c.brandLists, err = contact.ListsApart(ctx, q, a.BrandID)
	}
	return c, err
}

func (a Audience) excluded(ctx context.Context, q db.Querier) (circle, error) {
	return a.circle(ctx, q, a.ExcludeListIDs, a.ExcludeSegmentIDs)
}

func (a Audience) circle(ctx context.Context, q db.Querier, listIDs, segmentIDs []int64) (circle, error) {
	rules, err := rulesAt(ctx, q, segmentIDs, a.AsOf)
	c := circle{lists: listIDs, rules: rules}
	if err == nil && len(rules) > 0 {
		c.scope, err = scopeAt(ctx, q, a.AsOf)
	}
	return c, err
}

// holds is the condition for being in the circle, subscribed or not.
func (c circle) holds(p *selection.Query) string { return c.either(p, selection.OnAnyOf) }

// reaches is the condition for being in the circle and allowed to be mailed.
func (c circle) reaches(p *selection.Query) string {
	return "(c.reachable AND " + c.either(p, selection.SubscribedToAnyOf) + ")"
}

// either is the condition for being on the lists or matching a rule.
func (c circle) either(p *selection.Query, onLists func(*selection.Query, []int64) string) string {
	var conditions []string
	if len(c.lists) > 0 || len(c.rules) == 0 {
		conditions = append(conditions, onLists(p, c.lists))
	}
	for _, rule := range c.rules {
		condition := rule.sql(p, c.scope)
		if c.brandLists != nil {
			condition = "(" + condition + " AND " + onLists(p, c.brandLists) + ")"
		}
		conditions = append(conditions, condition)
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// named returns the circle's own lists and those that its segments keep within,
// and whether some segment goes beyond them.
func (c circle) named() (lists []int64, beyond bool) {
	lists = append([]int64{}, c.lists...)
	for _, rule := range c.rules {
		within := rule.within()
		isForeign := func(id int64) bool { return !slices.Contains(c.brandLists, id) }
		if c.brandLists != nil && (within == nil || slices.ContainsFunc(within, isForeign)) {
			within = c.brandLists
		}
		lists, beyond = append(lists, within...), beyond || within == nil
	}
	return lists, beyond
}

// selection starts a selection among the circle's contacts in these statuses.
func (c circle) selection(statuses ...contact.Status) selection.Set {
	if lists, beyond := c.named(); !beyond {
		return contact.MembersOf(lists, statuses...)
	}
	return selection.Set{}
}
