package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"postlane/internal/testenv/install"
	"postlane/internal/testenv/services"
)

type withCommand struct {
	Command []string `arg:"" passthrough:""`
}

// Run gives the command the variables by which tests find the services. Where
// both are set already, it leaves them and starts nothing.
func (w withCommand) Run(ctx context.Context) (err error) {
	chromium, err := install.Chromium.Get(ctx)
	if err != nil {
		return err
	}
	// Tests get these by themselves, but would not say what they install.
	for _, program := range []install.Program{install.PostgreSQL, install.RabbitMQ, install.Compose} {
		if _, err := program.Get(ctx); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, w.Command[0], w.Command[1:]...)
	cmd.Env = os.Environ()
	if os.Getenv("POSTLANE_TEST_CHROMIUM") == "" {
		cmd.Env = append(append(cmd.Env, chromium.Env...), "POSTLANE_TEST_CHROMIUM="+chromium.Path)
	}
	if os.Getenv("POSTLANE_TEST_DATABASE_URL") != "" && os.Getenv("POSTLANE_TEST_AMQP_URL") != "" {
		return inForeground(cmd)
	}

	folder, err := services.TempFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// Tests crash programs and servers but never the machine, so nothing needs
	// to reach the disk.
	pair, err := services.Start(ctx, folder, "max_connections=900", "shared_buffers=256MB", "fsync=off", "full_page_writes=off")
	if err != nil {
		return err
	}
	defer func() {
		pair.RabbitMQ.Kill()
		err = errors.Join(err, pair.Postgres.Crash())
	}()
	fmt.Fprintf(os.Stderr, "Started PostgreSQL %s and RabbitMQ %s\n", pair.Postgres.Version, pair.RabbitMQ.Version)
	cmd.Env = append(cmd.Env, "POSTLANE_TEST_DATABASE_URL="+pair.Postgres.URL, "POSTLANE_TEST_AMQP_URL="+pair.RabbitMQ.URL)
	return inForeground(cmd)
}

func inForeground(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd.Args[0], err)
	}
	return nil
}
