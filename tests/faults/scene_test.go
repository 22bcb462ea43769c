// Package faults breaks the real programs and services in the middle of a
// campaign, and checks the promises of docs/guarantees.md at the relay.
package faults

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

const (
	// A scene's campaign takes ten seconds at its rate.
	readers   = 200
	sceneRate = "20/s"

	// outage is how long a fault lasts when its length does not matter.
	outage = 5 * time.Second
	// pastLease outlasts the lease that a mailer has on the mail it sends.
	pastLease = 20 * time.Second
	// recovery is the promised time from a fault's end until mail moves again.
	recovery = time.Minute
	// patience bounds waits about which nothing is promised.
	patience = 3 * time.Minute

	// crashRepeats is the most mails that one crash may repeat.
	crashRepeats = 3
)

// The tests mostly wait, so far more of them fit than there are cores. Those
// that keep a machine busy take a seat; the few long, idle ones start at once.
// More seats gain nothing: on full cores, every Postlane lives and polls for longer.
var seats = make(chan struct{}, 7)

func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "100"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func takeSeat(t *testing.T) {
	t.Parallel()
	seats <- struct{}{}
	t.Cleanup(func() { <-seats })
}

// scene is a Postlane with a campaign under way, and an application that keeps
// handing over transactional mail.
type scene struct {
	*programs.Stack
	t        *testing.T
	list     int64
	size     int
	campaign int64
	app      *application
}

// prepare sets up a scene without starting it. Its prefetch is the default
// one of 200/min, at a rate that a test can wait for. Retries are quick, so a
// fault that wrongly spends attempts soon fails some mail.
func prepare(t *testing.T, settings ...string) *scene {
	t.Helper()
	usual := []string{"POSTLANE_RATE=" + sceneRate, "POSTLANE_PREFETCH=3", "POSTLANE_RETRY_DELAYS=600ms,1s,1s"}
	return &scene{Stack: programs.Prepare(t, append(usual, settings...)...), t: t, size: readers}
}

// midCampaign starts a scene and returns once mail of both kinds flows.
func midCampaign(t *testing.T, settings ...string) *scene {
	t.Helper()
	s := prepare(t, settings...)
	s.play()
	return s
}

func (s *scene) play() {
	s.t.Helper()
	s.Start()
	s.send()
	s.awaitMovement(patience)
}

func (s *scene) send() {
	s.t.Helper()
	if s.list == 0 {
		s.list = s.List(s.size)
	}
	s.app = startApplication(s.t, s.API)
	s.campaign = s.Send(s.list, "News", "Bonjour, {{ last_name }} {{ first_name }}")
}

func (s *scene) set(name, value string) { s.Settings = append(s.Settings, name+"="+value) }

func (s *scene) must(err error) {
	s.t.Helper()
	testenv.Must(s.t, err)
}

// within waits for a condition, and says where the campaign stood if it gives up.
func (s *scene) within(limit time.Duration, what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
			campaign, err := s.API.Campaign(ctx, s.campaign)
			cancel()
			s.t.Fatalf("waited %s until %s; the relay has %d mails, %d of them newsletters; the campaign is %+v (%v)",
				limit, what, s.Relay.Count(), s.newsletters(), campaign, err)
		}
	}
}

func (s *scene) newsletters() int { return len(newslettersIn(s.Relay.Mails())) }

func newslettersIn(mails []relay.Mail) []relay.Mail {
	return slices.DeleteFunc(slices.Clone(mails), func(mail relay.Mail) bool { return !isNewsletter(mail) })
}

func isNewsletter(mail relay.Mail) bool { return readerNumber(mail.To) >= 0 }

// readerNumber undoes programs.Reader, and gives -1 for any other address.
func readerNumber(address string) int {
	number := -1
	_, _ = fmt.Sscanf(address, "reader%d@example.com", &number)
	return number
}

// awaitMovement waits until a transactional mail reaches the relay, and a
// newsletter too unless all have gone.
func (s *scene) awaitMovement(limit time.Duration) {
	s.t.Helper()
	before := s.Relay.Count()
	s.within(limit, "mail moves", func() bool {
		fresh := s.Relay.Mails()[before:]
		newsletters := len(newslettersIn(fresh))
		return newsletters < len(fresh) && (newsletters > 0 || s.newsletters() >= s.size)
	})
}

