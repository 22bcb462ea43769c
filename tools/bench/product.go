package main

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/testenv"
)

// product is a running mailer under test, with a database and a sink of its own.
type product interface {
	pids() []int
	// restart starts the processes afresh, so that their peak memory is that of
	// what follows.
	restart(ctx context.Context) error
	contacts(count int) []byte
	// typedContacts is that file with a number, a date and a yes or no for each.
	typedContacts(count int) []byte
	// importList returns once every row is stored.
	importList(ctx context.Context, file []byte) (list int64, err error)
	createCampaign(ctx context.Context, list int64, content letter) (int64, error)
	send(ctx context.Context, campaign int64) error
	// messageRequest asks for a receipt to be sent to a reader.
	messageRequest(ctx context.Context, reader int) (*http.Request, error)
	stop()
}

// setup says how a run differs from the usual one.
type setup struct {
	roundTrip   time.Duration
	connections int // Zero is each product's best.
}

// eachProduct runs work on Postlane, and then on listmonk if it is there.
func (b *bench) eachProduct(ctx context.Context, how setup, work func(product, *sink) error) error {
	err := b.withPostlane(ctx, how, fullSpeed(), func(p *postlane, s *sink) error { return work(p, s) })
	if err != nil || b.ListmonkDir == "" {
		return err
	}
	return b.withServices(ctx, how, func(database *url.URL, s *sink) error {
		peer, err := b.startListmonk(ctx, database, s, how)
		if err != nil {
			return err
		}
		defer peer.stop()
		return work(peer, s)
	})
}

// withServices gives work an empty database and a sink.
func (b *bench) withServices(ctx context.Context, how setup, work func(*url.URL, *sink) error) error {
	database, err := url.Parse(b.Postgres.URL)
	if err != nil {
		return err
	}
	name := testenv.UniqueName("bench_")
	if err := execSQL(ctx, b.Postgres.URL, "CREATE DATABASE "+name); err != nil {
		return err
	}
	defer func() { _ = execSQL(ctx, b.Postgres.URL, "DROP DATABASE "+name+" WITH (FORCE)") }()
	s, err := newSink(how.roundTrip)
	if err != nil {
		return err
	}
	defer s.Close()
	database.Path = "/" + name
	return work(database, s)
}

func execSQL(ctx context.Context, databaseURL, sql string, args ...any) error {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql, args...)
	return err
}

// fullSpeed is the settings of a Postlane whose relay has no quota.
func fullSpeed() []string { return []string{"POSTLANE_RATE=off"} }
