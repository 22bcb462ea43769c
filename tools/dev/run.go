package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"postlane/internal/platform/config"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

type runCommand struct {
	Data string `type:"path" default:".postlane" help:"The folder that keeps the data."`
}

// Run starts everything and, on Ctrl-C, stops it in the opposite order.
func (r runCommand) Run(ctx context.Context) error {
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

	return withServices(ctx, r.Data, func(l local) error {
		settings := withDefaults(own, l.Postgres.URL, l.RabbitMQ.URL, l.mailpit.SMTPURL)
		if !slices.Contains(settings, "POSTLANE_SMTP_URL="+l.mailpit.SMTPURL) {
			l.inbox = "" // Mail goes to the user's relay.
		}
		installation := programs.Installation{Bin: l.bin, Logs: filepath.Join(r.Data, "logs"), Settings: append(settings, "POSTLANE_MAILPIT_URL="+l.inbox)}
		return runPrograms(ctx, installation, func(web *programs.Program) error {
			return r.greet(web, cfg.BaseURL.String(), l.inbox, installation.Logs)
		})
	})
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

func (r runCommand) greet(web *programs.Program, baseURL, inbox, logs string) error {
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
	fmt.Println("  Logs:            ", logs)
	fmt.Println("\nTo look at sample data first, with a design, an automation and a report, run `make sample` in another terminal.")
	return nil
}

var setupLink = regexp.MustCompile(`https?://[^\s"]+/setup[^\s"]*`)
