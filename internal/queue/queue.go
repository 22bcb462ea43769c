// Package queue is the only code that speaks to RabbitMQ.
//
//	NAME (fanout) -> NAME (priorities 0-3) -> reject -> NAME.dlx (direct)
//	     ^                                                    |
//	     +------ TTL ------ NAME.retry.bulk.30000ms <---------+
//	     +------ TTL ------ NAME.retry.urgent.5000ms <--------+
//
// A message's routing key names its retry queue, and dead-lettering keeps it.
// A queue's arguments cannot change, so the TTL is part of that name.
//
// Connections are never recovered in place: delivery tags restart on a new
// channel, and a late acknowledgement would hit the wrong message.
package queue

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"postlane/internal/platform/config"
)

const (
	maxPriority = 3
	firstUrgent = 2
)

// UrgentSpeedup is how many times sooner urgent mail is retried.
const UrgentSpeedup = 6

// Broker says where the queues are, and what they are called.
type Broker struct {
	cluster *cluster
	// name is firstName, or that of a spare set of queues; see cluster.go.
	firstName, name string
	firstDelay      time.Duration
}

// New does not connect.
func New(cfg config.Config) Broker {
	return Broker{cluster: &cluster{urls: cfg.AMQPNodes()}, firstName: cfg.Queue, name: cfg.Queue, firstDelay: cfg.RetryDelays[0]}
}

// RetryDelay is how long a rejected message of this priority stays in its retry queue.
func (b Broker) RetryDelay(priority uint8) time.Duration {
	delay := b.firstDelay
	if priority >= firstUrgent {
		delay /= UrgentSpeedup
	}
	return (delay + time.Millisecond - 1).Truncate(time.Millisecond)
}

func (b Broker) retryQueue(priority uint8) string {
	kind := "bulk"
	if priority >= firstUrgent {
		kind = "urgent"
	}
	return fmt.Sprintf("%s.retry.%s.%dms", b.name, kind, b.RetryDelay(priority).Milliseconds())
}

// declare makes whatever is missing, and returns how many messages are ready.
func (b Broker) declare(channel *amqp.Channel) (ready int, err error) {
	dlx := b.name + ".dlx"
	if err := channel.ExchangeDeclare(b.name, amqp.ExchangeFanout, true, false, false, false, nil); err != nil {
		return 0, b.explain(err)
	}
	if err := channel.ExchangeDeclare(dlx, amqp.ExchangeDirect, true, false, false, false, nil); err != nil {
		return 0, b.explain(err)
	}
	for _, priority := range []uint8{0, firstUrgent} {
		arguments := queueArguments(b.name)
		arguments[amqp.QueueMessageTTLArg] = b.RetryDelay(priority).Milliseconds()
		if _, err := declareBound(channel, b.retryQueue(priority), dlx, arguments); err != nil {
			return 0, b.explain(err)
		}
	}
	ready, err = declareBound(channel, b.name, b.name, queueArguments(dlx))
	return ready, b.explain(err)
}

// Only a classic queue has strict priorities, and a virtual host may default
// to quorum queues.
func queueArguments(deadLetterExchange string) amqp.Table {
	return amqp.Table{
		amqp.QueueTypeArg: amqp.QueueTypeClassic, "x-max-priority": int32(maxPriority),
		"x-dead-letter-exchange": deadLetterExchange,
	}
}

func declareBound(channel *amqp.Channel, name, exchange string, arguments amqp.Table) (ready int, err error) {
	declared, err := channel.QueueDeclare(name, true, false, false, false, arguments)
	if refusal, ok := errors.AsType[*amqp.Error](err); ok && refusal.Code == amqp.NotFound {
		return 0, fmt.Errorf("%w: %w", errNodeDown, err)
	}
	if err != nil {
		return 0, err
	}
	return declared.Messages, channel.QueueBind(name, name, exchange, false, nil)
}

func (b Broker) explain(err error) error {
	if refusal, ok := errors.AsType[*amqp.Error](err); ok && refusal.Code == amqp.PreconditionFailed {
		return fmt.Errorf("a queue or exchange named after %q exists with other settings: "+
			"set POSTLANE_QUEUE to another name, or delete it if it is Postlane's, which loses no mail: %w", b.name, err)
	}
	return err
}

// Message names a row of the ledger. Its body is the id and the time of
// publishing in microseconds, never a mail: bodies would make a bulk send a
// memory incident for the broker.
type Message struct {
	ID       int64
	Priority uint8
	QueuedAt time.Time // Zero if the body has only an id.
}

func (m Message) appendBody(body []byte) []byte {
	body = append(strconv.AppendInt(body, m.ID, 10), ' ')
	return strconv.AppendInt(body, m.QueuedAt.UnixMicro(), 10)
}

// parse gives the ID 0, which no row has, to a malformed message.
func parse(body []byte, priority uint8) Message {
	m := Message{Priority: min(priority, maxPriority)}
	idText, timeText, _ := bytes.Cut(body, []byte(" "))
	if id, err := strconv.ParseInt(string(idText), 10, 64); err == nil {
		m.ID = id
	}
	if micros, err := strconv.ParseInt(string(timeText), 10, 64); err == nil {
		m.QueuedAt = time.UnixMicro(micros)
	}
	return m
}
