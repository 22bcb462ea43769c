package quota

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
)

var start = time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC)

func rateOf(t *testing.T, text string) (quota config.Rate) {
	t.Helper()
	testenv.Must(t, quota.UnmarshalText([]byte(text)))
	return quota
}

func busiest(times []time.Time, span time.Duration) (most int) {
	slices.SortFunc(times, time.Time.Compare)
	first := 0
	for last, at := range times {
		for at.Sub(times[first]) > span {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// sendUntil plays one mailer with endless bulk mail and a relay that takes 2 ms.
func sendUntil(r *Record, quota config.Rate, from, until time.Time) (sent []time.Time) {
	for now := from; now.Before(until); {
		r.Settle(quota, now, Report{Mailer: 1})
		granted, wait := r.Take(quota, now, 1, Request{Class: Bulk, Count: 50})
		if granted == 0 {
			now = now.Add(wait + time.Millisecond)
			continue
		}
		now = now.Add(2 * time.Millisecond)
		replies := slices.Repeat([]time.Time{now}, granted)
		r.Settle(quota, now, Report{Mailer: 1, Replies: replies})
		sent = append(sent, replies...)
	}
	return sent
}

// Mailers take, send late, give back, report late and crash, in any order.
func TestNoWindowEverHoldsMoreThanItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quota := config.Rate{
			{Limit: rapid.IntRange(1, 20).Draw(t, "a second"), Per: time.Second},
			{Limit: rapid.IntRange(1, 120).Draw(t, "a minute"), Per: time.Minute},
			{Limit: rapid.IntRange(1, 150).Draw(t, "in five minutes"), Per: 5 * time.Minute},
		}[rapid.IntRange(0, 1).Draw(t, "first window"):]
		var record Record
		var atRelay []time.Time
		now, nextID := start, int64(3)
		mailers, heard := []Report{{Mailer: 1}, {Mailer: 2}, {Mailer: 3}}, make([]time.Time, 3)
		for range 400 {
			i := rapid.IntRange(0, 2).Draw(t, "mailer")
			m := &mailers[i]
			switch rapid.SampledFrom([]string{"take", "take", "take", "send", "send", "return", "wait", "wait", "crash"}).Draw(t, "step") {
			case "take":
				record.Settle(quota, now, *m)
				granted, _ := record.Take(quota, now, m.Mailer, Request{Class: Class(rapid.IntRange(0, 2).Draw(t, "class")), Count: rapid.IntRange(0, 30).Draw(t, "want")})
				*m, heard[i] = Report{Mailer: m.Mailer, Holding: m.Holding + granted}, now
			case "send":
				for ; m.Holding > 0; m.Holding-- {
					m.Replies, atRelay = append(m.Replies, now), append(atRelay, now)
				}
			case "return":
				m.Returned, m.Holding = m.Returned+m.Holding, 0
			case "wait":
				now = now.Add(time.Duration(rapid.IntRange(0, 8000).Draw(t, "ms")) * time.Millisecond)
			case "crash":
				heard[i] = time.Time{}
			}
			for i := range mailers {
				if now.Sub(heard[i]) > HoldTime { // It has died, or stopped with its leases.
					nextID++
					mailers[i] = Report{Mailer: nextID}
				}
			}
		}
		for _, window := range quota {
			if most := busiest(atRelay, window.Per); most > window.Limit {
				t.Fatalf("%d mails in a window of %s", most, window)
			}
		}
	})
}

func TestBulkMailGoesEvenlyAndUsesItsShare(t *testing.T) {
	sent := sendUntil(&Record{}, rateOf(t, "200/min"), start, start.Add(time.Hour))
	if most := busiest(sent, time.Minute); most != 196 || len(sent) < 195*60 {
		t.Errorf("%d mails in an hour, %d in the busiest minute", len(sent), most)
	}
	if most := busiest(sent, 3*time.Second); most > 12 {
		t.Errorf("%d mails in three seconds", most)
	}
}

func TestReserveIsReadyForUrgentMailAndHalfOfItForResets(t *testing.T) {
	for text, want := range map[string][Classes]int{"200/min": {0, 2, 2}, "1000/day": {0, 10, 10}, "14/s": {0, 0, 1}} {
		var record Record
		quota := rateOf(t, text)
		sent := sendUntil(&record, quota, start, start.Add(90*time.Second))
		var got [Classes]int
		for class := range got {
			got[class], _ = record.Take(quota, sent[len(sent)-1], 1, Request{Class: Class(class), Count: 100})
		}
		if got != want {
			t.Errorf("at %s the classes got %v", text, got)
		}
	}
}

func TestALimitOfOneStillLetsBulkMailGo(t *testing.T) {
	if sent := sendUntil(&Record{}, rateOf(t, "1/s"), start, start.Add(time.Minute)); len(sent) < 58 || busiest(sent, time.Second) != 1 {
		t.Errorf("%d mails in a minute", len(sent))
	}
}

