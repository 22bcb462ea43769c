// Package install checks the ways in which people install Postlane.
package install

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/caarlos0/env/v11"
	"gopkg.in/yaml.v2"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	tools "postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

const root = "../.."

type service struct {
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Hostname    string
	Restart     string
	Grace       string `yaml:"stop_grace_period"`
	// Compose 1 and 2 print these differently, so they are searched as text.
	Ports, Volumes []any
}

func (s service) settings() (settings []string) {
	for name, value := range s.Environment {
		settings = append(settings, name+"="+value)
	}
	return settings
}

// compose returns the services as Compose resolves them with a .env file.
func compose(t *testing.T, dotEnv []byte) map[string]service {
	t.Helper()
	tool, err := tools.Compose.Get(t.Context())
	testenv.Must(t, err)
	folder := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "docker-compose.yml"), read(t, "docker-compose.yml"), 0o600))
	if dotEnv != nil {
		testenv.Must(t, os.WriteFile(filepath.Join(folder, ".env"), dotEnv, 0o600))
	}
	cmd := tool.Command(t.Context(), "--project-name", "postlane", "config")
	cmd.Dir = folder
	cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool { return strings.HasPrefix(setting, "POSTLANE_") })
	resolved, err := process.Output(cmd)
	testenv.Must(t, err)
	var project struct{ Services map[string]service }
	testenv.Must(t, yaml.Unmarshal([]byte(resolved), &project))
	return project.Services
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, name))
	testenv.Must(t, err)
	return content
}

func TestComposeServicesAreWatchedDurableAndOnLoopback(t *testing.T) {
	services := compose(t, nil)
	for _, name := range []string{"web", "mailer", "postgres", "rabbitmq", "mailpit"} {
		s := services[name]
		if len(s.Healthcheck.Test) == 0 || s.Restart == "" {
			t.Errorf("%s lacks a health check or a restart policy", name)
		}
		if keepsData := name != "web" && name != "mailer"; keepsData && len(s.Volumes) == 0 {
			t.Errorf("%s has no volume", name)
		} else if !keepsData && s.Grace == "" {
			t.Errorf("%s has no time to stop", name)
		}
		for _, port := range s.Ports {
			if text := fmt.Sprint(port); !strings.Contains(text, "127.0.0.1") {
				t.Errorf("%s publishes %s beyond loopback", name, text)
			}
		}
	}
	if services["rabbitmq"].Hostname == "" {
		t.Error("with no fixed host name, RabbitMQ forgets its queues")
	}
}

func TestComposePassesEveryVariableOn(t *testing.T) {
	fields, err := env.GetFieldParams(&config.Config{})
	testenv.Must(t, err)
	for _, field := range fields {
		if !strings.Contains(string(read(t, "docker-compose.yml")), " "+field.Key+":") {
			t.Errorf("docker-compose.yml does not pass %s on", field.Key)
		}
	}
}

func TestDotEnvSwitchesFromMailpitToARealRelay(t *testing.T) {
	trial, err := config.Load(compose(t, nil)["web"].settings(), os.ReadFile)
	testenv.Must(t, err)
	if !trial.OnlyCatchers() || trial.MailpitURL == "" {
		t.Errorf("with no .env, the relay is %s and the link to Mailpit is %q", trial.Relays[0].Host, trial.MailpitURL)
	}
	live, err := config.Load(compose(t, read(t, ".env.example"))["mailer"].settings(), os.ReadFile)
	testenv.Must(t, err)
	if live.OnlyCatchers() || live.MailpitURL != "" || !live.LinksReachReaders() {
		t.Errorf("with .env, the relay is %s, the link to Mailpit is %q and the base URL is %s", live.Relays[0].Host, live.MailpitURL, live.BaseURL)
	}
}

// Only the places change: the test's services stand in for the containers, and
// free loopback ports for the containers' own.
func TestComposeCommandsAndVariablesStartThePrograms(t *testing.T) {
	services := compose(t, nil)
	web, mailer := services["web"], services["mailer"]
	for variable, name := range map[string]string{"POSTLANE_DATABASE_URL": "postgres", "POSTLANE_AMQP_URL": "rabbitmq"} {
		address, err := url.Parse(web.Environment[variable])
		testenv.Must(t, err)
		password, _ := address.User.Password()
		own := services[name].Environment
		if address.Hostname() != name ||
			address.User.Username() != own["POSTGRES_USER"]+own["RABBITMQ_DEFAULT_USER"] ||
			password != own["POSTGRES_PASSWORD"]+own["RABBITMQ_DEFAULT_PASS"] {
			t.Errorf("%s does not match the service %s", variable, name)
		}
	}

	s := programs.Prepare(t)
	places := []string{
		"POSTLANE_DATABASE_URL=" + s.DatabaseURL,
		"POSTLANE_AMQP_URL=" + s.AMQPURL,
		"POSTLANE_QUEUE=" + s.Queue,
		"POSTLANE_SMTP_URL=" + strings.Replace(web.Environment["POSTLANE_SMTP_URL"], "mailpit:1025", s.Relay.Addr(), 1),
		"POSTLANE_LISTEN=" + strings.TrimPrefix(s.URL, "http://"),
	}
	launch := func(container service) *programs.Program {
		if len(container.Command) != 1 {
			t.Fatalf("the command %q has arguments that this test does not pass", container.Command)
		}
		s.Settings = append(container.settings(), places...)
		program := s.Launch(container.Command[0])
		_, port, _ := strings.Cut(container.Environment["POSTLANE_METRICS_LISTEN"], ":")
		health := container.Healthcheck.Test[len(container.Healthcheck.Test)-1]
		path, found := strings.CutPrefix(health, "http://127.0.0.1:"+port)
		if !found {
			t.Fatalf("the health check asks %s, and the program listens on port %s", health, port)
		}
		testenv.Must(t, program.Await(t.Context(), process.Answers(program.MetricsURL+path)))
		return program
	}
	s.Web, s.Mailer = launch(web), launch(mailer)
	s.AwaitWeb()
	if !strings.Contains(s.Web.Output(), "http://localhost:8080/setup") {
		t.Error("web did not print the setup link")
	}
	sendsANewsletter(t, s)
}

func sendsANewsletter(t *testing.T, s *programs.Stack) {
	t.Helper()
	s.Send(s.List(1), "News", "Bonjour, {{ last_name }} {{ first_name }}")
	if text := s.Relay.WaitFor(t, programs.Reader(0), 1)[0].Parse(t).Text; !strings.Contains(text, "Bonjour, Martin Ana") {
		t.Errorf("the newsletter reads %q", text)
	}
	testenv.Must(t, s.Web.Term())
	testenv.Must(t, s.Mailer.Term())
}
