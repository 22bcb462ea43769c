package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/platform/email"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/startup"
)

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`

	Serve  serveCommand `cmd:"" default:"1" help:"Migrate the database and serve. This is the default."`
	APIKey struct {
		Create createKeyCommand `cmd:"" help:"Print a new API key that has every scope."`
	} `cmd:"" name:"apikey" help:"Manage API keys."`
	Admin struct {
		Recover recoverCommand `cmd:"" help:"Switch off a member's two-step sign-in, and print a link that sets their password."`
	} `cmd:"" help:"Manage the team."`
}

func runCommand() error {
	return kong.Parse(&commandLine{}, kong.Vars{"version": ops.Version()},
		kong.Description("Postlane's pages and API. Settings come from POSTLANE_* variables.")).Run()
}

type serveCommand struct{}

func (serveCommand) Run() error { return startup.Run(serve) }

type createKeyCommand struct {
	Name string `arg:"" help:"The application that will use it."`
}

func (c createKeyCommand) Run() error {
	return printResult(func(ctx context.Context, program *startup.Program) (string, error) {
		key := staff.NewKey{Name: c.Name, Scopes: staff.Scopes(), Priority: staff.DefaultPriority}
		return staff.CreateKey(ctx, program.DB, staff.Operator(), key)
	})
}

type recoverCommand struct {
	Email     string `arg:"" help:"The member's address."`
	MakeAdmin bool   `help:"Also make the address an admin, even if it is not on the team."`
}

func (c recoverCommand) Run() error {
	address, err := email.Parse(c.Email)
	if err != nil {
		return err
	}
	return printResult(func(ctx context.Context, program *startup.Program) (string, error) {
		path, err := account.Recover(ctx, program.DB, address, c.MakeAdmin, time.Now())
		return program.Links.URL(path), err
	})
}

// printResult runs a command on the database. Standard output gets its result
// and nothing else, so that a script can capture it.
func printResult(command func(context.Context, *startup.Program) (string, error)) error {
	return startup.Run(func(ctx context.Context, program *startup.Program) error {
		// Unlike the server, a command does not wait for the database for ever.
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		if err := program.Connect(ctx); err != nil {
			return fmt.Errorf("open the database: %w", err)
		}
		result, err := command(ctx, program)
		if err == nil {
			_, err = fmt.Fprintln(os.Stdout, result)
		}
		return err
	})
}
