// Dev does what the Makefile's targets need: it installs the outside programs,
// and runs Postlane or a command on private services. docs/development.md has
// the details.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Run    runCommand    `cmd:"" help:"Run Postlane on a private PostgreSQL, RabbitMQ and Mailpit."`
	Sample sampleCommand `cmd:"" help:"Show a sample shop in a throwaway Postlane."`
	With   withCommand   `cmd:"" help:"Run a command, such as go test, with throwaway services."`
	Lint   lintCommand   `cmd:"" help:"Run golangci-lint."`
	LintJS lintJSCommand `cmd:"" name:"lint-js" help:"Lint and type-check the JavaScript."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := kong.Parse(&commands{}, kong.BindTo(ctx, (*context.Context)(nil))).Run()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
