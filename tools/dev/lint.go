package main

import (
	"context"

	"postlane/internal/testenv/install"
)

type lintCommand struct{}

func (lintCommand) Run(ctx context.Context) error {
	linter, err := install.Linter.Get(ctx)
	if err != nil {
		return err
	}
	return inForeground(linter.Command(ctx, "run", "./..."))
}

type lintJSCommand struct{}

// Run installs the checkers at the versions in the lock file, and runs them.
func (lintJSCommand) Run(ctx context.Context) error {
	if err := install.Checkers(ctx, "."); err != nil {
		return err
	}
	npm, err := install.NPM.Get(ctx)
	if err != nil {
		return err
	}
	cmd := npm.Command(ctx, "run", "lint")
	cmd.Dir = install.CheckersFolder
	return inForeground(cmd)
}
