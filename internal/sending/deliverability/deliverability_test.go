package deliverability

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/dkim"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/resolver"
)

// website stands in for the network between this server and its public address.
type website func(*http.Request) int

func (w website) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Location", "https://login.example.com/")
	recorder.WriteHeader(w(r))
	return recorder.Result(), nil
}

func wantFinding(t *testing.T, got Finding, level Level, text, record string) {
	t.Helper()
	published := strings.TrimSpace(got.Record.Name + " " + got.Record.Value)
	if got.Level != level || got.Text != "readiness."+text || published != record {
		t.Errorf("got %s %s [%s] (%s), want %s %s [%s]", got.Level, got.Text, published, got.Seen, level, text, record)
	}
}

// lookingUp returns a Checker for the checks that never connect to the relay.
func lookingUp(t *testing.T, dns *resolver.Server) *Checker {
	t.Helper()
	return New(nil, testenv.Config(t, dns.Setting), nil)
}

func TestSPF(t *testing.T) {
	dns := resolver.Start(t)
	dns.Publish("_spf.google.com", "v=spf1 ip4:192.0.2.0/24 ~all")
	dns.Publish("inner.example.com", "v=spf1 include:_spf.google.com -all")
	dns.Publish("loop.example.com", "v=spf1 include:loop.example.com -all")
	dns.Publish("typo.example.com", "v=spf1 ipv4:192.0.2.1 -all")
	const gmail, own = "smtp.gmail.com", "relay.example.net"
	for _, c := range []struct {
		relay, published string
		level            Level
		text, record     string
	}{
		{gmail, "site-verification=1", Bad, "spf_missing", "example.com v=spf1 include:_spf.google.com ~all"},
		{own, "v=spf10 a", Bad, "spf_missing", "example.com v=spf1 a:relay.example.net ~all"},
		{"192.0.2.7", "x", Bad, "spf_missing", "example.com v=spf1 ip4:192.0.2.7 ~all"},
		{gmail, "v=spf1 mx -all", Bad, "spf_lacks_relay", "example.com v=spf1 include:_spf.google.com mx -all"},
		{own, "v=spf1 -all", Bad, "spf_lacks_relay", "example.com v=spf1 a:relay.example.net -all"},
		{gmail, "V=SPF1 Include:_spf.google.com ~all|site-verification=1", Good, "spf_good", ""},
		{gmail, "v=spf1 redirect=inner.example.com", Good, "spf_good", ""},
		{own, "v=spf1" + strings.Repeat(" a/24", 10) + " -all", Good, "spf_valid", ""},
		{own, "v=spf1" + strings.Repeat(" a/24", 11) + " -all", Bad, "spf_too_deep", ""},
		{own, "v=spf1 include:loop.example.com -all", Bad, "spf_too_deep", ""},
		{own, "v=spf1 include:gone.example.com -all", Bad, "spf_dangling", ""},
		{own, "v=spf1 ip4: 1.2.3.4 inclde:x ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 mx inclde:example.net ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 ip4:192.0.2.1,192.0.2.2 ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 ip4:192.0.2.0/33 ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 ip4:2001:db8::1 ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 a:192.0.2.1 ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 mx –all", Bad, "spf_malformed", ""},
		{own, "v=spf1 include:typo.example.com ~all", Bad, "spf_malformed", ""},
		{own, "v=spf1 +a:out.example.com./28//64 ?ptr ip4:192.0.2.7/24 ip6:2001:DB8::/32 exists:%{i}._spf.%{d} -all exp=why.example.com", Good, "spf_valid", ""},
		{own, "v=spf1 mx +all", Bad, "spf_open", ""},
		{own, "v=spf1 mx -all|v=spf1 a -all", Bad, "spf_several", ""},
		{own, resolver.Failure, Warn, "dns_failed", ""},
		{"email-smtp.eu-west-1.amazonaws.com", "x", Info, "spf_by_relay", ""},
	} {
		t.Run(c.published, func(t *testing.T) {
			dns.Publish("example.com", strings.Split(c.published, "|")...)
			wantFinding(t, lookingUp(t, dns).spf(t.Context(), "example.com", c.relay), c.level, c.text, c.record)
		})
	}
}

func TestDMARC(t *testing.T) {
	dns := resolver.Start(t)
	check := func() Finding { return lookingUp(t, dns).dmarc(t.Context(), "news.example.com") }
	wantFinding(t, check(), Bad, "dmarc_missing", "_dmarc.example.com v=DMARC1; p=none")
	dns.Publish("_dmarc.example.com", "v=DMARC1; p=reject; rua=mailto:dmarc@example.com")
	wantFinding(t, check(), Good, "dmarc_good", "")
	dns.Publish("_dmarc.example.com", "v=DMARC1; p=Reject; SP=Quarantine; adkim=S")
	wantFinding(t, check(), Good, "dmarc_good", "")
	dns.Publish("_dmarc.example.com", "v=DMARC1; p=Reject; pct=all")
	wantFinding(t, check(), Bad, "dmarc_malformed", "_dmarc.example.com v=DMARC1; p=reject")
	dns.Publish("_dmarc.news.example.com", "v=DMARC1; p=maybe")
	wantFinding(t, check(), Bad, "dmarc_malformed", "_dmarc.news.example.com v=DMARC1; p=none")
	dns.Publish("_dmarc.news.example.com", "v=DMARC1; p=none", "v=DMARC1; p=reject")
	wantFinding(t, check(), Bad, "dmarc_several", "")
}

