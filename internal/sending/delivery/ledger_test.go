package delivery_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"pgregory.net/rapid"

	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
)

// ledger wraps the calls that the tests make often.
type ledger struct {
	t    *testing.T
	pool *pgxpool.Pool
}

func newLedger(t *testing.T) ledger { return ledger{t, testenv.DB(t)} }

// must ends the test, by way of a panic, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (l ledger) exec(sql string, args ...any) { must(l.pool.Exec(l.t.Context(), sql, args...)) }

func (l ledger) addCampaign(id int64, count int) {
	contacts, addresses := make([]int64, count), make([]string, count)
	for i := range count {
		contacts[i], addresses[i] = int64(i+1), fmt.Sprintf("reader%d@example.com", i+1)
	}
	testenv.Must(l.t, delivery.AddNewsletters(l.t.Context(), l.pool, id, delivery.PriorityNewsletter, contacts, addresses))
}

func (l ledger) addUrgent(priority delivery.Priority, to string) int64 {
	entry := delivery.Entry{Kind: delivery.Message, Priority: priority, To: must(email.Parse(to)), Subject: "Receipt"}
	return must(delivery.Add(l.t.Context(), l.pool, entry))[0]
}

func (l ledger) claim(mailer int64, ids ...int64) []delivery.Mail {
	return must(delivery.Claim(l.t.Context(), l.pool, testenv.Signer(), mailer, ids))
}

// end claims mails and records one result for all of them.
func (l ledger) end(result delivery.Result, ids ...int64) {
	for _, result.Mail = range l.claim(1, ids...) {
		testenv.Must(l.t, delivery.Record(l.t.Context(), l.pool, 1, []delivery.Result{result}))
	}
}

func (l ledger) get(id int64) delivery.Row { return must(delivery.Get(l.t.Context(), l.pool, id)) }

func (l ledger) counts(streamID int64) delivery.Counts {
	return must(delivery.Tallies(l.t.Context(), l.pool, streamID))[streamID]
}

// queue publishes campaign 1.
func (l ledger) queue() []delivery.Ticket {
	return must(delivery.QueueStream(l.t.Context(), l.pool, delivery.Stream{ID: 1}, 0, 100))
}

func (l ledger) pass(length time.Duration) {
	l.exec(`UPDATE deliveries SET due_at = due_at - $1::interval, lease_until = lease_until - $1::interval, queued_at = queued_at - $1::interval`, length)
}

