package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/sample"
	"postlane/internal/testenv/services"
)

type sampleCommand struct{}

// Run shows the sample shop in a Postlane of its own, and deletes that on Ctrl-C.
// It takes none of the user's variables, so it can reach no relay but its Mailpit
// and no data but its own.
func (sampleCommand) Run(ctx context.Context) error {
	const admin = "admin@example.org"
	password := rand.Text()
	data, err := services.TempFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	// Not localhost, whose session cookie belongs to make run.
	address := "http://" + process.Loopback(port)

	return withServices(ctx, data, func(l local) error {
		installation := programs.Installation{Bin: l.bin, Logs: filepath.Join(data, "logs"), Settings: []string{
			"POSTLANE_DATABASE_URL=" + l.Postgres.URL, "POSTLANE_AMQP_URL=" + l.RabbitMQ.URL,
			"POSTLANE_SMTP_URL=" + l.mailpit.SMTPURL, "POSTLANE_MAILPIT_URL=" + l.inbox, "POSTLANE_RATE=100/s",
			"POSTLANE_FROM=news@example.org", "POSTLANE_LISTEN=" + process.Loopback(port), "POSTLANE_BASE_URL=" + address,
			"POSTLANE_ADMIN_EMAIL=" + admin, "POSTLANE_ADMIN_PASSWORD=" + password,
		}}
		return runPrograms(ctx, installation, func(*programs.Program) error {
			fmt.Println("Filling the sample shop")
			key, err := installation.CreateKey(ctx, "Sample data")
			if err != nil {
				return err
			}
			shop := sample.Shop{API: programs.API{URL: address, Key: key}, People: 300, Mail: l.mailpit.Latest}
			if err := shop.Fill(ctx); err != nil {
				return err
			}
			fmt.Print("\nThe sample shop is running. Its people are made up, and its mail is caught. Ctrl-C deletes it.\n\n")
			fmt.Println("  Sign in:       ", address+"/admin", "as", admin, "with the password", password)
			fmt.Printf("  A design:       %s/admin/campaigns/%d/edit\n", address, sample.Design)
			fmt.Printf("  An automation:  %s/admin/automations/%d\n", address, sample.Automation)
			fmt.Printf("  A report:       %s/admin/campaigns/%d\n", address, sample.Report)
			fmt.Println("  Read the mail: ", l.inbox)
			return nil
		})
	})
}
