package contact

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
)

// recordEvents writes into the history what the edits have changed.
func recordEvents(ctx context.Context, tx pgx.Tx, cause history.Cause, edits []*edit) error {
	// A subscriber who confirms a form's wording gives a new consent, which is kept.
	if cause.Source != history.ByConfirmation || cause.Wording == "" {
		if err := dropNeedlessRestatements(ctx, tx, cause.ActionID, edits); err != nil {
			return err
		}
	}
	events := make([]history.Event, 0, len(edits))
	now, people := time.Now(), 0
	for _, e := range edits {
		event := history.Event{ContactID: e.ID, Email: e.Email, ExternalID: e.ExternalID(), At: now, Cause: cause}
		events = e.appendProfileEvents(events, event)
		count := len(events)
		if events = e.appendListEvents(events, event); len(events) > count || e.suppressing {
			people++
		}
	}
	// The events of an undo also carry the action's id, but must not add to its count.
	if cause.ActionID != 0 && cause.Source != history.ByUndo && cause.Source != history.ByImportUndo {
		if err := history.CountPeople(ctx, tx, cause.ActionID, people); err != nil {
			return err
		}
	}
	return history.Record(ctx, tx, events)
}

func (e *edit) appendListEvents(events []history.Event, event history.Event) []history.Event {
	event.Kind = history.OnList
	ids := slices.Concat(e.subscribed, e.unconfirmed, e.unsubscribed, e.before.subscribed, e.before.unconfirmed, e.before.unsubscribed, e.restated)
	slices.Sort(ids)
	for _, listID := range slices.Compact(ids) {
		was, status := e.before.saidOn(listID), e.saidOn(listID)
		if was == status && !slices.Contains(e.restated, listID) {
			continue
		}
		event.ListID, event.Was, event.Status = listID, string(was), string(status)
		if events = append(events, event); status == Subscribed && was != Subscribed {
			events[len(events)-1].At = cmp.Or(e.consentAt, event.At)
		}
	}
	return events
}

// appendProfileEvents leaves out the details that a new contact starts with.
func (e *edit) appendProfileEvents(events []history.Event, event history.Event) []history.Event {
	add := func(kind history.Kind, tags []string, changes map[string]history.Change) {
		event.Kind, event.Tags, event.Changes = kind, tags, changes
		events = append(events, event)
	}
	isNew := e.before.ID == 0
	if isNew && len(e.subscribed)+len(e.unconfirmed)+len(e.unsubscribed) == 0 {
		add(history.Created, nil, nil)
	}
	if !isNew && e.Email != e.before.Email {
		add(history.Readdressed, nil, map[string]history.Change{"email": {From: e.before.Email, To: e.Email}})
	}
	if !isNew {
		if changes := e.changesSince(e.before.Profile); len(changes) > 0 {
			add(history.Edited, nil, changes)
		}
	}
	if gone := tagsBesides(e.before.Tags, e.Tags); len(gone) > 0 {
		add(history.Untagged, gone, nil)
	}
	if come := tagsBesides(e.Tags, e.before.Tags); len(come) > 0 {
		add(history.Tagged, come, nil)
	}
	return events
}

// changesSince relies on CheckFieldName, which keeps custom fields off the other names.
func (p Profile) changesSince(before Profile) map[string]history.Change {
	changes := map[string]history.Change{}
	compare := func(name, from, to string) {
		if from != to {
			changes[name] = history.Change{From: from, To: to}
		}
	}
	compare("first_name", before.FirstName, p.FirstName)
	compare("last_name", before.LastName, p.LastName)
	compare("language", string(before.Language), string(p.Language))
	compare("tracking_refused", strconv.FormatBool(before.TrackingRefused), strconv.FormatBool(p.TrackingRefused))
	for name, from := range before.Fields {
		compare(name, from, p.Fields[name])
	}
	for name, to := range p.Fields {
		compare(name, before.Fields[name], to)
	}
	return changes
}

func tagsBesides(tags, others []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(others, tag) })
}
