package main

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/sending/dkim"
)

// sending is a campaign that has been sent.
type sending struct {
	answered  time.Duration // How long Send took.
	firstMail time.Duration // From before Send.
	perSecond float64
	memory    float64
	cpu       cpuTimes
}

// prepare imports the readers and writes the campaign.
func (b *bench) prepare(ctx context.Context, p product, content letter, count int) (campaign int64, err error) {
	list, err := p.importList(ctx, p.contacts(count))
	if err != nil {
		return 0, err
	}
	if campaign, err = p.createCampaign(ctx, list, content); err != nil {
		return 0, err
	}
	if err := execSQL(ctx, b.Postgres.URL, "CHECKPOINT"); err != nil {
		return 0, err
	}
	return campaign, p.restart(ctx)
}

// deliver sends a prepared campaign to its end, and checks every mail.
func (b *bench) deliver(ctx context.Context, p product, s *sink, campaign int64, content letter, count int) (result sending, err error) {
	before, err := b.cpuTimes(p)
	if err != nil {
		return result, err
	}
	start := time.Now()
	if err := p.send(ctx, campaign); err != nil {
		return result, err
	}
	result.answered = time.Since(start)
	b.profile(ctx, p, content.name)
	if err := s.await(ctx, count); err != nil {
		return result, err
	}
	after, err := b.cpuTimes(p)
	if err != nil {
		return result, err
	}
	if result.memory, err = peakMemory(p.pids()); err != nil {
		return result, err
	}
	times := s.readerTimes()
	result.firstMail, result.perSecond, result.cpu = times[0].Sub(start), perSecond(times), after.since(before)
	if err := pause(ctx, time.Second); err != nil { // For a duplicate to show.
		return result, err
	}
	return result, s.verify(count, content.check)
}

// race sends one campaign with each product.
func (b *bench) race(ctx context.Context, how setup, content letter, count int) (results []sending, err error) {
	err = b.eachProduct(ctx, how, func(p product, s *sink) error {
		campaign, err := b.prepare(ctx, p, content, count)
		if err != nil {
			return err
		}
		result, err := b.deliver(ctx, p, s, campaign, content, count)
		results = append(results, result)
		return err
	})
	return results, err
}

func each[T any](results []sending, pick func(sending) T) (picked []T) {
	for _, result := range results {
		picked = append(picked, pick(result))
	}
	return picked
}

func speed(s sending) float64 { return s.perSecond }

func (b *bench) bulk(ctx context.Context) error {
	results, err := b.race(ctx, setup{}, standardLetter, b.Recipients)
	if err != nil {
		return err
	}
	b.report.add(fmt.Sprintf("%d mails of 10 KB, loopback relay", b.Recipients), "mails/s", times(3), each(results, speed)...)
	memory := each(results, func(s sending) float64 { return s.memory })
	b.peerMemory = memory[1:]
	b.report.add("peak memory meanwhile", "MB", fraction(0.25), memory...)
	b.report.add("Send to the first mail", "ms", atMost(500), each(results, func(s sending) float64 { return milliseconds(s.firstMail) })...)
	b.addCPU("CPU a mail", b.Recipients, each(results, func(s sending) cpuTimes { return s.cpu })...)
	return nil
}

func (b *bench) letters(ctx context.Context) error {
	for _, content := range []letter{
		{name: "0.6 KB", size: 600, links: 1},
		{name: "100 KB", size: 100_000, links: 20},
		{name: "10 KB with a loop and conditions", size: 10_000, links: 5, withLogic: true},
	} {
		count := b.Recipients / max(2, content.size/20_000)
		results, err := b.race(ctx, setup{}, content, count)
		if err != nil {
			return err
		}
		b.report.add(fmt.Sprintf("%d mails of %s", count, content.name), "mails/s", target{}, each(results, speed)...)
	}
	return b.signed(ctx, b.Recipients/10)
}

