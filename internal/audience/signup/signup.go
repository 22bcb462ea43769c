// Package signup takes readers from a sign-up form to their lists. Nothing
// that it answers depends on whether an address is known.
package signup

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// Request is a filled sign-up form.
type Request struct {
	Email string
	// Answers may lack ListIDs when the brand has only one public list.
	form.Answers
	FormID  int64 // Zero for the brand's own page and for the API.
	BrandID int64 // Of the page that was asked. Zero is the first brand.
	// Trap is the value of a field that people do not see and bots fill.
	Trap   string
	Client confirmation.Client
}

// isFromBot also catches links typed as names, which a mail would carry to the victim.
func (r Request) isFromBot() bool {
	names := strings.ToLower(r.Name())
	return r.Trap != "" || strings.Contains(names, "://") || strings.Contains(names, "www.")
}

// Submit mails a confirmation link, unless all the chosen lists do without one.
// Anybody can type any address, so even then a link is mailed to a person who
// had opted out or was erased, and to a contact whose details would change.
func Submit(ctx context.Context, q db.Querier, confirmations *confirmation.Sender, r Request, now time.Time) (needsConfirmation bool, err error) {
	address, err := email.Parse(r.Email)
	if err != nil {
		return false, err
	}
	if r.Profile, err = r.Clean(); err != nil {
		return false, err
	}
	lists, err := r.Lists(ctx, q)
	if err != nil {
		return false, err
	}
	needsConfirmation = needConfirmation(lists)
	if r.isFromBot() {
		return needsConfirmation, nil
	}
	// Each brand asks for its own lists, so that no mail names two.
	for len(lists) > 0 {
		brandID := lists[0].BrandID
		if err := r.ask(ctx, confirmations, address, contact.OfBrand(lists, brandID), now); err != nil {
			return false, err
		}
		lists = slices.DeleteFunc(lists, func(list contact.List) bool { return list.BrandID == brandID })
	}
	return needsConfirmation, nil
}

func needConfirmation(lists []contact.List) bool {
	return slices.ContainsFunc(lists, func(list contact.List) bool { return !list.SingleOptIn })
}

// ask takes the lists of one brand.
func (r Request) ask(ctx context.Context, confirmations *confirmation.Sender, address email.Address, lists []contact.List, now time.Time) error {
	r.ListIDs = idsOf(lists)
	request := confirmation.Request{
		Purpose: confirmation.Subscribe, Address: address, BrandID: lists[0].BrandID, Client: r.Client,
		FirstName: r.FirstName, LastName: r.LastName, Language: r.Language,
		Signups: []confirmation.Signup{{FormID: r.FormID, ListIDs: r.ListIDs, Fields: r.Fields, Meanings: r.Meanings, Tags: r.Tags, Consent: r.Consent}},
	}
	return confirmations.Ask(ctx, request, now, func(tx pgx.Tx) (needsMail bool, err error) {
		if !needConfirmation(lists) {
			if isDone, err := r.joinAtOnce(ctx, tx, address, now); err != nil || isDone {
				return false, err
			}
		}
		recent, err := confirmation.Recent(ctx, tx, request, now)
		if err != nil || slices.ContainsFunc(recent.Signups, func(s confirmation.Signup) bool { return s.FormID == r.FormID }) {
			return true, err // Sending a form again is no further sign-up.
		}
		return true, form.Count(ctx, tx, r.FormID, form.Counts{Signups: 1}, now)
	})
}

// joinAtOnce does what needs no confirmation, and reports whether that was all.
func (r Request) joinAtOnce(ctx context.Context, tx pgx.Tx, address email.Address, now time.Time) (isDone bool, err error) {
	before, err := known(ctx, tx, address)
	if err != nil {
		return false, err
	}
	after, err := contact.Join(ctx, tx, address, r.Profile, r.ListIDs, history.Cause{Source: history.ByForm, IP: r.Client.IP, Wording: r.Consent})
	switch {
	case problem.Is(err, problem.KindConflict): // They were erased.
		return false, nil
	case err != nil || !r.isStoredIn(after):
		return false, err
	case r.isStoredIn(before):
		return true, nil
	}
	return true, form.Count(ctx, tx, r.FormID, form.Counts{Signups: 1, Confirmations: 1}, now)
}

// isStoredIn reports whether confirming would change nothing about a contact.
func (r Request) isStoredIn(c contact.Contact) bool {
	for name, value := range r.Fields {
		if meaning := r.Meanings[name]; c.Fields[name] != value && (meaning == "" || c.Meanings[name] != meaning) {
			return false
		}
	}
	lacksTag := func(tag string) bool {
		return !slices.ContainsFunc(c.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
	}
	return cmp.Or(r.FirstName, c.FirstName) == c.FirstName && cmp.Or(r.LastName, c.LastName) == c.LastName &&
		!slices.ContainsFunc(r.Tags, lacksTag) &&
		!slices.ContainsFunc(r.ListIDs, func(id int64) bool { return c.StatusOn(id) != contact.Subscribed })
}

// known returns the zero contact for an address that is none.
func known(ctx context.Context, q db.Querier, address email.Address) (contact.Contact, error) {
	c, err := contact.ByAddress(ctx, q, address)
	if problem.Is(err, problem.KindNotFound) {
		return contact.Contact{}, nil
	}
	return c, err
}

// Lists returns the public lists that the request asks for, of which there is at least one.
func (r Request) Lists(ctx context.Context, q db.Querier) ([]contact.List, error) {
	lists, err := contact.PublicLists(ctx, q)
	if err != nil {
		return nil, err
	}
	if len(r.ListIDs) > 0 {
		lists = only(lists, r.ListIDs)
	} else if lists = contact.OfBrand(lists, r.BrandID); len(lists) > 1 {
		return nil, problem.Invalid("list_ids", "reader.choose_a_list")
	}
	if len(lists) == 0 {
		return nil, problem.Invalid("", "reader.list_closed")
	}
	return lists, nil
}

func only(lists []contact.List, ids []int64) []contact.List {
	return slices.DeleteFunc(slices.Clone(lists), func(list contact.List) bool { return !slices.Contains(ids, list.ID) })
}

func idsOf(lists []contact.List) (ids []int64) {
	for _, list := range lists {
		ids = append(ids, list.ID)
	}
	return ids
}
