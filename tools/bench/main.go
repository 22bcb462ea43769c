// Command bench measures Postlane, and listmonk beside it when LISTMONK_DIR
// names a folder with a built one. Both use one PostgreSQL and one SMTP sink.
// docs/performance.md describes the method. It needs Linux, for /proc.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/services"
)

type options struct {
	Scenarios   []string      `arg:"" optional:"" help:"Which to run: story, refusals, relays, control, bulk, letters, design, distant, limit, triggered, steps, waiting, events, messages, import, million, archive, upgrade, pages. All by default."`
	Recipients  int           `default:"100000" help:"The size of the bulk campaign and of the import."`
	Contacts    int           `default:"1000000" help:"The larger size at which pages are timed."`
	Tenfold     bool          `help:"Time pages with ten times the usual number of lists, fields, tags, segments, forms, templates, automations and campaigns."`
	Samples     int           `default:"20" help:"How often each page is timed."`
	StoryTime   time.Duration `default:"4m" help:"How long the campaign at default settings is watched."`
	Connections int           `default:"8" help:"Postlane's connections to the loopback relay."`
	Profiles    string        `type:"existingdir" help:"Write CPU profiles of Postlane's programs to this folder."`
	ListmonkDir string        `env:"LISTMONK_DIR" help:"A checkout of listmonk that holds its built program."`
}

// bench is what every scenario works with.
type bench struct {
	options
	services.Pair
	folder string
	bin    string
	report report
	// peerMemory is listmonk's peak in the bulk scenario, in MB, if that has run.
	peerMemory []float64
}

type scenario struct {
	name string
	run  func(context.Context) error
}

func (b *bench) scenarios() []scenario {
	return []scenario{
		{"story", b.story}, {"refusals", b.refusals}, {"relays", b.relays},
		{"control", b.control}, {"bulk", b.bulk}, {"letters", b.letters}, {"design", b.design}, {"distant", b.distant}, {"limit", b.limit},
		{"triggered", b.triggered}, {"steps", b.steps}, {"waiting", b.waiting}, {"events", b.events},
		{"messages", b.messages}, {"import", b.imports}, {"million", b.million}, {"archive", b.archive}, {"upgrade", b.upgrade}, {"pages", b.pages},
	}
}

func main() {
	var b bench
	kong.Parse(&b.options)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	stop()
	b.report.print(os.Stdout, b.ListmonkDir != "")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	chosen := b.scenarios()
	for _, name := range b.Scenarios {
		if !slices.ContainsFunc(chosen, func(s scenario) bool { return s.name == name }) {
			return fmt.Errorf("there is no scenario %q", name)
		}
	}
	if len(b.Scenarios) > 0 {
		chosen = slices.DeleteFunc(chosen, func(s scenario) bool { return !slices.Contains(b.Scenarios, s.name) })
	}
	if b.bin, err = programs.Build(ctx); err != nil {
		return err
	}
	if b.folder, err = services.TempFolder(); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	// Commits still wait for the disk.
	if b.Pair, err = services.Start(ctx, b.folder, "shared_buffers=2GB", "max_wal_size=8GB"); err != nil {
		return err
	}
	defer func() { _ = b.Stop() }()
	for _, s := range chosen {
		fmt.Fprintln(os.Stderr, "running", s.name)
		if err := s.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
