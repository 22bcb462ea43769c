package usage_test

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
	"postlane/internal/testenv"
	"postlane/internal/testenv/contacttest"
	"postlane/internal/usage"
)

var errCutOff = errors.New("cut off")

// cutOff loses the database once a query says that the work has begun to show.
type cutOff struct {
	db.Querier
	hasBegun string
}

func (c cutOff) Begin(ctx context.Context) (pgx.Tx, error) {
	var begun bool
	if err := c.QueryRow(ctx, `SELECT EXISTS (`+c.hasBegun+`)`).Scan(&begun); err != nil || begun {
		return nil, errors.Join(err, errCutOff)
	}
	return c.Querier.Begin(ctx)
}

func TestAChangeThatWasCutOffIsFinished(t *testing.T) {
	f, ctx, by := contacttest.New(t), t.Context(), staff.Operator()
	const people = contact.BatchSize + 100
	news, other := f.List("News"), f.List("Other")
	testenv.Must(t, contact.CreateField(ctx, f.DB, staff.Operator(), "spent", field.Text))
	rows := make([]contact.Row, people)
	for i := range rows {
		rows[i].Email, rows[i].Tags = contacttest.Address("p"+strconv.Itoa(i)), []string{"old"}
		rows[i].Fields = map[string]string{"spent": "12", "paid": "2027-03-01T23:30:00Z"}
	}
	f.ImportRows(news, rows...)
	f.Add("outsider", contact.Profile{})
	tagged := contact.Filter{Within: segment.Members(f.Segment(segment.Condition{Subject: segment.OnTag, Operator: segment.Is, Value: "new"}))}
	bulk := func(q db.Querier, filter contact.Filter, change contact.BulkChange) error {
		_, _, err := contact.Bulk{Filter: filter, Consent: history.Cause{Source: history.ByStaff}}.Do(ctx, q, by, change)
		return err
	}
	deleting := func(thing usage.Thing) func(db.Querier) error {
		return func(q db.Querier) error {
			_, err := usage.Delete(ctx, q, thing, by, history.Cause{Source: history.ByStaff})
			return err
		}
	}
	count := func(query string) (n int) {
		testenv.Must(t, f.DB.QueryRow(ctx, `SELECT count(*) FROM (`+query+`) found`).Scan(&n))
		return n
	}
	const insiders = `SELECT FROM contacts WHERE email NOT LIKE 'outsider%' AND `

	for _, step := range []struct {
		name, changed string
		do            func(db.Querier) error
	}{
		{"tagging", `SELECT FROM contacts WHERE 'new' = ANY (tags)`, func(q db.Querier) error {
			return bulk(q, contact.Filter{ListID: news}, contact.BulkChange{Kind: contact.BulkTag, Tags: []string{"new"}})
		}},
		{"adding a segment to a list", `SELECT FROM contacts WHERE 2 = ANY (subscribed)`, func(q db.Querier) error {
			return bulk(q, tagged, contact.BulkChange{Kind: contact.BulkKind(history.Add), ListID: other})
		}},
		{"undoing that", insiders + `2 <> ALL (subscribed)`, func(q db.Querier) error {
			actions, err := history.RecentActions(ctx, q, 0, 1)
			testenv.Must(t, err)
			_, _, err = contact.Undo(ctx, q, actions[0], by)
			return err
		}},
		{"changing a type", `SELECT FROM contacts WHERE meanings ? 'spent'`, func(q db.Querier) error {
			return segment.SetFieldFormat(ctx, q, staff.Operator(), "spent", field.Format{Type: field.Number})
		}},
		{"changing the time zone", insiders + `age(xmin) < (SELECT age(xmin) FROM settings WHERE name = 'time_zone')`, func(q db.Querier) error {
			return contact.SetTimeZone(ctx, q, "Asia/Tokyo")
		}},
		{"deleting a field", insiders + `NOT fields ? 'spent'`, deleting(usage.Thing{Kind: usage.Field, Name: "spent"})},
		{"deleting a tag", insiders + `'old' <> ALL (tags)`, deleting(usage.Thing{Kind: usage.Tag, Name: "old"})},
		{"deleting a list", insiders + `subscribed = '{}'`, deleting(usage.Thing{Kind: usage.List, ID: news})},
		{"deleting contacts", `SELECT FROM deleted_contacts`, func(q db.Querier) error {
			return bulk(q, tagged, contact.BulkChange{Kind: contact.BulkDelete})
		}},
	} {
		if err := step.do(cutOff{f.DB, step.changed}); !errors.Is(err, errCutOff) || count(step.changed) != contact.BatchSize {
			t.Fatalf("%s: stopped at %d contacts with %v, want one batch", step.name, count(step.changed), err)
		}
		if found, err := usage.ResumeTask(ctx, f.DB); found || err != nil {
			t.Fatalf("%s: taken over within its lease (%v)", step.name, err)
		}
		_, err := f.DB.Exec(ctx, `UPDATE tasks SET alive_at = alive_at - $1::interval`, task.Lease)
		testenv.Must(t, err)

		_, err = usage.ResumeTask(ctx, f.DB)

		if got := count(step.changed); err != nil || got != people || count(`SELECT FROM tasks`) != 0 {
			t.Fatalf("%s: finished with %d contacts changed (%v), want %d and no task left", step.name, got, err, people)
		}
	}
	if got := count(`SELECT FROM audit_log a WHERE a::text LIKE '%× ` + strconv.Itoa(people) + `%'`); got != 2 {
		t.Errorf("%d audit entries have the whole count, want the addition and the deletion", got)
	}
}