// recovers is called when a fault has ended. It checks that mail moves again
// in the promised time, and then that everything arrives.
func (s *scene) recovers(repeats int) {
	s.t.Helper()
	ended := time.Now()
	s.awaitMovement(recovery)
	moved := time.Since(ended)
	repeated := s.completes(repeats)
	s.t.Logf("mail moved after %.1f s and all had arrived after %.1f s, with %d repeated", moved.Seconds(), time.Since(ended).Seconds(), repeated)
}

// completes checks that every mail ends as sent and is at the relay, and that
// no more than repeats of them came again. It returns how many did.
func (s *scene) completes(repeats int) int {
	s.t.Helper()
	s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
	return s.arrived(append(s.settleMessages(), s.readers()...), repeats)
}

// readers returns the addresses of the campaign's list.
func (s *scene) readers() []string {
	addresses := make([]string, s.size)
	for number := range addresses {
		addresses[number] = programs.Reader(number)
	}
	return addresses
}

// finishes waits for a campaign's end, at which its counts must be right at once.
func (s *scene) finishes(id int64, want programs.Counts) {
	s.t.Helper()
	var campaign programs.Campaign
	s.within(patience, "the campaign finishes", func() bool {
		campaign, _ = s.API.Campaign(s.t.Context(), id) // A dead connection may still fail a call.
		return campaign.Status == "finished"
	})
	if campaign.Counts != want {
		s.t.Errorf("the campaign finished with %+v, want %+v", campaign.Counts, want)
	}
}

// settleMessages stops the application, waits until its mail counts as sent,
// and returns the recipients.
func (s *scene) settleMessages() (recipients []string) {
	s.t.Helper()
	for id, to := range s.app.stop() {
		var message programs.Message
		s.within(patience, "the mail to "+to+" is final", func() bool {
			message, _ = s.API.Message(s.t.Context(), id)
			return slices.Contains([]string{"sent", "failed", "skipped"}, message.Status)
		})
		if message.Status != "sent" {
			s.t.Errorf("the mail to %s ended as %+v", to, message)
		}
		recipients = append(recipients, to)
	}
	return recipients
}

// arrived checks that the relay has a mail for each recipient, that repeats are
// few and keep their Message-ID, and that the quota held. It returns their number.
func (s *scene) arrived(recipients []string, repeats int) (repeated int) {
	s.t.Helper()
	copies := map[string][]relay.Mail{}
	for _, mail := range s.Relay.Mails() {
		copies[mail.To] = append(copies[mail.To], mail)
	}
	var lost []string
	for _, to := range recipients {
		if len(copies[to]) == 0 {
			lost = append(lost, to)
			continue
		}
		for _, again := range copies[to][1:] {
			repeated++
			if first, second := s.messageID(copies[to][0]), s.messageID(again); first == "" || first != second {
				s.t.Errorf("%s got the Message-IDs %q and %q", to, first, second)
			}
		}
	}
	if len(lost) > 0 {
		s.t.Errorf("%d mails never reached the relay, among them %v", len(lost), lost[:min(10, len(lost))])
	}
	if repeated > repeats {
		s.t.Errorf("%d mails were repeated, want at most %d", repeated, repeats)
	}
	s.quotaHeld()
	return repeated
}

func (s *scene) messageID(mail relay.Mail) string {
	header := mail.Parse(s.t).Header
	return header.Get("Message-Id")
}

// quotaHeld checks every span of every window against the relay's own clock.
func (s *scene) quotaHeld() {
	s.t.Helper()
	cfg, err := config.Load(s.Settings, os.ReadFile)
	s.must(err)
	mails := s.Relay.Mails()
	for _, window := range cfg.Rate {
		for last := window.Limit; last < len(mails); last++ {
			if span := mails[last].At.Sub(mails[last-window.Limit].At); span < window.Per {
				s.t.Errorf("the relay got %d mails in %s, and the quota is %d in %s", window.Limit+1, span, window.Limit, window.Per)
				break
			}
		}
	}
}
