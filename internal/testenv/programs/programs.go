// Package programs builds and runs the real web and mailer, for tests,
// benchmarks and make run. Tests start with Start, the others with Build.
package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"postlane/internal/testenv/process"
)

// Release is the commit whose data, links and manual must keep working.
const Release = "2827c2c"

// Root returns the top folder of the repository.
func Root(ctx context.Context) (string, error) {
	module, err := process.Output(exec.CommandContext(ctx, "go", "env", "GOMOD"))
	return filepath.Dir(strings.TrimSpace(module)), err
}

// Build brings web and mailer up to date, and returns the folder that holds them.
func Build(ctx context.Context) (string, error) {
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	bin := filepath.Join(root, ".postlane", "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return "", err
	}
	// Test packages run side by side. One builds, and the rest find it done.
	lock, err := process.Lock(bin)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.CommandContext(ctx, "go", "build", "-o", bin+"/", "./cmd/web", "./cmd/mailer")
	build.Dir = root
	_, err = process.Output(build)
	return bin, err
}

// BuildRelease builds the released web and mailer in an empty folder, from git's
// history, and returns the folder that holds them.
func BuildRelease(ctx context.Context, folder string) (string, error) {
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	script := `git -C "$0" archive "$1" | tar -x && go build -o bin/ ./cmd/web ./cmd/mailer`
	build := exec.CommandContext(ctx, "sh", "-ec", script, root, Release)
	build.Dir = folder
	_, err = process.Output(build)
	return filepath.Join(folder, "bin"), err
}

// Installation is the two programs with one configuration.
type Installation struct {
	Bin  string // the folder that holds web and mailer
	Logs string // the folder for what they print
	// Settings are the programs' whole environment, each as NAME=value. Of two
	// with one name, the later counts.
	Settings []string
}

// Command prepares to run web or mailer once, with arguments.
func (i Installation) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(i.Bin, name), args...)
	cmd.Env = append([]string{}, i.Settings...)
	cmd.Dir = i.Logs // Away from the source, which the programs must not need.
	return cmd
}

// CreateKey returns a new API key that may do everything.
func (i Installation) CreateKey(ctx context.Context, name string) (string, error) {
	key, err := process.Output(i.Command(ctx, "web", "apikey", "create", name))
	return strings.TrimSpace(key), err
}

// Program is a web or a mailer, which can be ended and started again.
type Program struct {
	// Process is the latest run. Its log holds the earlier runs too.
	*process.Process
	// MetricsURL serves /metrics, /healthz and /readyz.
	MetricsURL string

	name         string
	log          string
	installation Installation
}

// Program prepares a web or a mailer, with further settings of its own.
func (i Installation) Program(name string, settings ...string) (*Program, error) {
	port, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	metrics := process.Loopback(port)
	i.Settings = slices.Concat(i.Settings, settings, []string{"POSTLANE_METRICS_LISTEN=" + metrics})
	log := filepath.Join(i.Logs, fmt.Sprintf("%s-%d.log", name, port))
	return &Program{MetricsURL: "http://" + metrics, name: name, log: log, installation: i}, nil
}

// Launch starts the program and returns at once.
func (p *Program) Launch(ctx context.Context) error {
	running, err := process.Start(p.installation.Command(context.WithoutCancel(ctx), p.name), p.log)
	if err != nil {
		return fmt.Errorf("start %s: %w", p.name, err)
	}
	p.Process = running
	return nil
}

// Ready waits until the program can take work.
func (p *Program) Ready(ctx context.Context) error {
	return p.Await(ctx, process.Answers(p.MetricsURL+"/readyz"))
}

// Start starts the program and waits until it can take work.
func (p *Program) Start(ctx context.Context) error {
	if err := p.Launch(ctx); err != nil {
		return err
	}
	return p.Ready(ctx)
}

// Term asks the program to stop, as a service manager does, and waits. It fails
// unless the program exits with status 0.
func (p *Program) Term() error { return p.Stop(syscall.SIGTERM) }
