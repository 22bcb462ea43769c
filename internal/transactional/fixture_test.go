package transactional

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
	"postlane/internal/writing/content"
)

// fixture plays the mailer's part on a database of its own.
type fixture struct {
	*testing.T
	pool     *pgxpool.Pool
	intake   *Intake
	renderer *Renderer
	composer *Composer
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	pool, err := db.OpenForSending(t.Context(), testenv.DatabaseURL(t))
	testenv.Must(t, err)
	t.Cleanup(pool.Close)
	cfg := testenv.Config(t)
	library := content.NewLibrary(testenv.Links(cfg))
	return fixture{t, pool, NewIntake(pool), NewRenderer(pool, library), NewComposer(pool, cfg.From, library, tracking.Links{})}
}

func address(text string) email.Address {
	parsed, err := email.Parse(text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func note(to ...string) Message {
	m := Message{Subject: "Hello", Text: "Your code is 481516.", Priority: delivery.PriorityTransactional}
	for _, text := range to {
		m.Recipients = append(m.Recipients, address(text))
	}
	return m
}

func (f fixture) accept(m Message) []int64 {
	f.Helper()
	ids, err := f.intake.Accept(f.Context(), m, nil)
	testenv.Must(f, err)
	return ids
}

func (f fixture) claim(ids ...int64) []delivery.Mail {
	f.Helper()
	mails, err := delivery.Claim(f.Context(), f.pool, testenv.Signer(), 1, ids)
	testenv.Must(f, err)
	return mails
}

func (f fixture) drafts(ids ...int64) []delivery.Draft {
	f.Helper()
	drafts, err := f.composer.Compose(f.Context(), f.claim(ids...))
	testenv.Must(f, err)
	return drafts
}

func (f fixture) sent(id int64) relay.Message {
	f.Helper()
	data, err := f.drafts(id)[0].Write(nil)
	testenv.Must(f, err)
	return relay.Mail{Data: data}.Parse(f)
}

func (f fixture) finish(id int64, outcome delivery.Outcome) {
	f.Helper()
	testenv.Must(f, delivery.Record(f.Context(), f.pool, 1, []delivery.Result{{Mail: f.claim(id)[0], Outcome: outcome}}))
}

func (f fixture) count(query string) (n int) {
	f.Helper()
	testenv.Must(f, f.pool.QueryRow(f.Context(), query).Scan(&n))
	return n
}
