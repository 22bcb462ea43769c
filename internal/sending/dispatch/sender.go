package dispatch

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
)

const (
	// A reset waits this long for each step if a spare relay is ready to take it.
	hurriedStep = 700 * time.Millisecond
	// Someone waits for a reset, so a second copy is better than ten minutes.
	resetBodyWait = 90 * time.Second
	// controlStep is short because the mail before it may have waited out a timeout.
	controlStep = 5 * time.Second
)

// sender offers rendered mail to its relay, and decides what follows from the reply.
type sender struct {
	db       db.Querier
	from     string // POSTLANE_FROM, as an envelope has it.
	broker   queue.Broker
	routes   *[quota.Classes]route
	recorder *recorder
	log      *slog.Logger
}

// send runs on the connection's goroutine. The end of ctx has cut the connection.
func (s sender) send(ctx context.Context, c *connection, j *job) {
	relay, route := j.relay, &s.routes[j.class]
	if j.class == quota.Reset {
		j.wire.Timeouts = smtp.Timeouts{Body: resetBodyWait}
		if j.mail.TriedAt.IsZero() && route.hasUsable(relay) {
			j.wire.Timeouts.Step = hurriedStep
		}
	}
	a := attempt{job: j, startedAt: time.Now()}
	a.reply = c.Send(j.wire, func() *smtp.Envelope { return relay.pool.follow(c) })
	now := time.Now()
	relay.pool.answered(c, now)

	var d decision
	switch hurried := j.wire.Timeouts.Step != 0; {
	case a.reply.Status == smtp.Accepted:
		d = relay.health.accepted(a)
	case a.reply.Status == smtp.Interrupted && ctx.Err() != nil:
		d.Result = requeued()
	case !a.reply.Stage.InTransaction() && !hurried && relay.pool.isCrowded(j, now):
		s.log.WarnContext(ctx, "the relay takes no further connection", "relay", relay.name, "reply", a.reply.Words())
		return
	default:
		a.hasSpare = route.hasUsable(relay)
		d = s.decide(ctx, c, a)
	}
	d.Reply, d.Relay, d.RelayID = a.reply.Words(), relay.name, a.reply.RelayID
	j.slot.Settle(useOf(a.reply, d.Outcome), now)
	s.conclude(ctx, a, d)
}

func (s sender) decide(ctx context.Context, c *connection, a attempt) decision {
	a.ownFrom = !strings.EqualFold(a.draft.From, s.from)
	d := a.relay.health.refused(a, func(control smtp.Envelope) smtp.Result {
		return c.Offer(control, smtp.Timeouts{Step: controlStep})
	}, time.Now())
	if d.relayFault || d.pauseStream {
		s.log.WarnContext(ctx, "the relay takes no mail of this kind",
			"relay", a.relay.name, "kind", a.mail.Kind, "campaign", a.mail.StreamID, "reply", a.reply.Words())
		s.recorder.requeue(a.relay.pool.recall(0, 0, time.Now()))
	}
	// The retry queue has one fixed delay. A shorter wait is left to the outbox.
	retries := d.Outcome == delivery.OutcomeDeferred || d.Outcome == delivery.OutcomeUnanswered
	if delay := s.broker.RetryDelay(a.message.Priority); retries && d.Wait > delay-time.Millisecond {
		d.Route, d.RetryDelay = delivery.ByRetryQueue, delay
	}
	return d
}

// useOf says what a reply costs of the quota. A refusal that is tried again
// spends no long window, or greylisting and probes would use up the day's.
func useOf(reply smtp.Result, outcome delivery.Outcome) quota.Use {
	switch {
	case reply.Status == smtp.Unanswered:
		return quota.MaybeSent
	case reply.Status == smtp.Accepted, reply.Stage == smtp.StageBody && outcome == delivery.OutcomeFailed:
		return quota.Spent
	case reply.Stage.InTransaction():
		return quota.Refused
	}
	return quota.Unused
}

func (s sender) conclude(ctx context.Context, a attempt, d decision) {
	if d.pauseStream {
		s.recorder.pause(delivery.Refusal{StreamID: a.mail.StreamID, Words: d.Reply})
	}
	if d.Reason != delivery.NoMailbox {
		s.recorder.finish(a.job, d.Result)
		return
	}
	// The bounce comes before the result, so that a crash cannot lose it. An import
	// can make it wait, so neither the connection nor the recorder does it.
	go func() {
		for err := s.bounce(ctx, a); err != nil && ctx.Err() == nil; err = s.bounce(ctx, a) {
			s.log.WarnContext(ctx, "cannot record a dead mailbox yet", "mail", a.mail.ID, "error", err)
			sleep(ctx, time.Second, nil)
		}
		s.recorder.finish(a.job, d.Result)
	}()
}

// bounce counts a missing mailbox as a hard bounce. Only the codes that can mean
// nothing else also suppress the address.
func (s sender) bounce(ctx context.Context, a attempt) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	to, _ := email.Parse(a.mail.To) // Rendering has read it before.
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		_, err := bounce.Add(ctx, tx, bounce.Record{
			MailID: a.mail.ID, CampaignID: a.mail.StreamID, SentAt: a.startedAt,
			Kind: bounce.Hard, Harmless: true, Source: bounce.Relay, AddressKey: to.Key(), Reason: a.reply.Words(),
		})
		if err == nil && smtp.MeansNoMailbox(a.reply.Enhanced) {
			_, err = suppression.Add(ctx, tx, suppression.Bounced, a.reply.Words(), to)
		}
		return err
	})
}
