// Command mailer takes Postlane's mail from the queue and gives it to the relay.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	_ "time/tzdata" // Templates name time zones, and the container image has none.

	"github.com/alecthomas/kong"

	"postlane/internal/access/account"
	"postlane/internal/audience/confirmation"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/startup"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/dispatch"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/status"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
)

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`
}

func main() {
	memory.Collector{Floor: 16 << 20}.Apply()
	kong.Parse(&commandLine{}, kong.Vars{"version": ops.Version()},
		kong.Description("Postlane's sender. Settings come from POSTLANE_* variables."))
	if err := startup.Run(serve); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(ctx context.Context, p *startup.Program) error {
	sentry, err := ops.NewSentry(p.Config.SentryDSN)
	if err != nil {
		return err
	}
	defer sentry.Flush()
	if err := p.ServeMetrics(ctx); err != nil {
		return err
	}
	if err := p.Connect(ctx); err != nil {
		return err
	}
	self := presence.Self(presence.Mailer)
	mailer := dispatch.New(dispatch.Parts{
		ID: self.ID, Config: p.Config, DB: p.DB, Sending: p.Sending, Signer: p.Signer, Composers: composers(p),
		Doorbell: p.Listener.On(delivery.DoorbellTopic), Log: p.Log, Metrics: p.Metrics, Sentry: sentry,
	})
	if err := mailer.Prepare(ctx); err != nil {
		return err
	}
	if err := p.StartHeartbeat(ctx, self, mailer.Report); err != nil {
		return err
	}
	p.StartJobs(ctx)
	monitor := status.NewMonitor(p.DB, p.Config)
	p.Metrics.Watch(monitor.Gauges)
	p.Health.Open(ops.Up{Sending: monitor.SendingFault, Ready: func(ctx context.Context) string {
		return cmp.Or(p.DatabaseFault(ctx), mailer.BrokerFault())
	}})
	for _, relay := range p.Config.Relays {
		p.Log.InfoContext(ctx, "mailer is up", "relay", relay.Name, "rate", relay.Rate.String(), "version", ops.Version())
	}
	mailer.Run(ctx)
	return nil
}

func composers(p *startup.Program) map[delivery.Kind]delivery.Composer {
	library := content.NewLibrary(p.Links)
	newsletters := newsletter.NewComposer(p.Sending, p.Config, p.Links, p.Signer)
	accounts := account.NewComposer(p.Sending, p.Config, p.Links, library)
	return map[delivery.Kind]delivery.Composer{
		delivery.Newsletter:   newsletters,
		delivery.Automated:    newsletters,
		delivery.Message:      transactional.NewComposer(p.Sending, p.Config.From, library, tracking.NewLinks(p.Links, p.Signer)),
		delivery.Reset:        accounts,
		delivery.Invitation:   accounts,
		delivery.Confirmation: confirmation.NewComposer(p.Sending, p.Config, p.Links, library),
	}
}
