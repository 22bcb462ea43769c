package automation

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/transactional"
	"postlane/internal/writing/document"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
)

// EventField is the name by which a mail reads the data of the event that started its run.
const EventField = "event"

// MaxDataBytes limits that data, as JSON.
const MaxDataBytes = 100 << 10

const (
	maxEventKey   = 255
	commitTimeout = 20 * time.Second
)

// Events takes the events of applications, many in one commit.
type Events struct{ groups db.GroupCommit[*pendingEvent] }

// pendingEvent is one caller's event. Its results are set before done is closed.
type pendingEvent struct {
	history.AppEvent
	done chan struct{}

	contactID int64
	err       error
}

// NewEvents returns Events that are stored through q.
func NewEvents(q db.Querier) *Events {
	return &Events{db.GroupCommit[*pendingEvent]{Commit: func(group []*pendingEvent) {
		// The commit belongs to no one caller, so none can cancel it.
		ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
		defer cancel()
		events := make([]history.AppEvent, len(group))
		for i, r := range group {
			events[i] = r.AppEvent
		}
		ids, err := history.RecordAppEvents(ctx, q, events)
		for i, r := range group {
			if r.err = err; err == nil {
				r.contactID = ids[i]
			}
			close(r.done)
		}
	}}}
}

// Record stores an event in its contact's history, which starts and ends their
// runs. It returns the contact's id, or 0 if there is none: nothing is then stored.
func (e *Events) Record(ctx context.Context, event history.AppEvent) (contactID int64, err error) {
	if event.Name = strings.TrimSpace(event.Name); event.Name == "" {
		return 0, problem.Invalid("name", "automation.no_event_name")
	}
	if err := cmp.Or(document.CheckLine("name", event.Name, MaxName), document.CheckLine("Idempotency-Key", event.Key, maxEventKey)); err != nil {
		return 0, err
	}
	if _, err := parseData(event.Data); err != nil {
		return 0, err
	}
	r := &pendingEvent{AppEvent: event, done: make(chan struct{})}
	e.groups.Add(r)
	select {
	case <-r.done:
		return r.contactID, r.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func parseData(text string) (render.Fields, error) {
	switch {
	case len(text) > MaxDataBytes:
		return nil, problem.TooLarge("data", "automation.data_too_large", "Max", strconv.Itoa(MaxDataBytes>>10))
	case !plaintext.IsStorable(text):
		return nil, problem.Invalid("data", "document.not_text")
	}
	return transactional.ParseData([]byte(text))
}

// eventFields returns what a mail reads of data that has been checked, or of none.
func eventFields(data string) render.Fields {
	parsed, _ := parseData(data)
	if parsed == nil {
		return render.Fields{}
	}
	return render.Fields{EventField: parsed}
}

// Fields returns the event's data for a step's mail on a screen: that of a
// contact's latest run, or the trigger's sample if contactID is 0.
func Fields(ctx context.Context, q db.Querier, id, contactID int64) (render.Fields, error) {
	var data string
	err := q.QueryRow(ctx, `
		SELECT coalesce(CASE $2::bigint WHEN 0 THEN (SELECT starts_on ->> 'sample' FROM automations WHERE id = $1)
			ELSE (SELECT data FROM automation_runs WHERE (contact_id, automation_id) = ($2, $1)) END, '')`, id, contactID).Scan(&data)
	if err != nil {
		return nil, fmt.Errorf("read an event's data for automation %d: %w", id, err)
	}
	return eventFields(data), nil
}

// Prune deletes one batch of the events from before a time, and of the data of the runs that had ended by then.
func Prune(ctx context.Context, q db.Querier, before time.Time) (more bool, err error) {
	tag, err := q.Exec(ctx, `
		UPDATE automation_runs SET data = NULL WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM automation_runs WHERE data IS NOT NULL AND state NOT IN ('waiting', 'mailing') AND arrived_at < $1
			LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))`, before, batchSize)
	if err != nil {
		return false, fmt.Errorf("prune the data of ended runs: %w", err)
	}
	events, err := history.PruneAppEvents(ctx, q, before, batchSize)
	return tag.RowsAffected()+events > 0, err
}
