package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"postlane/internal/platform/config"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/services"
)

type runCommand struct {
	Data string `type:"path" default:".postlane" help:"The folder that keeps the data."`
}

// Run starts everything and, on Ctrl-C, stops it in the opposite order.
func (r runCommand) Run(ctx context.Context) error {
	err := r.serve(ctx)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil // Interrupted while starting.
	}
	return err
}

func (r runCommand) serve(ctx context.Context) (err error) {
	// The user's own variables are checked before the slow part.
	own := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasSuffix(setting, "=") })
	cfg, err := config.Load(withDefaults(own, "postgres://unused", "amqp://unused", "smtp://127.0.0.1:1025"), os.ReadFile)
	if err != nil {
		return err
	}
	if err := process.Free(cfg.Listen); err != nil {
		return fmt.Errorf("%w\nIs Postlane running already? For another port, set POSTLANE_LISTEN and POSTLANE_BASE_URL", err)
	}
	if err := os.MkdirAll(r.Data, 0o755); err != nil {
		return err
	}
	lock, err := process.TryLock(r.Data)
	if err != nil {
		return fmt.Errorf("another make run is using this data: %w", err)
	}
	defer lock.Close()

	fmt.Println("Building web and mailer")
	bin, err := programs.Build(ctx)
	if err != nil {
		return err
	}
	fmt.Println("Starting PostgreSQL, RabbitMQ and Mailpit")
	pair, err := services.Start(ctx, r.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pair.Stop()) }()
	mailpit, err := services.StartMailpit(ctx, filepath.Join(r.Data, "mailpit"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mailpit.Stop()) }()
	inbox, err := inboxURL(ctx, mailpit)
	if err != nil {
		return err
	}

	settings := withDefaults(own, pair.Postgres.URL, pair.RabbitMQ.URL, mailpit.SMTPURL)
	if !slices.Contains(settings, "POSTLANE_SMTP_URL="+mailpit.SMTPURL) {
		inbox = "" // Mail goes to the user's relay.
	}
	installation := programs.Installation{Bin: bin, Logs: filepath.Join(r.Data, "logs"), Settings: append(settings, "POSTLANE_MAILPIT_URL="+inbox)}
	return r.runPrograms(ctx, installation, cfg.BaseURL.String(), inbox)
}

// withDefaults adds the required variables that the user has not set.
func withDefaults(own []string, database, broker, relay string) []string {
	settings := slices.Clone(own)
	for name, value := range map[string]string{
		"POSTLANE_DATABASE_URL": database,
		"POSTLANE_AMQP_URL":     broker,
		"POSTLANE_SMTP_URL":     relay,
		"POSTLANE_FROM":         "Postlane <news@example.com>",
	} {
		if os.Getenv(name) == "" && os.Getenv(name+"_FILE") == "" {
			settings = append(settings, name+"="+value)
		}
	}
	return settings
}

func (r runCommand) runPrograms(ctx context.Context, installation programs.Installation, baseURL, inbox string) (err error) {
	if err := errors.Join(os.RemoveAll(installation.Logs), os.Mkdir(installation.Logs, 0o700)); err != nil {
		return err
	}
	var running []*programs.Program
	defer func() {
		fmt.Println("\nStopping")
		for _, program := range running {
			if program.Running() {
				err = errors.Join(err, program.Term())
			}
		}
	}()
	for _, name := range []string{"web", "mailer"} {
		program, err := installation.Program(name)
		if err != nil {
			return err
		}
		if err := program.Launch(ctx); err != nil {
			return err
		}
		running = append(running, program)
		if err := program.Ready(ctx); err != nil {
			return err
		}
	}
	web, mailer := running[0], running[1]

	samples := filepath.Join(r.Data, "sample-contacts.csv")
	if err := os.WriteFile(samples, programs.SampleContacts(10_000), 0o644); err != nil {
		return err
	}
	fmt.Print("\nPostlane is running. Ctrl-C stops it.\n\n")
	if link := setupLink.FindString(web.Output()); link != "" {
		fmt.Println("  Set it up:       ", link)
	} else {
		fmt.Println("  Sign in:         ", baseURL+"/admin")
	}
	if inbox != "" {
		fmt.Println("  Read the mail:   ", inbox)
		fmt.Println("  Sample contacts: ", samples, "(10,000, to import into a list)")
	}
	fmt.Println("  Logs:            ", installation.Logs)

	select {
	case <-ctx.Done():
		return nil
	case <-web.Ended():
		return web.Explain(errEnded)
	case <-mailer.Ended():
		return mailer.Explain(errEnded)
	}
}

var (
	setupLink = regexp.MustCompile(`https?://[^\s"]+/setup[^\s"]*`)
	errEnded  = errors.New("ended by itself")
)
