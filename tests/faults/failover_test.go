package faults

import (
	"fmt"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	amqp "github.com/rabbitmq/amqp091-go"

	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/services"
)

// survives causes a fault that nobody mends, and checks that mail moves again in the promised time.
func (s *scene) survives(what string, fault func()) {
	s.t.Helper()
	start := time.Now()
	fault()
	time.Sleep(2 * time.Second) // What the mailer held is no sign of recovery.
	s.awaitMovement(recovery - time.Since(start))
	s.t.Logf("%s: mail moved within %.1f s", what, time.Since(start).Seconds())
}

func TestBrokerClusterLosesANode(t *testing.T) {
	t.Parallel()
	s := prepare(t)
	nodes, err := services.StartRabbitCluster(t.Context(), s.serviceFolder("cluster"), 3)
	var urls []string
	for _, node := range nodes {
		t.Cleanup(node.Kill)
		urls = append(urls, node.URL)
	}
	s.must(err)
	s.set("POSTLANE_AMQP_URL", strings.Join(urls, ","))
	s.size = 600
	s.play()

	// The programs are connected to the first node, so the queues live there.
	s.survives("the queues' node falls silent", func() { s.must(syscall.Kill(nodes[0].PID(), syscall.SIGSTOP)) })
	s.hasQueue(nodes[2], s.Queue+".spare1")
	nodes[0].Crash()
	s.must(nodes[0].Start(t.Context()))
	s.survives("it returns", func() { time.Sleep(outage) })
	s.survives("the node that they are connected to is killed", nodes[1].Crash)
	s.must(nodes[1].Start(t.Context()))
	s.survives("the queues' node is killed", nodes[0].Crash)
	s.completes(0)
}

func (s *scene) hasQueue(node *services.RabbitMQ, name string) {
	s.t.Helper()
	conn, err := amqp.Dial(node.URL)
	s.must(err)
	defer conn.Close()
	channel, err := conn.Channel()
	s.must(err)
	_, err = channel.QueueDeclarePassive(name, true, false, false, false, nil)
	s.must(err)
}

func TestDatabaseFailsOverToAReplica(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	primary, err := services.NewPostgres(t.Context(), s.serviceFolder("primary"), "fsync=off", "synchronous_standby_names=ANY 1 (*)")
	s.must(err)
	t.Cleanup(func() { _ = primary.Crash() })
	s.must(primary.Start(t.Context()))
	all, err := url.Parse(primary.URL)
	s.must(err)
	var replicas [2]*services.Postgres
	for i := range replicas {
		replicas[i], err = primary.NewReplica(t.Context(), s.serviceFolder("replica"), "fsync=off")
		s.must(err)
		t.Cleanup(func() { _ = replicas[i].Crash() })
		s.must(replicas[i].Start(t.Context()))
		address, err := url.Parse(replicas[i].URL)
		s.must(err)
		all.Host = address.Host + "," + all.Host // Replicas first: the programs must find the primary.
	}
	s.set("POSTLANE_DATABASE_URL", all.String())
	s.DB, s.size = nil, 300
	s.play()

	s.survives("a replica is lost", func() { s.must(replicas[0].Crash()) })
	s.survives("the primary is lost", func() {
		s.must(primary.Crash())
		s.awaitUnready()
		time.Sleep(outage)
		s.must(replicas[1].Promote(t.Context()))
	})
	s.completes(crashRepeats)
}

func (s *scene) awaitUnready() {
	s.t.Helper()
	for _, program := range []*programs.Program{s.Web, s.Mailer} {
		s.within(10*time.Second, "a program says that it is not ready", func() bool {
			return process.Answers(program.MetricsURL+"/readyz")(s.t.Context()) != nil
		})
	}
}

func TestDatabaseReadOnly(t *testing.T) {
	t.Parallel()
	for name, switches := range map[string]struct{ on, off string }{
		"for all sessions": {"ALTER SYSTEM SET default_transaction_read_only = on", "ALTER SYSTEM RESET default_transaction_read_only"},
		// A session that begins meanwhile stays read-only for good.
		"for new sessions": {"ALTER ROLE postlane SET default_transaction_read_only = on", "ALTER ROLE postlane RESET default_transaction_read_only"},
	} {
		t.Run(name, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t)
			database := s.ownDatabase()
			s.must(database.Start(t.Context()))
			s.play()
			operator, err := pgx.Connect(t.Context(), database.URL+"&default_transaction_read_only=off")
			s.must(err)
			defer operator.Close(t.Context())
			run := func(statements ...string) {
				for _, sql := range append(statements, "SELECT pg_reload_conf()") {
					_, err := operator.Exec(t.Context(), sql)
					s.must(err)
				}
			}

			if run(switches.on); strings.Contains(switches.on, "ROLE") {
				run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
			}
			s.awaitUnready()
			time.Sleep(15 * time.Second)
			s.awaitUnready()
			if _, err := s.API.SendMessage(t.Context(), "ana@example.org", "Your ticket", "Seat 12."); !strings.Contains(fmt.Sprint(err), "status 503") {
				t.Errorf("a message got %v, want 503", err)
			}

			run(switches.off)
			s.recovers(crashRepeats)
			s.must(s.Web.Ready(t.Context()))
			s.must(s.Mailer.Ready(t.Context()))
		})
	}
}
