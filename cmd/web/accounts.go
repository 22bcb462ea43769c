package main

import (
	"context"
	"fmt"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/public/signin"
	"postlane/internal/ui/profile"
	"postlane/internal/ui/team"
)

func (a *app) wireAccounts() {
	accounts := account.New(a.DB, a.Config)
	signin.Mount(a.site, a.DB, accounts, account.NewResets(a.Sending, a.Config, a.Log), a.Config.MailpitURL)
	profile.Mount(a.admin, a.DB, accounts)
	team.Mount(a.admin, a.DB, accounts)
	a.jobs = append(a.jobs, account.Purge(a.DB, a.Config.Rate))
	a.starts = append(a.starts, func(ctx context.Context) error { return a.provideFirstAdmin(ctx, accounts) })
}

// provideFirstAdmin creates the admin that the environment names, or else
// prints the link that creates one.
func (a *app) provideFirstAdmin(ctx context.Context, accounts *account.Accounts) error {
	needed, err := accounts.NeedsSetup(ctx)
	if err != nil || !needed {
		return err
	}
	if a.Config.AdminEmail == "" {
		path, err := accounts.NewSetupLink(ctx)
		if err == nil {
			fmt.Println("Open this link to create the first admin:", a.Links.URL(path))
		}
		return err
	}
	address, err := email.Parse(a.Config.AdminEmail)
	if err != nil {
		return err
	}
	switch _, err = accounts.CreateFirstAdmin(ctx, address, a.Config.AdminPassword, staff.Profile{}); {
	case problem.Is(err, problem.KindConflict): // Another process came first.
		return nil
	case problem.Is(err, problem.KindInvalid):
		return fmt.Errorf("POSTLANE_ADMIN_PASSWORD: %w", err)
	}
	return err
}