// Two mailers claim, record, stall and lose messages in any order. No row is
// leased twice, a sent row stays sent, the tallies are right throughout, and
// afterwards the outbox and the sweep can still bring every row to an end.
func TestLedgerKeepsItsRulesUnderAnyOrderOfSteps(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	sending := must(db.OpenForSending(ctx, l.pool.Config().ConnString()))
	defer sending.Close()
	l.pool = sending
	results := []delivery.Result{
		{Outcome: delivery.OutcomeSent, Reply: "250 Ok"}, {Outcome: delivery.OutcomeFailed, Reason: delivery.Refused, Reply: "550 No"},
		{Outcome: delivery.OutcomeDeferred, Reply: "451 Later", Wait: time.Hour, Route: delivery.ByRetryQueue, RetryDelay: time.Minute},
		{Outcome: delivery.OutcomeSkipped, Reason: delivery.Unsubscribed}, {Outcome: delivery.OutcomeReleased, Route: delivery.ByQueue},
		{Outcome: delivery.OutcomePutAside, Reply: "421 Down", Wait: time.Hour}, {Outcome: delivery.OutcomeUnanswered, Wait: time.Hour},
	}
	rapid.Check(t, func(t *rapid.T) {
		l.exec(`DELETE FROM deliveries; DELETE FROM delivery_tallies; ALTER TABLE deliveries ALTER id RESTART`)
		l.addCampaign(1, 4)
		holder, sent := map[int64]int64{}, map[int64]bool{}
		claimed := map[[2]int64]delivery.Mail{} // By mailer and id, also after the lease's end.
		id, mailer := rapid.Int64Range(1, 4), rapid.Int64Range(1, 2)
		t.Repeat(map[string]func(*rapid.T){
			"publish": func(*rapid.T) { l.queue() },
			"claim": func(t *rapid.T) {
				by := mailer.Draw(t, "mailer")
				for _, mail := range l.claim(by, id.Draw(t, "id"), id.Draw(t, "id")) {
					if holder[mail.ID] != 0 || sent[mail.ID] {
						t.Fatalf("mail %d was claimed although it is leased or sent", mail.ID)
					}
					holder[mail.ID], claimed[[2]int64{by, mail.ID}] = by, mail
				}
			},
			"record": func(t *rapid.T) {
				by, result := mailer.Draw(t, "mailer"), rapid.SampledFrom(results).Draw(t, "result")
				if result.Mail = claimed[[2]int64{by, id.Draw(t, "id")}]; result.Mail.ID == 0 {
					return
				}
				testenv.Must(l.t, delivery.Record(ctx, l.pool, by, []delivery.Result{result}))
				if sent[result.Mail.ID] = sent[result.Mail.ID] || result.Outcome == delivery.OutcomeSent; holder[result.Mail.ID] == by {
					delete(holder, result.Mail.ID)
				}
			},
			"postpone": func(t *rapid.T) { must(delivery.Postpone(ctx, l.pool, []int64{id.Draw(t, "id")}, time.Second)) },
			"give up":  func(*rapid.T) { must(delivery.GiveUp(ctx, l.pool, 1, 1)) },
			"cancel":   func(t *rapid.T) { _, _ = delivery.Cancel(ctx, l.pool, id.Draw(t, "id")) },
			"retry":    func(*rapid.T) { must(delivery.Retry(ctx, l.pool, delivery.Selection{})) },
			"wait":     func(*rapid.T) { l.pass(2 * time.Hour); clear(holder) },
			"": func(t *rapid.T) {
				rows, _ := l.pool.Query(ctx, `SELECT count(*) FILTER (WHERE state = 'waiting'), count(*) FILTER (WHERE state = 'retrying'),
					count(*) FILTER (WHERE state = 'sent'), count(*) FILTER (WHERE state = 'failed'), count(*) FILTER (WHERE state = 'skipped'),
					count(queued_at) FROM deliveries WHERE (finished_at IS NULL) = (state IN ('waiting', 'retrying'))`)
				want, sentCount := must(pgx.CollectOneRow(rows, pgx.RowToStructByPos[delivery.Counts])), int64(0)
				for _, isSent := range sent {
					if isSent {
						sentCount++
					}
				}
				if got := l.counts(1); got != want || got.Total() != 4 || got.Sent != sentCount {
					t.Fatalf("the tallies are %+v, the rows %+v, and %d were sent", got, want, sentCount)
				}
			},
		})
		l.pass(2 * time.Hour)
		must(delivery.Sweep(ctx, l.pool, 1, delivery.Horizon{time.Now()}))
		for _, ticket := range l.queue() {
			l.end(results[0], ticket.ID)
		}
		if counts := l.counts(1); counts.Open() != 0 {
			t.Fatalf("mail is stranded: %+v", counts)
		}
	})
}

func TestOutboxGivesResetsFirstAndEachRowOnce(t *testing.T) {
	l := newLedger(t)
	receipt, reset := l.addUrgent(delivery.PriorityTransactional, "ana@example.com"), l.addUrgent(delivery.PriorityReset, "bo@example.com")
	for _, want := range []int64{reset, receipt} {
		if got := must(delivery.QueueDirect(t.Context(), l.pool, 1)); len(got) != 1 || got[0].ID != want {
			t.Fatalf("got %v, want mail %d", got, want)
		}
	}
	if again := must(delivery.QueueDirect(t.Context(), l.pool, 1)); len(again) != 0 {
		t.Errorf("published twice: %v", again)
	}
}

