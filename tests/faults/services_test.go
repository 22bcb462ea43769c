package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/services"
)

func (s *scene) serviceFolder(name string) string {
	s.t.Helper()
	folder, err := services.TempFolder()
	s.must(err)
	s.t.Cleanup(func() { os.RemoveAll(folder) })
	return filepath.Join(folder, name)
}

// ownBroker gives the scene a broker that it may break. It is not started yet.
func (s *scene) ownBroker() *services.RabbitMQ {
	s.t.Helper()
	broker, err := services.NewRabbitMQ(s.t.Context(), s.serviceFolder("rabbitmq"))
	s.must(err)
	s.t.Cleanup(broker.Kill)
	s.set("POSTLANE_AMQP_URL", broker.URL)
	return broker
}

// ownDatabase gives the scene a server that it may break. It is not started yet.
func (s *scene) ownDatabase() *services.Postgres {
	s.t.Helper()
	database, err := services.NewPostgres(s.t.Context(), s.serviceFolder("postgres"), "fsync=off")
	s.must(err)
	s.t.Cleanup(func() { _ = database.Crash() })
	s.set("POSTLANE_DATABASE_URL", database.URL)
	s.DB = nil // It leads to the shared server.
	return database
}

func TestBrokerKilled(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	broker := s.ownBroker()
	s.must(broker.Start(t.Context()))
	s.play()
	s.atBody(20, broker.Kill)
	s.stillAccepts()
	s.must(broker.Start(t.Context()))
	s.recovers(0)
}

func TestBrokerWiped(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	broker := s.ownBroker()
	s.must(broker.Start(t.Context()))
	s.play()
	s.must(broker.Wipe())
	s.stillAccepts()
	s.must(broker.Start(t.Context()))
	s.recovers(0)
}

func TestBrokerMemoryAlarm(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	broker := s.ownBroker()
	s.must(broker.Start(t.Context()))
	s.size = 400 // rabbitmqctl takes its time.
	s.play()
	s.must(broker.Control(t.Context(), "set_vm_memory_high_watermark", "absolute", "1MB"))

	s.within(recovery, "the mailer drains what was queued", func() bool { return s.newsletters() == s.size })
	_, err := s.API.SendMessage(t.Context(), "ana@example.org", "Your ticket", "Seat 12.")
	s.must(err)
	s.stillAccepts()
	if len(s.Relay.MailsTo("ana@example.org")) > 0 {
		t.Fatal("the alarm blocked nothing, so this test shows nothing")
	}

	s.must(broker.Control(t.Context(), "set_vm_memory_high_watermark", "0.6"))
	s.recovers(0)
	s.Relay.WaitFor(t, "ana@example.org", 1)
	s.arrived([]string{"ana@example.org"}, 0)
}

func TestDatabaseCrashed(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	database := s.ownDatabase()
	s.must(database.Start(t.Context()))
	s.play()
	var crash error
	s.atBody(20, func() { crash = database.Crash() })
	s.must(crash)

	before := s.Relay.Count()
	time.Sleep(pastLease)
	if sent := s.Relay.Count() - before; sent > crashRepeats {
		t.Errorf("%d mails left while nothing could be recorded", sent)
	}
	s.must(database.Start(t.Context()))
	s.recovers(crashRepeats)
}

func TestServicesStartAfterThePrograms(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	database, broker := s.ownDatabase(), s.ownBroker()
	s.Web, s.Mailer = s.Launch("web"), s.Launch("mailer")
	time.Sleep(outage)
	for _, program := range []*programs.Program{s.Web, s.Mailer} {
		s.must(program.Await(t.Context(), process.Answers(program.MetricsURL+"/healthz")))
		if process.Answers(program.MetricsURL+"/readyz")(t.Context()) == nil {
			t.Error("a program is ready without its database")
		}
	}

	// With no broker yet, the web app takes work all the same.
	s.must(database.Start(t.Context()))
	s.AwaitWeb()
	s.send()
	s.stillAccepts()
	s.must(broker.Start(t.Context()))
	s.recovers(0)
}

func TestConnectionLost(t *testing.T) {
	t.Parallel()
	faults := map[string]func(*cable){
		"cut": func(c *cable) {
			c.cut()
			time.Sleep(outage)
			c.mend()
		},
		"frozen": func(c *cable) {
			defer c.freeze()()
			time.Sleep(pastLease)
		},
		"silent for good": (*cable).forget,
	}
	for name, fault := range faults {
		for _, service := range []string{"database", "broker"} {
			t.Run(fmt.Sprintf("%s %s", service, name), func(t *testing.T) {
				takeSeat(t)
				s := prepare(t)
				variable, address, repeats := "POSTLANE_AMQP_URL", s.AMQPURL, 0
				if service == "database" {
					variable, address, repeats = "POSTLANE_DATABASE_URL", s.DatabaseURL, crashRepeats
				}
				link := s.plug(variable, address)
				s.play()
				ended := make(chan struct{})
				s.atBody(20, func() {
					go func() { fault(link); close(ended) }()
					time.Sleep(100 * time.Millisecond)
				})
				<-ended
				time.Sleep(time.Second) // What was on the wire is no sign of recovery.
				s.recovers(repeats)
			})
		}
	}
}
