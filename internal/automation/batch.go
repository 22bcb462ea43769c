package automation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/sending/delivery"
)

const (
	batchSize = contact.BatchSize
	// When this many runs fall due at once, their mail goes at the priority of
	// newsletters, even if each run began with one person's own act.
	massThreshold = 500
)

// batch advances some runs of a locked automation in one transaction. Each stops at
// its next wait, its next change to the contact, or its next mail.
type batch struct {
	Automation
	tx    pgx.Tx
	now   time.Time
	nodes map[int64]Node
}

type run struct {
	contactID int64
	round     int64
	mass      bool // It began with many others, so its mail has the priority of newsletters.
	startedAt time.Time
	done      []int64 // The mails and changes that it has had in this round.
	address   string
}

func newBatch(tx pgx.Tx, a Automation, now time.Time) batch {
	b := batch{Automation: a, tx: tx, now: now, nodes: map[int64]Node{}}
	for _, n := range a.Steps.Nodes() {
		b.nodes[n.ID] = n
	}
	return b
}

func (b batch) advance(ctx context.Context, t task) (moved bool, err error) {
	runs, err := b.take(ctx, t)
	if err != nil || len(runs) == 0 {
		return false, err
	}
	if runs, err = b.applyExitRules(ctx, t.place, runs); err != nil {
		return false, err
	}
	n, isStep := b.nodes[t.place]
	if !isStep {
		return true, b.enter(ctx, b.resolve(t.place), t.place, runs)
	}
	if change, changes := n.change(); changes {
		return true, b.apply(ctx, n, change, runs)
	}
	if n.isWait() || t.kind == endedMails {
		return true, b.enter(ctx, n.next, t.place, runs)
	}
	return true, b.enter(ctx, n.ID, t.place, runs)
}

// take locks the task's next runs. It skips a run that another transaction has locked,
// such as an event that ends it, so that the two never wait for each other.
func (b batch) take(ctx context.Context, t task) ([]run, error) {
	const columns = `r.contact_id, r.round, r.mass, r.started_at, r.done`
	var rows pgx.Rows
	if t.kind == endedMails {
		// automation_mailed has a note for each mail that has ended. Delete a note if its run
		// is taken, or no longer waits for that mail. Keep the note of a run that was skipped.
		const itsRun = `FROM automation_runs r WHERE (r.contact_id, r.automation_id) = (m.contact_id, $2)`
		const isWaitingForIt = `(r.place, r.state, r.round) IS NOT DISTINCT FROM ($1, 'mailing', m.round)`
		rows, _ = b.tx.Query(ctx, `
			WITH noted AS (
				SELECT m.ctid AS note, m.contact_id AS who, m.round AS its_round, r.* FROM (SELECT ctid, * FROM automation_mailed WHERE step_id = $1 LIMIT $3) m
				LEFT JOIN LATERAL (SELECT `+columns+` `+itsRun+` AND `+isWaitingForIt+` FOR NO KEY UPDATE SKIP LOCKED) r ON true
			), read AS (
				DELETE FROM automation_mailed WHERE ctid = ANY (ARRAY(
					SELECT note FROM (SELECT note, who AS contact_id, its_round AS round, contact_id IS NOT NULL AS taken FROM noted) m
					WHERE taken OR NOT EXISTS (SELECT `+itsRun+` AND `+isWaitingForIt+` OFFSET 0)))
			)
			SELECT DISTINCT ON (contact_id) `+columns+` FROM noted r WHERE contact_id IS NOT NULL`, t.place, b.ID, batchSize)
	} else {
		rows, _ = b.tx.Query(ctx, `
			SELECT `+columns+` FROM automation_runs r WHERE (place, state, mass) = ($1, 'waiting', $2) AND arrived_at <= $3
			ORDER BY arrived_at LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED`, t.place, t.kind == massRuns, b.cutoff(t.place, b.now), batchSize)
	}
	runs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r run, err error) {
		err = row.Scan(&r.contactID, &r.round, &r.mass, &r.startedAt, &r.done)
		return r, err
	})
	if err != nil {
		return nil, fmt.Errorf("take the due runs of automation %d: %w", b.ID, err)
	}
	if t.kind == triggeredRuns && len(runs) >= massThreshold {
		for i := range runs {
			runs[i].mass = true
		}
	}
	return runs, nil
}

// applyExitRules ends the runs of those who have left the list or match the exit
// segment. It returns the other runs, with their addresses.
func (b batch) applyExitRules(ctx context.Context, place int64, runs []run) ([]run, error) {
	addresses, err := segment.Subscribers{ListID: b.ListID}.Among(ctx, b.tx, contactIDs(runs))
	if err != nil {
		return nil, err
	}
	exiting, err := b.inSegment(ctx, b.tx, b.ExitSegmentID, contactIDs(runs))
	if err != nil {
		return nil, err
	}
	for i := range runs {
		runs[i].address = addresses[runs[i].contactID]
	}
	left, runs := split(runs, func(r run) bool { return r.address == "" })
	exited, runs := split(runs, func(r run) bool { return exiting[r.contactID] != "" })
	if err := b.moveTo(ctx, left, place, Left); err != nil {
		return nil, err
	}
	return runs, b.moveTo(ctx, exited, place, Exited)
}

