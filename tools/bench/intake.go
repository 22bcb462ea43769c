package main

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"postlane/internal/testenv/relay"
)

const apiClients = 64

// messages times the transactional API, while the mail is being sent.
func (b *bench) messages(ctx context.Context) error {
	count := b.Recipients / 2
	var accepted, delivered []float64
	var used []cpuTimes
	err := b.eachProduct(ctx, setup{}, func(p product, s *sink) error {
		if _, err := p.importList(ctx, p.contacts(count)); err != nil {
			return err
		}
		before, err := b.cpuTimes(p)
		if err != nil {
			return err
		}
		b.profile(ctx, p, "messages")
		answered, err := postEach(ctx, count, p.messageRequest)
		if accepted = append(accepted, answered); err != nil {
			return err
		}
		if err := s.await(ctx, count); err != nil {
			return err
		}
		delivered = append(delivered, perSecond(s.readerTimes()))
		after, err := b.cpuTimes(p)
		if used = append(used, after.since(before)); err != nil {
			return err
		}
		return s.verify(count, func(relay.Message) error { return nil })
	})
	if err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("%d transactional mails by API, %d clients: answered", count, apiClients), "requests/s", times(2), accepted...)
	b.report.add("the same, at the relay", "mails/s", target{}, delivered...)
	b.addCPU("CPU a transactional mail", count, used...)
	return nil
}

// postEach makes one request for each reader, and returns how many were answered a second.
func postEach(ctx context.Context, count int, requestFor func(context.Context, int) (*http.Request, error)) (float64, error) {
	var next atomic.Int64
	start := time.Now()
	clients, ctx := errgroup.WithContext(ctx)
	for range apiClients {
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

func (b *bench) imports(ctx context.Context) error {
	var speeds []float64
	err := b.eachProduct(ctx, setup{}, func(p product, _ *sink) error {
		rowsPerSecond, err := timeImport(ctx, p, b.Recipients)
		speeds = append(speeds, rowsPerSecond)
		return err
	})
	if err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("import of %d rows, with typed columns", b.Recipients), "rows/s", times(5), speeds...)
	return b.withPostlane(ctx, setup{}, []string{"POSTLANE_RATE=off"}, func(p *postlane, s *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		b.profile(ctx, p, "import")
		var rowsPerSecond float64
		resets, err := p.resetsDuring(ctx, s, 100*time.Millisecond, func() (err error) {
			rowsPerSecond, err = timeImport(ctx, p, 1_000_000)
			return err
		})
		if err != nil {
			return err
		}
		memory, err := peakMemory([]int{p.web.PID()})
		b.report.add("import of 1000000 rows", "rows/s", target{}, rowsPerSecond)
		b.report.add("peak memory of web meanwhile", "MB", atMost(256), memory)
		b.report.addLatency("a reset meanwhile, slowest", atMost(250), resets, 100)
		return err
	})
}

func timeImport(ctx context.Context, p product, count int) (rowsPerSecond float64, err error) {
	file := p.typedContacts(count)
	start := time.Now()
	_, err = p.importList(ctx, file)
	return float64(count) / time.Since(start).Seconds(), err
}
