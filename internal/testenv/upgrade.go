package testenv

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"postlane/internal/platform/db"
	"postlane/migrations"
)

// Upgraded returns a database that was filled by some SQL at an older schema,
// and then migrated to today's.
func Upgraded(tb testing.TB, schema int64, fill string) *pgxpool.Pool {
	tb.Helper()
	ctx, pool := tb.Context(), DB(tb)
	_, err := pool.Exec(ctx, `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	Must(tb, err)
	conn := stdlib.OpenDB(*pool.Config().ConnConfig)
	defer conn.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, migrations.Files)
	Must(tb, err)
	_, err = provider.UpTo(ctx, schema)
	Must(tb, err)
	_, err = pool.Exec(ctx, fill)
	Must(tb, err)
	Must(tb, db.Migrate(ctx, pool))
	return pool
}
