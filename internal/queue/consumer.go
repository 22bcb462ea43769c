package queue

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"
)

// Delivery is a message that a mailer holds until it is settled.
type Delivery struct {
	Message
	from *Consumer
	tag  uint64
}

// Disposition is what the broker is to do with a delivery.
type Disposition int

// The fates.
const (
	Ack        Disposition = iota // Forget it.
	DeadLetter                    // Bring it back after the delay of its retry queue.
	Requeue                       // Put it back in its place.
)

// Settlement is a delivery and its fate.
type Settlement struct {
	Delivery    Delivery
	Disposition Disposition
}

// Consumer receives messages on one connection. It never publishes, so a
// broker alarm does not stop it.
type Consumer struct {
	session      *session
	queue        string
	subscription int
	deliveries   <-chan amqp.Delivery

	mu sync.Mutex
	// Tags count up from 1. All up to settledThrough are settled, and so are
	// those in settledBeyond.
	settledThrough uint64
	settledBeyond  map[uint64]bool
}

// Consume connects and subscribes with a prefetch.
func (b Broker) Consume(ctx context.Context, prefetch int) (*Consumer, error) {
	s, err := b.open(ctx, "mailer")
	if err != nil {
		return nil, err
	}
	c := &Consumer{session: s, queue: s.broker.name, settledBeyond: map[uint64]bool{}}
	if err := c.subscribe(prefetch); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Run calls receive for each message, and follows each new prefetch, until ctx
// ends or the connection is lost. Held messages can still be settled after ctx
// has ended.
func (c *Consumer) Run(ctx context.Context, prefetches <-chan int, receive func(Delivery)) error {
	pass := func(d amqp.Delivery) {
		receive(Delivery{Message: parse(d.Body, d.Priority), from: c, tag: d.DeliveryTag})
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case d, open := <-c.deliveries:
			if !open {
				return errors.New("the connection to RabbitMQ ended, or the queue was deleted")
			}
			pass(d)
		case prefetch := <-prefetches:
			// A subscription keeps the prefetch with which it began.
			if err := c.session.channel.Cancel(strconv.Itoa(c.subscription), false); err != nil {
				return fmt.Errorf("change the prefetch: %w", err)
			}
			for d := range c.deliveries {
				pass(d)
			}
			if err := c.subscribe(prefetch); err != nil {
				return err
			}
		}
	}
}

// Close ends the connection. The broker requeues whatever is not settled.
func (c *Consumer) Close() { c.session.close() }

func (c *Consumer) subscribe(prefetch int) (err error) {
	c.subscription++
	if err = c.session.channel.Qos(prefetch, 0, false); err == nil {
		c.deliveries, err = c.session.channel.Consume(c.queue, strconv.Itoa(c.subscription), false, false, false, false, nil)
	}
	if err != nil {
		return fmt.Errorf("subscribe to the queue %s: %w", c.queue, err)
	}
	return nil
}

// Settle acknowledges, requeues or rejects each delivery. A delivery whose connection is gone
// needs nothing: the broker has requeued it, and the ledger knows what became of it.
func Settle(settlements []Settlement) {
	byConsumer := map[*Consumer][]Settlement{}
	for _, s := range settlements {
		byConsumer[s.Delivery.from] = append(byConsumer[s.Delivery.from], s)
	}
	for c, own := range byConsumer {
		c.mu.Lock()
		if c.session.socket.inOneWrite(func() error { return c.settle(own) }) != nil {
			c.session.cut()
		}
		c.mu.Unlock()
	}
}

// settle uses one acknowledgement for all deliveries up to the first that is still held.
func (c *Consumer) settle(settlements []Settlement) error {
	channel := c.session.channel
	for _, s := range settlements {
		c.settledBeyond[s.Delivery.tag] = true
	}
	for c.settledBeyond[c.settledThrough+1] {
		c.settledThrough++
		delete(c.settledBeyond, c.settledThrough)
	}
	var lastCovered uint64
	for _, s := range settlements {
		var err error
		switch tag := s.Delivery.tag; {
		case s.Disposition != Ack:
			err = channel.Reject(tag, s.Disposition == Requeue)
		case tag > c.settledThrough:
			err = channel.Ack(tag, false)
		default:
			lastCovered = max(lastCovered, tag)
		}
		if err != nil {
			return err
		}
	}
	if lastCovered == 0 {
		return nil
	}
	return channel.Ack(lastCovered, true)
}
