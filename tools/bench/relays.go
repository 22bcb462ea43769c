package main

import (
	"context"
	"strings"
	"time"

	"postlane/internal/testenv/relay"
)

// refusals is the main job while two readers in five are refused or deferred.
func (b *bench) refusals(ctx context.Context) error {
	return b.withPostlane(ctx, setup{}, []string{"POSTLANE_SMTP_CONNECTIONS="}, func(p *postlane, s *sink) error {
		replies := map[string]string{
			"@refusing.example": "550 5.4.1 Recipient address rejected: Access denied", "@deferring.example": "451 4.7.650 Rate limited",
		}
		s.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
			if step != relay.AtRcpt {
				return ""
			}
			return replies[mail.To[strings.LastIndexByte(mail.To, '@'):]]
		}})
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		campaign, err := b.prepare(ctx, p, standardLetter, 10_000)
		if err == nil {
			err = execSQL(ctx, p.database, `
				UPDATE contacts SET email = moved.email, email_key = moved.email
				FROM (SELECT id, 'other' || id || (ARRAY['@refusing.example', '@deferring.example'])[id % 5 + 1] AS email FROM contacts) moved
				WHERE contacts.id = moved.id AND moved.email IS NOT NULL AND contacts.email NOT LIKE 'member%'`)
		}
		if err == nil {
			err = p.send(ctx, campaign)
		}
		if err != nil {
			return err
		}
		resets, err := p.resetsDuring(ctx, s, 1100*time.Millisecond, func() error { return pause(ctx, b.StoryTime/2) })
		if err != nil {
			return err
		}
		p.stop()
		b.report.addLatency("a reset at `200/min` while 40% of the list is refused or deferred, median", target{}, resets, 50)
		b.report.addLatency("a reset meanwhile, 99th percentile", atMost(20), resets, 99)
		return s.verify(s.count(), standardLetter.check)
	})
}

// relays times a slow relay, and the change to a spare.
func (b *bench) relays(ctx context.Context) error {
	const count, slow = 800, 200 * time.Millisecond
	slowBody := relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		if step == relay.AtBody {
			time.Sleep(slow)
		}
		return ""
	}}
	for _, c := range []struct {
		name   string
		how    setup
		faults relay.Faults
	}{{"answers each body in 200 ms", setup{}, slowBody}, {"is 200 ms away", setup{roundTrip: slow}, relay.Faults{}}} {
		err := b.withPostlane(ctx, c.how, []string{"POSTLANE_RATE=50/s", "POSTLANE_SMTP_CONNECTIONS="}, func(p *postlane, s *sink) error {
			s.Set(c.faults)
			campaign, err := b.prepare(ctx, p, standardLetter, count)
			if err != nil {
				return err
			}
			result, err := b.deliver(ctx, p, s, campaign, standardLetter, count)
			if err == nil {
				b.report.add("at `50/s`, a relay that "+c.name, "mails/s", atLeast(39), result.perSecond)
				b.report.add("its busiest second", "mails", atMost(50), float64(busiest(s.allTimes(), time.Second)))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := b.failover(ctx, "is down", relay.Faults{Down: true}); err != nil {
		return err
	}
	return b.failover(ctx, "hangs", relay.Faults{HangAt: relay.AtMail})
}

func (b *bench) failover(ctx context.Context, name string, fault relay.Faults) error {
	spare, err := newSink(0)
	if err != nil {
		return err
	}
	defer spare.Close()
	return b.withPostlane(ctx, setup{}, []string{"POSTLANE_SMTP_CONNECTIONS=", "POSTLANE_SMTP_URL_2=" + spare.URL()}, func(p *postlane, first *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		campaign, err := b.prepare(ctx, p, standardLetter, 1000)
		if err == nil {
			err = p.send(ctx, campaign)
		}
		if err == nil {
			err = first.await(ctx, 3)
		}
		if err != nil {
			return err
		}
		first.Set(fault)
		resets, err := p.resetsDuring(ctx, spare, 300*time.Millisecond, func() error { return pause(ctx, 4*time.Second) })
		if err == nil {
			b.report.addLatency("a reset by the spare once the first relay "+name+", slowest", atMost(1000), resets, 100)
		}
		first.Set(relay.Faults{})
		return err
	})
}
