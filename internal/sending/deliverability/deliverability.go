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
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/dkim"
	"postlane/internal/writing/content"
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
	Topic  string      `json:"topic"`            // Topic and Text are ids of texts
	Relay  string      `json:"relay,omitempty"`  // its host, if there are several
	Domain string      `json:"domain,omitempty"` // the sender's, if there are several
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
	Domain   string    `json:"domain"` // that was asked for beside the brands' own, or empty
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
	return db.Setting(ctx, c.db, settingName, Report{})
}

// senders returns the addresses that the brands' mail comes from, the first brand's first.
func (c *Checker) senders(ctx context.Context) ([]email.Address, error) {
	brands, err := content.Brands(ctx, c.db)
	var senders []email.Address
	for _, brand := range brands {
		senders = addOnce(senders, brand.Sender(c.cfg.From).Address)
	}
	return senders, err
}

// Domains returns the domains that the brands' mail comes from.
func (c *Checker) Domains(ctx context.Context) ([]string, error) {
	senders, err := c.senders(ctx)
	return domainsOf(senders), err
}

func domainsOf(addresses []email.Address) (domains []string) {
	for _, address := range addresses {
		domains = addOnce(domains, address.Domain())
	}
	return domains
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Run checks everything for the mail of every brand, and keeps the report. A
// campaign or a message can name a sender of its own, so it takes one more domain, or none.
func (c *Checker) Run(ctx context.Context, another string, now time.Time) error {
	senders, err := c.senders(ctx)
	if err != nil {
		return err
	}
	domains := domainsOf(senders)
	if another != "" {
		if another, err = dkim.ParseDomain(another); err != nil {
			return err
		}
		domains = addOnce(domains, another)
	}
	keys, err := dkim.Keys(ctx, c.db)
	if err != nil {
		return err
	}
	report := Report{At: now, Domain: another, Findings: runAll(ctx, c.checks(senders, domains, keys))}
	return db.SaveSetting(ctx, c.db, settingName, report)
}

type check struct {
	topic, relay, domain string // as in its Finding
	run                  func(context.Context) Finding
}

func (c *Checker) checks(senders []email.Address, domains []string, keys []dkim.Key) []check {
	var checks []check
	var hosts []string
	for _, relay := range c.cfg.Relays {
		checks = append(checks, check{topic: "readiness.topic_relay", run: func(ctx context.Context) Finding { return c.relay(ctx, relay.Server, senders) }})
		if relay.Bulk != relay.Server {
			checks = append(checks, check{topic: "readiness.topic_bulk_relay", run: func(ctx context.Context) Finding { return c.relay(ctx, relay.Bulk, senders) }})
		}
		hosts = addOnce(hosts, relay.Bulk.Host)
	}
	for _, domain := range domains {
		for _, check := range c.recordChecks(domain, hosts, keys) {
			check.domain = ifSeveral(domains, domain)
			checks = append(checks, check)
		}
	}
	return append(checks, check{topic: "readiness.topic_base_url", run: c.baseURL})
}

func (c *Checker) recordChecks(domain string, hosts []string, keys []dkim.Key) (checks []check) {
	if isExample(domain) && !c.cfg.DNSServer.IsValid() {
		return []check{{topic: "readiness.topic_sender", run: func(context.Context) Finding {
			return finding(Warn, "readiness.example_sender", "Domain", domain)
		}}}
	}
	// Each relay needs its own place in SPF, and may sign with its own key.
	for _, host := range hosts {
		relay := ifSeveral(hosts, host)
		checks = append(checks,
			check{topic: "readiness.topic_spf", relay: relay, run: func(ctx context.Context) Finding { return c.spf(ctx, domain, host) }},
			check{topic: "readiness.topic_dkim", relay: relay, run: func(ctx context.Context) Finding { return c.dkim(ctx, domain, host, keys) }})
	}
	return append(checks, check{topic: "readiness.topic_dmarc", run: func(ctx context.Context) Finding { return c.dmarc(ctx, domain) }})
}

// ifSeveral returns the name only if it must be told from others.
func ifSeveral(all []string, name string) string {
	if len(all) > 1 {
		return name
	}
	return ""
}

func runAll(ctx context.Context, checks []check) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	findings := make([]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			findings[i] = check.run(ctx)
			findings[i].Topic, findings[i].Relay, findings[i].Domain = check.topic, check.relay, check.domain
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
