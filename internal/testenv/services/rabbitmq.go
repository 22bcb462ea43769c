package services

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	amqp "github.com/rabbitmq/amqp091-go"

	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
)

// RabbitMQ is a private broker. It shares nothing with another one on the
// machine, not even Erlang's port mapper.
type RabbitMQ struct {
	// URL reaches the default virtual host.
	URL string
	// Version is what the broker reported when it last started.
	Version string

	tool   install.Tool
	folder string
	mapper *portMapper
	server *process.Process
}

// portMapper is Erlang's epmd, by which nodes and rabbitmqctl find a node.
type portMapper struct {
	port    int
	running *process.Process
}

func newPortMapper() (*portMapper, error) {
	port, err := process.FreePort()
	return &portMapper{port: port}, err
}

// NewRabbitMQ prepares a broker with its data in folder, and keeps any data that
// is there already. POSTLANE_TEST_BROKER may choose the conda-forge or the
// debian build.
func NewRabbitMQ(ctx context.Context, folder string) (*RabbitMQ, error) {
	password, err := keepPassword(folder)
	if err != nil {
		return nil, err
	}
	mapper, err := newPortMapper()
	if err != nil {
		return nil, err
	}
	return newNode(ctx, folder, "postlane", password, mapper, "")
}

func newNode(ctx context.Context, folder, name, password string, mapper *portMapper, settings string) (*RabbitMQ, error) {
	tool, err := install.RabbitMQ.Get(ctx)
	if err != nil {
		return nil, err
	}
	var clientPort, nodePort int
	for _, port := range []*int{&clientPort, &nodePort} {
		if *port, err = process.FreePort(); err != nil {
			return nil, err
		}
	}
	address := process.Loopback(clientPort)
	for name, content := range map[string]string{
		"rabbitmq.conf":     fmt.Sprintf("listeners.tcp.1 = %s\ndefault_user = postlane\ndefault_pass = %s\n%s\n", address, password, settings),
		"enabled_plugins":   "[].\n",
		"rabbitmq-env.conf": "",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	const loopbackOnly = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
	tool.Env = append(tool.Env,
		"HOME="+folder,
		"LC_ALL="+utf8Locale(),
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT="+strconv.Itoa(mapper.port),
		"RABBITMQ_NODENAME="+name+"@localhost",
		"RABBITMQ_DIST_PORT="+strconv.Itoa(nodePort),
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="+loopbackOnly,
		"RABBITMQ_CTL_ERL_ARGS="+loopbackOnly,
		"RABBITMQ_CONF_ENV_FILE="+filepath.Join(folder, "rabbitmq-env.conf"),
		"RABBITMQ_CONFIG_FILE="+filepath.Join(folder, "rabbitmq.conf"),
		"RABBITMQ_ADVANCED_CONFIG_FILE="+filepath.Join(folder, "advanced.config"),
		"RABBITMQ_ENABLED_PLUGINS_FILE="+filepath.Join(folder, "enabled_plugins"),
		"RABBITMQ_MNESIA_BASE="+filepath.Join(folder, "data"),
		"RABBITMQ_PID_FILE="+filepath.Join(folder, "pid"),
		"RABBITMQ_LOG_BASE="+folder,
		"RABBITMQ_LOGS=-",
		// Erlang pins its threads to cores by default, which suits only a
		// broker that has the machine to itself.
		"RABBITMQ_SCHEDULER_BIND_TYPE=u",
		// The script then becomes the broker, instead of standing between us.
		"RUNNING_UNDER_SYSTEMD=true",
	)
	return &RabbitMQ{URL: fmt.Sprintf("amqp://postlane:%s@%s/", password, address), tool: tool, folder: folder, mapper: mapper}, nil
}

func (r *RabbitMQ) run(cmd *exec.Cmd) (*process.Process, error) {
	cmd.Dir = r.folder
	return process.Start(cmd, filepath.Join(r.folder, "log"))
}

func (r *RabbitMQ) startMapper(ctx context.Context) (err error) {
	if r.mapper.running != nil && r.mapper.running.Running() {
		return nil
	}
	// Left to itself, Erlang starts the port mapper as a daemon that never ends.
	// env looks for it on the tool's PATH.
	if r.mapper.running, err = r.run(install.Tool{Path: "env", Env: r.tool.Env}.Command(context.WithoutCancel(ctx), "epmd")); err != nil {
		return fmt.Errorf("start Erlang's port mapper: %w", err)
	}
	return r.mapper.running.Await(ctx, process.Listens(process.Loopback(r.mapper.port)))
}

// Start starts the broker and waits until it takes connections.
func (r *RabbitMQ) Start(ctx context.Context) (err error) {
	if err := r.startMapper(ctx); err != nil {
		return err
	}
	if r.server, err = r.run(r.tool.Command(context.WithoutCancel(ctx))); err != nil {
		return fmt.Errorf("start RabbitMQ: %w", err)
	}
	return r.server.Await(ctx, func(context.Context) error {
		conn, err := amqp.Dial(r.URL)
		if err != nil {
			return err
		}
		r.Version, _ = conn.Properties["version"].(string)
		return conn.Close()
	})
}

// PID returns the id of the broker's process.
func (r *RabbitMQ) PID() int { return r.server.PID() }

// Stop shuts the broker down cleanly.
func (r *RabbitMQ) Stop() error {
	defer r.Kill()
	if r.server == nil || !r.server.Running() {
		return nil
	}
	return r.server.Stop(syscall.SIGTERM)
}

// Crash ends the broker as kill -9 does.
func (r *RabbitMQ) Crash() {
	if r.server != nil {
		r.server.Kill()
	}
}

// Kill is Crash, and also ends the port mapper.
func (r *RabbitMQ) Kill() {
	if r.Crash(); r.mapper.running != nil {
		r.mapper.running.Kill()
	}
}

// Wipe kills the broker and deletes its queues and messages.
func (r *RabbitMQ) Wipe() error {
	r.Kill()
	return os.RemoveAll(filepath.Join(r.folder, "data"))
}

// Control runs rabbitmqctl.
func (r *RabbitMQ) Control(ctx context.Context, args ...string) error {
	_, err := process.Output(r.tool.Beside("rabbitmqctl").Command(ctx, args...))
	return err
}
