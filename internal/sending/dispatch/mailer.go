// Package dispatch is the mailer's loop. A mail passes through these stages:
//
//	prefetched  holds what the broker has delivered, by priority
//	feeder      takes a slot of a relay's quota, then claims and composes the mail
//	renderer    writes and signs it
//	pool        gives it one of the relay's connections
//	sender      offers it, and asks the relay's health whose fault a refusal is
//	recorder    writes the result, and only then settles the message
//
// There is one path for every speed. Each stage takes what has gathered, so a
// lone mail never waits, and many are handled in batches.
package dispatch

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/token"
	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/dkim"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
)

const (
	// databaseTimeout ends a call on a frozen connection while its leases hold.
	databaseTimeout = 8 * time.Second
	// stopGrace is how long a stop waits for the mail on the wire.
	stopGrace = 25 * time.Second
	tick      = 100 * time.Millisecond
	// connecting keeps a mailer that has just started from being ready.
	connecting = "not yet connected to RabbitMQ"
)

// Parts is what a Mailer works with.
type Parts struct {
	ID        int64 // Of this process.
	Config    config.Config
	DB        *pgxpool.Pool
	Sending   *pgxpool.Pool // From db.OpenForSending.
	Signer    *token.Signer
	Composers map[delivery.Kind]delivery.Composer
	Doorbell  <-chan struct{}
	Log       *slog.Logger
	Metrics   *ops.Metrics
	Sentry    ops.Sentry
}

// Mailer sends the queue's mail. It connects the stages, and starts and stops them.
type Mailer struct {
	parts       Parts
	broker      queue.Broker
	brokerFault atomic.Pointer[string]
	relays      []*relay
	routes      [quota.Classes]route
	feeders     [quota.Classes]signal
	messages    *prefetched
	flow        *flow
	recorder    *recorder
}

// New returns a Mailer that has not started.
func New(parts Parts) *Mailer {
	cfg := parts.Config
	m := &Mailer{parts: parts, broker: queue.New(cfg), messages: &prefetched{}, flow: newFlow(cfg)}
	m.brokerFault.Store(new(connecting))
	m.recorder = &recorder{
		mailerID: parts.ID, db: parts.Sending, messages: m.messages, flow: m.flow, log: parts.Log, metrics: parts.Metrics,
		sentry: parts.Sentry, wake: newSignal(), madeRoom: m.wakeFeeders, claimed: map[*job]bool{},
	}
	for class := range m.routes {
		m.routes[class].class, m.feeders[class] = quota.Class(class), newSignal()
	}
	tokens := db.Secrets{DB: parts.DB}
	for _, account := range cfg.Relays {
		meter := quota.NewMeter(parts.Sending, account, parts.ID)
		r := newRelay(account.Name, smtp.NewRelay(account.Server, cfg, tokens), account, meter, cfg)
		m.relays = append(m.relays, r)
		m.routes[quota.Reset].add(r)
		m.routes[quota.Urgent].add(r)
		if account.Bulk != account.Server {
			r = newRelay(account.BulkName(), smtp.NewRelay(account.Bulk, cfg, tokens), account, meter, cfg)
			m.relays = append(m.relays, r)
		}
		m.routes[quota.Bulk].add(r)
	}
	return m
}

// Prepare readies the quotas and the metrics. Call it before Run.
func (m *Mailer) Prepare(ctx context.Context) error {
	for i, account := range m.parts.Config.Relays {
		names := []string{account.Name, account.BulkName()}
		for kind := range m.parts.Composers {
			for _, state := range []delivery.State{delivery.Retrying, delivery.Sent, delivery.Failed} {
				m.parts.Metrics.ExpectResult(string(kind), names[0], string(state))
				m.parts.Metrics.ExpectResult(string(kind), names[1], string(state))
			}
			m.parts.Metrics.ExpectResult(string(kind), "", string(delivery.Skipped))
		}
		if i == 0 {
			names = append(names, "")
		}
		if err := quota.Prepare(ctx, m.parts.DB, account, delivery.SentBy(m.parts.DB, names...)); err != nil {
			return err
		}
	}
	m.parts.Metrics.ExpectWait(int(delivery.PriorityTransactional))
	m.parts.Metrics.ExpectWait(int(delivery.PriorityReset))
	return nil
}

