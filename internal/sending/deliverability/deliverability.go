// Package deliverability checks what mail needs to reach the inbox: a relay that takes
// it, SPF, DKIM and DMARC records, and links that readers can open.
package deliverability

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/dkim"
)

const (
	timeout     = 10 * time.Second
	settingName = "readiness"
)

// Level says how a check went.
type Level string

// The levels, from best to worst.
const (
	Good Level = "good"
	Info Level = "info" // nothing to judge
	Warn Level = "warn"
	Bad  Level = "bad"
)

// Finding is the result of one check.
type Finding struct {
	Topic  string      `json:"topic"`           // Topic and Text are ids of texts
	Relay  string      `json:"relay,omitempty"` // its host, if there are several
	Level  Level       `json:"level"`
	Text   string      `json:"text"`
	Args   []string    `json:"args,omitempty"`
	Seen   string      `json:"seen,omitempty"`  // the relay's words, or the record that was found
	Record dkim.Record `json:"record,omitzero"` // to publish
}

func finding(level Level, text string, args ...string) Finding {
	return Finding{Level: level, Text: text, Args: args}
}

func (f Finding) seeing(seen string) Finding {
	f.Seen = seen
	return f
}

func (f Finding) publish(name, value string) Finding {
	f.Record = dkim.Record{Name: name, Value: value}
	return f
}

// Explain says what was found, and what to do about it.
func (f Finding) Explain(lang locale.Lang) string { return locale.T(lang, f.Text, f.Args...) }

// Report is one run of all the checks.
type Report struct {
	At       time.Time `json:"at"`
	Domain   string    `json:"domain"`
	Findings []Finding `json:"findings"`
}

// Checker connects only to the configured relays and base URL. What a user types
// is a domain to look up in the DNS, never a host to call.
type Checker struct {
	db       db.Querier
	cfg      config.Config
	resolver *net.Resolver
	web      *http.Client
}

// New returns a Checker that opens the base URL through transport.
func New(q db.Querier, cfg config.Config, transport http.RoundTripper) *Checker {
	c := &Checker{db: q, cfg: cfg, resolver: net.DefaultResolver, web: &http.Client{
		Transport: transport,
		// Mailbox providers follow no redirect to unsubscribe (RFC 8058, section 3.1).
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if cfg.DNSServer.IsValid() {
		c.resolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, cfg.DNSServer.String())
		}}
	}
	return c
}

// Last returns the report of the last Run, or one without findings.
func (c *Checker) Last(ctx context.Context) (Report, error) {
	return db.Setting(ctx, c.db, settingName, Report{Domain: c.cfg.From.Address.Domain()})
}

// Run checks everything for mail from one domain, and keeps the report.
func (c *Checker) Run(ctx context.Context, domain string, now time.Time) error {
	domain, err := dkim.ParseDomain(domain)
	if err != nil {
		return err
	}
	keys, err := dkim.Keys(ctx, c.db)
	if err != nil {
		return err
	}
	report := Report{At: now, Domain: domain, Findings: runAll(ctx, c.checks(domain, keys))}
	return db.SaveSetting(ctx, c.db, settingName, report)
}

type check struct {
	topic string
	run   func(context.Context) Finding
}

func (c *Checker) checks(domain string, keys []dkim.Key) []check {
	var checks []check
	var hosts []string
	for _, relay := range c.cfg.Relays {
		checks = append(checks, check{"readiness.topic_relay", func(ctx context.Context) Finding { return c.relay(ctx, relay.Server) }})
		if relay.Bulk != relay.Server {
			checks = append(checks, check{"readiness.topic_bulk_relay", func(ctx context.Context) Finding { return c.relay(ctx, relay.Bulk) }})
		}
		if !slices.Contains(hosts, relay.Bulk.Host) {
			hosts = append(hosts, relay.Bulk.Host)
		}
	}
	if isExample(domain) && !c.cfg.DNSServer.IsValid() {
		checks = append(checks, check{"readiness.topic_sender", func(context.Context) Finding {
			return finding(Warn, "readiness.example_sender", "Domain", domain)
		}})
	} else {
		// Each relay needs its own place in SPF, and may sign with its own key.
		for _, host := range hosts {
			of := func(f Finding) Finding {
				if len(hosts) > 1 {
					f.Relay = host
				}
				return f
			}
			checks = append(checks,
				check{"readiness.topic_spf", func(ctx context.Context) Finding { return of(c.spf(ctx, domain, host)) }},
				check{"readiness.topic_dkim", func(ctx context.Context) Finding { return of(c.dkim(ctx, domain, host, keys)) }})
		}
		checks = append(checks, check{"readiness.topic_dmarc", func(ctx context.Context) Finding { return c.dmarc(ctx, domain) }})
	}
	return append(checks, check{"readiness.topic_base_url", c.baseURL})
}

func runAll(ctx context.Context, checks []check) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	findings := make([]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			findings[i] = check.run(ctx)
			findings[i].Topic = check.topic
		})
	}
	running.Wait()
	return findings
}

// isExample reports whether nobody can own a name in the public DNS (RFC 2606).
func isExample(name string) bool {
	return isUnder(name, "example.com", "example.net", "example.org", "example", "test", "invalid", "localhost")
}

func isUnder(name string, parents ...string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool {
		return strings.HasSuffix("."+strings.ToLower(name), "."+parent)
	})
}
