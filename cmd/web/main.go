// Command web serves Postlane's pages and API, and publishes mail to the queue.
package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"
	_ "time/tzdata" // Schedules name time zones, and the container image has none.

	"postlane/internal/audience/confirmation"
	"postlane/internal/bounce/intake"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/page"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/scratch"
	"postlane/internal/platform/startup"
	"postlane/internal/sending/status"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

func main() {
	memory.Collector{Floor: 16 << 20, Limit: 200 << 20}.Apply()
	if err := runCommand(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// app is the web app with its routes and background work. Building it starts nothing.
type app struct {
	*startup.Program
	site   *page.Site
	admin  *ui.Admin
	budget *memory.Budget

	// Several areas share these.
	library       *content.Library
	newsletters   *newsletter.Composer
	confirmations *confirmation.Sender
	inbox         *intake.Inbox
	monitor       *status.Monitor

	jobs []ops.Job
	// starts run once, in order, before the app says that it is ready.
	starts []func(context.Context) error
}

func newApp(p *startup.Program) (*app, error) {
	site, err := page.New(p.Config, p.DB, p.Log)
	if err != nil {
		return nil, err
	}
	a := &app{
		Program:       p,
		site:          site,
		budget:        memory.NewBudget(),
		admin:         ui.New(site, p.DB, p.Config.MailpitURL),
		library:       content.NewLibrary(p.Links),
		newsletters:   newsletter.NewComposer(p.DB, p.Config, p.Links, p.Signer),
		confirmations: confirmation.NewSender(p.DB, p.Config.Rate),
		inbox:         intake.New(p.DB, p.Signer),
		monitor:       status.NewMonitor(p.DB, p.Config),
	}
	a.wireAccounts()
	a.wireAudience()
	a.wireDesign()
	a.wireCampaigns()
	a.wireAutomations()
	if err := a.wireApplications(); err != nil {
		return nil, err
	}
	a.wireDeliverability()
	a.wireSending()
	return a, nil
}

func serve(ctx context.Context, program *startup.Program) error {
	cfg := program.Config
	// The port opens before the database is there, so that the health URLs answer.
	// Health passes all other requests to the site once it is open.
	mux := http.NewServeMux()
	mux.Handle("/", program.Health)
	program.Health.Routes(mux, cfg.BaseURL.EscapedPath())
	if cfg.BaseURL.Path != "" {
		program.Health.Routes(mux, "") // For probes that do not pass through the proxy.
	}
	if err := program.Serve(ctx, "POSTLANE_LISTEN", cfg.Listen, mux); err != nil {
		return err
	}
	if err := program.ServeMetrics(ctx); err != nil {
		return err
	}
	if err := program.Connect(ctx); err != nil {
		return err
	}
	a, err := newApp(program)
	if err != nil {
		return err
	}
	a.jobs = append(a.jobs, scratch.Job())
	for _, start := range a.starts {
		if err := start(ctx); err != nil {
			return err
		}
	}
	for i, job := range a.jobs {
		a.jobs[i].Step = func(ctx context.Context, now time.Time) (bool, error) {
			ctx = a.budget.Begin(ctx, time.Hour) // The job's own timeout ends the wait.
			defer memory.Release(ctx)
			return job.Step(ctx, now)
		}
	}
	program.StartJobs(ctx, a.jobs...)
	program.Health.Open(ops.Up{Ready: program.DatabaseFault, Sending: a.monitor.SendingFault, Site: a.budget.Handler(a.site)})
	program.Log.InfoContext(ctx, "web is up", "listen", cfg.Listen, "base_url", cfg.BaseURL.String(), "version", ops.Version())
	return nil
}
