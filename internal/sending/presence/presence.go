// Package presence records which programs run, and what each says of itself.
package presence

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// A process beats this often, and counts as gone after silentFor.
const (
	BeatEvery = 2 * time.Second
	silentFor = 10 * time.Second
)

// Program is "web" or "mailer".
type Program string

// The programs.
const (
	Web    Program = "web"
	Mailer Program = "mailer"
)

// Process is one run of a program.
type Process struct {
	ID        int64
	Program   Program
	Host      string
	StartedAt time.Time
	SeenAt    time.Time
	Report    Report
}

// Report is what a process says of itself.
type Report struct {
	Version     string `json:"version"`
	BrokerFault string `json:"broker_fault,omitempty"`

	// The rest is a mailer's.
	Prefetch int     `json:"prefetch,omitempty"`
	Relays   []Relay `json:"relays,omitempty"`
	// For each priority, when the newest message that it began to work on was
	// published, and when the oldest that it has held since its last report.
	Newest [4]time.Time `json:"newest,omitzero"`
	Oldest [4]time.Time `json:"oldest,omitzero"`
}

// Relay is what a mailer knows of a relay.
type Relay struct {
	Name        string    `json:"name"`
	Connections int       `json:"connections"`
	Fault       string    `json:"fault,omitempty"` // The relay's words, while it fails.
	Since       time.Time `json:"since,omitzero"`
}

// RelayAsSeen adds up what the mailers say of one relay. It is down if it fails for all of them.
func RelayAsSeen(mailers []Process, name string) (seen Relay, down bool) {
	seen.Name = name
	faults := 0
	for _, mailer := range mailers {
		for _, relay := range mailer.Report.Relays {
			if relay.Name != name {
				continue
			}
			if seen.Connections += relay.Connections; relay.Fault != "" {
				seen.Fault, seen.Since = relay.Fault, relay.Since
				faults++
			}
		}
	}
	return seen, faults > 0 && faults == len(mailers)
}

// Self describes the calling process, under a new id.
func Self(program Program) Process {
	host, _ := os.Hostname()                                                 // It is only shown.
	return Process{ID: 1 + rand.Int64N(1<<52), Program: program, Host: host} //nolint:gosec // No secret.
}

// Beat records that a process runs. It returns how long it had been since any did.
func Beat(ctx context.Context, q db.Querier, p Process) (silence time.Duration, err error) {
	err = q.QueryRow(ctx, `
		WITH beat AS (
			INSERT INTO processes (id, program, host, report) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET seen_at = now(), report = excluded.report
		), forgotten AS (
			DELETE FROM processes WHERE id IN (
				SELECT id FROM processes WHERE id <> $1 AND seen_at < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)
		)
		SELECT coalesce(now() - max(seen_at), '0') FROM processes`,
		p.ID, p.Program, p.Host, p.Report).Scan(&silence)
	if err != nil {
		return 0, fmt.Errorf("record the heartbeat: %w", err)
	}
	return silence, nil
}

// Leave records that a process has stopped.
func Leave(ctx context.Context, q db.Querier, id int64) error {
	if _, err := q.Exec(ctx, `UPDATE processes SET stopped = true WHERE id = $1`, id); err != nil {
		return fmt.Errorf("record the stop: %w", err)
	}
	return nil
}

// Live returns the running processes of a program, oldest first.
func Live(ctx context.Context, q db.Querier, program Program) ([]Process, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, program, host, started_at, seen_at, report FROM processes
		WHERE program = $1 AND NOT stopped AND seen_at > now() - $2::interval ORDER BY started_at`, program, silentFor)
	live, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Process])
	if err != nil {
		return nil, fmt.Errorf("list the running %s processes: %w", program, err)
	}
	return live, nil
}
