//go:build soak

package faults

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

var (
	soakLength = flag.Duration("soak", 10*time.Minute, "how long faults keep coming")
	soakSeed   = flag.Uint64("seed", rand.Uint64(), "chooses the faults and their lengths")
)

// blow is a fault that lasts until its end is called.
type blow struct {
	name    string
	repeats int // the most mails that it may repeat
	begin   func() (end func())
}

// TestSoak deals random faults, one or two at a time, to two mailers.
func TestSoak(t *testing.T) {
	t.Logf("-seed=%d", *soakSeed)
	random := rand.New(rand.NewPCG(*soakSeed, 0))
	s := prepare(t, "POSTLANE_RETRY_DELAYS=1s,2s,4s,8s,16s")
	s.size = int(soakLength.Seconds()) * 10 // Half of the rate: faults take the rest.
	s.withLogin()
	groups := s.blows()

	repeats := 0
	for start := time.Now(); time.Since(start) < *soakLength; {
		var ends []func()
		for _, group := range random.Perm(len(groups))[:1+random.IntN(2)] {
			b := groups[group][random.IntN(len(groups[group]))]
			t.Logf("%4.0f s, %d newsletters: %s", time.Since(start).Seconds(), s.newsletters(), b.name)
			ends = append(ends, b.begin())
			repeats += b.repeats
		}
		time.Sleep(time.Duration(random.Int64N(int64(pastLease))))
		for _, end := range ends {
			end()
		}
		s.awaitMovement(recovery)
		time.Sleep(time.Duration(random.Int64N(int64(outage))))
	}
	s.within(*soakLength+patience, "all newsletters have arrived", func() bool { return s.newsletters() >= s.size })
	s.recovers(repeats)
}

// blows starts the scene on services of its own, and returns the faults in
// groups. Two of one group cannot happen together.
func (s *scene) blows() [][]blow {
	ctx := s.t.Context()
	database, broker := s.ownDatabase(), s.ownBroker()
	s.must(database.Start(ctx))
	s.must(broker.Start(ctx))
	toDatabase, toBroker := s.plug("POSTLANE_DATABASE_URL", database.URL), s.plug("POSTLANE_AMQP_URL", broker.URL)
	s.play()

	const bothMailers = 2 * crashRepeats
	program := func(name string, p *programs.Program, repeats int) []blow {
		restart := func() { s.must(p.Launch(ctx)) }
		return []blow{
			{name + " killed", repeats, func() func() { p.Kill(); return restart }},
			// With another fault it may be unable to record, and then exits with an error.
			{name + " stopped", repeats, func() func() { _ = p.Term(); return restart }},
		}
	}
	link := func(name string, c *cable, others ...blow) []blow {
		return append(others,
			blow{name + " cut", bothMailers, func() func() { c.cut(); return c.mend }},
			blow{name + " frozen", bothMailers, c.freeze},
			blow{name + " silent for good", bothMailers, func() func() { c.forget(); return func() {} }})
	}
	atRelay := func(name string, faults relay.Faults) blow {
		return blow{"relay " + name, bothMailers, func() func() {
			s.Relay.Set(faults)
			s.Relay.Disconnect()
			return func() { s.Relay.Set(relay.Faults{}) }
		}}
	}
	startBroker := func() { s.must(broker.Start(ctx)) }
	return [][]blow{
		program("web", s.Web, 0),
		program("mailer 1", s.Mailer, crashRepeats),
		program("mailer 2", s.Launch("mailer"), crashRepeats),
		link("database", toDatabase, blow{"database crashed", bothMailers, func() func() {
			s.must(database.Crash())
			return func() { s.must(database.Start(ctx)) }
		}}),
		link("broker", toBroker,
			blow{"broker killed", 0, func() func() { broker.Kill(); return startBroker }},
			blow{"broker wiped", 0, func() func() { s.must(broker.Wipe()); return startBroker }}),
		{
			atRelay("down", relay.Faults{Down: true}),
			atRelay("refuses the login", relay.Faults{RefuseLogin: true}),
			atRelay("reports its quota", relay.Faults{QuotaSpent: true}),
			atRelay("hangs at RCPT", relay.Faults{HangAt: relay.AtRcpt}),
			atRelay("hangs after the body", relay.Faults{HangAt: relay.AtBody}),
			atRelay("limits its connections", relay.Faults{MailsPerConnection: 2}),
		},
	}
}
