package status_test

import (
	"testing"
	"time"

	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/quota"
	"postlane/internal/sending/status"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func TestStallAndItsCause(t *testing.T) {
	pool, cfg := testenv.DB(t), testenv.Config(t, "POSTLANE_RATE=10/day")
	f, mailer := campaigntest.New(t, pool, cfg), presence.Self(presence.Mailer)
	expect := func(when, trouble string, stalled bool) {
		t.Helper()
		s, err := status.Load(t.Context(), pool, cfg.Relays)
		testenv.Must(t, err)
		first := ""
		if len(s.Troubles) > 0 {
			first = s.Troubles[0].ID
		}
		if first != trouble || s.Stalled != stalled {
			t.Errorf("%s: troubles %+v, stalled %v", when, s.Troubles, s.Stalled)
		}
	}
	beat := func(fault string) {
		mailer.Report.Relays = []presence.Relay{{Name: cfg.Relays[0].Name, Fault: fault, Since: time.Now().Add(-time.Hour)}}
		_, err := presence.Beat(t.Context(), pool, mailer)
		testenv.Must(t, err)
		f.Exec(`UPDATE processes SET seen_at = now() + interval '1 minute'`)
	}
	age := func() {
		f.Exec(`UPDATE deliveries SET due_at = due_at - interval '11 minutes'; UPDATE delivery_tallies SET at = at - interval '11 minutes'`)
	}
	id := f.Send(campaigntest.Draft("News", f.List("Readers", 3)))
	expect("just sent", "status.trouble_no_mailer", false)
	age()
	expect("no mailer for long", "status.trouble_no_mailer", true)
	beat("")
	expect("a mailer that sends nothing", "status.trouble_stalled", true)
	f.Deliver(id, 1)
	expect("one mail has left", "", false)
	beat("554 No")
	expect("the relay has refused for an hour", "status.trouble_relay", true)
	f.Record(f.Claim(id, 2), delivery.Result{Outcome: delivery.OutcomeDeferred, Reply: "451 Later", Relay: "first", Wait: time.Hour})
	expect("only deferred mail is left", "status.trouble_relay", true)
	beat("")
	if s, err := status.Load(t.Context(), pool, cfg.Relays); err != nil || s.Deferral.Reply != "451 Later" || len(s.Troubles) > 0 {
		t.Errorf("with the relay back, the status is %+v (%v)", s, err)
	}

	age()
	meter := quota.NewMeter(pool, cfg.Relays[0], 1)
	grant, err := meter.Take(t.Context(), quota.Request{Count: 10})
	testenv.Must(t, err)
	for i := range grant.Slots {
		grant.Slots[i].Settle(quota.Spent, time.Now())
	}
	testenv.Must(t, meter.Flush(t.Context()))
	expect("waiting for tomorrow's quota", "status.trouble_quota_bulk", false)
	cfg.Relays = testenv.Config(t, "POSTLANE_RATE=10/day", "POSTLANE_SMTP_URL_2=smtp://127.0.0.1:2").Relays
	expect("a spare has quota left", "", false)
	beat("554 No")
	expect("a spare takes over", "status.trouble_relay_covered", false)
}
