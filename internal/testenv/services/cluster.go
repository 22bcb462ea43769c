package services

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

// StartRabbitCluster starts brokers that form one cluster. They share a port
// mapper, which outlives a node's Crash but not its Kill. The caller kills the
// nodes that it gets, after an error too.
func StartRabbitCluster(ctx context.Context, folder string, size int) ([]*RabbitMQ, error) {
	settings := []string{"net_ticktime = 20", "cluster_formation.peer_discovery_backend = classic_config"}
	for i := range size {
		settings = append(settings, fmt.Sprintf("cluster_formation.classic_config.nodes.%d = node%[1]d@localhost", i+1))
	}
	password, err := keepPassword(folder)
	if err != nil {
		return nil, err
	}
	mapper, err := newPortMapper()
	if err != nil {
		return nil, err
	}
	var nodes []*RabbitMQ
	for i := range size {
		name := fmt.Sprint("node", i+1)
		home := filepath.Join(folder, name)
		// Nodes trust each other by the cookie.
		err := errors.Join(os.Mkdir(home, 0o700), os.WriteFile(filepath.Join(home, ".erlang.cookie"), []byte(password), 0o600))
		if err != nil {
			return nil, err
		}
		node, err := newNode(ctx, home, name, password, mapper, strings.Join(settings, "\n"))
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	if err := nodes[0].startMapper(ctx); err != nil {
		return nodes, err
	}
	var starts errgroup.Group
	for _, node := range nodes {
		starts.Go(func() error { return node.Start(ctx) })
	}
	return nodes, starts.Wait()
}

// NewReplica prepares a standby of a running server, from a base backup. Each
// setting is name=value.
func (p *Postgres) NewReplica(ctx context.Context, folder string, settings ...string) (*Postgres, error) {
	replica, err := preparePostgres(ctx, folder, p.password, settings)
	if err != nil {
		return nil, err
	}
	return replica, replica.run(ctx, "pg_basebackup", "--dbname", p.URL, "--pgdata", "data", "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
}

// Promote makes a replica the primary.
func (p *Postgres) Promote(ctx context.Context) error {
	return p.run(ctx, "pg_ctl", "promote", "--pgdata", "data")
}
