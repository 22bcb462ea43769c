package outbox

import (
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func TestBrokerHoldsABoundedShareInTheOrderOfSending(t *testing.T) {
	url, name := testenv.AMQP(t)
	pool, cfg := testenv.DB(t), testenv.Config(t, "POSTLANE_AMQP_URL="+url, "POSTLANE_QUEUE="+name)
	f, b := campaigntest.New(t, pool, cfg), &New(pool, queue.New(cfg), testenv.Log(t)).bulk
	t.Cleanup(b.broker.Close)
	large := f.Send(campaigntest.Draft("Large", f.List("Many", brokerShare+500)))
	small := f.Send(campaigntest.Draft("Small", f.List("Few", 20)))
	expect := func(when string, ofLarge, ofSmall int64) {
		t.Helper()
		f.Drain(b.step)
		if f.Counts(large).Queued != ofLarge || f.Counts(small).Queued != ofSmall {
			t.Fatalf("%s: %+v and %+v", when, f.Counts(large), f.Counts(small))
		}
		// A queue answers for its length before it has taken in all that was published.
		testenv.Eventually(t, "the broker has a message for each queued mail, with "+when, func() bool {
			ready, err := b.broker.Ready(t.Context())
			testenv.Must(t, err)
			return int64(ready) == ofLarge+ofSmall
		})
	}
	expect("both sending", brokerShare, 0)
	_, err := campaign.Pause(t.Context(), pool, staff.Operator(), large)
	testenv.Must(t, err)
	expect("the first paused", 0, 20)
	_, err = campaign.Launcher{Config: cfg}.Resume(t.Context(), pool, staff.Operator(), large, time.Now())
	testenv.Must(t, err)
	expect("the first resumed", brokerShare, 0)
	testenv.Must(t, b.broker.Purge(t.Context()))
}

func TestOnlyMailThatLeftTheQueueAndIsNotHeldCountsAsLost(t *testing.T) {
	now := time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	hourAgo := now.Add(-time.Hour)
	mailer := func(seenAt, newest, oldest time.Time) []presence.Process {
		return []presence.Process{{SeenAt: seenAt, Report: presence.Report{Newest: delivery.Horizon{newest}, Oldest: delivery.Horizon{oldest}}}}
	}
	later, never := now.Add(time.Second), time.Time{}
	for name, c := range map[string]struct {
		ready   int
		mailers []presence.Process
		want    time.Time
	}{
		"waiting with no mailer":      {ready: 10},
		"the queue is empty":          {want: now.Add(-publishTime)},
		"later mail was consumed":     {10, mailer(later, hourAgo, never), hourAgo},
		"a mailer holds old mail":     {0, mailer(later, never, hourAgo), hourAgo},
		"a mailer has not yet spoken": {0, mailer(hourAgo, never, never), never},
	} {
		lost, known := lostBefore(leftBefore(now, c.ready, c.mailers), now, c.mailers)
		if !known {
			lost = delivery.Horizon{}
		}
		if !lost[0].Equal(c.want) {
			t.Errorf("%s: lost before %s", name, lost[0])
		}
	}
}