// design sends a block design, and an HTML letter of its size with as many links.
func (b *bench) design(ctx context.Context) error {
	for _, content := range []letter{
		{name: "12 KB of HTML with 8 links", size: 12_000, links: 8},
		{name: "a block design of that size", size: 12_000, links: 8, asBlocks: true},
	} {
		err := b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
			campaign, err := b.prepare(ctx, p, content, b.Recipients/2)
			if err != nil {
				return err
			}
			result, err := b.deliver(ctx, p, s, campaign, content, b.Recipients/2)
			if err == nil {
				b.report.add(fmt.Sprintf("%d mails of %s", b.Recipients/2, content.name), "mails/s", target{}, result.perSecond)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) signed(ctx context.Context, count int) error {
	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		pool, err := db.Open(ctx, p.database)
		if err != nil {
			return err
		}
		defer pool.Close()
		key, err := dkim.Generate(ctx, pool, "example.com", "bench")
		if err == nil {
			err = dkim.StartSigning(ctx, pool, key)
		}
		if err != nil {
			return err
		}
		content := standardLetter
		content.name, content.signed = "DKIM", true
		campaign, err := b.prepare(ctx, p, content, count)
		if err != nil {
			return err
		}
		result, err := b.deliver(ctx, p, s, campaign, content, count)
		if err == nil {
			b.report.add(fmt.Sprintf("%d mails of 10 KB, signed with DKIM (RSA-2048)", count), "mails/s", target{}, result.perSecond)
		}
		return err
	})
}

func (b *bench) distant(ctx context.Context) error {
	results, err := b.race(ctx, setup{roundTrip: 10 * time.Millisecond, connections: 10}, standardLetter, 8000)
	if err == nil {
		b.report.add("relay 10 ms away with PIPELINING, 10 connections", "mails/s", times(4), each(results, speed)...)
	}
	return err
}

func (b *bench) limit(ctx context.Context) error {
	const count = 40_000
	return b.withPostlane(ctx, setup{}, []string{"POSTLANE_RATE=1000/s"}, func(p *postlane, s *sink) error {
		campaign, err := b.prepare(ctx, p, standardLetter, count)
		if err != nil {
			return err
		}
		result, err := b.deliver(ctx, p, s, campaign, standardLetter, count)
		if err == nil {
			b.report.add("at `1000/s`: the rate", "mails/s", atLeast(970), result.perSecond)
			b.report.add("at `1000/s`: the busiest second", "mails", atMost(1000), float64(busiest(s.allTimes(), time.Second)))
		}
		return err
	})
}

// million also times the resets that are asked for meanwhile.
func (b *bench) million(ctx context.Context) error {
	count := 10 * b.Recipients
	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		campaign, err := b.prepare(ctx, p, standardLetter, count)
		if err != nil {
			return err
		}
		var result sending
		resets, err := p.resetsDuring(ctx, s, 100*time.Millisecond, func() (err error) {
			result, err = b.deliver(ctx, p, s, campaign, standardLetter, count)
			return err
		})
		if err != nil {
			return err
		}
		b.report.add(fmt.Sprintf("%d mails of 10 KB", count), "mails/s", target{}, result.perSecond)
		b.report.add("peak memory meanwhile (listmonk's is that of its smaller campaign)", "MB", fraction(0.25), append([]float64{result.memory}, b.peerMemory...)...)
		b.report.add("Send to the first of them", "ms", atMost(500), milliseconds(result.firstMail))
		b.report.addLatency("a reset during their fan-out and sending, median", target{}, resets, 50)
		b.report.addLatency("a reset during their fan-out and sending, 99th percentile", atMost(50), resets, 99)
		return nil
	})
}

// story is the main job at default settings.
func (b *bench) story(ctx context.Context) error {
	return b.withPostlane(ctx, setup{connections: 3}, nil, func(p *postlane, s *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		campaign, err := b.prepare(ctx, p, standardLetter, 10_000)
		if err != nil {
			return err
		}
		start := time.Now()
		if err := p.send(ctx, campaign); err != nil {
			return err
		}
		b.report.add("at `200/min`: Send to 10000 readers answers in", "ms", atMost(1000), milliseconds(time.Since(start)))
		resets, err := p.resetsDuring(ctx, s, 2200*time.Millisecond, func() error { return pause(ctx, b.StoryTime) })
		if err != nil {
			return err
		}
		p.stop()
		b.report.addLatency("a reset meanwhile, median", atMost(50), resets, 50)
		b.report.addLatency("a reset meanwhile, 99th percentile", atMost(20), resets, 99)
		b.report.addLatency("a reset meanwhile, slowest", atMost(250), resets, 100)
		b.report.add("the busiest 60 s at the relay", "mails", atMost(200), float64(busiest(s.allTimes(), time.Minute)))
		b.report.add("the rate, resets included", "mails/min", atLeast(195), 60*perSecond(s.allTimes()))
		return s.verify(s.count(), standardLetter.check)
	})
}