// Run sends until ctx ends. It then finishes and records what is on the wire,
// so that a graceful stop repeats no mail.
func (m *Mailer) Run(ctx context.Context) {
	parts := m.parts
	finishing, finished := context.WithCancel(context.WithoutCancel(ctx))
	connections, cutConnections := context.WithCancel(finishing)
	defer cutConnections()
	s := sender{db: parts.DB, from: parts.Config.From.Address.Wire(), broker: m.broker, routes: &m.routes, recorder: m.recorder, log: parts.Log}
	for _, r := range m.relays {
		r.pool.ctx, r.pool.send = connections, func(c *connection, j *job) { s.send(connections, c, j) }
	}
	var support sync.WaitGroup
	support.Go(func() { m.consume(ctx, finishing) })
	support.Go(func() { m.recorder.run(finishing) })
	support.Go(func() { m.tend(finishing) })
	for _, job := range []ops.Job{
		{Name: "leases", Every: delivery.Lease / 5, Timeout: databaseTimeout, Step: m.recorder.renewLeases},
		{Name: "quota", Every: 2 * tick, Timeout: databaseTimeout, Step: m.reportQuotas},
	} {
		support.Go(func() { job.Run(finishing, parts.Log) })
	}

	m.feed(ctx)

	defer time.AfterFunc(stopGrace, cutConnections).Stop()
	m.drain()
	last, cancel := context.WithTimeout(finishing, 2*time.Second)
	defer cancel()
	if _, err := m.reportQuotas(last, time.Now()); err != nil {
		parts.Log.WarnContext(last, "the quota keeps this mailer's last slots a little longer", "error", err)
	}
	finished()
	support.Wait()
}

// feed runs the feeders and the renderers until ctx ends.
func (m *Mailer) feed(ctx context.Context) {
	parts, signer := m.parts, dkim.NewSigner(m.parts.DB)
	var stages sync.WaitGroup
	var lower []*route
	for class := range m.routes {
		composed := make(chan *job, maxClaim)
		f := &feeder{
			mailerID: parts.ID, db: parts.Sending, signer: parts.Signer, dkim: signer, composers: parts.Composers,
			onlyTo: parts.Config.OnlyTo, broker: m.broker, log: parts.Log,
			route: &m.routes[class], lower: lower, messages: m.messages, flow: m.flow, recorder: m.recorder,
			wake: m.feeders[class], wakeAll: m.wakeFeeders, composed: composed,
		}
		lower = append(lower, f.route)
		stages.Go(func() {
			defer close(composed)
			f.run(ctx)
		})
		for range runtime.GOMAXPROCS(0) {
			stages.Go(func() { renderer{signer, parts.Config.BounceAddress.Address, m.recorder}.run(ctx, composed) })
		}
	}
	stages.Wait()
}

// drain gives back the mail that has not started, and waits for the rest to be
// answered and then, for a while, to be recorded.
func (m *Mailer) drain() {
	for deadline := time.Now().Add(databaseTimeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		for _, r := range m.relays {
			m.recorder.requeue(r.pool.recall(0, 0, time.Now()))
		}
		if unfinished, all := m.recorder.pending(); all == 0 {
			break
		} else if unfinished > 0 {
			deadline = time.Now().Add(databaseTimeout)
		}
	}
	var goodbyes sync.WaitGroup
	for _, r := range m.relays {
		for _, c := range r.pool.takeIdle(0, time.Now()) {
			goodbyes.Go(c.Close)
		}
	}
	goodbyes.Wait()
}

// Report describes the mailer for its heartbeat.
func (m *Mailer) Report() presence.Report {
	report := presence.Report{Prefetch: m.flow.prefetch()}
	if fault := m.BrokerFault(); fault != connecting { // Admins would see a banner at each start.
		report.BrokerFault = fault
	}
	report.Newest, report.Oldest = m.messages.span()
	for _, r := range m.relays {
		relay := presence.Relay{Name: r.name, Connections: r.pool.server.Connected()}
		relay.Fault, relay.Since = r.health.fault(time.Now())
		report.Relays = append(report.Relays, relay)
	}
	return report
}

// BrokerFault says why no messages can arrive, or "" if they can.
func (m *Mailer) BrokerFault() string { return *m.brokerFault.Load() }

// consume keeps a connection to the broker. It stops receiving with ctx, but
// stays connected for the last acknowledgements until finishing ends.
func (m *Mailer) consume(ctx, finishing context.Context) {
	for ctx.Err() == nil {
		consumer, err := m.broker.Consume(ctx, m.flow.prefetch())
		if err == nil {
			m.brokerFault.Store(new(""))
			if err = consumer.Run(ctx, m.flow.prefetches, m.receive); err == nil {
				<-finishing.Done()
			}
			m.messages.dropAll()
			consumer.Close()
		}
		if ctx.Err() == nil {
			m.brokerFault.Store(new(err.Error()))
			m.parts.Log.WarnContext(ctx, "no messages from RabbitMQ", "error", err)
			sleep(ctx, time.Second, nil)
		}
	}
}

func (m *Mailer) receive(message queue.Delivery) {
	if now := time.Now(); m.messages.add(message, now) {
		m.messages.answerDoorbell(now)
	}
	m.feeders[classOf(message)].raise()
}

func (m *Mailer) wakeFeeders() {
	for _, feeder := range m.feeders {
		feeder.raise()
	}
}
