package automation

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
)

// State is where a run stands.
type State string

// The states. All but the first two are final, until the person enters again.
const (
	Waiting     State = "waiting"
	BeingMailed State = "mailing" // Its step's mail has yet to leave.
	Finished    State = "finished"
	Left        State = "left"    // The person left the list, or was suppressed.
	Stopped     State = "stopped" // By the event that the plan names.
	Exited      State = "exited"  // They matched the exit segment.
	Removed     State = "removed" // By staff.
	Looped      State = "looped"  // Its own change would have started it again.
)

// isUnderWay has "IS TRUE" so that no index matches it. Otherwise a query plan made while
// the table was empty could scan all open runs, where it should use the primary key.
const isUnderWay = `(state IN ('waiting', 'mailing')) IS TRUE`

// Endings lists the final states.
func Endings() []State { return []State{Finished, Left, Stopped, Exited, Removed, Looped} }

// IsUnderWay reports whether more steps can follow.
func (s State) IsUnderWay() bool { return s == Waiting || s == BeingMailed }

// Run is one person's latest way through an automation.
type Run struct {
	AutomationID, ContactID int64
	State                   State
	Round                   int // How many times they have entered.
	StartedAt               time.Time
	ArrivedAt               time.Time       // At the step, or at the end.
	Data                    json.RawMessage // Of the event that started it, if it is still kept.

	Email      string
	Automation Automation // Without its mails.
	GoesOnAt   time.Time  // When its wait ends, if it is in one.
	Step       Node       // Where it is or ended. It has no Step if that is gone.

	place int64
}

// RunsOf returns a contact's runs, the latest first.
func RunsOf(ctx context.Context, q db.Querier, contactID int64) ([]Run, error) {
	return collectRuns(ctx, q, `WHERE contact_id = $1 ORDER BY started_at DESC`, contactID)
}

// RunFilter chooses among an automation's runs. Its zero value takes all.
type RunFilter struct {
	StepKey string // Those under way at this step.
	State   State
	After   int64 // A contact's id, for paging.
	Limit   int
}

// Runs returns a page of an automation's runs, by contact.
func (a Automation) Runs(ctx context.Context, q db.Querier, f RunFilter) ([]Run, error) {
	places, states := a.places(), append(Endings(), Waiting, BeingMailed)
	if f.StepKey != "" {
		n, err := a.Steps.Find(f.StepKey)
		if err != nil {
			return nil, err
		}
		places, states = nil, []State{Waiting, BeingMailed}
		for _, place := range a.places() {
			if a.resolve(place) == n.ID {
				places = append(places, place)
			}
		}
	}
	if f.State != "" {
		states = []State{f.State}
	}
	return collectRuns(ctx, q, `WHERE place = ANY ($1) AND state = ANY ($2) AND contact_id > $3 ORDER BY contact_id LIMIT $4`,
		places, states, f.After, f.Limit)
}

func collectRuns(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Run, error) {
	rows, _ := q.Query(ctx, `
		SELECT automation_id, contact_id, state, round, started_at, arrived_at, data, place, (SELECT email FROM contacts WHERE id = contact_id)
		FROM (SELECT * FROM automation_runs `+clauses+`) r`, args...)
	runs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Run, err error) {
		err = row.Scan(&r.AutomationID, &r.ContactID, &r.State, &r.Round, &r.StartedAt, &r.ArrivedAt, (*[]byte)(&r.Data), &r.place, &r.Email)
		return r, err
	})
	if err != nil {
		return nil, fmt.Errorf("read runs: %w", err)
	}
	if len(runs) == 0 {
		return nil, nil
	}
	all, err := listStarted(ctx, q)
	if err != nil {
		return nil, err
	}
	zone, err := db.TimeZone(ctx, q)
	if err != nil {
		return nil, err
	}
	var known []Run
	for _, r := range runs {
		i := slices.IndexFunc(all, func(a Automation) bool { return a.ID == r.AutomationID })
		if i < 0 { // It entered while its automation was being deleted.
			continue
		}
		if r.Automation, r.Step = all[i], all[i].nodeAt(r.place); r.State == Waiting && r.Step.Step != nil {
			r.GoesOnAt = r.Step.waitEnds(r.ArrivedAt, time.Now().In(zone))
		}
		known = append(known, r)
	}
	return known, nil
}

