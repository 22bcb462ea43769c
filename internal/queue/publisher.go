package queue

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	amqp "github.com/rabbitmq/amqp091-go"
)

// burst is how many messages are written before the broker is waited for. A
// reset that comes meanwhile lines up behind them in the broker's own work.
const burst = 100

// Publisher has a connection of its own, which it opens when needed and drops
// after any error. Only Fault may be called from another goroutine.
type Publisher struct {
	broker  Broker
	purpose string
	fault   atomic.Pointer[string]

	session *session
}

// Publisher returns a Publisher whose connection shows the purpose as its name.
func (b Broker) Publisher(purpose string) *Publisher { return &Publisher{broker: b, purpose: purpose} }

// Fault says why publishing does not work at present, or "" if it does.
func (p *Publisher) Fault() string {
	if fault := p.fault.Load(); fault != nil {
		return *fault
	}
	return ""
}

// Connect makes sure that there is a connection.
func (p *Publisher) Connect(ctx context.Context) error {
	return p.do(ctx, func(*session) error { return nil })
}

// Publish returns once the broker has read the messages, and has their queue.
// They are neither persistent nor confirmed one by one, which would nearly
// double its work: any that it loses are published again from the ledger.
func (p *Publisher) Publish(ctx context.Context, messages []Message) error {
	return p.do(ctx, func(s *session) error {
		for part := range slices.Chunk(messages, burst) {
			err := s.socket.inOneWrite(func() error { return p.write(ctx, part) })
			if err == nil { // A channel answers in order.
				_, err = s.channel.QueueDeclarePassive(p.broker.name, true, false, false, false, nil)
			}
			if err != nil {
				return fmt.Errorf("publish to RabbitMQ: %w", err)
			}
		}
		return nil
	})
}

func (p *Publisher) write(ctx context.Context, messages []Message) error {
	var keys [maxPriority + 1]string
	for priority := range keys {
		keys[priority] = p.broker.retryQueue(uint8(priority))
	}
	var body []byte
	for _, m := range messages {
		body = m.appendBody(body[:0])
		err := p.session.channel.PublishWithContext(ctx, p.broker.name, keys[m.Priority], false, false, amqp.Publishing{Priority: m.Priority, Body: body})
		if err != nil {
			return err
		}
	}
	return nil
}

// Ready counts the messages that no mailer holds, and makes again any queue
// that was deleted.
func (p *Publisher) Ready(ctx context.Context) (ready int, err error) {
	err = p.do(ctx, func(s *session) (err error) {
		ready, err = p.broker.declare(s.channel)
		return err
	})
	return ready, err
}

// Purge drops the messages that no mailer holds.
func (p *Publisher) Purge(ctx context.Context) error {
	return p.do(ctx, func(s *session) error {
		_, err := s.channel.QueuePurge(p.broker.name, false)
		return err
	})
}

// Close ends the connection.
func (p *Publisher) Close() {
	if p.session != nil {
		p.session.close()
		p.session = nil
	}
}

func (p *Publisher) do(ctx context.Context, call func(*session) error) error {
	err := p.connect(ctx)
	if err == nil {
		stop := p.session.cutWhenDone(ctx)
		err = call(p.session)
		stop()
	}
	if err == nil {
		p.fault.Store(nil)
		return nil
	}
	p.Close()
	p.fault.Store(new(err.Error()))
	return err
}

func (p *Publisher) connect(ctx context.Context) error {
	if p.session != nil && !p.session.channel.IsClosed() {
		return nil
	}
	p.Close()
	s, err := p.broker.open(ctx, p.purpose)
	if err != nil {
		return err
	}
	p.session, p.broker = s, s.broker
	alarms := s.conn.NotifyBlocked(make(chan amqp.Blocking, 1))
	go func() {
		for alarm := range alarms {
			if alarm.Active {
				p.fault.Store(new("RabbitMQ takes no messages: " + alarm.Reason))
			}
		}
	}()
	return nil
}
