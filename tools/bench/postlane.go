package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

type postlane struct {
	programs.API
	web, mailer *programs.Program
	database    string
}

func (b *bench) withPostlane(ctx context.Context, how setup, settings []string, work func(*postlane, *sink) error) error {
	return b.withServices(ctx, how, func(database *url.URL, s *sink) error {
		port, err := process.FreePort()
		if err != nil {
			return err
		}
		p := &postlane{API: programs.API{URL: "http://" + process.Loopback(port)}, database: database.String()}
		installation := programs.Installation{Bin: b.bin, Logs: b.folder, Settings: append([]string{
			"POSTLANE_DATABASE_URL=" + p.database, "POSTLANE_AMQP_URL=" + b.RabbitMQ.URL, "POSTLANE_QUEUE=" + testenv.UniqueName("bench_"),
			"POSTLANE_SMTP_URL=" + s.URL(), "POSTLANE_FROM=News <news@example.com>",
			"POSTLANE_LISTEN=" + process.Loopback(port), "POSTLANE_BASE_URL=" + p.URL,
			"POSTLANE_SMTP_CONNECTIONS=" + strconv.Itoa(cmp.Or(how.connections, b.Connections)),
			"POSTLANE_TRUSTED_PROXIES=127.0.0.1/32", // Each reset comes from a client of its own.
		}, settings...)}
		if p.Key, err = installation.CreateKey(ctx, "bench"); err != nil {
			return err
		}
		if p.web, err = installation.Program("web"); err != nil {
			return err
		}
		if p.mailer, err = installation.Program("mailer"); err != nil {
			return err
		}
		defer p.stop()
		if err := p.restart(ctx); err != nil {
			return err
		}
		if err := work(p, s); err != nil {
			return p.web.Explain(p.mailer.Explain(err))
		}
		return nil
	})
}

func (p *postlane) pids() []int { return []int{p.web.PID(), p.mailer.PID()} }

func (p *postlane) restart(ctx context.Context) error {
	p.stop()
	return errors.Join(p.web.Start(ctx), p.mailer.Start(ctx))
}

func (p *postlane) stop() {
	for _, program := range []*programs.Program{p.mailer, p.web} {
		if program.Process != nil {
			_ = program.Term()
		}
	}
}

func (*postlane) contacts(count int) []byte {
	return contactsFile("email,first_name,last_name,city", "%s,%s,%s,%s", count)
}

func (p *postlane) importList(ctx context.Context, file []byte) (int64, error) {
	list, err := p.CreateList(ctx, testenv.UniqueName("List "))
	if err != nil {
		return 0, err
	}
	return list, p.Import(ctx, list, bytes.NewReader(file))
}

func (p *postlane) createCampaign(ctx context.Context, list int64, content letter) (int64, error) {
	subject, html, _ := content.write(dialect{
		firstName: "{{ first_name }}", lastName: "{{ last_name }}", city: "{{ city }}", unsubscribe: "{{ unsubscribe_url }}",
		logic: `{% for i in (1..10) %}<p>{{ i }}: {% if city == "Oslo" %}north{% else %}{{ city | upcase }}{% endif %}</p>{% endfor %}`,
	})
	draft := programs.Draft{Name: content.name, Subject: subject, ListIDs: []int64{list}, Format: "html", Body: html, Track: true}
	if content.asBlocks {
		draft.Format, draft.Body = "blocks", content.blocks()
	}
	return p.CreateCampaign(ctx, draft)
}

func (p *postlane) send(ctx context.Context, campaign int64) error {
	return p.Control(ctx, campaign, "send")
}

func (p *postlane) messageRequest(ctx context.Context, reader int) (*http.Request, error) {
	return jsonRequest(ctx, http.MethodPost, p.URL+"/api/v1/messages", "Bearer "+p.Key, receiptFor(reader))
}

// profile saves five seconds of each program's CPU profile, if that was asked for.
func (b *bench) profile(ctx context.Context, of product, name string) {
	p, isOurs := of.(*postlane)
	if !isOurs || b.Profiles == "" {
		return
	}
	for program, address := range map[string]string{"web": p.web.MetricsURL, "mailer": p.mailer.MetricsURL} {
		go func() {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, address+"/debug/pprof/profile?seconds=5", nil)
			profile, err := exchange(request)
			if err == nil {
				err = os.WriteFile(filepath.Join(b.Profiles, name+"-"+program+".pprof"), profile, 0o600)
			}
			if err != nil {
				fmt.Fprintln(os.Stderr, "no profile:", err)
			}
		}()
	}
}

// client keeps a connection for each concurrent request.
var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: apiClients}}

func jsonRequest[T any](ctx context.Context, method, address, authorization string, body T) (*http.Request, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(encoded))
	if err == nil {
		request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
	}
	return request, err
}

func exchange(request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: status %d: %.300s", request.Method, request.URL.Path, response.StatusCode, answer)
	}
	return answer, err
}
