package queue

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	amqp "github.com/rabbitmq/amqp091-go"
)

// MaxBatch is the most messages that one Publish takes.
const MaxBatch = 1000

// Publisher has a connection of its own, which it opens when needed and drops
// after any error. Only Fault may be called from another goroutine.
type Publisher struct {
	broker  Broker
	purpose string
	fault   atomic.Pointer[string]

	session  *session
	confirms chan amqp.Confirmation
	returns  chan amqp.Return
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

// Publish returns once the broker has the messages in their queue. They are not
// persistent: a broker that restarts is filled again from the ledger.
func (p *Publisher) Publish(ctx context.Context, messages []Message) error {
	return p.do(ctx, func(s *session) error {
		if err := s.socket.inOneWrite(func() error { return p.write(ctx, messages) }); err != nil {
			return fmt.Errorf("publish to RabbitMQ: %w", err)
		}
		for range messages {
			if confirmation := <-p.confirms; !confirmation.Ack {
				return errors.New("RabbitMQ did not confirm a message")
			}
		}
		// An unroutable message is confirmed too, but returned first.
		if len(p.returns) > 0 {
			return errors.New("RabbitMQ had no queue for a message")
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
		err := p.session.channel.PublishWithContext(ctx, p.broker.name, keys[m.Priority], true, false,
			amqp.Publishing{Priority: m.Priority, Body: body})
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
	p.confirms = s.channel.NotifyPublish(make(chan amqp.Confirmation, MaxBatch))
	p.returns = s.channel.NotifyReturn(make(chan amqp.Return, MaxBatch))
	alarms := s.conn.NotifyBlocked(make(chan amqp.Blocking, 1))
	go func() {
		for alarm := range alarms {
			if alarm.Active {
				p.fault.Store(new("RabbitMQ takes no messages: " + alarm.Reason))
			}
		}
	}()
	defer s.cutWhenDone(ctx)()
	return s.channel.Confirm(false)
}
