package contact

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// Subscribe puts a contact on lists, also on those that they had left, so it is
// for a request about this one person. A suppression gives way only to the
// reader's own act: ByConfirmation or ByPreferences. ByForm proves nothing
// about who typed the address, and so undoes no opt-out.
func Subscribe(ctx context.Context, q db.Querier, id int64, listIDs []int64, consent history.Cause) (Contact, error) {
	return changeOne(ctx, q, id, consent, func(tx pgx.Tx, e *edit) error {
		if err := e.subscribe(ctx, tx, listIDs, consent); err != nil || len(listIDs) == 0 {
			return err
		}
		return e.comeBack(ctx, tx, listIDs, consent)
	})
}

// Join is Subscribe by address. It makes the contact if there is none, and adds
// what the profile says to what is known; ByForm changes nothing that is known.
// An erased address comes back only ByConfirmation.
func Join(ctx context.Context, q db.Querier, address email.Address, profile Profile, listIDs []int64, consent history.Cause) (joined Contact, err error) {
	if profile, err = profile.Clean(); err != nil {
		return Contact{}, err
	}
	err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		known, err := ByAddress(ctx, tx, address)
		if problem.Is(err, problem.KindNotFound) {
			if consent.Source == history.ByConfirmation {
				if err := suppression.Lift(ctx, tx, consent, address, lifts(consent.Source)...); err != nil {
					return err
				}
			}
			joined, err = Create(ctx, tx, address, profile, listIDs, consent)
			return err
		}
		if err != nil {
			return err
		}
		if consent.Source != history.ByForm {
			if _, err := Update(ctx, tx, known.ID, consent, func(p *Profile) { p.Merge(profile) }); err != nil {
				return err
			}
		}
		joined, err = Subscribe(ctx, tx, known.ID, listIDs, consent)
		return err
	})
	return joined, err
}

func (e *edit) subscribe(ctx context.Context, tx pgx.Tx, listIDs []int64, consent history.Cause) error {
	if err := CheckLists(ctx, tx, "list_ids", listIDs); err != nil {
		return err
	}
	for _, listID := range listIDs {
		if consent.Source == history.ByForm {
			var err error
			if e.brandLists, err = listsBeside(ctx, tx, listID); err != nil {
				return err
			}
			e.enrol(listID, Subscribed)
		} else {
			e.say(listID, Subscribed)
		}
	}
	return nil
}

// enrol puts a contact on a list at somebody else's request, as an import does, and so undoes no
// opt-out. Someone who has left all their lists, or all in the list's brand, has left the new one too.
func (e *edit) enrol(listID int64, status Status) {
	switch said := e.saidOn(listID); {
	case said == Unsubscribed, said == Subscribed && status != Subscribed, said == Unconfirmed && e.leftEverything():
	case e.leftEverything(), e.leftAllOf(e.brandLists):
		e.set(listID, Unsubscribed)
	default:
		e.say(listID, status)
	}
}

// statusUnasked is what a contact gets on a list from somebody who says nothing
// of their consent. That confirms nobody who is waiting to confirm.
func (c Contact) statusUnasked(listID int64) Status {
	if c.saidOn(listID) == Unconfirmed || len(c.subscribed) == 0 && len(c.unconfirmed) > 0 {
		return Unconfirmed
	}
	return Subscribed
}

// lifts returns the suppressions that subscribing in this way ends.
func lifts(s history.Source) []suppression.Reason {
	switch s {
	case history.ByConfirmation: // It also proves that the mailbox takes mail.
		return []suppression.Reason{suppression.Bounced, suppression.Erased, suppression.Complained, suppression.Unsubscribed}
	case history.ByPreferences:
		return []suppression.Reason{suppression.Complained, suppression.Unsubscribed}
	default:
		return nil
	}
}

// comeBack ends the suppressions that the source may end. Someone who had
// opted out of everything comes back to the chosen lists only.
func (e *edit) comeBack(ctx context.Context, tx pgx.Tx, chosen []int64, consent history.Cause) error {
	ended := lifts(consent.Source)
	if e.Suppression == "" || ended == nil {
		return nil
	}
	address, err := e.Address()
	if err != nil {
		return err
	}
	found, err := suppression.Lookup(ctx, tx, address)
	if err != nil {
		return err
	}
	reasons := found[0]
	if slices.Contains(reasons, suppression.Complained) || slices.Contains(reasons, suppression.Unsubscribed) {
		restorable, err := restorableLists(ctx, tx, e.ID)
		if err != nil {
			return err
		}
		for _, listID := range slices.Concat(e.before.subscribed, restorable) {
			if slices.Contains(chosen, listID) {
				e.before.set(listID, Unsubscribed) // So that the history shows the new consent.
			} else {
				e.say(listID, Unsubscribed)
			}
		}
	}
	lifted := func(reason suppression.Reason) bool { return slices.Contains(ended, reason) }
	e.Suppression = suppression.Gravest(slices.DeleteFunc(reasons, lifted))
	return suppression.Lift(ctx, tx, consent, address, ended...)
}

// Unsubscribe makes a contact leave those of the lists that they are on, or
// that an undo could put them back on. Doing it twice changes nothing.
func Unsubscribe(ctx context.Context, q db.Querier, id int64, listIDs []int64, consent history.Cause) (Contact, error) {
	return changeOne(ctx, q, id, consent, func(tx pgx.Tx, e *edit) error {
		return e.leave(ctx, tx, func(listID int64) bool { return slices.Contains(listIDs, listID) })
	})
}

// UnsubscribeAll makes a contact leave every list, and suppresses the address,
// so that lists made later do not reach them either.
func UnsubscribeAll(ctx context.Context, q db.Querier, id int64, consent history.Cause) (Contact, error) {
	return changeOne(ctx, q, id, consent, func(tx pgx.Tx, e *edit) error { return e.leaveAll(ctx, tx, consent) })
}

func (e *edit) leaveAll(ctx context.Context, tx pgx.Tx, consent history.Cause) error {
	if err := e.leave(ctx, tx, func(int64) bool { return true }); err != nil {
		return err
	}
	e.Suppression = suppression.Gravest([]suppression.Reason{e.Suppression, suppression.Unsubscribed})
	return suppress(ctx, tx, consent, suppression.Unsubscribed, e.Contact)
}

func (e *edit) leave(ctx context.Context, tx pgx.Tx, chosen func(listID int64) bool) error {
	restorable, err := restorableLists(ctx, tx, e.ID)
	for _, listID := range slices.Concat(e.ListIDs(), restorable) {
		if chosen(listID) {
			e.say(listID, Unsubscribed)
		}
	}
	return err
}
