package queue

import (
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/testenv"
)

func testBroker(t *testing.T) Broker {
	t.Helper()
	url, name := testenv.AMQP(t)
	return New(testenv.Config(t, "POSTLANE_AMQP_URL="+url, "POSTLANE_QUEUE="+name, "POSTLANE_RETRY_DELAYS=60ms"))
}

func publish(t *testing.T, b Broker, messages ...Message) *Publisher {
	t.Helper()
	publisher := b.Publisher("test")
	t.Cleanup(publisher.Close)
	testenv.Must(t, publisher.Publish(t.Context(), messages))
	return publisher
}

// consume returns the consumer, and a function that waits for its next message.
func consume(t *testing.T, b Broker, prefetch int) (*Consumer, func() Delivery) {
	t.Helper()
	consumer, err := b.Consume(t.Context(), prefetch)
	testenv.Must(t, err)
	t.Cleanup(consumer.Close)
	deliveries := make(chan Delivery, 100)
	go func() { _ = consumer.Run(t.Context(), nil, func(d Delivery) { deliveries <- d }) }()
	return consumer, func() Delivery {
		t.Helper()
		testenv.Eventually(t, "a message comes", func() bool { return len(deliveries) > 0 })
		return <-deliveries
	}
}

func TestPriorityOvertakesAndSurvivesTheDeadLetterExchange(t *testing.T) {
	b, reset := testBroker(t), Message{ID: 3, Priority: 3, QueuedAt: time.UnixMicro(1234567)}
	publish(t, b, Message{ID: 1}, reset)
	_, next := consume(t, b, 1)
	first := next()
	Settle([]Settlement{{first, DeadLetter}})
	var again []Message
	for range 2 {
		d := next()
		again = append(again, d.Message)
		Settle([]Settlement{{d, Ack}})
	}
	if first.Message != reset || !slices.Contains(again, reset) {
		t.Errorf("first came %v, and then %v", first.Message, again)
	}
}

func TestOneAcknowledgementNeverCoversAHeldMessage(t *testing.T) {
	b := testBroker(t)
	publisher := publish(t, b, Message{ID: 1}, Message{ID: 2}, Message{ID: 3}, Message{ID: 4}, Message{ID: 5})
	consumer, next := consume(t, b, 5)
	held := []Delivery{next(), next(), next(), next(), next()}
	Settle([]Settlement{{held[4], Ack}, {held[1], Ack}})
	Settle([]Settlement{{held[3], Ack}, {held[0], Ack}})
	consumer.Close()
	testenv.Eventually(t, "one message is back", func() bool {
		ready, err := publisher.Ready(t.Context())
		return err == nil && ready == 1
	})
	if _, next = consume(t, b, 5); next().ID != 3 {
		t.Error("another message came back")
	}
}

func TestDeletedQueueFailsThePublishAndIsMadeAgain(t *testing.T) {
	b := testBroker(t)
	publisher := publish(t, b)
	_, err := publisher.session.channel.QueueDelete(b.name, false, false, false)
	testenv.Must(t, err)
	if publisher.Publish(t.Context(), []Message{{ID: 1}}) == nil || publisher.Fault() == "" {
		t.Fatal("a message with no queue counted as published")
	}
	if err := publisher.Publish(t.Context(), []Message{{ID: 1}}); err != nil || publisher.Fault() != "" {
		t.Errorf("the second try gave %v", err)
	}
}

func TestForeignQueueIsExplained(t *testing.T) {
	b := testBroker(t)
	foreign := testBroker(t)
	_, err := publish(t, b).session.channel.QueueDeclare(foreign.name, true, false, false, false, nil)
	testenv.Must(t, err)
	if _, err := foreign.Consume(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "POSTLANE_QUEUE") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("12 34"), uint8(3))
	f.Add([]byte(`{"id":1}`), uint8(200))
	f.Fuzz(func(t *testing.T, body []byte, priority uint8) {
		m := parse(body, priority)
		if again := parse(m.appendBody(nil), m.Priority); m.Priority > maxPriority || again.ID != m.ID || !again.QueuedAt.Equal(m.QueuedAt) {
			t.Errorf("%q gave %v, which reads back as %v", body, m, again)
		}
	})
}
