// Package history keeps what happens to contacts.
//
// Each change is written once, as an event, in the transaction that makes it.
// A contact's page, their download and the webhooks about contacts all come
// from these events, and a trigger in the database starts and ends automations by them.
package history

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Source says who made a change, and where.
type Source string

// The sources. The first five are the reader's own act.
const (
	ByForm         Source = "form"         // a sign-up that needed no confirmation
	ByConfirmation Source = "confirmation" // the link in a confirmation mail
	ByPreferences  Source = "preferences"
	ByLink         Source = "link"      // the unsubscribe link of a campaign
	ByOneClick     Source = "one_click" // a mail program's unsubscribe button
	ByStaff        Source = "staff"
	ByAPI          Source = "api"
	ByImport       Source = "import"
	ByReport       Source = "report" // a bounce or a complaint, from a relay or a provider
	ByUndo         Source = "undo"   // of a bulk action
	ByAutomation   Source = "automation"
	ByImportUndo   Source = "import_undo"
)

// Cause is the evidence kept with a change.
type Cause struct {
	Source     Source
	Detail     string // the file, the member of staff, the API key
	IP         string // the reader's, when it was their own act
	Wording    string // what the reader agreed to, in a form with a consent box
	CampaignID int64  // the campaign whose unsubscribe link was used
	ActionID   int64  // the Action that it is part of, or that it undoes
}

// Kind is what an event changed.
type Kind string

// The kinds of event, each with the fields of Event that it fills.
const (
	Created      Kind = "created"      // on no list; otherwise their first OnList event says it
	OnList       Kind = "list"         // ListID, Was and Status
	Readdressed  Kind = "address"      // Changes, of "email"
	Edited       Kind = "edited"       // Changes
	Tagged       Kind = "tagged"       // Tags
	Untagged     Kind = "untagged"     // Tags
	Suppressed   Kind = "suppressed"   // Reason
	Unsuppressed Kind = "unsuppressed" // Reason
	Reported     Kind = "event"        // Name and Data, from an application
)

// Change is the old and the new value of a detail. Either may be empty.
type Change struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Event is one thing that happened to a contact.
type Event struct {
	ID        int64
	ContactID int64
	At        time.Time // for an imported subscription, the file's date of consent
	Kind      Kind
	Cause

	ListID int64
	// Was equals Status when somebody asked for a status that the contact had already. The
	// event then keeps an undo from changing it.
	Was, Status string
	Reason      string
	Tags        []string
	Changes     map[string]Change // by the name of a merge field
	Name, Data  string

	// Email and ExternalID name the contact in webhooks. They are not stored.
	Email, ExternalID string
	// ListName is filled by Of, and empty once the list is deleted.
	ListName string
}

// Record stores events, and queues the webhook calls that report them.
func Record(ctx context.Context, tx pgx.Tx, events []Event) error {
	if len(events) == 0 {
		return nil
	}
	columns := []string{"contact_id", "at", "kind", "source", "detail", "ip", "campaign_id", "action_id",
		"list_id", "was", "status", "reason", "tags", "changes", "wording"}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"contact_events"}, columns, pgx.CopyFromSlice(len(events), func(i int) ([]any, error) {
		e := &events[i]
		return []any{e.ContactID, e.At, string(e.Kind), string(e.Source), e.Detail, e.IP, e.CampaignID,
			pgtype.Int8{Int64: e.ActionID, Valid: e.ActionID != 0}, e.ListID, pgtype.Text{String: e.Was, Valid: e.Was != ""}, e.Status,
			pgtype.Text{String: e.Reason, Valid: e.Reason != ""}, pgtype.FlatArray[string](e.Tags), e.Changes,
			pgtype.Text{String: e.Wording, Valid: e.Wording != "" && e.Kind == OnList}}, nil
	}))
	if err != nil {
		return fmt.Errorf("record events: %w", err)
	}
	return announce(ctx, tx, events)
}

// Filter narrows a contact's history. Its zero value takes all of it.
type Filter struct {
	Kind   Kind
	Before int64 // an event's id
	Limit  int
}

// Of returns a contact's events, newest first. It leaves out those in which an
// action only said something again, which serve nothing but an undo.
func Of(ctx context.Context, q db.Querier, contactID int64, filter Filter) ([]Event, error) {
	rows, _ := q.Query(ctx, `
		SELECT e.id, contact_id, at, kind, source, detail, ip, coalesce(wording, ''), campaign_id, coalesce(action_id, 0),
		       list_id, coalesce(was, ''), status, coalesce(reason, ''), tags, changes,
		       coalesce(e.name, ''), coalesce(data, ''), '', '', coalesce(lists.name, '')
		FROM contact_events e LEFT JOIN lists ON lists.id = list_id
		WHERE contact_id = $1 AND ($2 = '' OR kind = $2) AND ($3::bigint = 0 OR e.id < $3)
		  AND (was = status AND action_id IS NOT NULL) IS NOT TRUE
		ORDER BY e.id DESC LIMIT nullif($4::int, 0)`, contactID, filter.Kind, filter.Before, filter.Limit)
	events, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Event])
	if err != nil {
		return nil, fmt.Errorf("read the history of contact %d: %w", contactID, err)
	}
	return events, nil
}

// Unsubscribes counts the people who left through each of these campaigns.
func Unsubscribes(ctx context.Context, q db.Querier, campaignIDs ...int64) (map[int64]int64, error) {
	counts := map[int64]int64{}
	var campaignID, people int64
	rows, _ := q.Query(ctx, `
		SELECT campaign_id, count(DISTINCT contact_id) FROM contact_events
		WHERE campaign_id = ANY ($1) AND campaign_id <> 0 AND status = 'unsubscribed' GROUP BY 1`, campaignIDs)
	_, err := pgx.ForEachRow(rows, []any{&campaignID, &people}, func() error {
		counts[campaignID] = people
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count unsubscribes: %w", err)
	}
	return counts, nil
}

// Delete removes the history of contacts.
func Delete(ctx context.Context, q db.Querier, contactIDs []int64) error {
	_, err := q.Exec(ctx, `DELETE FROM contact_events WHERE contact_id = ANY ((SELECT $1::bigint[])::bigint[])`, contactIDs)
	if err != nil {
		return fmt.Errorf("delete the history of contacts: %w", err)
	}
	return nil
}

// Forget takes an address out of the history of other contacts, who had it
// before its owner did.
func Forget(ctx context.Context, q db.Querier, address email.Address) error {
	_, err := q.Exec(ctx, `
		UPDATE contact_events SET changes = regexp_replace(changes::text, $1, '', 'gi')::jsonb
		WHERE kind = 'address' AND changes::text ~* $1`, address.Pattern())
	if err != nil {
		return fmt.Errorf("forget an address in the history: %w", err)
	}
	return nil
}

// ForgetField takes the values of a deleted custom field out of the history.
// That the field was changed, when and by whom, stays.
func ForgetField(ctx context.Context, q db.Querier, name string) error {
	_, err := q.Exec(ctx, `UPDATE contact_events SET changes = jsonb_set(changes, ARRAY[$1], '{}') WHERE changes ? $1`, name)
	if err != nil {
		return fmt.Errorf("forget a field in the history: %w", err)
	}
	return nil
}
