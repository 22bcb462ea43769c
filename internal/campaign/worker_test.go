package campaign_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func TestFanOutGivesEachRecipientOneRowDespiteCrashesAndRivals(t *testing.T) {
	const readers = 5400 // Three batches.
	f := setUp(t)
	first, second := f.List("News", readers), f.List("Offers", 0)
	f.Exec(`UPDATE contacts SET subscribed = subscribed || $1::bigint WHERE id % 100 = 0`, second)
	id := f.Start(campaigntest.Draft("Spring", first, second))

	stepAt(t, time.Now(), f.Worker.FanOut)
	firstBatch := f.Counts(id).Total()
	crash := errors.New("killed before the commit")
	err := pgx.BeginFunc(t.Context(), f.DB, func(tx pgx.Tx) error {
		stepAt(t, time.Now(), campaign.Worker{DB: tx}.FanOut)
		return crash
	})
	if total := f.Counts(id).Total(); !errors.Is(err, crash) || firstBatch == 0 || firstBatch > 500 || total != firstBatch {
		t.Fatalf("the first batch has %d rows, and a crash left %d (%v)", firstBatch, total, err)
	}

	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() {
			for more := true; more; {
				var err error
				if more, err = f.Worker.FanOut(t.Context(), time.Now()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	processes.Wait()
	var rows, people int
	testenv.Must(t, f.DB.QueryRow(t.Context(), `SELECT count(*), count(DISTINCT contact_id) FROM deliveries`).Scan(&rows, &people))
	if rows != readers || people != readers || !f.Get(id).FannedOut {
		t.Errorf("%d rows for %d people, want %d", rows, people, readers)
	}
}

func TestFinishedNeedsTheWholeFanOutAndEveryRowFinal(t *testing.T) {
	f := setUp(t)
	id := f.Start(campaigntest.Draft("Spring", f.List("News", 300)))
	stillSending := func() {
		t.Helper()
		f.Drain(f.Worker.Finish)
		wantStatus(t, f, id, campaign.Sending)
	}
	stillSending()
	stepAt(t, time.Now(), f.Worker.FanOut)
	f.Deliver(id, 300)
	stillSending() // Every row is final, but some are missing.

	f.Drain(f.Worker.FanOut)
	last := f.Claim(id, 1)
	f.Record(last, delivery.Result{Outcome: delivery.OutcomeDeferred, Reply: "451 4.7.1 Later"})
	f.Deliver(id, 300)
	stillSending()

	f.Record(last, delivery.Result{Outcome: delivery.OutcomeSent})
	f.Drain(f.Worker.Finish)
	if c := wantStatus(t, f, id, campaign.Finished); c.EndedAt.IsZero() || f.Counts(id).Sent != 300 {
		t.Errorf("ended at %v with %+v", c.EndedAt, f.Counts(id))
	}
}

func retryFailures(t *testing.T, tx db.Querier, id int64) {
	t.Helper()
	_, err := delivery.Retry(t.Context(), tx, delivery.Selection{})
	testenv.Must(t, err)
	testenv.Must(t, campaign.Reopen(t.Context(), tx, id))
}

func TestRetriedFailureReopensAFinishedCampaign(t *testing.T) {
	f := setUp(t)
	id := f.Send(campaigntest.Draft("Spring", f.List("News", 1)))
	f.Record(f.Claim(id, 1), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused})
	f.Drain(f.Worker.Finish)
	wantStatus(t, f, id, campaign.Finished)

	retryFailures(t, f.DB, id)
	f.Drain(f.Worker.FanOut)
	f.Drain(f.Worker.Finish)
	if c := wantStatus(t, f, id, campaign.Sending); !c.EndedAt.IsZero() || f.Counts(id).Total() != 1 {
		t.Errorf("reopened with end %v and %+v", c.EndedAt, f.Counts(id))
	}
	f.Deliver(id, 1)
	f.Drain(f.Worker.Finish)
	wantStatus(t, f, id, campaign.Finished)
}

func TestRetryThatRacesWithTheEndKeepsTheCampaignSending(t *testing.T) {
	f := setUp(t)
	id := f.Send(campaigntest.Draft("Spring", f.List("News", 1)))
	f.Record(f.Claim(id, 1), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused})

	finished := make(chan error, 1)
	testenv.Must(t, pgx.BeginFunc(t.Context(), f.DB, func(tx pgx.Tx) error {
		retryFailures(t, tx, id)
		go func() {
			_, err := f.Worker.Finish(t.Context(), time.Now())
			finished <- err
		}()
		testenv.Eventually(t, "the worker waits for the retry", func() (waits bool) {
			testenv.Must(t, f.DB.QueryRow(t.Context(), `
				SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')`).Scan(&waits))
			return waits
		})
		return nil
	}))
	testenv.Must(t, <-finished)
	wantStatus(t, f, id, campaign.Sending)
}

func TestCancelStopsFanOutAndSkipsWhatWaits(t *testing.T) {
	f := setUp(t)
	id := f.Start(campaigntest.Draft("Spring", f.List("News", 300)))
	stepAt(t, time.Now(), f.Worker.FanOut)
	added := f.Counts(id).Total()
	f.Deliver(id, 10)
	onTheWire := f.Claim(id, 1)

	applied(t)(campaign.Cancel(t.Context(), f.DB, staff.Operator(), id))
	f.Drain(f.Worker.FanOut)
	f.Drain(f.Worker.Clear)
	f.Record(onTheWire, delivery.Result{Outcome: delivery.OutcomeDeferred, Reply: "451 4.7.1 Later"})
	f.Drain(f.Worker.Clear)
	f.Drain(f.Worker.Finish)

	wantStatus(t, f, id, campaign.Cancelled)
	if got, want := f.Counts(id), (delivery.Counts{Sent: 10, Skipped: added - 10}); got != want {
		t.Errorf("counts are %+v, want %+v", got, want)
	}
}

func TestCampaignsGoInTheOrderSentUnlessOneIsSentAhead(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 392) // Two minutes of the default quota, less its reserve.
	sentLater := f.Create(campaigntest.Draft("Written first", list))
	sentFirst, paused := f.Send(campaigntest.Draft("Sent first", list)), f.Send(campaigntest.Draft("Paused", list))
	applied(t)(campaign.Pause(t.Context(), f.DB, staff.Operator(), paused))
	applied(t)(f.Launcher.Send(t.Context(), f.DB, staff.Operator(), sentLater, campaign.AnyRevision, time.Now()))
	urgent := campaigntest.Draft("Recall", list)
	urgent.SendAhead = true
	ahead := f.Send(urgent)

	turns, err := delivery.SendingStreams(t.Context(), f.DB)
	testenv.Must(t, err)
	if want := []delivery.Stream{{ID: ahead, Priority: delivery.PrioritySendAhead}, {ID: sentFirst}, {ID: sentLater}}; !slices.Equal(turns, want) {
		t.Errorf("turns are %v, want %v", turns, want)
	}
	if mail := f.Claim(ahead, 1)[0]; mail.Priority != delivery.PrioritySendAhead {
		t.Errorf("mail sent ahead has priority %d", mail.Priority)
	}

	now := time.Now()
	queue, err := campaign.LoadQueue(t.Context(), f.DB, f.Launcher.Config.Relays, now)
	testenv.Must(t, err)
	minutes := func(at time.Time) int { return int(at.Sub(now).Round(time.Minute).Minutes()) }
	for i, place := range queue.Places[:3] {
		if place.ID != turns[i].ID || place.Ahead != int64(392*i) || minutes(place.Start) != 2*i || minutes(place.End) != 2*i+2 {
			t.Errorf("place %d is campaign %d with %+v", i, place.ID, place.Forecast)
		}
	}
	if held, _ := queue.Find(paused); held.Counts.Waiting != 392 || !held.End.IsZero() {
		t.Errorf("the paused campaign has %+v and %+v", held.Counts, held.Forecast)
	}
	if next, overtaking := queue.Next(196, false), queue.Next(196, true); minutes(next.End) != 7 || minutes(overtaking.End) != 3 {
		t.Errorf("a further campaign gets %+v, or %+v if sent ahead", next, overtaking)
	}
}

