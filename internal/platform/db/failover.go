package db

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrReadOnly means that the server is a replica, or takes no writes for now.
var ErrReadOnly = errors.New("PostgreSQL is read-only")

// useOnlyWritable keeps read-only sessions out of a pool. One that began during
// a failover would stay read-only after it. Of several hosts in the URL, this
// also picks the primary.
func useOnlyWritable(cfg *pgxpool.Config) {
	cfg.ConnConfig.ValidateConnect = func(_ context.Context, conn *pgconn.PgConn) error {
		if isReadOnly(conn) {
			return ErrReadOnly
		}
		return nil
	}
	cfg.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) { return !isReadOnly(conn.PgConn()), nil }
}

// isReadOnly costs no round trip: the server reports these two whenever they change.
func isReadOnly(conn *pgconn.PgConn) bool {
	return conn.ParameterStatus("default_transaction_read_only") == "on" || conn.ParameterStatus("in_hot_standby") == "on"
}

// IsUnavailable reports whether err means that the database cannot be used just now.
func IsUnavailable(err error) bool {
	const readOnlyTransaction, shuttingDown = "25006", "57P01"
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	return unreachable || errorCode(err) == readOnlyTransaction || errorCode(err) == shuttingDown
}
