package privacy

import (
	"context"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
)

// knownLists returns the lists that a reader's pages may name. Those are the
// brand's public lists, and its private ones that have sent to the reader. The
// holder of a newsletter's link sees only the private lists of that newsletter.
func (r Reader) knownLists(ctx context.Context, q db.Querier) ([]contact.List, error) {
	lists, err := contact.Lists(ctx, q)
	if err != nil {
		return nil, err
	}
	events, err := history.Of(ctx, q, r.ID, history.Filter{Kind: history.OnList})
	// An import puts someone who has opted out on its list too, as unsubscribed.
	hasReceived := func(id int64) bool {
		const subscribed = string(contact.Subscribed)
		return r.StatusOn(id) == contact.Subscribed || r.StatusOn(id) != contact.Unlisted && slices.ContainsFunc(events, func(e history.Event) bool {
			return e.ListID == id && (e.Status == subscribed || e.Was == subscribed)
		})
	}
	return slices.DeleteFunc(contact.OfBrand(lists, r.BrandID), func(list contact.List) bool {
		mayKnow := r.Proven || slices.Contains(r.MailedTo, list.ID)
		return !list.Public && (!mayKnow || !hasReceived(list.ID))
	}), err
}

// Lists returns the lists that a reader can choose among.
func (r Reader) Lists(ctx context.Context, q db.Querier) ([]contact.List, error) {
	if !r.MayChooseLists() {
		return nil, nil
	}
	return r.knownLists(ctx, q)
}

// Receives returns those of the lists that send to the reader.
func (r Reader) Receives(lists []contact.List) []contact.List {
	return slices.DeleteFunc(slices.Clone(lists), func(list contact.List) bool { return r.StatusOn(list.ID) != contact.Subscribed })
}

// HasOtherBrands reports whether another brand sends to the reader.
func (r Reader) HasOtherBrands(ctx context.Context, q db.Querier) (bool, error) {
	lists, err := contact.Lists(ctx, q)
	received := r.Receives(lists)
	return len(contact.OfBrand(received, r.BrandID)) < len(received), err
}

func hasList(lists []contact.List, id int64) bool {
	return slices.ContainsFunc(lists, func(list contact.List) bool { return list.ID == id })
}
