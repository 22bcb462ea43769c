// Package db opens PostgreSQL, migrates it, and keeps the instance's own
// secrets and settings. Every other query lives with its table's owner.
package db

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"postlane/migrations"
)

// Querier is a pool or a transaction. pgx.BeginFunc takes either, and makes a
// savepoint in a transaction.
type Querier interface {
	Begin(ctx context.Context) (pgx.Tx, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
	CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error)
}

// Open returns a pool for pages, the API and background jobs. It connects on
// first use.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	// Tables here grow from nothing to millions of rows in seconds, so a plan
	// that was cached while one was empty must not be kept.
	return open(ctx, url, 12, "SET plan_cache_mode = force_custom_plan")
}

// OpenForSending returns a pool for the path of a mail, so that it never
// queues behind a page or an import. Its queries all go by index, whatever
// the statistics say, which makes their cached plans safe.
func OpenForSending(ctx context.Context, url string) (*pgxpool.Pool, error) {
	return open(ctx, url, 6, "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"+
		"SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"+
		"SET idle_in_transaction_session_timeout = '10s'")
}

func open(ctx context.Context, url string, size int32, settings string) (*pgxpool.Pool, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own error can repeat the password.
		return nil, errors.New("POSTLANE_DATABASE_URL: write postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = size
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	cfg.PingTimeout = 2 * time.Second
	useOnlyWritable(cfg)
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, cfg.ConnConfig.ConnectTimeout)
		defer cancel()
		// A client that froze inside a transaction must not keep its locks.
		_, err := conn.Exec(ctx, "SET jit = off; SET idle_in_transaction_session_timeout = '30s';"+settings)
		return err
	}
	return pgxpool.NewWithConfig(ctx, cfg)
}

// Await returns once the server answers. It gives up only when ctx ends or the
// server refuses the login or the database, which waiting does not mend.
func Await(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	for {
		err := pool.Ping(ctx)
		if err == nil {
			return nil
		}
		if code := errorCode(err); strings.HasPrefix(code, "28") || code == "3D000" {
			return fmt.Errorf("POSTLANE_DATABASE_URL: %w", err)
		}
		log.WarnContext(ctx, "waiting for PostgreSQL", "error", err)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// Migrate brings the schema up to date. A lock lets programs start together.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := requireUTF8(ctx, pool); err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600))
	if err != nil {
		return fmt.Errorf("prepare the migration lock: %w", err)
	}
	conn := stdlib.OpenDB(*pool.Config().ConnConfig)
	defer func() { _ = conn.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, migrations.Files, goose.WithSessionLocker(locker))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the database has schema %d, but this program knows only %d: run the newer Postlane", stored, known)
	}
	return nil
}

// requireUTF8 refuses to begin in a database that would search and cut text by
// its bytes. One that is in use already must still open.
func requireUTF8(ctx context.Context, q Querier) error {
	var encoding string
	var inUse bool
	err := q.QueryRow(ctx, `SELECT current_setting('server_encoding'), to_regclass('secrets') IS NOT NULL`).Scan(&encoding, &inUse)
	if err != nil {
		return fmt.Errorf("read the database's encoding: %w", err)
	}
	if encoding != "UTF8" && !inUse {
		return fmt.Errorf("POSTLANE_DATABASE_URL: the database has the encoding %s, and Postlane needs UTF8: "+
			"make one with createdb --encoding=UTF8 --locale=C.UTF-8 --template=template0", encoding)
	}
	return nil
}

// IsDuplicate reports whether err is the violation of a unique constraint.
func IsDuplicate(err error) bool { return errorCode(err) == "23505" }

// IsMissingParent reports whether err is the violation of a foreign key.
func IsMissingParent(err error) bool { return errorCode(err) == "23503" }

func errorCode(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// Now reads the database's clock, the only one that all processes share.
func Now(ctx context.Context, q Querier) (now time.Time, err error) {
	if err := q.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&now); err != nil {
		return now, fmt.Errorf("read the database's clock: %w", err)
	}
	return now, nil
}
