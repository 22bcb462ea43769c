package contact

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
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
	if err := checkLists(ctx, q, "list_ids", a.ListIDs); err != nil {
		return err
	}
	if err := a.checkBrand(ctx, q); err != nil {
		return err
	}
	if err := checkLists(ctx, q, "exclude_list_ids", a.ExcludeListIDs); err != nil {
		return err
	}
	if err := checkSegments(ctx, q, "segment_ids", a.SegmentIDs); err != nil {
		return err
	}
	return checkSegments(ctx, q, "exclude_segment_ids", a.ExcludeSegmentIDs)
}

func checkSegments(ctx context.Context, q db.Querier, field string, ids []int64) error {
	for _, id := range ids {
		segment, err := GetSegment(ctx, q, id)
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
		c.brandLists, err = listsApart(ctx, q, a.BrandID)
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
func (c circle) holds(p *query) string { return c.either(p, onAnyOf) }

// reaches is the condition for being in the circle and allowed to be mailed.
func (c circle) reaches(p *query) string {
	return "(c.reachable AND " + c.either(p, subscribedToAnyOf) + ")"
}

// either is the condition for being on the lists or matching a rule.
func (c circle) either(p *query, onLists func(*query, []int64) string) string {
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
	lists = slices.Clone(orEmpty(c.lists))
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
func (c circle) selection(statuses ...Status) selection {
	if lists, beyond := c.named(); !beyond {
		return selection{lists: lists, statuses: statuses}
	}
	return selection{}
}

// Recipient is someone who gets a campaign.
type Recipient struct {
	ID    int64
	Email string
}

// Recipients returns the next people who get a campaign, in order of id, from
// the one after afterID. Fewer than limit means that there are no more.
func Recipients(ctx context.Context, q db.Querier, audience Audience, afterID int64, limit int) (recipients []Recipient, err error) {
	included, err := audience.included(ctx, q)
	if err != nil {
		return nil, err
	}
	excluded, err := audience.excluded(ctx, q)
	if err != nil {
		return nil, err
	}
	s := included.selection(Subscribed)
	s.where = func(p *query) string { return audience.narrow(p, included.reaches(p)+" AND "+not(excluded.holds(p))) }
	err = s.page(ctx, q, afterID, limit, func(clauses string, args []any) (int, error) {
		var r Recipient
		rows, _ := q.Query(ctx, `SELECT c.id, c.email FROM contacts c `+clauses, args...)
		tag, err := pgx.ForEachRow(rows, []any{&r.ID, &r.Email}, func() error {
			recipients = append(recipients, r)
			return nil
		})
		return int(tag.RowsAffected()), err
	})
	if err != nil {
		return nil, fmt.Errorf("read recipients: %w", err)
	}
	return recipients, nil
}

// ListsReaching returns the lists, of those that a contact is still subscribed
// to, through which a campaign reached them. A segment that does not keep
// within certain lists reaches a person through all of theirs in the brand.
func ListsReaching(ctx context.Context, q db.Querier, id int64, audience Audience) ([]int64, error) {
	c, err := Get(ctx, q, id)
	if err != nil {
		return nil, err
	}
	restorable, err := restorableLists(ctx, q, id)
	if err != nil {
		return nil, err
	}
	for _, listID := range restorable { // Staff took them off, and may undo that.
		c.set(listID, Subscribed)
	}
	included, err := audience.included(ctx, q)
	if err != nil {
		return nil, err
	}
	matching := circle{lists: included.lists, brandLists: included.brandLists}
	for _, rule := range included.rules {
		p := over(id)
		sql := "SELECT EXISTS (SELECT FROM contact_facts c WHERE c.id = " + p.add(id, "bigint") + " AND " + rule.sql(p, included.scope) + ")"
		var matches bool
		if err := q.QueryRow(ctx, sql, p.args...).Scan(&matches); err != nil {
			return nil, fmt.Errorf("test a segment: %w", err)
		}
		if matches {
			matching.rules = append(matching.rules, rule)
		}
	}
	isMember := func(listID int64) bool { return c.saidOn(listID) != Unlisted }
	lists, everyList := matching.named()
	if !everyList && !slices.ContainsFunc(lists, isMember) {
		// They got the mail, so they matched a segment then and have changed since.
		lists, everyList = included.named()
		everyList = everyList && !slices.ContainsFunc(lists, isMember)
	}
	return slices.DeleteFunc(c.ListIDs(), func(listID int64) bool {
		return c.saidOn(listID) != Subscribed || !everyList && !slices.Contains(lists, listID)
	}), nil
}

// Leave unsubscribes a contact from every list through which a campaign reached
// them, and returns those lists. Doing it twice changes nothing.
func Leave(ctx context.Context, q db.Querier, id int64, audience Audience, consent history.Cause) ([]int64, error) {
	listIDs, err := ListsReaching(ctx, q, id, audience)
	if err != nil {
		return nil, err
	}
	c, err := Unsubscribe(ctx, q, id, listIDs, consent)
	if err != nil {
		return nil, err
	}
	own, err := c.ListsIn(ctx, q, audience)
	if err == nil && len(own) == 0 && (c.Suppression == "" || c.Status == Unlisted) {
		// Taken off their lists since the mail: the next import must still hear of this.
		err = LeaveBrand(ctx, q, id, audience.BrandID, consent)
	}
	return listIDs, err
}
