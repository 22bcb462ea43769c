package segment

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
)

// ListsReaching returns the lists, of those that a contact is still subscribed
// to, through which a campaign reached them. A segment that does not keep
// within certain lists reaches a person through all of theirs in the brand.
func ListsReaching(ctx context.Context, q db.Querier, id int64, audience Audience) ([]int64, error) {
	statuses, err := contact.Memberships(ctx, q, id)
	if err != nil {
		return nil, err
	}
	included, err := audience.included(ctx, q)
	if err != nil {
		return nil, err
	}
	matching := targets{lists: included.lists, brandLists: included.brandLists}
	for _, rule := range included.rules {
		p := selection.Over(id)
		sql := "SELECT EXISTS (SELECT FROM contact_facts c WHERE c.id = " + p.Add(id, "bigint") + " AND " + rule.sql(p, included.scope) + ")"
		var matches bool
		if err := q.QueryRow(ctx, sql, p.Args...).Scan(&matches); err != nil {
			return nil, fmt.Errorf("test a segment: %w", err)
		}
		if matches {
			matching.rules = append(matching.rules, rule)
		}
	}
	isMember := func(listID int64) bool { return statuses[listID] != "" }
	lists, everyList := matching.named()
	if !everyList && !slices.ContainsFunc(lists, isMember) {
		// They got the mail, so they matched a segment then and have changed since.
		lists, everyList = included.named()
		everyList = everyList && !slices.ContainsFunc(lists, isMember)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(statuses)), func(listID int64) bool {
		return statuses[listID] != contact.Subscribed || !everyList && !slices.Contains(lists, listID)
	}), nil
}

// Leave unsubscribes a contact from every list through which a campaign reached
// them, and returns those lists. Doing it twice changes nothing.
func Leave(ctx context.Context, q db.Querier, id int64, audience Audience, consent history.Cause) ([]int64, error) {
	listIDs, err := ListsReaching(ctx, q, id, audience)
	if err != nil {
		return nil, err
	}
	c, err := contact.Unsubscribe(ctx, q, id, listIDs, consent)
	if err != nil {
		return nil, err
	}
	own, err := audience.ListsOf(ctx, q, c)
	if err == nil && len(own) == 0 && (c.Suppression == "" || c.Status == contact.Unlisted) {
		// Taken off their lists since the mail: the next import must still hear of this.
		err = contact.LeaveBrand(ctx, q, id, audience.BrandID, consent)
	}
	return listIDs, err
}
