package services

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"

	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
)

// Postgres is a private PostgreSQL server.
type Postgres struct {
	// URL reaches the database "postgres" as a superuser.
	URL string
	// Version is what the server reported when it last started.
	Version string

	tool     install.Tool
	folder   string
	password string
	port     int
	settings []string
	owner    *syscall.Credential
	server   *process.Process
}

// NewPostgres prepares a server with its data in folder, and keeps any data that
// is there already. Each setting is name=value.
func NewPostgres(ctx context.Context, folder string, settings ...string) (*Postgres, error) {
	p, err := preparePostgres(ctx, folder, "", settings)
	if err != nil {
		return nil, err
	}
	return p, p.createCluster(ctx)
}

// preparePostgres takes the password that is kept in the folder, unless it is given one.
func preparePostgres(ctx context.Context, folder, password string, settings []string) (*Postgres, error) {
	tool, err := install.PostgreSQL.Get(ctx)
	if err != nil {
		return nil, err
	}
	port, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	p := &Postgres{tool: tool, folder: folder, port: port, settings: settings}
	if os.Geteuid() == 0 {
		if p.folder, err = reachableByOthers(folder); err != nil {
			return nil, fmt.Errorf("find a place for PostgreSQL's data: %w", err)
		}
	}
	kept, err := keepPassword(p.folder)
	if err != nil {
		return nil, err
	}
	p.password = cmp.Or(password, kept)
	if p.owner, err = HandOver(p.folder, filepath.Join(p.folder, "password")); err != nil {
		return nil, fmt.Errorf("find a user for PostgreSQL: %w", err)
	}
	p.URL = fmt.Sprintf("postgres://postlane:%s@%s/postgres?sslmode=disable", p.password, process.Loopback(port))
	return p, nil
}

// createCluster works in a side folder, so that an interrupted run leaves
// nothing that the next would take for data.
func (p *Postgres) createCluster(ctx context.Context) error {
	data, unfinished := filepath.Join(p.folder, "data"), filepath.Join(p.folder, "data.new")
	if _, err := os.Stat(data); err == nil {
		return nil
	}
	if err := os.RemoveAll(unfinished); err != nil {
		return err
	}
	err := p.run(ctx, "initdb", "--pgdata", unfinished, "--username", "postlane",
		"--auth", "scram-sha-256", "--pwfile", "password", "--encoding", "UTF8", "--locale", utf8Locale(), "--no-sync")
	if err != nil {
		return err
	}
	return os.Rename(unfinished, data)
}

// utf8Locale names a locale that the system has, and in which É folds to é.
func utf8Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

func (p *Postgres) run(ctx context.Context, name string, args ...string) error {
	_, err := process.Output(p.command(ctx, name, args...))
	return err
}

func (p *Postgres) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := p.tool.Beside(name).Command(ctx, args...)
	cmd.Dir = p.folder
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

// Start starts the server and waits until it takes queries.
func (p *Postgres) Start(ctx context.Context) error {
	args := []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(p.port), "-c", "unix_socket_directories="}
	for _, setting := range p.settings {
		args = append(args, "-c", setting)
	}
	server, err := process.Start(p.command(context.WithoutCancel(ctx), "postgres", args...), filepath.Join(p.folder, "log"))
	if err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	p.server = server
	return server.Await(ctx, func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, p.URL)
		if err != nil {
			return err
		}
		p.Version, _, _ = strings.Cut(conn.PgConn().ParameterStatus("server_version"), " ")
		return conn.Close(ctx)
	})
}

// PID returns the id of the server's first process.
func (p *Postgres) PID() int { return p.server.PID() }

// Stop ends the sessions and shuts down cleanly.
func (p *Postgres) Stop() error { return p.end(syscall.SIGINT) }

// Crash ends every server process at once, with no checkpoint, so that the next
// start recovers from the write-ahead log. SIGKILL would miss the sessions,
// which each have a process group of their own.
func (p *Postgres) Crash() error { return p.end(syscall.SIGQUIT) }

func (p *Postgres) end(signal os.Signal) error {
	if p.server == nil {
		return nil
	}
	return p.server.Stop(signal)
}
