package install

import (
	"context"
	"path/filepath"

	"postlane/internal/testenv/process"
)

// CheckersFolder holds the npm packages that check the JavaScript and the pages.
const CheckersFolder = "tools/lint"

// Checkers installs them at the versions in the lock file, in the checkout at root.
func Checkers(ctx context.Context, root string) error {
	npm, err := NPM.Get(ctx)
	if err != nil {
		return err
	}
	cmd := npm.Command(ctx, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	cmd.Dir = filepath.Join(root, CheckersFolder)
	lock, err := process.Lock(cmd.Dir) // Several packages' tests may ask at once.
	if err != nil {
		return err
	}
	defer lock.Close()
	_, err = process.Output(cmd)
	return err
}
