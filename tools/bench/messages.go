package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"postlane/internal/testenv/relay"
)

const (
	apiClients   = 64
	batchClients = 2
	batchSize    = 1000
)

// message is the body of POST /messages.
type message struct {
	To      string `json:"to"`
	Subject string `json:"subject"`
	HTML    string `json:"html"`
	SendAt  string `json:"send_at,omitempty"`
}

func receiptFor(reader int) message {
	subject, html := receipt(readerMark(reader))
	return message{To: readerAddress(reader), Subject: subject, HTML: html}
}

func tomorrow() string { return time.Now().AddDate(0, 0, 1).UTC().Format(time.RFC3339) }

// intake is what handing in a receipt for each reader came to, for each product.
type intake struct {
	accepted, delivered []float64 // A second.
	used                []cpuTimes
}

// messages times the transactional API, while the mail is being sent.
func (b *bench) messages(ctx context.Context) error {
	count := b.Recipients / 2 / batchSize * batchSize
	var single, batched, beside intake
	err := b.eachProduct(ctx, setup{}, func(p product, s *sink) error {
		b.profile(ctx, p, "messages")
		return b.measure(ctx, p, s, count, &single, func() (float64, error) { return postEach(ctx, apiClients, count, p.messageRequest) })
	})
	if err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("%d transactional mails by API, %d clients: answered", count, apiClients), "requests/s", times(2), single.accepted...)
	b.report.add("the same, at the relay", "mails/s", target{}, single.delivered...)
	b.addCPU("CPU a transactional mail", count, single.used...)

	err = b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		b.profile(ctx, p, "batches")
		return b.measure(ctx, p, s, count, &batched, func() (float64, error) { return p.postBatches(ctx, count, "") })
	})
	if err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("the same in batches of %d, %d clients: answered", batchSize, batchClients), "messages/s", times(5), append(batched.accepted, single.accepted[1:]...)...)
	b.report.add("the same, at the relay", "mails/s", target{}, append(batched.delivered, single.delivered[1:]...)...)

	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		if err := b.addScheduled(ctx, p, s); err != nil {
			return err
		}
		err := b.measure(ctx, p, s, count, &beside, func() (float64, error) { return postEach(ctx, apiClients, count, p.messageRequest) })
		// Two runs differ by a tenth anyway.
		b.report.add("single messages beside them: answered", "requests/s", atLeast(math.Round(0.9*single.accepted[0])), beside.accepted...)
		return err
	})
}

// measure times post, and checks that every reader then gets their mail.
func (b *bench) measure(ctx context.Context, p product, s *sink, count int, into *intake, post func() (float64, error)) error {
	if _, err := p.importList(ctx, p.contacts(count)); err != nil {
		return err
	}
	before, err := b.cpuTimes(p)
	if err != nil {
		return err
	}
	answered, err := post()
	if into.accepted = append(into.accepted, answered); err != nil {
		return err
	}
	if err := s.await(ctx, count); err != nil {
		return err
	}
	into.delivered = append(into.delivered, perSecond(s.readerTimes()))
	after, err := b.cpuTimes(p)
	if into.used = append(into.used, after.since(before)); err != nil {
		return err
	}
	return s.verify(count, func(relay.Message) error { return nil })
}

// addScheduled reports what messages for tomorrow cost an installation at rest, and a reset.
func (b *bench) addScheduled(ctx context.Context, p *postlane, s *sink) error {
	without, err := b.idleLoad(ctx, p)
	if err != nil {
		return err
	}
	if _, err := p.postBatches(ctx, b.Recipients, tomorrow()); err != nil {
		return err
	}
	with, err := b.idleLoad(ctx, p)
	if err != nil {
		return err
	}
	b.report.add("Postlane and PostgreSQL at rest", "% of a core", target{}, without)
	b.report.add(fmt.Sprintf("the same with %d messages scheduled", b.Recipients), "% of a core", atMost(math.Ceil(without+1)), with)
	if err := p.addMembers(ctx); err != nil {
		return err
	}
	resets, err := p.resetsDuring(ctx, s, 100*time.Millisecond, func() error { return pause(ctx, 10*time.Second) })
	b.report.addLatency("a reset beside them, 99th percentile", atMost(20), resets, 99)
	return err
}

// postBatches hands in a receipt for each reader, and returns how many were answered a second.
func (p *postlane) postBatches(ctx context.Context, count int, sendAt string) (float64, error) {
	batches, err := postEach(ctx, batchClients, count/batchSize, func(ctx context.Context, batch int) (*http.Request, error) {
		messages := make([]message, batchSize)
		for i := range messages {
			messages[i] = receiptFor(batch*batchSize + i)
			messages[i].SendAt = sendAt
		}
		return jsonRequest(ctx, http.MethodPost, p.URL+"/api/v1/messages/batch", "Bearer "+p.Key, map[string][]message{"messages": messages})
	})
	return batches * batchSize, err
}

// postEach makes one request for each reader, and returns how many were answered a second.
func postEach(ctx context.Context, clientCount, count int, requestFor func(context.Context, int) (*http.Request, error)) (float64, error) {
	var next atomic.Int64
	start := time.Now()
	clients, ctx := errgroup.WithContext(ctx)
	for range clientCount {
		clients.Go(func() error {
			for reader := int(next.Add(1)) - 1; reader < count; reader = int(next.Add(1)) - 1 {
				request, err := requestFor(ctx, reader)
				if err == nil {
					_, err = exchange(request)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := clients.Wait()
	return float64(count) / time.Since(start).Seconds(), err
}
