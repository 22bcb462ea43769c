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

// targets is one half of an audience, the included or the excluded, with its
// segments' rules at hand.
type targets struct {
	lists []int64
	rules []Rule
	scope scope
	// Unless it is nil, the rules count only for members of these lists.
	brandLists []int64
}

func (a Audience) included(ctx context.Context, q db.Querier) (targets, error) {
	t, err := a.targets(ctx, q, a.ListIDs, a.SegmentIDs)
	if err == nil && len(t.rules) > 0 && a.BrandID != 0 {
		t.brandLists, err = contact.ListsApart(ctx, q, a.BrandID)
	}
	return t, err
}

func (a Audience) excluded(ctx context.Context, q db.Querier) (targets, error) {
	return a.targets(ctx, q, a.ExcludeListIDs, a.ExcludeSegmentIDs)
}

func (a Audience) targets(ctx context.Context, q db.Querier, listIDs, segmentIDs []int64) (targets, error) {
	rules, err := rulesAt(ctx, q, segmentIDs, a.AsOf)
	t := targets{lists: listIDs, rules: rules}
	if err == nil && len(rules) > 0 {
		t.scope, err = scopeAt(ctx, q, a.AsOf)
	}
	return t, err
}

// holds is the condition for being in the targets, subscribed or not.
func (t targets) holds(p *selection.Query) string { return t.either(p, selection.OnAnyOf) }

// reaches is the condition for being in the targets and allowed to be mailed.
func (t targets) reaches(p *selection.Query) string {
	return "(c.reachable AND " + t.either(p, selection.SubscribedToAnyOf) + ")"
}

// either is the condition for being on the lists or matching a rule.
func (t targets) either(p *selection.Query, onLists func(*selection.Query, []int64) string) string {
	var conditions []string
	if len(t.lists) > 0 || len(t.rules) == 0 {
		conditions = append(conditions, onLists(p, t.lists))
	}
	for _, rule := range t.rules {
		condition := rule.sql(p, t.scope)
		if t.brandLists != nil {
			condition = "(" + condition + " AND " + onLists(p, t.brandLists) + ")"
		}
		conditions = append(conditions, condition)
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// named returns the targets's own lists and those that its segments keep within,
// and whether some segment goes beyond them.
func (t targets) named() (lists []int64, beyond bool) {
	lists = append([]int64{}, t.lists...)
	for _, rule := range t.rules {
		within := rule.within()
		isForeign := func(id int64) bool { return !slices.Contains(t.brandLists, id) }
		if t.brandLists != nil && (within == nil || slices.ContainsFunc(within, isForeign)) {
			within = t.brandLists
		}
		lists, beyond = append(lists, within...), beyond || within == nil
	}
	return lists, beyond
}

// selection starts a selection among the targets's contacts in these statuses.
func (t targets) selection(statuses ...contact.Status) selection.Set {
	if lists, beyond := t.named(); !beyond {
		return contact.MembersOf(lists, statuses...)
	}
	return selection.Set{}
}
