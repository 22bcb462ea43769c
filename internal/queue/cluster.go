package queue

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// A classic queue lives on one node of a cluster. While that node is down, the
// others let nobody use, delete or replace the queue. So Postlane uses the first
// set of queues that is whole: NAME, else NAME.spare1, and so on. Each connection
// finds that set by itself, and the outbox fills it from the ledger.
const (
	maxSpares = 8
	// lookEvery is how often a connection checks which set to use, and so how long two can disagree.
	lookEvery = 5 * time.Second
	// A node that has lost its power or network stays silent for minutes instead of refusing.
	// So in a cluster, a set that does not answer in this time counts as down.
	declareTimeout = 3 * time.Second
)

var errNodeDown = errors.New("the node that holds a queue is down")

// cluster is the nodes that take connections. One server is a cluster of one.
type cluster struct {
	urls []string
	// failures counts the failed attempts to connect. The next one thus starts at the
	// node that last worked, and not at one that may take long to fail.
	failures atomic.Uint64
}

// open connects to the first node that works.
func (b Broker) open(ctx context.Context, purpose string) (s *session, err error) {
	for range b.cluster.urls {
		turn := b.cluster.failures.Load()
		if s, err = b.openAt(ctx, b.cluster.urls[turn%uint64(len(b.cluster.urls))], purpose); err == nil {
			go s.endWhenQueuesMove()
			return s, nil
		}
		if b.cluster.failures.CompareAndSwap(turn, turn+1); ctx.Err() != nil {
			break
		}
	}
	return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
}

// firstWholeSet declares the set of queues to use, and returns the Broker that names it.
func (s *session) firstWholeSet(b Broker) (Broker, error) {
	b.name = b.firstName
	for spare := 1; ; spare++ {
		if err := s.declareInTime(b); !errors.Is(err, errNodeDown) || spare > maxSpares {
			return b, err
		}
		b.name = fmt.Sprintf("%s.spare%d", b.firstName, spare)
	}
}

// declareInTime gives up waiting for a declaration that hangs, but cannot cancel it: its channel
// cannot be closed before the broker answers. The next call waits for the same one.
func (s *session) declareInTime(b Broker) error {
	answer := s.unanswered[b.name]
	if answer == nil {
		channel, err := s.conn.Channel()
		if err != nil {
			return err
		}
		answer = make(chan error, 1)
		s.unanswered[b.name] = answer
		go func() {
			_, err := b.declare(channel)
			_ = channel.Close()
			answer <- err
		}()
	}
	var timeout <-chan time.Time
	if len(b.cluster.urls) > 1 {
		timeout = time.After(declareTimeout)
	}
	select {
	case err := <-answer:
		delete(s.unanswered, b.name)
		return err
	case <-timeout:
		return errNodeDown
	}
}

// endWhenQueuesMove cuts the session once another set of queues is the one to
// use. Its owner then connects again, as after any loss.
func (s *session) endWhenQueuesMove() {
	closed := s.conn.NotifyClose(make(chan *amqp.Error, 1))
	for {
		select {
		case <-closed:
			return
		case <-time.After(lookEvery):
		}
		if now, err := s.firstWholeSet(s.broker); err == nil && now.name != s.broker.name {
			s.close()
			return
		}
	}
}
