package db

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Notify wakes the listeners of a topic in every process. In a transaction it
// does so at the commit.
func Notify(ctx context.Context, q Querier, topic string) error {
	if _, err := q.Exec(ctx, `SELECT pg_notify($1, '')`, topic); err != nil {
		return fmt.Errorf("notify %s: %w", topic, err)
	}
	return nil
}

// Listener turns notifications into wake-ups, on one connection of its own.
// A wake-up is a hint and can be lost, so whoever waits for one also polls.
type Listener struct {
	pool   *pgxpool.Pool
	log    *slog.Logger
	topics map[string][]chan struct{}
}

// NewListener returns a Listener on the pool's database.
func NewListener(pool *pgxpool.Pool, log *slog.Logger) *Listener {
	return &Listener{pool: pool, log: log, topics: map[string][]chan struct{}{}}
}

// On returns a channel that is signalled after Notify on any of the topics.
// Call it before Run.
func (l *Listener) On(topics ...string) <-chan struct{} {
	wake := make(chan struct{}, 1)
	for _, topic := range topics {
		l.topics[topic] = append(l.topics[topic], wake)
	}
	return wake
}

// Run listens until ctx ends, and reconnects by itself.
func (l *Listener) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := l.listen(ctx); ctx.Err() == nil {
			l.log.WarnContext(ctx, "lost the PostgreSQL notifications", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (l *Listener) listen(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, l.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for topic := range l.topics {
		err := withDeadline(ctx, func(ctx context.Context) error {
			_, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{topic}.Sanitize())
			return err
		})
		if err != nil {
			return err
		}
		l.wake(topic) // For what was missed while disconnected.
	}
	for {
		err := withDeadline(ctx, func(ctx context.Context) error {
			notification, err := conn.WaitForNotification(ctx)
			if err == nil {
				l.wake(notification.Channel)
			}
			return err
		})
		if errors.Is(err, context.DeadlineExceeded) {
			err = withDeadline(ctx, conn.Ping) // Silence may be a frozen connection.
		}
		if err != nil {
			return err
		}
	}
}

func (l *Listener) wake(topic string) {
	for _, wake := range l.topics[topic] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

func withDeadline(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return step(ctx)
}
