package dispatch

import "time"

// breaker holds back the mail of a relay, a sender, a domain or a stream after
// several failures in a row. It lets mail through again after a wait, and one
// mail that passes closes it. The zero value is closed.
type breaker struct {
	suspects map[string]bool // What has failed since the last success.
	credit   int             // Further failures that are borne.
	lastAt   time.Time       // Of the last failure.

	// While it is open.
	since, until time.Time
	words        string
}

// backoff makes the wait of an open breaker a part of the time that it has been open.
type backoff struct {
	part        float64
	least, most time.Duration
}

// strike notes a failure, and reports whether enough different suspects have failed.
func (b *breaker) strike(suspect string, enough int, now time.Time) bool {
	if b.suspects == nil {
		b.suspects = map[string]bool{}
	}
	if b.lastAt = now; len(b.suspects) < enough+b.credit {
		b.suspects[suspect] = true
	}
	return len(b.suspects) >= enough+b.credit
}

// trip opens the breaker or keeps it open, and returns the wait.
func (b *breaker) trip(how backoff, words string, now time.Time) time.Duration {
	if !b.isOpen() {
		b.since = now
	}
	wait := min(max(time.Duration(how.part*float64(now.Sub(b.since))), how.least), how.most)
	b.until, b.words, b.lastAt = now.Add(wait), words, now
	return wait
}

func (b *breaker) isOpen() bool { return !b.since.IsZero() }

// holds reports whether mail must still wait.
func (b *breaker) holds(now time.Time) bool { return now.Before(b.until) }
