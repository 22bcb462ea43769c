// Package testenv gives tests the real services that `make test` starts.
// A missing service fails the test.
package testenv

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/token"
	"postlane/migrations"
)

// Firefox is the User-Agent of a person, whose visits are counted.
const Firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"

// DB returns a pool on a migrated database of the test's own.
func DB(tb testing.TB) *pgxpool.Pool {
	tb.Helper()
	pool, err := db.Open(tb.Context(), DatabaseURL(tb))
	Must(tb, err)
	tb.Cleanup(pool.Close)
	return pool
}

// DatabaseURL creates a migrated database, which is dropped after the test.
func DatabaseURL(tb testing.TB) string {
	tb.Helper()
	server := service(tb, "POSTLANE_TEST_DATABASE_URL")
	ctx := context.WithoutCancel(tb.Context())
	admin, err := pgx.Connect(ctx, server)
	Must(tb, err)
	name := UniqueName("test_")
	tb.Cleanup(func() {
		_, _ = admin.Exec(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
		_ = admin.Close(ctx)
	})
	_, err = admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template(ctx, tb, admin, server))
	Must(tb, err)
	return inDatabase(tb, server, name)
}

// template names a database with today's schema, and makes it if it is the first to ask.
func template(ctx context.Context, tb testing.TB, admin *pgx.Conn, server string) string {
	tb.Helper()
	files, err := fs.Glob(migrations.Files, "*.sql")
	Must(tb, err)
	schema := sha256.New()
	for _, file := range files {
		content, err := migrations.Files.ReadFile(file)
		Must(tb, err)
		schema.Write(append([]byte(file), content...))
	}
	name := fmt.Sprintf("schema_%x", schema.Sum(nil)[:8])
	exec := func(sql string) {
		_, err := admin.Exec(ctx, sql)
		Must(tb, err)
	}
	exec("SELECT pg_advisory_lock(hashtext('" + name + "'))")
	defer exec("SELECT pg_advisory_unlock_all()")
	var exists bool
	Must(tb, admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&exists))
	if !exists {
		draft := UniqueName("draft_")
		exec("CREATE DATABASE " + draft)
		pool, err := db.Open(ctx, inDatabase(tb, server, draft))
		Must(tb, err)
		Must(tb, db.Migrate(ctx, pool))
		pool.Close()
		exec("ALTER DATABASE " + draft + " RENAME TO " + name)
	}
	return name
}

func inDatabase(tb testing.TB, server, name string) string {
	tb.Helper()
	parsed, err := url.Parse(server)
	Must(tb, err)
	parsed.Path = "/" + name
	return parsed.String()
}

// AMQP returns the broker's URL and a queue name that no other test uses.
func AMQP(tb testing.TB) (brokerURL, queue string) {
	tb.Helper()
	return service(tb, "POSTLANE_TEST_AMQP_URL"), UniqueName("test_")
}

func service(tb testing.TB, variable string) string {
	tb.Helper()
	address := os.Getenv(variable)
	if address == "" {
		tb.Fatalf("%s is not set: run the tests with `make test`", variable)
	}
	return address
}

// Config returns the default configuration with a loopback relay, changed by
// settings of the form NAME=value. Its service URLs lead nowhere.
func Config(tb testing.TB, settings ...string) config.Config {
	tb.Helper()
	cfg, err := config.Load(append([]string{
		"POSTLANE_DATABASE_URL=postgres://127.0.0.1:1/unused",
		"POSTLANE_AMQP_URL=amqp://127.0.0.1:1/",
		"POSTLANE_SMTP_URL=smtp://127.0.0.1:1?catcher=on",
		"POSTLANE_FROM=News <news@example.com>",
	}, settings...), os.ReadFile)
	Must(tb, err)
	return cfg
}

// Signer signs with the same key in every test.
func Signer() *token.Signer { return token.NewSigner([]byte("test")) }

// Links builds links under the configuration's base URL, signed by Signer.
func Links(cfg config.Config) link.Builder { return link.New(cfg.BaseURL, Signer()) }

// Log writes to the test's output.
func Log(tb testing.TB) *slog.Logger {
	tb.Helper()
	return slog.New(slog.NewTextHandler(tb.Output(), nil))
}

// UniqueName returns prefix and random lower-case letters and digits.
func UniqueName(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually waits up to a minute for a condition.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
