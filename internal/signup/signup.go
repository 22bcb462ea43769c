// Package signup takes readers from the sign-up form to their lists. Nothing
// that it answers depends on whether an address is known.
package signup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/confirmation"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/email"
	"postlane/internal/locale"
	"postlane/internal/problem"
	"postlane/internal/suppression"
)

// Form is a filled sign-up form.
type Form struct {
	Email, FirstName, LastName string
	Language                   locale.Lang
	// ListIDs may be empty when the brand has only one public list.
	ListIDs []int64
	BrandID int64 // Of the page that was asked. Zero is the first brand.
	// Trap is the value of a field that people do not see and bots fill.
	Trap   string
	Client confirmation.Client
}

// isFromBot also catches links typed as names, which a mail would carry to the victim.
func (f Form) isFromBot() bool {
	names := strings.ToLower(f.FirstName + " " + f.LastName)
	return f.Trap != "" || strings.Contains(names, "://") || strings.Contains(names, "www.")
}

// Submit mails a confirmation link, unless all the chosen lists do without one.
// Even then a person who had opted out or was erased has to confirm, since
// anybody can type their address.
func Submit(ctx context.Context, q db.Querier, desk *confirmation.Desk, form Form, now time.Time) (needsConfirmation bool, err error) {
	request := confirmation.Request{Purpose: confirmation.Subscribe, Client: form.Client}
	if request.Address, err = email.Parse(form.Email); err != nil {
		return false, err
	}
	profile, err := contact.Profile{FirstName: form.FirstName, LastName: form.LastName, Language: form.Language}.Clean()
	if err != nil {
		return false, err
	}
	request.FirstName, request.LastName, request.Language = profile.FirstName, profile.LastName, profile.Language
	lists, err := form.Lists(ctx, q)
	if err != nil {
		return false, err
	}
	needsConfirmation = needConfirmation(lists)
	if form.isFromBot() {
		return needsConfirmation, nil
	}
	// Each brand asks for its own lists, so that no mail names two.
	for len(lists) > 0 {
		request.BrandID = lists[0].BrandID
		own := contact.OfBrand(lists, request.BrandID)
		request.ListIDs = idsOf(own)
		if err := ask(ctx, desk, request, profile, needConfirmation(own), now); err != nil {
			return false, err
		}
		lists = slices.DeleteFunc(lists, func(list contact.List) bool { return list.BrandID == request.BrandID })
	}
	return needsConfirmation, nil
}

func needConfirmation(lists []contact.List) bool {
	return slices.ContainsFunc(lists, func(list contact.List) bool { return !list.SingleOptIn })
}

func ask(ctx context.Context, desk *confirmation.Desk, request confirmation.Request, profile contact.Profile, needsConfirmation bool, now time.Time) error {
	return desk.Ask(ctx, request, now, func(tx pgx.Tx) (bool, error) {
		if needsConfirmation {
			return true, nil
		}
		consent := contact.Consent{Source: contact.ByForm, IP: request.IP}
		joined, err := contact.Join(ctx, tx, request.Address, profile, request.ListIDs, consent)
		if problem.Is(err, problem.KindConflict) {
			return true, nil
		}
		return slices.ContainsFunc(request.ListIDs, func(id int64) bool { return joined.StatusOn(id) != contact.Subscribed }), err
	})
}

// Lists returns the public lists that the form asks for, of which there is at least one.
func (f Form) Lists(ctx context.Context, q db.Querier) ([]contact.List, error) {
	lists, err := contact.PublicLists(ctx, q)
	if err != nil {
		return nil, err
	}
	if len(f.ListIDs) > 0 {
		lists = only(lists, f.ListIDs)
	} else if lists = contact.OfBrand(lists, f.BrandID); len(lists) > 1 {
		return nil, problem.Invalid("list_ids", "reader.choose_a_list")
	}
	if len(lists) == 0 {
		return nil, problem.Invalid("", "reader.list_closed")
	}
	return lists, nil
}

func only(lists []contact.List, ids []int64) []contact.List {
	return slices.DeleteFunc(lists, func(list contact.List) bool { return !slices.Contains(ids, list.ID) })
}

func idsOf(lists []contact.List) (ids []int64) {
	for _, list := range lists {
		ids = append(ids, list.ID)
	}
	return ids
}

// Offer is what a confirmation link subscribes to.
type Offer struct {
	confirmation.Pending
	Lists []contact.List
}

// Read returns a link's offer, and changes nothing.
func Read(ctx context.Context, q db.Querier, secret string, now time.Time) (Offer, error) {
	pending, err := confirmation.Read(ctx, q, confirmation.Subscribe, secret, now)
	if err != nil {
		return Offer{}, err
	}
	lists, err := contact.Lists(ctx, q)
	if err != nil {
		return Offer{}, err
	}
	if lists = only(lists, pending.ListIDs); len(lists) == 0 {
		return Offer{}, problem.NotFound("reader.list_closed")
	}
	return Offer{Pending: pending, Lists: lists}, nil
}

// Confirm subscribes the owner of a link. A link does so once, so that it
// cannot undo a later opt-out.
func Confirm(ctx context.Context, q db.Querier, secret, ip string, now time.Time) error {
	offer, err := Read(ctx, q, secret, now)
	if err != nil {
		return err
	}
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if first, err := confirmation.Use(ctx, tx, offer.ID); err != nil || !first {
			return err
		}
		profile := contact.Profile{FirstName: offer.FirstName, LastName: offer.LastName, Language: offer.Language}
		// The detail is the other half of the evidence: when and from where the form came.
		consent := contact.Consent{Source: contact.ByConfirmation, IP: ip, Detail: offer.CreatedAt.UTC().Format(time.RFC3339) + " " + offer.IP}
		_, err := contact.Join(ctx, tx, offer.Address, profile, idsOf(offer.Lists), consent)
		return err
	})
}
