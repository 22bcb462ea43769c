package dispatch

import (
	"testing"
	"time"

	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
	"postlane/internal/testenv"
	scripted "postlane/internal/testenv/relay"
	"postlane/internal/testenv/servers"
)

// Postfix refuses a recipient, a sender and a whole client alike: at RCPT, with 554 5.7.1.
func TestControlAgainstPostfix(t *testing.T) {
	start := func(t *testing.T, settings string) (*play, servers.Postfix) {
		t.Parallel()
		server := servers.StartPostfix(t, settings)
		cfg := testenv.Config(t, "POSTLANE_SMTP_URL="+server.URL)
		relay := smtp.NewRelay(cfg.Relays[0].Server, cfg, nil)
		relay.Roots = scripted.Certificate().Roots()
		return &play{conn: relay.Conn(t.Context()), health: newHealth(defaultSender, cfg.RetryDelays), now: noon}, server
	}

	t.Run("a refused recipient", func(t *testing.T) {
		p, server := start(t, "")
		bad, good := p.add(quota.Bulk, defaultSender, "bad.example", 30), p.add(quota.Bulk, defaultSender, "example.org", 5)
		p.run(35 * slotTime)
		if count(bad, delivery.OutcomeFailed) != 30 || count(good, delivery.OutcomeSent) != 5 || len(server.Queued(t)) != 5 {
			t.Errorf("%d failed and %d were sent", count(bad, delivery.OutcomeFailed), count(good, delivery.OutcomeSent))
		}
	})

	t.Run("a refused sender", func(t *testing.T) {
		p, server := start(t, "")
		p.add(quota.Bulk, "stranger@example.com", "example.org", 5)
		p.run(time.Minute)
		if !p.paused || count(p.mails, delivery.OutcomeFailed) > 0 || p.health.relay.isOpen() || len(server.Queued(t)) > 0 {
			t.Errorf("paused: %v; the first mail is %+v", p.paused, p.mails[0].result)
		}
	})

	t.Run("a refused client", func(t *testing.T) {
		p, _ := start(t, "smtpd_client_restrictions = reject\n")
		p.add(quota.Bulk, "shop@example.com", "example.org", 5)
		p.run(time.Minute)
		if p.paused || count(p.mails, delivery.OutcomeFailed) > 0 || !p.health.relay.isOpen() {
			t.Errorf("paused: %v; the first mail is %+v", p.paused, p.mails[0].result)
		}
	})
}