func TestDowntimePausesOnlyWhatIsSending(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 1)
	draft, sending := f.Create(campaigntest.Draft("Draft", list)), f.Send(campaigntest.Draft("Sending", list))
	testenv.Must(t, campaign.PauseAll(t.Context(), f.DB))
	wantStatus(t, f, draft, campaign.Drafting)
	if c := wantStatus(t, f, sending, campaign.Paused); c.Pause.Reason != campaign.Downtime {
		t.Errorf("paused for %+v", c.Pause)
	}
	applied(t)(f.Launcher.Resume(t.Context(), f.DB, staff.Operator(), sending, time.Now()))
	if c := f.Get(sending); c.Pause != (campaign.Cause{}) {
		t.Errorf("resumed, but still has %+v", c.Pause)
	}
}

func TestSendWakesTheFanOut(t *testing.T) {
	f := setUp(t)
	listener := db.NewListener(f.DB, testenv.Log(t))
	wake := listener.On(campaign.Topic)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { listener.Run(ctx) })
	await := func(what string) {
		select {
		case <-wake:
		case <-ctx.Done():
			t.Fatal("no wake-up for " + what)
		}
	}
	await("connecting")
	f.Start(campaigntest.Draft("Spring", f.List("News", 1)))
	await("the Send")
}

// BenchmarkFanOut reports the cost of one recipient.
func BenchmarkFanOut(b *testing.B) {
	const readers = 100_000
	f := campaigntest.New(b, testenv.DB(b), testenv.Config(b))
	draft := campaigntest.Draft("Spring", f.List("News", readers))
	for b.Loop() {
		f.Send(draft)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*readers), "µs/recipient")
}