func (a Automation) nodeAt(place int64) Node {
	for _, n := range a.Steps.Nodes() {
		if n.ID == a.resolve(place) {
			return n
		}
	}
	return Node{}
}

// TakeOut ends a person's run, so that a mail that waits for them is skipped too.
func (e Editor) TakeOut(ctx context.Context, q db.Querier, id, contactID int64) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		a, err := getOne(ctx, tx, id, "")
		if err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `
			UPDATE automation_runs SET state = 'removed', arrived_at = now() WHERE (contact_id, automation_id) = ($1, $2) AND `+isUnderWay, contactID, id)
		if err != nil {
			return fmt.Errorf("take contact %d out of automation %d: %w", contactID, id, err)
		}
		if changed = tag.RowsAffected() > 0; !changed {
			return nil
		}
		// By number, since the audit log is never erased.
		return staff.Audit(ctx, tx, e.By, staff.Removed, "automation.audit_run", fmt.Sprintf("%s (#%d)", a.Name, contactID))
	})
	return changed, err
}

// Counts is how an automation's people and mails stand.
type Counts struct {
	Entering int64 // Enrolled, and about to begin.
	UnderWay int64
	Ended    map[State]int64
	Steps    map[int64]StepCounts // By the step's id.
}

// Entered counts each person once, however often they have entered.
func (c Counts) Entered() int64 {
	total := c.UnderWay
	for _, people := range c.Ended {
		total += people
	}
	return total
}

// StepCounts is how one step stands. Opened and Clicked count people.
type StepCounts struct {
	Waiting, Sent, Failed, Skipped, Opened, Clicked int64
}

// CountPeople returns, by id, the part of each automation's Counts that is about its runs.
func CountPeople(ctx context.Context, q db.Querier, all ...Automation) (map[int64]Counts, error) {
	counts, owners := map[int64]Counts{}, map[int64]Automation{}
	for _, a := range all {
		counts[a.ID] = Counts{Ended: map[State]int64{}, Steps: map[int64]StepCounts{}}
		for _, place := range a.places() {
			owners[place] = a
		}
	}
	var place, people int64
	var state State
	rows, _ := q.Query(ctx, `SELECT place, state, count(*) FROM automation_runs WHERE place = ANY ($1) GROUP BY 1, 2`, slices.Collect(maps.Keys(owners)))
	_, err := pgx.ForEachRow(rows, []any{&place, &state, &people}, func() error {
		a := owners[place]
		c := counts[a.ID]
		if state.IsUnderWay() {
			step := a.resolve(place)
			c.UnderWay, c.Steps[step] = c.UnderWay+people, StepCounts{Waiting: c.Steps[step].Waiting + people}
		} else {
			c.Ended[state] += people
		}
		counts[a.ID] = c
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count the runs of automations: %w", err)
	}
	return counts, nil
}

// Counts reads the runs' index, and the mails' totals.
func (a Automation) Counts(ctx context.Context, q db.Querier) (Counts, error) {
	people, err := CountPeople(ctx, q, a)
	if err != nil {
		return Counts{}, err
	}
	counts, places := people[a.ID], a.places()
	if counts.Entering, err = a.entering(ctx, q); err != nil {
		return counts, err
	}
	mails, err := delivery.Tallies(ctx, q, places...)
	if err != nil {
		return counts, err
	}
	read, err := tracking.Totals(ctx, q, places)
	for _, n := range a.Steps.Nodes() {
		counts.Steps[n.ID] = StepCounts{counts.Steps[n.ID].Waiting, mails[n.ID].Sent, mails[n.ID].Failed, mails[n.ID].Skipped, read[n.ID].Opened, read[n.ID].Clicked}
	}
	return counts, err
}
