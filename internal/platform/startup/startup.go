// Package startup is what both programs do before their own work: check the
// configuration, answer the health URLs, wait for the database and migrate it.
package startup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/signal"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/token"
)

// Program is what a running program has.
type Program struct {
	Config  config.Config
	Log     *slog.Logger
	Health  *ops.Health
	Metrics *ops.Metrics

	// These are set by Connect.
	DB       *pgxpool.Pool // For pages, the API and background jobs.
	Sending  *pgxpool.Pool // For the path of a mail; see db.OpenForSending.
	Listener *db.Listener
	Signer   *token.Signer
	Links    link.Builder

	tasks *errgroup.Group
}

// Run reads the environment and calls start, which begins the program's tasks.
// It returns when they have ended, after SIGINT, SIGTERM or the first failure.
func Run(start func(context.Context, *Program) error) error {
	cfg, err := config.Load(os.Environ(), os.ReadFile)
	if err != nil {
		return err
	}
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(signalled, stop) // A second signal ends the program at once.
	tasks, ctx := errgroup.WithContext(signalled)
	p := &Program{
		Config: cfg, Health: &ops.Health{}, Metrics: ops.NewMetrics(), tasks: tasks,
		Log: slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: cfg.LogLevel})),
	}
	if len(cfg.Unknown) > 0 {
		p.Log.Warn("these variables are not Postlane's, and have no effect", "names", cfg.Unknown)
	}
	tasks.Go(func() error {
		if err := start(ctx, p); signalled.Err() == nil {
			return err
		}
		return nil // A start that a signal has interrupted is no failure.
	})
	return tasks.Wait()
}

// Connect waits for the database, migrates it and loads the instance's secret.
func (p *Program) Connect(ctx context.Context) (err error) {
	locale.Load()
	if p.DB, err = db.Open(ctx, p.Config.DatabaseURL); err != nil {
		return err
	}
	if p.Sending, err = db.OpenForSending(ctx, p.Config.DatabaseURL); err != nil {
		return err
	}
	if err := db.Await(ctx, p.DB, p.Log); err != nil {
		return err
	}
	if err := db.Migrate(ctx, p.DB); err != nil {
		return err
	}
	key, err := db.Secret(ctx, p.DB, "links")
	if err != nil {
		return err
	}
	p.Signer = token.NewSigner(key)
	p.Links = link.New(p.Config.BaseURL, p.Signer)
	p.Listener = db.NewListener(p.DB, p.Log)
	return nil
}

// DatabaseFault is the readiness check that both programs share.
func (p *Program) DatabaseFault(ctx context.Context) string {
	if err := p.Sending.Ping(ctx); errors.Is(err, db.ErrReadOnly) {
		return db.ErrReadOnly.Error()
	} else if err != nil {
		return "PostgreSQL does not answer"
	}
	return ""
}

// Go runs a task that returns when the program's context ends. Its error ends
// the program.
func (p *Program) Go(task func() error) { p.tasks.Go(task) }

// StartJobs runs the jobs, and the Listener that wakes them.
func (p *Program) StartJobs(ctx context.Context, jobs ...ops.Job) {
	p.Go(func() error { p.Listener.Run(ctx); return nil })
	for _, job := range jobs {
		p.Go(func() error { job.Run(ctx, p.Log); return nil })
	}
}

// Serve listens on the address that a variable gave, and answers HTTP there.
func (p *Program) Serve(ctx context.Context, variable, address string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	p.Go(func() error { return ops.Serve(ctx, listener, handler, p.Log) })
	return nil
}

// ServeMetrics serves metrics, health and profiles, if an address is configured.
func (p *Program) ServeMetrics(ctx context.Context) error {
	if p.Config.MetricsListen == "" {
		return nil
	}
	mux := http.NewServeMux()
	p.Health.Routes(mux, "")
	mux.Handle("GET /metrics", p.Metrics.Handler())
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	return p.Serve(ctx, "POSTLANE_METRICS_LISTEN", p.Config.MetricsListen, mux)
}
