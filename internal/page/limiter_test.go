package page

import (
	"net/netip"
	"testing"
	"time"
)

func TestLimiterAllowsTheStatedRateAndNoMore(t *testing.T) {
	limiter, start := NewLimiter(30, time.Minute), time.Now()
	for i := range 200 {
		jitter := time.Duration(i%7) * 50 * time.Millisecond
		if !limiter.Allow("steady", start.Add(time.Duration(i)*2*time.Second+jitter)) {
			t.Fatalf("request %d of a steady client was refused", i)
		}
	}
	for _, step := range []struct{ second, want int }{{600, 30}, {601, 0}, {620, 10}, {680, 30}, {900, 30}} {
		allowed := 0
		for range 100 {
			if limiter.Allow("bursts", start.Add(time.Duration(step.second)*time.Second)) {
				allowed++
			}
		}
		if allowed != step.want {
			t.Errorf("second %d: %d allowed, want %d", step.second, allowed, step.want)
		}
	}
	if _, kept := limiter.buckets["steady"]; kept {
		t.Error("a client that has left still takes memory")
	}
}

func TestAnIPv6ClientIsItsNetwork(t *testing.T) {
	for address, want := range map[string]string{
		"203.0.113.7": "203.0.113.7", "::ffff:203.0.113.7": "203.0.113.7",
		"2001:db8:1:2:3:4:5:6": "2001:db8:1:2::", "fe80::1%eth0": "fe80::",
	} {
		if got := Network(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s counts as %s, want %s", address, got, want)
		}
	}
}
