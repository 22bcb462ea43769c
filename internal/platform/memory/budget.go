// Package memory bounds what a process takes, however much work arrives at once.
//
// Each request or job has a share of one Budget, which travels in its context.
// Need fills the share before the work starts, and waits if the budget is spent.
// While a client is slow to send or to read, its bytes lie on disk and it has
// no share, so it holds nobody up.
package memory

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// What work takes at most, in bytes.
const (
	Light    = 0         // As little as its connection does, like a password reset.
	Ordinary = 2 << 20   // A page or a call that reads and writes a few rows.
	Heavy    = 48 << 20  // Loading, compiling or rendering a mail.
	Huge     = 128 << 20 // Anything more, such as decoding a photo. It runs one at a time.
)

// ErrBusy means that the work did not get its share in time, and did not start.
var ErrBusy = errors.New("too much work at once")

// Budget is the memory that all work in a process may take together.
//
// It is divided into tiers by the size of the work, so that a flood of previews
// delays no page, and a flood of pages no reset. Work moves only to a later
// tier, so two pieces of work never wait for each other.
type Budget struct{ tiers []tier }

type tier struct {
	largest int64 // The largest share that it gives.
	room    *semaphore.Weighted
}

// NewBudget returns a budget of 272 MB.
func NewBudget() *Budget {
	return &Budget{tiers: []tier{
		{Ordinary / 2, semaphore.NewWeighted(16 << 20)},
		{Ordinary, semaphore.NewWeighted(16 * Ordinary)},
		{Heavy, semaphore.NewWeighted(2 * Heavy)},
		{Huge, semaphore.NewWeighted(Huge)},
	}}
}

// share is what one piece of work holds.
type share struct {
	*Budget
	patience time.Duration

	mu   sync.Mutex
	held []holding // In the order of the tiers.
}

type holding struct {
	tier  int
	bytes int64
}

type shareKey struct{}

// Begin returns the context for one piece of work, in which Need waits at most
// for patience. The caller ends the work with Release.
func (b *Budget) Begin(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, shareKey{}, &share{Budget: b, patience: patience})
}

// Need waits until the work may take so many bytes, or returns ErrBusy. Call it
// before loading anything large, and outside a transaction. Work that has a
// share of this kind or a larger one goes on at once, and so does work in a
// process without a budget.
func Need(ctx context.Context, bytes int64) error {
	s, ok := ctx.Value(shareKey{}).(*share)
	if !ok || bytes <= Light {
		return nil
	}
	if bytes > Heavy {
		bytes = Huge
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	index := slices.IndexFunc(s.tiers, func(t tier) bool { return bytes <= t.largest })
	if len(s.held) > 0 && index <= s.held[len(s.held)-1].tier {
		return nil
	}
	if room := s.tiers[index].room; !room.TryAcquire(bytes) {
		waiting, cancel := context.WithTimeoutCause(ctx, s.patience, ErrBusy)
		defer cancel()
		if room.Acquire(waiting, bytes) != nil {
			return context.Cause(waiting)
		}
	}
	s.held = append(s.held, holding{index, bytes})
	return nil
}

// Release gives the work's share back. A download calls it before it streams,
// since that takes little memory and lasts as long as the client likes.
func Release(ctx context.Context) {
	s, ok := ctx.Value(shareKey{}).(*share)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.held {
		s.tiers[h.tier].room.Release(h.bytes)
	}
	s.held = nil
}

func holdsShare(ctx context.Context) bool {
	s := ctx.Value(shareKey{}).(*share)
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.held) > 0
}
