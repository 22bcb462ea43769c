package db

import (
	"context"
	"sync/atomic"
)

// Shared is a read that a crowd of requests makes at once, such as that of a
// version. It uses one connection however many ask, and is never stale: each
// caller gets the result of a read that began after its call did.
type Shared[T any] struct {
	read  func(context.Context) (T, error)
	begun atomic.Int64 // How many reads have.

	turn   chan struct{} // Guards the rest.
	latest T
	number int64 // Of the read that gave latest.
}

// NewShared returns a Shared that calls read.
func NewShared[T any](read func(context.Context) (T, error)) *Shared[T] {
	return &Shared[T]{read: read, turn: make(chan struct{}, 1)}
}

// Get reads, unless another caller has done so while this one waited.
func (s *Shared[T]) Get(ctx context.Context) (value T, err error) {
	tooEarly := s.begun.Load()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if s.number <= tooEarly {
		number := s.begun.Add(1)
		if value, err = s.read(ctx); err != nil {
			return value, err
		}
		s.latest, s.number = value, number
	}
	return s.latest, nil
}
