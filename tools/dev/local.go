package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/services"
)

// local is what a Postlane on this machine runs on.
type local struct {
	services.Pair
	mailpit *services.Mailpit
	inbox   string // where a person reads the caught mail
	bin     string
}

// withServices builds the programs, and runs the services for as long as work does.
func withServices(ctx context.Context, data string, work func(local) error) (err error) {
	defer func() {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = nil // Interrupted while starting.
		}
	}()
	var l local
	fmt.Println("Building web and mailer")
	if l.bin, err = programs.Build(ctx); err != nil {
		return err
	}
	fmt.Println("Starting PostgreSQL, RabbitMQ and Mailpit")
	if l.Pair, err = services.Start(ctx, data); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Stop()) }()
	if l.mailpit, err = services.StartMailpit(ctx, filepath.Join(data, "mailpit")); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.mailpit.Stop()) }()
	if l.inbox, err = inboxURL(ctx, l.mailpit); err != nil {
		return err
	}
	return work(l)
}

// runPrograms starts web and mailer, calls started, and stops them on Ctrl-C.
func runPrograms(ctx context.Context, installation programs.Installation, started func(web *programs.Program) error) (err error) {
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
	if err := started(web); err != nil {
		return err
	}

	select {
	case <-ctx.Done():
		return nil
	case <-web.Ended():
		return web.Explain(errEnded)
	case <-mailer.Ended():
		return mailer.Explain(errEnded)
	}
}

var errEnded = errors.New("ended by itself")
