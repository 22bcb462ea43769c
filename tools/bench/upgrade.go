package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

// upgrade times the first start of today's web on a database of the release,
// which the release's own benchmark files fill.
func (b *bench) upgrade(ctx context.Context) error {
	source, err := os.MkdirTemp(b.folder, "release")
	if err != nil {
		return err
	}
	bin, err := programs.BuildRelease(ctx, source)
	if err != nil {
		return err
	}
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	return b.withServices(ctx, setup{}, func(database *url.URL, s *sink) error {
		installation := programs.Installation{Bin: bin, Logs: b.folder, Settings: []string{
			"POSTLANE_DATABASE_URL=" + database.String(), "POSTLANE_AMQP_URL=" + b.RabbitMQ.URL, "POSTLANE_QUEUE=" + testenv.UniqueName("bench_"),
			"POSTLANE_SMTP_URL=smtp://" + s.Addr(), "POSTLANE_FROM=News <news@example.com>", "POSTLANE_LISTEN=" + process.Loopback(port),
		}}
		if _, err := installation.CreateKey(ctx, "bench"); err != nil { // This makes the release's tables.
			return err
		}
		if err := seedFrom(ctx, os.DirFS(filepath.Join(source, "tools", "bench")), database.String(), b.Contacts, "audience", "ledger"); err != nil {
			return err
		}
		installation.Bin = b.bin
		return b.timeFirstStart(ctx, installation, database.String())
	})
}

func (b *bench) timeFirstStart(ctx context.Context, installation programs.Installation, database string) error {
	web, err := installation.Program("web")
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var mails int
	var sizeBefore, sizeAfter float64
	const megabytes = `pg_database_size(current_database()) / 1000000`
	if err := conn.QueryRow(ctx, `SELECT count(*), `+megabytes+` FROM deliveries`).Scan(&mails, &sizeBefore); err != nil {
		return err
	}

	start := time.Now()
	if err := web.Launch(ctx); err != nil {
		return err
	}
	defer web.Kill()
	if err := web.Ready(ctx); err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("the first start after an upgrade, with %d contacts and %d mails", b.Contacts, mails), "s", target{}, time.Since(start).Seconds())
	err = conn.QueryRow(ctx, `SELECT `+megabytes).Scan(&sizeAfter)
	b.report.add(fmt.Sprintf("the database afterwards (%.0f MB before)", sizeBefore), "MB", target{}, sizeAfter)
	return err
}
