package confirmation_test

import (
	"errors"
	"fmt"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/confirmation"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/confirmtest"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/site"
)

type fixture struct {
	*testing.T
	site          *site.Site
	confirmations *confirmation.Sender
	now           time.Time
}

func newFixture(t *testing.T, rate string) *fixture {
	t.Parallel()
	s := site.New(t, "POSTLANE_RATE="+rate)
	return &fixture{T: t, site: s, confirmations: confirmation.NewSender(s.DB, s.Config.Rate), now: time.Now()}
}

// ask reports whether the request was admitted.
func (f *fixture) ask(name, client string) bool {
	address, _ := email.Parse(name + "@example.org")
	request := confirmation.Request{Purpose: confirmation.Subscribe, Address: address, Client: confirmation.Client{Network: client}}
	err := f.confirmations.Ask(f.Context(), request, f.now, func(pgx.Tx) (bool, error) { return true, nil })
	if err != nil && !problem.Is(err, problem.KindTooMany) {
		f.Error(err)
	}
	return err == nil
}

// flood asks for ever new addresses until it is refused, and returns how many got through.
func (f *fixture) flood(client func(i int) string) (admitted int) {
	for prefix := testenv.UniqueName("victim"); admitted < 500 && f.ask(fmt.Sprint(prefix, admitted), client(admitted)); {
		admitted++
	}
	return admitted
}

func oneClient(int) string     { return "bot" }
func manyClients(i int) string { return fmt.Sprint("bot", i) }

func TestAnAddressGetsFewMails(t *testing.T) {
	f := newFixture(t, "off")
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() { f.ask("ana", manyClients(i)) })
	}
	group.Wait()
	expect.Equal(f, "mails for requests at once", len(confirmtest.Take(t, f.site)), 1)
	for range 20 {
		f.now = f.now.Add(time.Hour)
		f.ask("ANA", "bot")
	}
	expect.Equal(f, "further mails that day", len(confirmtest.Take(t, f.site)), 2)
}

func TestAFloodGetsOnlyAShareOfThePace(t *testing.T) {
	f := newFixture(t, "200/min")
	expect.Equal(f, "from one client", f.flood(oneClient), 25)
	expect.Equal(f, "then from others", f.flood(manyClients), 25)
	f.now = f.now.Add(time.Minute)
	if !f.ask("ana", "home") {
		t.Error("a minute later a reader is still refused")
	}
}

func TestAFloodCannotBurnTheDailyQuota(t *testing.T) {
	f := newFixture(t, "14/s,300/day")
	expect.Equal(f, "at first", f.flood(manyClients), 30)
	f.now = f.now.Add(20 * time.Hour)
	expect.Equal(f, "later that day", f.flood(manyClients), 0)

	pending, err := confirmation.Read(t.Context(), f.site.DB, confirmation.Subscribe, path.Base(confirmtest.Take(t, f.site)[0].Link), f.now)
	testenv.Must(t, err)
	_, err = confirmation.Use(t.Context(), f.site.DB, pending.ID, pending.Revision)
	testenv.Must(t, err)
	expect.Equal(f, "once a real reader has confirmed", f.flood(manyClients), 1)
}

func TestOneClientIsLimitedWithoutAQuotaToo(t *testing.T) {
	f := newFixture(t, "off")
	expect.Equal(f, "in an hour", f.flood(oneClient), 100)
}

func TestALinkServesOnePurposeUntilItExpires(t *testing.T) {
	f := newFixture(t, "off")
	f.ask("ana", "home")
	secret, expiry := path.Base(confirmtest.TakeOne(t, f.site).Link), f.now.Add(confirmation.Subscribe.Lifetime())
	works := func(purpose confirmation.Purpose, at time.Time) bool {
		_, err := confirmation.Read(t.Context(), f.site.DB, purpose, secret, at)
		return !errors.Is(err, confirmation.ErrDeadLink)
	}
	testenv.Must(t, confirmation.Prune(t.Context(), f.site.DB, expiry.Add(-time.Minute)))
	if !works(confirmation.Subscribe, expiry.Add(-time.Minute)) || works(confirmation.Subscribe, expiry.Add(time.Minute)) || works(confirmation.Access, f.now) {
		t.Error("the link works when it should not, or the reverse")
	}
	testenv.Must(t, confirmation.Prune(t.Context(), f.site.DB, expiry.Add(time.Minute)))
	if works(confirmation.Subscribe, f.now) {
		t.Error("an expired request is still stored")
	}
}
