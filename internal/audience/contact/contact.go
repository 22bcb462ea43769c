// Package contact keeps the people that campaigns go to: their details, their
// lists and their consent.
//
// One mailbox is one contact. Every change reads the contacts under the lock of
// suppression.Exclusively, edits them in memory, and hands them to store, which
// derives the events of their history from what differs.
// Triggers keep the lists' members and counts in step, and the narrow copies of
// contacts that package selection scans.
package contact

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// Status is where a contact stands, on one list or over all of them.
type Status string

// The statuses. Campaigns go to subscribed contacts only.
const (
	Subscribed   Status = "subscribed"
	Unconfirmed  Status = "unconfirmed"
	Unsubscribed Status = "unsubscribed" // left, or suppressed for a reason other than a bounce
	Bounced      Status = "bounced"
	Unlisted     Status = "unlisted" // not on the list, or on no list at all
)

// Statuses lists the statuses that a member of a list can have.
func Statuses() []Status { return []Status{Subscribed, Unconfirmed, Unsubscribed, Bounced} }

// Contact is one mailbox, and what is known about its owner.
type Contact struct {
	ID    int64
	Email string
	Profile
	Status      Status             // over all lists
	Suppression suppression.Reason // the gravest, or ""
	CreatedAt   time.Time
	ConsentedAt time.Time // when they first subscribed; zero if they never have

	key string
	// The ids of their lists, by the status on each. A suppression does not change these.
	subscribed, unconfirmed, unsubscribed []int64
}

// ListIDs returns the lists that the contact is on, in any status.
func (c Contact) ListIDs() []int64 {
	return slices.Sorted(slices.Values(slices.Concat(c.subscribed, c.unconfirmed, c.unsubscribed)))
}

// StatusOn returns the contact's status on a list.
func (c Contact) StatusOn(listID int64) Status {
	said := c.saidOn(listID)
	switch {
	case said == Unlisted || c.Suppression == "":
		return said
	case c.Suppression == suppression.Bounced:
		return Bounced
	}
	return Unsubscribed
}

// saidOn is the status on a list if the address were not suppressed.
func (c Contact) saidOn(listID int64) Status {
	switch {
	case slices.Contains(c.subscribed, listID):
		return Subscribed
	case slices.Contains(c.unconfirmed, listID):
		return Unconfirmed
	case slices.Contains(c.unsubscribed, listID):
		return Unsubscribed
	}
	return Unlisted
}

// set leaves the old slices as they are, since a copy of c may share them.
func (c *Contact) set(listID int64, status Status) {
	if c.saidOn(listID) == status {
		return
	}
	update := func(ids []int64, holds Status) []int64 {
		if status == holds {
			return append(slices.Clip(ids), listID)
		}
		return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id == listID })
	}
	c.subscribed = update(c.subscribed, Subscribed)
	c.unconfirmed = update(c.unconfirmed, Unconfirmed)
	c.unsubscribed = update(c.unsubscribed, Unsubscribed)
}

// leftEverything reports whether the contact has left lists and stayed on none.
func (c Contact) leftEverything() bool { return len(c.unsubscribed) > 0 && len(c.subscribed) == 0 }

// Get returns the contact with this id.
func Get(ctx context.Context, q db.Querier, id int64) (Contact, error) {
	return only(load(ctx, q, `WHERE c.id = $1`, id))
}

// ByAddress returns the contact of this mailbox, however it is spelled.
func ByAddress(ctx context.Context, q db.Querier, address email.Address) (Contact, error) {
	return only(load(ctx, q, `WHERE c.email_key = $1`, address.Key()))
}

func only(found []Contact, err error) (Contact, error) {
	if err != nil {
		return Contact{}, err
	}
	if len(found) == 0 {
		return Contact{}, problem.NotFound("contact.not_found")
	}
	return found[0], nil
}

// The subquery hides the array's length from the planner, which would weigh
// each element and then, for thousands, scan the table.
func byIDs(ctx context.Context, q db.Querier, ids []int64) ([]Contact, error) {
	return load(ctx, q, `WHERE c.id = ANY ((SELECT $1::bigint[])::bigint[]) ORDER BY c.id`, ids)
}

func byKeys(ctx context.Context, q db.Querier, keys []string) ([]Contact, error) {
	return load(ctx, q, `WHERE c.email_key = ANY ((SELECT $1::text[])::text[])`, keys)
}

// load reads the contacts that the clauses select from "contacts c".
func load(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Contact, error) {
	rows, _ := q.Query(ctx, `
		SELECT c.id, c.email, c.email_key, c.first_name, c.last_name, c.language, c.tracking_refused,
		       nullif(c.fields, '{}'), nullif(c.meanings, '{}'), nullif(c.tags, '{}'), c.status, c.suppression, c.created_at, c.consented_at,
		       nullif(c.subscribed, '{}'), nullif(c.unconfirmed, '{}'), nullif(c.unsubscribed, '{}')
		FROM contacts c `+clauses, args...)
	contacts, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c Contact, err error) {
		err = row.Scan(&c.ID, &c.Email, &c.key, &c.FirstName, &c.LastName, (*string)(&c.Language), &c.TrackingRefused,
			&c.Fields, &c.Meanings, &c.Tags, (*string)(&c.Status), (*string)(&c.Suppression), &c.CreatedAt, (*zeronull.Timestamptz)(&c.ConsentedAt),
			&c.subscribed, &c.unconfirmed, &c.unsubscribed)
		return c, err
	})
	if err != nil {
		return nil, fmt.Errorf("read contacts: %w", err)
	}
	return contacts, nil
}