func TestDKIM(t *testing.T) {
	dns := resolver.Start(t)
	key, err := dkim.Generate(t.Context(), testenv.DB(t), "example.com", "news")
	testenv.Must(t, err)
	check := func(relayHost string) Finding {
		return lookingUp(t, dns).dkim(t.Context(), "example.com", relayHost, []dkim.Key{key})
	}
	record := key.Record()

	wantFinding(t, check("127.0.0.1"), Warn, "dkim_none", "")
	wantFinding(t, check("smtp.office365.com"), Warn, "dkim_ask_relay", "")
	dns.Publish("selector2._domainkey.example.com", record.Value)
	wantFinding(t, check("smtp.office365.com"), Warn, "dkim_by_relay", "")
	if text := check("smtp.office365.com").Explain(locale.English); !strings.Contains(text, "must name List-Unsubscribe and List-Unsubscribe-Post") {
		t.Errorf("the finding does not say how to check the relay's signature: %s", text)
	}

	key.Signing = true
	dns.Publish(record.Name, record.Value[:255])
	wantFinding(t, check("127.0.0.1"), Bad, "dkim_unpublished", record.Name+" "+record.Value)
	dns.Publish(record.Name, record.Value[:100]+" "+record.Value[100:]+"; t=s")
	wantFinding(t, check("127.0.0.1"), Good, "dkim_good", "")
}

func TestRelayCheckSendsNoMail(t *testing.T) {
	server := relay.Start(t, relay.Options{User: "news", Password: "secret"})
	cfg := testenv.Config(t, "POSTLANE_SMTP_URL="+server.URL())
	for text, faults := range map[string]relay.Faults{
		"relay_login": {RefuseLogin: true}, "relay_sender": {QuotaSpent: true}, "relay_unreachable": {Down: true},
	} {
		server.Set(faults)
		wantFinding(t, New(nil, cfg, nil).relay(t.Context(), cfg.Relays[0].Server, []email.Address{cfg.From.Address}), Bad, text, "")
	}
	server.Set(relay.Faults{})
	wantFinding(t, New(nil, cfg, nil).relay(t.Context(), cfg.Relays[0].Server, []email.Address{cfg.From.Address}), Good, "relay_good", "")
	if server.Count() != 0 {
		t.Error("the check sent a mail")
	}
}

func TestBaseURL(t *testing.T) {
	dns := resolver.Start(t)
	site := website(func(r *http.Request) int {
		if r.URL.Path == "/mail/healthz" || r.URL.Host == "login.example.com" {
			return http.StatusOK
		}
		return http.StatusFound
	})
	for _, c := range []struct {
		base, relay string
		level       Level
		text        string
	}{
		{"https://example.com/mail/", "relay.example.net", Good, "base_good"},
		{"https://example.com", "relay.example.net", Warn, "base_silent"},
		{"http://example.com/mail", "relay.example.net", Bad, "base_not_https"},
		{"http://localhost:8080", "relay.example.net", Bad, "base_private"},
		{"http://localhost:8080", "127.0.0.1", Bad, "base_private"},
		{"http://localhost:8080", "127.0.0.1?catcher=on", Warn, "base_local"},
	} {
		cfg := testenv.Config(t, dns.Setting, "POSTLANE_BASE_URL="+c.base, "POSTLANE_BULK_SMTP_URL=smtp://"+c.relay)
		wantFinding(t, New(nil, cfg, site).baseURL(t.Context()), c.level, c.text, "")
	}
}

func TestExampleSenderIsNotLookedUp(t *testing.T) {
	cfg := testenv.Config(t, "POSTLANE_SMTP_URL="+relay.Start(t, relay.Options{}).URL(), "POSTLANE_SMTP_URL_2=smtp://127.0.0.1:1?catcher=on")
	checker := New(testenv.DB(t), cfg, nil)
	testenv.Must(t, checker.Run(t.Context(), "Example.com", time.Now()))
	report, err := checker.Last(t.Context())
	testenv.Must(t, err)
	var texts []string
	for _, found := range report.Findings {
		texts = append(texts, strings.TrimPrefix(found.Text, "readiness."))
	}
	if got, want := fmt.Sprint(texts), "[relay_good relay_unreachable example_sender base_local]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
