package dispatch

import (
	"context"
	"time"
)

// signal wakes one goroutine. Raising it twice is the same as once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// sleep waits for a time, or until it is woken or ctx ends.
func sleep(ctx context.Context, length time.Duration, wake signal) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(length):
	}
}