func TestEarlyMessageTakesALapOrIsParked(t *testing.T) {
	l := newLedger(t)
	l.addCampaign(1, 4)
	l.end(delivery.Result{Outcome: delivery.OutcomeDeferred, Wait: 5 * time.Minute, Route: delivery.ByRetryQueue}, 1)
	l.end(delivery.Result{Outcome: delivery.OutcomeDeferred, Wait: 30 * time.Minute, Route: delivery.ByRetryQueue}, 2)
	l.end(delivery.Result{Outcome: delivery.OutcomeSent}, 3)
	l.claim(2, 4)
	if early := l.claim(1, 1, 2, 3, 4, 99); len(early) != 0 {
		t.Fatalf("claimed %v", early)
	}
	if got := fmt.Sprint(must(delivery.Postpone(t.Context(), l.pool, []int64{1, 2, 3, 4, 99}, 30*time.Second))); got != "[1 4]" && got != "[4 1]" {
		t.Errorf("%s go round the retry queue", got)
	}
	l.pass(29 * time.Minute)
	early := l.queue()
	l.pass(time.Minute)
	if due := l.queue(); len(early) != 0 || len(due) != 1 || due[0].ID != 2 {
		t.Errorf("the outbox gave %v early, and %v when due", early, due)
	}
}

func TestSweepTakesOnlyUnleasedRowsBeforeTheHorizon(t *testing.T) {
	l := newLedger(t)
	l.addCampaign(1, 2)
	l.queue()
	l.claim(1, 1)
	l.addCampaign(1, 1)
	horizon := delivery.Horizon{l.queue()[0].QueuedAt}
	if swept, again := must(delivery.Sweep(t.Context(), l.pool, 1, horizon)), l.queue(); swept != 1 || len(again) != 1 || again[0].ID != 2 {
		t.Errorf("swept %d, and published %v", swept, again)
	}
}

func TestCountsOutliveRetentionAndCompaction(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 4)
	l.end(delivery.Result{Outcome: delivery.OutcomeSent}, 1, 2)
	l.end(delivery.Result{Outcome: delivery.OutcomeFailed, Reply: "550 No"}, 3)
	l.exec(`UPDATE deliveries SET finished_at = finished_at - interval '2 days' WHERE id IN (1, 3)`)
	l.exec(`UPDATE delivery_tallies SET at = at - interval '2 days'`)
	testenv.Must(t, delivery.CompactTallies(ctx, l.pool))
	pruned := must(delivery.Prune(ctx, l.pool, time.Now().AddDate(0, 0, -1)))
	left := must(delivery.Search(ctx, l.pool, delivery.Filter{StreamID: 1})).Rows
	if pruned != 2 || len(left) != 2 || len(must(delivery.Attempts(ctx, l.pool, 3))) != 0 {
		t.Errorf("pruned %d, and left %v", pruned, left)
	}
	progress := must(delivery.Progress(ctx, l.pool, 1))
	if got := l.counts(1); got != (delivery.Counts{Waiting: 1, Sent: 2, Failed: 1}) || progress[len(progress)-1].Sent != 2 {
		t.Errorf("the counts are %+v, and the progress %v", got, progress)
	}
}

func TestFailuresGroupByCodeAndRetryByGroup(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 3)
	for id, reply := range map[int64]string{1: "550 5.7.1 <reader1> blocked", 2: "550 5.7.1 <reader2> blocked", 3: "554 No"} {
		l.end(delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused, Reply: reply}, id)
	}
	groups := must(delivery.Failures(ctx, l.pool))
	if len(groups) != 2 || groups[0].Code != "550 5.7.1" || groups[0].Count != 2 || groups[1].Code != "554" {
		t.Fatalf("got %+v", groups)
	}
	must(delivery.Retry(ctx, l.pool, delivery.Selection{Reason: delivery.Refused, Code: "550 5.7.1"}))
	if again := l.claim(1, 1, 2, 3); len(again) != 2 || l.get(1).Attempts != 1 || again[0].Retries != 0 {
		t.Errorf("after the retry: %+v", again)
	}
}

