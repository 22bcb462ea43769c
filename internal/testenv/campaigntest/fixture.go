// Package campaigntest takes campaigns through their life in a test's database,
// standing in for the mailer.
package campaigntest

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/config"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
)

// Fixture ends the test on any error.
type Fixture struct {
	DB       *pgxpool.Pool
	Launcher campaign.Launcher
	Worker   campaign.Worker

	tb testing.TB
}

// New returns a Fixture on a test's database.
func New(tb testing.TB, pool *pgxpool.Pool, cfg config.Config) Fixture {
	launcher := campaign.Launcher{Config: cfg}
	return Fixture{DB: pool, Launcher: launcher, Worker: campaign.Worker{DB: pool, Launcher: launcher}, tb: tb}
}

// List makes a list of so many subscribers. The n-th is Reader No<n>, at
// reader<n>@list<id>.example.org.
func (f Fixture) List(name string, subscribers int) int64 {
	f.tb.Helper()
	list, err := contact.CreateList(f.tb.Context(), f.DB, contact.ListSettings{Name: name})
	testenv.Must(f.tb, err)
	f.Exec(`
		INSERT INTO contacts (email, email_key, first_name, last_name, subscribed)
		SELECT address, address, 'Reader', 'No' || n, ARRAY[$1::bigint]
		FROM generate_series(1, $2::int) n, format('reader%s@list%s.example.org', n, $1::bigint) address`, list.ID, subscribers)
	return list.ID
}

// Exec runs SQL.
func (f Fixture) Exec(sql string, args ...any) {
	f.tb.Helper()
	_, err := f.DB.Exec(f.tb.Context(), sql, args...)
	testenv.Must(f.tb, err)
}

// Draft returns a draft that is fit to send to these lists.
func Draft(name string, listIDs ...int64) campaign.Draft {
	return campaign.Draft{
		Name:     name,
		Document: document.Of(document.Variant{Subject: "News for {{ first_name }}", Body: "Bonjour, {{ last_name }} {{ first_name }}"}),
		Audience: segment.Audience{ListIDs: listIDs},
	}
}

// Create stores a draft.
func (f Fixture) Create(d campaign.Draft) int64 {
	f.tb.Helper()
	c, err := campaign.Create(f.tb.Context(), f.DB, d)
	testenv.Must(f.tb, err)
	return c.ID
}

// Get reads a campaign.
func (f Fixture) Get(id int64) campaign.Campaign {
	f.tb.Helper()
	c, err := campaign.Get(f.tb.Context(), f.DB, id)
	testenv.Must(f.tb, err)
	return c
}

// Start stores a draft and sends it, short of the fan-out.
func (f Fixture) Start(d campaign.Draft) int64 {
	f.tb.Helper()
	id := f.Create(d)
	_, err := f.Launcher.Send(f.tb.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, time.Now())
	testenv.Must(f.tb, err)
	return id
}

// Send is Start with the whole fan-out.
func (f Fixture) Send(d campaign.Draft) int64 {
	f.tb.Helper()
	id := f.Start(d)
	f.Drain(f.Worker.FanOut)
	return id
}

// Drain repeats a job's step until it has no more to do.
func (f Fixture) Drain(step func(context.Context, time.Time) (bool, error)) {
	f.tb.Helper()
	for more := true; more; {
		var err error
		more, err = step(f.tb.Context(), time.Now())
		testenv.Must(f.tb, err)
	}
}

// Counts returns a campaign's counts.
func (f Fixture) Counts(id int64) delivery.Counts {
	f.tb.Helper()
	counts, err := delivery.Tallies(f.tb.Context(), f.DB, id)
	testenv.Must(f.tb, err)
	return counts[id]
}

const mailerID = 1

// Claim leases a campaign's next waiting mails, as a mailer would.
func (f Fixture) Claim(id int64, count int) []delivery.Mail {
	f.tb.Helper()
	rows, _ := f.DB.Query(f.tb.Context(), `SELECT id FROM deliveries WHERE stream_id = $1 AND state = 'waiting' ORDER BY id LIMIT $2`, id, count)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	testenv.Must(f.tb, err)
	mails, err := delivery.Claim(f.tb.Context(), f.DB, testenv.Signer(), mailerID, ids)
	testenv.Must(f.tb, err)
	return mails
}

// Record gives claimed mails one outcome.
func (f Fixture) Record(mails []delivery.Mail, outcome delivery.Result) {
	f.tb.Helper()
	results := make([]delivery.Result, len(mails))
	for i, mail := range mails {
		outcome.Mail = mail
		results[i] = outcome
	}
	testenv.Must(f.tb, pgx.BeginFunc(f.tb.Context(), f.DB, func(tx pgx.Tx) error {
		return delivery.Record(f.tb.Context(), tx, mailerID, results)
	}))
}

// Deliver records a campaign's next waiting mails as sent, and returns them.
func (f Fixture) Deliver(id int64, count int) []delivery.Mail {
	f.tb.Helper()
	mails := f.Claim(id, count)
	f.Record(mails, delivery.Result{Outcome: delivery.OutcomeSent, Reply: "250 2.0.0 Queued"})
	return mails
}