func TestReturnedSlotsCostNothing(t *testing.T) {
	var record Record
	quota := rateOf(t, "200/min")
	for range 500 {
		record.Settle(quota, start, Report{Mailer: 1})
		granted, _ := record.Take(quota, start, 1, Request{Class: Bulk, Count: 2})
		if granted != 2 {
			t.Fatalf("got %d slots", granted)
		}
		record.Settle(quota, start, Report{Mailer: 1, Returned: granted})
	}
}

func TestForecastMatchesThePlayedOutCampaign(t *testing.T) {
	for text, count := range map[string]int{"200/min": 10_000, "14/s,1000/day": 2500, "200/min,500/hour": 1200} {
		var record Record
		quota := rateOf(t, text)
		now := start.Add(30 * time.Second)
		sendUntil(&record, quota, start, now)
		forecast, known := Forecast([]RelayState{{config.Relay{Rate: quota}, record}}, now, int64(count), 0)
		end := sendUntil(&record, quota, now, forecast.Add(time.Hour))[count-1]
		if !known || forecast.Sub(end).Abs() > end.Sub(now)/100 {
			t.Errorf("at %s: forecast %s, real end %s", text, forecast, end)
		}
	}
	if _, known := Forecast([]RelayState{{}}, start, 10, 0); known {
		t.Error("a forecast with no limit and no measured speed")
	}
	if end, _ := Forecast([]RelayState{{}}, start, 1000, 50); end.Sub(start).Round(time.Second) != 20*time.Second {
		t.Errorf("at the measured speed the end is %s", end)
	}
}

func TestForecastKnowsEachRelay(t *testing.T) {
	relay := func(rate string, share bool) RelayState {
		return RelayState{Relay: config.Relay{Rate: rateOf(t, rate), Server: config.Server{Share: share}}}
	}
	for name, c := range map[string]struct {
		states  []RelayState
		seconds float64
	}{
		"an idle spare":                {[]RelayState{relay("100/s", false), relay("100/s", false)}, 9800 / 98},
		"a shared relay":               {[]RelayState{relay("100/s", false), relay("100/s", true)}, 9800 / 196},
		"a spare after the day's 4900": {[]RelayState{relay("100/s,5000/day", false), relay("50/s", false)}, 4900/98 + 4900/49},
	} {
		if end, _ := Forecast(c.states, start, 9800, 0); math.Abs(end.Sub(start).Seconds()-c.seconds) > 1 {
			t.Errorf("with %s it takes %s, want %.0f s", name, end.Sub(start), c.seconds)
		}
	}
	if _, known := Forecast(nil, start, 10, 50); known {
		t.Error("a forecast with no relay")
	}
}

func TestRefusalsCountOnlyInThePacedWindows(t *testing.T) {
	var record Record
	quota := rateOf(t, "200/min,100/day")
	record.Settle(quota, start, Report{Mailer: 1, Replies: []time.Time{start}, Refusals: slices.Repeat([]time.Time{start}, 150)})
	if minute, day := record.Used(quota[0], start), record.Used(quota[1], start); minute != 151 || day != 1 {
		t.Errorf("%d are used of the minute, and %d of the day", minute, day)
	}
}

func TestLeadLetsASlotBeTakenForABodyThatIsWrittenLater(t *testing.T) {
	var record Record
	quota := rateOf(t, "1/s")
	record.Settle(quota, start, Report{Mailer: 1, Replies: []time.Time{start}})
	for after, want := range map[time.Duration]int{790 * time.Millisecond: 0, 810 * time.Millisecond: 1} {
		record.Settle(quota, start, Report{Mailer: 1})
		if got, _ := record.Take(quota, start.Add(after), 1, Request{Count: 1, Lead: 200 * time.Millisecond}); got != want {
			t.Errorf("%s after the last reply it got %d slots", after, got)
		}
	}
}

func TestMetersShareOneRecordThatOutlivesThem(t *testing.T) {
	pool, relay := testenv.DB(t), config.Relay{Name: "first", Rate: rateOf(t, "100/day")}
	taken := make([]int, 4)
	var mailers sync.WaitGroup
	for i := range taken {
		mailers.Go(func() {
			meter := NewMeter(pool, relay, int64(i+1))
			for range 40 {
				grant, err := meter.Take(t.Context(), Request{Class: Bulk, Count: 1})
				if err != nil {
					t.Error(err)
				}
				if taken[i] += len(grant.Slots); len(grant.Slots) == 1 && i > 0 { // The first crashes with its slots.
					grant.Slots[0].Settle(Spent, time.Now())
					grant.Slots[0].Settle(Unused, time.Now())
				}
			}
		})
	}
	mailers.Wait()
	grant, err := NewMeter(pool, relay, 9).Take(t.Context(), Request{Class: Reset, Count: 10})
	if sum := taken[0] + taken[1] + taken[2] + taken[3]; err != nil || sum != 98 || len(grant.Slots) != 2 {
		t.Errorf("bulk mail got %d slots, and resets then %d (%v)", sum, len(grant.Slots), err)
	}
	relay.Name = "second"
	if grant, err := NewMeter(pool, relay, 9).Take(t.Context(), Request{Count: 500}); err != nil || len(grant.Slots) != 98 {
		t.Errorf("another relay got %d slots (%v)", len(grant.Slots), err)
	}
}