func TestSearchPagesAndFindsEverySpelling(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 5)
	l.addUrgent(delivery.PriorityTransactional, "Reader2@Example.com")
	l.addCampaign(2, 1)
	l.end(delivery.Result{Outcome: delivery.OutcomeDeferred, Reply: "451 100% Full", Wait: time.Hour}, 4)
	for want, filter := range map[string]delivery.Filter{
		"[5 4 3 2 1]":   {StreamID: 1, Limit: 2},
		"[6 2]":         {ContactID: 2, Address: must(email.Parse("READER2@example.com"))},
		"[4]":           {Text: "0% full"},
		"[6]":           {Kind: delivery.Message},
		"[7 6 5 3 2 1]": {State: delivery.Waiting, Limit: 3},
		"[]":            {Text: "_"},
	} {
		ids := []int64{}
		for more := true; more; more = filter.Before != 0 {
			page := must(delivery.Search(ctx, l.pool, filter))
			for _, row := range page.Rows {
				ids = append(ids, row.ID)
			}
			filter.Before = page.Next
		}
		if got := fmt.Sprint(ids); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestForgottenPersonStaysForgottenWhenTheirMailIsRecorded(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 1)
	onTheWire := l.claim(1, 1)[0]
	testenv.Must(t, delivery.Forget(ctx, l.pool, 1, must(email.Parse(onTheWire.To))))
	testenv.Must(t, delivery.Record(ctx, l.pool, 1, []delivery.Result{{Mail: onTheWire, Outcome: delivery.OutcomeSent, Reply: "250 <reader1@example.com> Ok"}}))
	if row := l.get(1); row.To != "" || row.Reply != "" || row.ContactID != 0 || row.State != delivery.Sent {
		t.Errorf("got %+v", row)
	}
}

func TestNewsletterWhoseContactIsGoneKeepsNoAddress(t *testing.T) {
	l := newLedger(t)
	l.addCampaign(1, 1)
	l.end(delivery.Result{Outcome: delivery.OutcomeSkipped, Reason: delivery.Gone}, 1)
	if row := l.get(1); row.To != "" || row.State != delivery.Skipped {
		t.Errorf("got %+v", row)
	}
}

func TestReferenceNamesOneMailOfOneHistory(t *testing.T) {
	l := newLedger(t)
	l.addCampaign(1, 1)
	reference := l.claim(1, 1)[0].Reference
	if row := must(delivery.ByReference(t.Context(), l.pool, testenv.Signer(), reference)); row.ID != 1 {
		t.Errorf("got %+v", row)
	}
	l.exec(`UPDATE deliveries SET created_at = created_at + interval '1 day'`) // As after a restore.
	if _, err := delivery.ByReference(t.Context(), l.pool, testenv.Signer(), reference); err == nil {
		t.Error("the reference matches another mail with the same id")
	}
}

