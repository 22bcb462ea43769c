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
	npm, err := install.NPM.Get(ctx)
	if err != nil {
		return err
	}
	for _, args := range [][]string{{"ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"}, {"run", "lint"}} {
		cmd := npm.Command(ctx, args...)
		cmd.Dir = "tools/lint"
		if err := inForeground(cmd); err != nil {
			return err
		}
	}
	return nil
}
