package account

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/platform/config"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/expect"
)

type flood struct {
	t      *testing.T
	resets *Resets
	now    time.Time
}

// newFlood has the contacts r1 to r400, of whom the last has a password, and an admin.
func newFlood(t *testing.T, rate string) *flood {
	t.Helper()
	pool := testenv.DB(t)
	_, err := pool.Exec(t.Context(), `
		INSERT INTO contacts (email, email_key) SELECT e, e FROM generate_series(1, 400) n, concat('r', n, '@example.org') e;
		INSERT INTO contact_passwords SELECT id, email_key, 'set' FROM contacts WHERE email = 'r400@example.org';
		INSERT INTO staff (email, email_key, role, password_hash) VALUES ('admin@example.org', 'admin@example.org', 'admin', 'set')`)
	testenv.Must(t, err)
	quota := testenv.Config(t, "POSTLANE_RATE="+rate).Rate
	return &flood{t: t, resets: NewResets(pool, config.Config{Rate: quota}, slog.New(slog.DiscardHandler)), now: time.Now()}
}

// ask requests resets all at once, and returns how many mails that added within the shares.
func (f *flood) ask(busy bool, mailboxes ...string) int {
	f.t.Helper()
	before := f.mails()
	var clients sync.WaitGroup
	for _, mailbox := range mailboxes {
		address, err := email.Parse(mailbox + "@example.org")
		testenv.Must(f.t, err)
		clients.Go(func() {
			if _, err := f.resets.Request(f.t.Context(), ResetRequest{Address: address, BusyClient: busy}, f.now); err != nil {
				f.t.Error(err)
			}
		})
	}
	clients.Wait()
	return f.mails() - before
}

func (f *flood) mails() (count int) {
	f.t.Helper()
	testenv.Must(f.t, f.resets.db.QueryRow(f.t.Context(), `SELECT count(*) FROM deliveries JOIN password_requests p ON p.id = source_id WHERE late_rank = 0`).Scan(&count))
	return count
}

func readers(from, to int) (mailboxes []string) {
	for n := from; n <= to; n++ {
		mailboxes = append(mailboxes, fmt.Sprint("r", n))
	}
	return mailboxes
}

func TestFloodLeavesRoomForLikelierResetsAndForOtherMail(t *testing.T) {
	for rate, share := range map[string]struct {
		busy, quiet int
		window      time.Duration
	}{"200/min": {40, 20, time.Minute}, "14/s,1000/day": {50, 50, day}} {
		t.Run(rate, func(t *testing.T) {
			f := newFlood(t, rate)
			expect.Equal(f.t, "a flood from busy clients", f.ask(true, readers(1, 100)...), share.busy)
			expect.Equal(f.t, "a reader after it", f.ask(false, "r101"), 1)
			expect.Equal(f.t, "a flood from fresh clients", f.ask(false, readers(102, 200)...), share.quiet-1)
			expect.Equal(f.t, "a reader who has a password", f.ask(false, "r400"), 1)
			expect.Equal(f.t, "the admin, from a busy client", f.ask(true, "admin"), 1)

			f.now = f.now.Add(share.window - time.Second)
			_, err := Purge(f.resets.db, f.resets.quota).Step(t.Context(), f.now)
			testenv.Must(t, err)
			expect.Equal(f.t, "later in the window", f.ask(false, "r201"), 0)
			f.now = f.now.Add(2 * time.Second)
			expect.Equal(f.t, "in the next window", f.ask(true, "r202"), 1)
		})
	}
}

func TestResetAfterTheDaysShareIsSpentWaitsMinutesAtMostAndIsToldSo(t *testing.T) {
	f := newFlood(t, "300/day")
	expect.Equal(f.t, "a flood", f.ask(false, readers(1, 30)...), 30)
	waitOf := func(mailbox string) (wait *time.Duration) {
		address, err := email.Parse(mailbox + "@example.org")
		testenv.Must(t, err)
		if delayed, err := f.resets.Request(t.Context(), ResetRequest{Address: address}, f.now); err != nil || !delayed {
			t.Errorf("%s is told of a delay: %v, %v", mailbox, delayed, err)
		}
		testenv.Must(t, f.resets.db.QueryRow(t.Context(), `SELECT max(due_at - $2) FROM deliveries WHERE address = $1`, address.String(), f.now).Scan(&wait))
		return wait
	}

	first, second, third, stranger := waitOf("r31"), waitOf("r32"), waitOf("r33"), waitOf("nobody")
	f.now = f.now.Add(LateEvery)
	again := waitOf("r33")

	if first == nil || *first != 0 || second == nil || *second != LateEvery || third != nil || stranger != nil || again == nil || *again != LateEvery {
		t.Errorf("they wait %v, %v and %v, and the third %v when asking again", first, second, third, again)
	}
}

func TestThirtyResetsAMinuteAllGoAtDefaultSettings(t *testing.T) {
	f := newFlood(t, "200/min")
	for _, mailbox := range readers(1, 90) {
		expect.Equal(f.t, mailbox, f.ask(true, mailbox), 1)
		f.now = f.now.Add(2 * time.Second)
	}
}

func TestOneAddressGetsFewMailsButAlwaysHasAWorkingLink(t *testing.T) {
	f := newFlood(t, "off")
	for hour, want := range []int{3, 3, 1, 1} {
		expect.Equal(f.t, fmt.Sprint("hour ", hour), f.ask(false, strings.Fields(strings.Repeat("r1 ", 20))...), want)
		f.now = f.now.Add(ResetLifetime)
	}
}

func TestOnlyOneOfSeveralFirstAdminsIsCreated(t *testing.T) {
	accounts := New(testenv.DB(t), config.Config{})
	var starts sync.WaitGroup
	for n := range 4 {
		address, err := email.Parse(fmt.Sprintf("admin%d@example.org", n))
		testenv.Must(t, err)
		starts.Go(func() { _, _ = accounts.CreateFirstAdmin(t.Context(), address, "correct horse", staff.Profile{}) })
	}
	starts.Wait()
	if members, err := staff.Members(t.Context(), accounts.db); err != nil || len(members) != 1 {
		t.Errorf("members = %+v, %v", members, err)
	}
}

func TestRequestThatGetsNoTurnIsAskedToTryAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resets := NewResets(nil, config.Config{}, slog.New(slog.DiscardHandler))
		for range cap(resets.turns) {
			resets.turns <- struct{}{}
		}
		if _, err := resets.Request(t.Context(), ResetRequest{}, time.Now()); !problem.Is(err, problem.KindTooMany) {
			t.Errorf("got %v", err)
		}
	})
}