// enter takes runs into the step with this id. If the flow ends there, they finish at the place last.
func (b batch) enter(ctx context.Context, id, last int64, runs []run) error {
	if len(runs) == 0 {
		return nil
	}
	if id == end {
		return b.moveTo(ctx, runs, last, Finished)
	}
	n := b.nodes[id]
	if n.Type == Branch {
		return b.branch(ctx, n, runs)
	}
	if n.Type != SendMail {
		return b.moveTo(ctx, runs, id, Waiting)
	}
	alreadySent, runs := split(runs, func(r run) bool { return slices.Contains(r.done, id) }) // An edit may have moved a mail that they got to a later step.
	if err := b.send(ctx, id, runs); err != nil {
		return err
	}
	return b.enter(ctx, n.next, id, alreadySent)
}

func (b batch) send(ctx context.Context, id int64, runs []run) error {
	mass, triggered := split(runs, func(r run) bool { return r.mass })
	for priority, runs := range [][]run{delivery.PriorityNewsletter: mass, delivery.PrioritySendAhead: triggered} {
		if len(runs) == 0 {
			continue
		}
		addresses, rounds := make([]string, len(runs)), make([]int64, len(runs))
		for i, r := range runs {
			addresses[i], rounds[i] = r.address, r.round
		}
		if err := campaign.SendAutomated(ctx, b.tx, id, delivery.Priority(priority), contactIDs(runs), addresses, rounds); err != nil {
			return err
		}
	}
	return b.moveTo(ctx, runs, id, BeingMailed)
}

func (b batch) branch(ctx context.Context, n Node, runs []run) error {
	holds, err := b.evaluate(ctx, n, contactIDs(runs))
	if err != nil {
		return err
	}
	yes, no := split(runs, holds)
	if err := b.enter(ctx, n.Yes.first(n.next), n.ID, yes); err != nil {
		return err
	}
	return b.enter(ctx, n.No.first(n.next), n.ID, no)
}

// evaluate returns the answer to a branch's question for each of these contacts.
func (b batch) evaluate(ctx context.Context, n Node, ids []int64) (func(run) bool, error) {
	if n.If == InSegment {
		members, err := b.inSegment(ctx, b.tx, n.SegmentID, ids)
		return func(r run) bool { return members[r.contactID] != "" }, err
	}
	mail, err := b.Steps.Find(n.MailKey)
	if err != nil {
		return nil, err
	}
	// What they did in an earlier round does not count.
	latest, err := tracking.Latest(ctx, b.tx, mail.ID, ids, n.If == Clicked)
	return func(r run) bool { return latest[r.contactID].After(r.startedAt) }, err
}

func (b batch) apply(ctx context.Context, n Node, change contact.Change, runs []run) error {
	fresh, _ := split(runs, func(r run) bool { return !slices.Contains(r.done, n.ID) })
	// The runs that the change starts read changed_at to learn what led to them.
	_, err := b.tx.Exec(ctx, `
		UPDATE automation_runs SET changed_at = now(), done = done || $3::bigint WHERE contact_id = ANY ($1) AND automation_id = $2`,
		contactIDs(fresh), b.ID, n.ID)
	if err != nil {
		return fmt.Errorf("note a change by automation %d: %w", b.ID, err)
	}
	if err := change.Apply(ctx, b.tx, contactIDs(fresh), history.Cause{Source: history.ByAutomation, Detail: b.Name}); err != nil {
		return err
	}
	if n.next == end {
		return b.moveTo(ctx, runs, n.ID, Finished)
	}
	// The exit rules see the change before the next step is taken.
	return b.moveTo(ctx, runs, n.next, Waiting)
}

// moveTo stores the place and state of runs. It leaves those that have ended meanwhile,
// as when the step has removed the person from the list.
func (b batch) moveTo(ctx context.Context, runs []run, place int64, state State) error {
	mass, triggered := split(runs, func(r run) bool { return r.mass })
	for _, runs := range [][]run{mass, triggered} {
		if len(runs) == 0 {
			continue
		}
		_, err := b.tx.Exec(ctx, `
			UPDATE automation_runs SET place = $3, state = $4, arrived_at = $5, mass = $6,
				done = CASE $4 WHEN 'mailing' THEN done || $3::bigint ELSE done END
			WHERE contact_id = ANY ($1) AND automation_id = $2 AND `+isUnderWay, contactIDs(runs), b.ID, place, state, b.now, runs[0].mass)
		if err != nil {
			return fmt.Errorf("move runs of automation %d: %w", b.ID, err)
		}
	}
	return nil
}

func split(runs []run, holds func(run) bool) (yes, no []run) {
	for _, r := range runs {
		if holds(r) {
			yes = append(yes, r)
		} else {
			no = append(no, r)
		}
	}
	return yes, no
}

func contactIDs(runs []run) []int64 {
	ids := make([]int64, len(runs))
	for i, r := range runs {
		ids[i] = r.contactID
	}
	return ids
}
