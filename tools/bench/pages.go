package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

const (
	fewContacts = 1000
	// A request is timed after one to warm up. A slow one stops after sampleTime,
	// but not before fewestSamples.
	fewestSamples = 5
	sampleTime    = time.Second
)

// timings holds the 95th percentile of each request, by its route.
type timings map[string]time.Duration

// pages times every page, call, import and export, with few contacts and with many.
func (b *bench) pages(ctx context.Context) error {
	many, bulk, err := b.timePostlane(ctx, b.Contacts)
	few := many
	if err == nil && b.Contacts != fewContacts {
		few, _, err = b.timePostlane(ctx, fewContacts)
	}
	if err != nil {
		return err
	}
	for _, g := range groups() {
		routes := g.routes()
		slowest := func(of timings) string {
			return slices.MaxFunc(routes, func(a, b string) int { return int(of[a] - of[b]) })
		}
		work := fmt.Sprintf("%s, slowest of %d: `%.70s` (with %d contacts: %s)",
			g.name, len(routes), slowest(many), fewContacts, figure(milliseconds(few[slowest(few)]), "ms"))
		b.report.add(work, "ms", g.goal, milliseconds(many[slowest(many)]))
	}
	for _, r := range bulk {
		b.report.add(r.work, r.unit, r.target, r.ours)
	}
	if b.ListmonkDir == "" {
		return nil
	}
	return b.compareWithListmonk(ctx, many)
}

func (b *bench) timePostlane(ctx context.Context, contacts int) (times timings, bulk []row, err error) {
	port, err := process.FreePort()
	if err != nil {
		return nil, nil, err
	}
	settings := []string{
		"POSTLANE_ADMIN_EMAIL=" + programs.AdminEmail, "POSTLANE_ADMIN_PASSWORD=" + programs.AdminPassword,
		"POSTLANE_SUBMISSION_LISTEN=" + process.Loopback(port), "POSTLANE_WEBHOOKS_ALLOW_PRIVATE=true",
	}
	err = b.withPostlane(ctx, setup{connections: 3}, settings, func(p *postlane, _ *sink) error {
		p.stop()
		if err := seed(ctx, p.database, contacts, "audience", "ledger"); err != nil {
			return err
		}
		if err := p.restart(ctx); err != nil {
			return err
		}
		conn, err := pgx.Connect(ctx, p.database)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		v, err := newVisitor(ctx, p, conn, process.Loopback(port), contacts)
		if err != nil {
			return err
		}
		if err := v.checkCoverage(ctx); err != nil {
			return err
		}
		if b.Tenfold {
			if err := v.growTenfold(ctx); err != nil {
				return err
			}
			load, err := b.idleLoad(ctx, p)
			if err != nil {
				return err
			}
			bulk = []row{{work: "Postlane and PostgreSQL at rest, with 100 running automations", unit: "% of a core", ours: load}}
		}
		if times, err = v.timeGroups(ctx, groups(), b.Samples); err != nil {
			return err
		}
		rows, err := v.timeBulk(ctx, contacts)
		bulk = append(bulk, rows...)
		return err
	})
	return times, bulk, err
}

func (v *visitor) timeGroups(ctx context.Context, all []group, samples int) (timings, error) {
	times := timings{}
	for _, g := range all {
		for _, s := range g.scripts {
			found, err := timeScript(s, samples, func(r request) (time.Duration, error) { return v.time(ctx, r, io.Discard) })
			if err != nil {
				return nil, err
			}
			maps.Copy(times, found)
		}
	}
	return times, nil
}

func timeScript(s script, samples int, do func(request) (time.Duration, error)) (timings, error) {
	taken := map[string][]time.Duration{}
	deadline := time.Now().Add(sampleTime * time.Duration(len(s)))
	for round := 0; round <= samples && (round <= fewestSamples || time.Now().Before(deadline)); round++ {
		for _, r := range s {
			took, err := do(r)
			if err != nil {
				return nil, err
			}
			if round > 0 {
				taken[r.route] = append(taken[r.route], took)
			}
		}
	}
	times := timings{}
	for _, r := range s {
		times[r.route] = percentile(taken[r.route], 95)
		fmt.Fprintf(os.Stderr, "%8.1f ms  %s\n", milliseconds(times[r.route]), r.route)
	}
	return times, nil
}

// compareWithListmonk sets its API, from which its pages are drawn, beside whole pages of ours.
func (b *bench) compareWithListmonk(ctx context.Context, ours timings) error {
	return b.withServices(ctx, setup{}, func(database *url.URL, s *sink) error {
		peer, err := b.startListmonk(ctx, database, s, setup{})
		if err != nil {
			return err
		}
		defer peer.stop()
		if err := seed(ctx, database.String(), b.Contacts, "listmonk"); err != nil {
			return err
		}
		for _, pair := range sameCalls() {
			theirs, err := timeScript(script{{route: pair.theirs}}, b.Samples, func(r request) (time.Duration, error) { return peer.timeGet(ctx, r.route) })
			if err != nil {
				return err
			}
			work := fmt.Sprintf("%s, %d contacts", pair.work, b.Contacts)
			b.report.add(work, "ms", fraction(0.5), milliseconds(ours["GET "+pair.ours]), milliseconds(theirs[pair.theirs]))
		}
		return nil
	})
}

func (l *listmonk) timeGet(ctx context.Context, path string) (time.Duration, error) {
	sent, err := http.NewRequestWithContext(ctx, http.MethodGet, l.url+path, nil)
	if err != nil {
		return 0, err
	}
	sent.Header.Set("Authorization", l.token)
	start := time.Now()
	_, err = exchange(sent)
	return time.Since(start), err
}
