package dispatch

import (
	"testing"
	"time"

	"postlane/internal/queue"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
	"postlane/internal/testenv"
)

// heldPool returns a pool whose connections keep their jobs until the test ends.
func heldPool(t *testing.T, settings ...string) *pool {
	t.Helper()
	cfg := testenv.Config(t, settings...)
	p := newPool(smtp.NewRelay(cfg.Relays[0].Server, cfg, nil), cfg.Rate, cfg.Connections)
	p.ctx, p.send = t.Context(), func(*connection, *job) { <-t.Context().Done() }
	return p
}

func addJobs(p *pool, class quota.Class, count int) {
	for range count {
		p.add(&job{class: class})
	}
}

func TestBulkMailLeavesOneConnectionToUrgentMail(t *testing.T) {
	p := heldPool(t)
	addJobs(p, quota.Bulk, 3)
	if len(p.busy) != 2 {
		t.Fatalf("%d connections have bulk mail", len(p.busy))
	}
	addJobs(p, quota.Reset, 1)
	if len(p.busy) != 3 {
		t.Fatal("the reset waits")
	}
	addJobs(p, quota.Urgent, 1)
	if p.follow(p.busy[0]) != nil {
		t.Error("a newsletter was announced ahead of urgent mail")
	}
}

func TestBulkMailLeavesAConnectionThatTheRelayAllows(t *testing.T) {
	p := heldPool(t)
	p.allowed, p.crowdedAt = 2, time.Now()
	addJobs(p, quota.Bulk, 3)
	if len(p.busy) != 1 {
		t.Errorf("%d of two connections have bulk mail", len(p.busy))
	}
}

func TestStalledConnectionsAreReplacedUnlessTheirNumberIsFixed(t *testing.T) {
	for setting, want := range map[string]int{"POSTLANE_SMTP_CONNECTIONS=": 11, "POSTLANE_SMTP_CONNECTIONS=3": 2} {
		p := heldPool(t, setting)
		addJobs(p, quota.Bulk, 50)
		for range 20 {
			p.markStalled(time.Now().Add(2*stallTime), func(*job, time.Time) {})
		}
		if len(p.busy) != want {
			t.Errorf("with %s, %d connections have bulk mail", setting, len(p.busy))
		}
	}
}

func TestDoorbellGivesBackTheLeastUrgentMessage(t *testing.T) {
	var messages prefetched
	add := func(id int64, priority uint8) bool {
		return messages.add(queue.Delivery{Message: queue.Message{ID: id, Priority: priority}}, noon)
	}
	add(1, 3)
	if given := messages.yield(noon); given != nil || !add(2, 0) {
		t.Fatalf("gave back %v, or forgot the ring when a newsletter came", given)
	}
	add(3, 0)
	add(4, 1)
	if given := messages.yield(noon); len(given) != 1 || given[0].ID != 3 {
		t.Errorf("gave back %v", given)
	}
	if next := messages.take(quota.Bulk, 1); next[0].ID != 4 {
		t.Errorf("the campaign that was sent ahead waits behind %v", next)
	}
}

func TestPrefetchIsThreeAtTheDefaultRateAndFollowsFasterSending(t *testing.T) {
	for _, c := range []struct {
		rate                       string
		speed, connections, wanted int
	}{{"200/min", 50, 3, 3}, {"50/s", 0, 20, 21}, {"1000/s", 1000, 3, 980}, {"off", 0, 3, 4}, {"off", 20_000, 3, mostPrefetch}} {
		f := newFlow(testenv.Config(t, "POSTLANE_RATE="+c.rate))
		for range 50 {
			f.handled.Add(int64(c.speed / 10))
			if f.measure(f.measuredAt.Add(tick), c.connections); len(f.prefetches) > 0 {
				<-f.prefetches
			}
		}
		if f.prefetch() != c.wanted {
			t.Errorf("at %s and %d a second the prefetch is %d", c.rate, c.speed, f.prefetch())
		}
	}
}