func TestRetryTakesOnlyMailThatCouldStillBeSent(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 3)
	l.addCampaign(2, 1)
	for range 3 {
		l.addUrgent(delivery.PriorityTransactional, "ana@example.com")
	}
	const erased, dead, cancelled, old, expired = 2, 3, 4, 6, 7
	l.end(delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.NoMailbox, Reply: "550 5.1.1 No"}, dead)
	l.end(delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused, Reply: "550 No"}, 1, 2, 4, 5, 6, 7)
	l.exec(`INSERT INTO streams (id, state, priority, started_at) VALUES (2, 'cancelled', 0, now())`)
	l.exec(`UPDATE deliveries SET finished_at = now() - interval '8 days' WHERE id = $1`, old)
	l.exec(`UPDATE deliveries SET expires_at = now() WHERE id = $1`, expired)
	testenv.Must(t, delivery.Forget(ctx, l.pool, 2, must(email.Parse("reader2@example.com"))))
	deadAddress := must(email.Parse("reader3@example.com"))
	must(suppression.Add(ctx, l.pool, suppression.Bounced, "", deadAddress))

	var offered int64
	for _, group := range must(delivery.Failures(ctx, l.pool)) {
		offered += group.Retryable
	}
	for _, id := range []int64{erased, dead, cancelled, old, expired} {
		if must(delivery.CanRetry(ctx, l.pool, l.get(id))) || len(must(delivery.Retry(ctx, l.pool, delivery.Selection{ID: id}))) > 0 {
			t.Errorf("mail %d can be retried", id)
		}
	}
	if got := must(delivery.Retry(ctx, l.pool, delivery.Selection{})); offered != 2 || fmt.Sprint(got) != "map[0:1 1:1]" {
		t.Errorf("%d were offered, and %v retried", offered, got)
	}
	l.exec(`DELETE FROM suppressions`)
	if !must(delivery.CanRetry(ctx, l.pool, l.get(dead))) {
		t.Error("a mailbox that staff have cleared cannot be retried")
	}
}

func TestCancelSkipsOnlyAMailThatWaits(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 3)
	l.end(delivery.Result{Outcome: delivery.OutcomeSent}, 2)
	l.claim(1, 3)
	for _, c := range []struct {
		id               int64
		changed, refused bool
		state            delivery.State
	}{{1, true, false, delivery.Skipped}, {1, false, false, delivery.Skipped}, {2, false, true, delivery.Sent}, {3, false, true, delivery.Waiting}} {
		changed, err := delivery.Cancel(ctx, l.pool, c.id)
		if row := must(delivery.Get(ctx, l.pool, c.id)); changed != c.changed || (err != nil) != c.refused || row.State != c.state {
			t.Errorf("mail %d is %s: changed %v, %v", c.id, row.State, changed, err)
		}
	}
}

func TestRejectionThatOvertakesTheMailersRecordStands(t *testing.T) {
	l, ctx := newLedger(t), t.Context()
	l.addCampaign(1, 1)
	onTheWire := l.claim(1, 1)[0]
	testenv.Must(t, delivery.Reject(ctx, l.pool, 1, "Bad content"))
	testenv.Must(t, delivery.Record(ctx, l.pool, 1, []delivery.Result{{Mail: onTheWire, Outcome: delivery.OutcomeSent}}))
	if row := l.get(1); row.State != delivery.Failed || row.Reason != delivery.Rejected || row.Reply != "Bad content" {
		t.Errorf("got %+v", row)
	}
}

func TestSearchByTimeFindsExactlyThoseStoredThen(t *testing.T) {
	l, start := newLedger(t), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	l.addCampaign(1, 300)
	// Ten seconds apart, a little out of order, and with gaps that pruning has left.
	l.exec(`UPDATE deliveries SET created_at = $1::timestamptz + (10 * id - 25 * (id % 3)) * interval '1 second'`, start)
	l.exec(`DELETE FROM deliveries WHERE id BETWEEN 100 AND 160 OR id % 7 = 0`)
	all := must(delivery.Search(t.Context(), l.pool, delivery.Filter{Limit: 300})).Rows
	rapid.Check(t, func(r *rapid.T) {
		since := start.Add(time.Duration(rapid.IntRange(-200, 3200).Draw(r, "since")) * time.Second)
		until := since.Add(time.Duration(rapid.IntRange(0, 1500).Draw(r, "span")) * time.Second)
		want := slices.DeleteFunc(slices.Clone(all), func(row delivery.Row) bool { return row.CreatedAt.Before(since) || !row.CreatedAt.Before(until) })
		got := must(delivery.Search(t.Context(), l.pool, delivery.Filter{Since: since, Until: until, Limit: 300})).Rows
		if !slices.EqualFunc(got, want, func(a, b delivery.Row) bool { return a.ID == b.ID }) {
			r.Fatalf("found %d mails, want %d", len(got), len(want))
		}
	})
}
