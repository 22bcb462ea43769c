package config_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/platform/config"
)

func load(settings ...string) (config.Config, error) {
	return config.Load(append([]string{
		"POSTLANE_DATABASE_URL=postgres://db/postlane", "POSTLANE_AMQP_URL=amqp://broker/",
		"POSTLANE_SMTP_URL=smtp://user:hunter2@smtp.example.com", "POSTLANE_FROM=News <news@example.com>",
	}, settings...), func(path string) ([]byte, error) {
		if path != "/run/secrets/relay" {
			return nil, fs.ErrNotExist
		}
		return []byte("smtps://user:from%2Ffile@smtp.example.com\r\n"), nil
	})
}

func mustLoad(t *testing.T, settings ...string) config.Config {
	t.Helper()
	cfg, err := load(settings...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestDefaults(t *testing.T) {
	cfg := mustLoad(t, "POSTLANE_RATE=", "POSTLANE_MAILPIT_URL=http://localhost:8025")
	delays := []time.Duration{30 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 8 * time.Hour}
	if cfg.Rate.String() != "200/min" || cfg.Connections != 0 || cfg.Queue != "mailer" || !slices.Equal(cfg.RetryDelays, delays) ||
		cfg.Listen != "127.0.0.1:8080" || cfg.BaseURL.String() != "http://localhost:8080" || len(cfg.Relays) != 1 || cfg.Relays[0].Bulk != cfg.Relays[0].Server {
		t.Errorf("got %+v", cfg)
	}
	if cfg.MailpitURL != "" {
		t.Error("the pages would link to Mailpit although the relay is real")
	}
}

func TestRelaySecurity(t *testing.T) {
	for url, want := range map[string]config.Server{
		"smtp://smtp.example.com":                {Host: "smtp.example.com", Port: "587", Security: config.StartTLS},
		"smtps://a%40b:c@smtp.example.com":       {Host: "smtp.example.com", Port: "465", User: "a@b", Password: "c", Security: config.ImplicitTLS},
		"smtp://mailpit:1025?tls=off":            {Host: "mailpit", Port: "1025", Security: config.Plain},
		"smtp://[::1]:25":                        {Host: "::1", Port: "25", Security: config.Plain},
		"smtp://localhost:25?tls=on":             {Host: "localhost", Port: "25", Security: config.StartTLS},
		"smtp://localhost.example.com:25":        {Host: "localhost.example.com", Port: "25", Security: config.StartTLS},
		"smtp://me@example.com:pw@127.0.0.1:587": {Host: "127.0.0.1", Port: "587", User: "me@example.com", Password: "pw", Security: config.Plain},
	} {
		if got := mustLoad(t, "POSTLANE_SMTP_URL="+url).Relays[0].Server; got != want {
			t.Errorf("%s gave %#v", url, got)
		}
	}
}

func TestRatesAreSortedAndReadLeniently(t *testing.T) {
	for typed, want := range map[string]string{"50000/day, 14/S": "14/s,50000/day", "OFF": "off", "100/10s,30/m": "100/10s,30/min"} {
		if got := mustLoad(t, "POSTLANE_RATE="+typed).Rate.String(); got != want {
			t.Errorf("%q gave %q", typed, got)
		}
	}
}

func TestSecretsComeFromFiles(t *testing.T) {
	if got := mustLoad(t, "POSTLANE_SMTP_URL=", "POSTLANE_SMTP_URL_FILE=/run/secrets/relay").Relays[0].Password; got != "from/file" {
		t.Errorf("the password is %q", got)
	}
}

func TestErrorNamesTheVariableAndNoSecret(t *testing.T) {
	for _, setting := range []string{
		"POSTLANE_DATABASE_URL=", "POSTLANE_AMQP_URL=http://guest:hunter2@broker", "POSTLANE_FROM=News",
		"POSTLANE_SMTP_URL=smtp://user:hunter2/x@smtp.example.com", "POSTLANE_SMTP_URL=smtp://smtp.example.com?tls=maybe",
		"POSTLANE_SMTP_URL=smtp://localhost?tls=on;share=on", "POSTLANE_SMTP_URL=smtp://smtp.example.com?tls=off&tls=on",
		"POSTLANE_SMTP_URL=smtps://smtp.example.com?tls=off", "POSTLANE_SMTP_URL_FILE=/run/secrets/relay",
		"POSTLANE_RATE=200", "POSTLANE_RATE=0/min", "POSTLANE_RATE=5/fortnight", "POSTLANE_RETRY_DELAYS=30", "POSTLANE_RETRY_DELAYS=0s",
		"POSTLANE_PREFETCH=many", "POSTLANE_SMTP_CONNECTIONS=-1", "POSTLANE_BASE_URL=example.com", "POSTLANE_LISTEN=8080",
		"POSTLANE_BASE_URL=https://user:hunter2@exa mple.com", "POSTLANE_BASE_URL=https://example.com/{a} b",
		"POSTLANE_BASE_URL=https://example.com//mail", "POSTLANE_BASE_URL=https://example.com/a/../b", "POSTLANE_BASE_URL=https://example.com/?",
		"POSTLANE_BASE_URL=https://example.com:99999", "POSTLANE_SMTP_URL=smtp://smtp.example.com:465", "POSTLANE_SMTP_URL=smtps://smtp.example.com:587",
		"POSTLANE_ADMIN_EMAIL=ana@example.com", "POSTLANE_TRUSTED_PROXIES=proxy", "POSTLANE_IMAP_URL_FILE=/missing",
		"POSTLANE_SMTP_URL=", "POSTLANE_SMTP_URL_2=http://user:hunter2@spare", "POSTLANE_RATE_3=5/s", "POSTLANE_ONLY_TO=,", "POSTLANE_ONLY_TO=a b",
		"POSTLANE_AMQP_URL=amqp://guest:hunter2@a,b/", "POSTLANE_AMQP_URL=amqp://a/,amqp://guest:hunter2@b:x/",
		"POSTLANE_OIDC_ISSUER=http://id.example.com", "POSTLANE_OIDC_ONLY=perhaps",
	} {
		name, _, _ := strings.Cut(setting, "=")
		if _, err := load(setting); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}

func TestMistypedValueIsToldWhatToWrite(t *testing.T) {
	for setting, want := range map[string]string{
		"POSTLANE_PREFETCH=many": "a whole number", "POSTLANE_RETRY_DELAYS=5min,1d": "30s,5m,24h", "POSTLANE_LOG_LEVEL=warning": "warn or error",
		"POSTLANE_WEBHOOKS_ALLOW_PRIVATE=yes": "true or false", "POSTLANE_DNS_SERVER=192.0.2.53": "and a port",
	} {
		if _, err := load(setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}

func TestMistypedNameIsListed(t *testing.T) {
	cfg := mustLoad(t, "POSTLANE_RATE_LIMIT=30/min", "POSTLANE_BASEURL=x", "POSTLANE_OAUTH_SCOPES=mail", "POSTLANE_BULK_SMTP_URL_FILE=/run/secrets/relay",
		"POSTLANE_TOOLS=/opt", "POSTLANE_TEST_BROKER=debian", "HOME=/")
	if !slices.Equal(cfg.Unknown, []string{"POSTLANE_BASEURL", "POSTLANE_RATE_LIMIT"}) {
		t.Errorf("got %v", cfg.Unknown)
	}
}

func TestBaseURLIsFitForAHeader(t *testing.T) {
	for typed, want := range map[string]string{
		"https://Bücher.example:8443/Mail/": "https://xn--bcher-kva.example:8443/Mail", "http://[::1]:8080/": "http://[::1]:8080",
		"https://example.com\r": "https://example.com",
	} {
		if got := mustLoad(t, "POSTLANE_BASE_URL="+typed).BaseURL.String(); got != want {
			t.Errorf("%q gave %q", typed, got)
		}
	}
}

func TestProxiesMayBeSingleAddresses(t *testing.T) {
	proxies := mustLoad(t, "POSTLANE_TRUSTED_PROXIES=127.0.0.1, 192.0.2.0/24").TrustedProxies
	if len(proxies) != 2 || proxies[0].String() != "127.0.0.1/32" || proxies[1].String() != "192.0.2.0/24" {
		t.Errorf("got %v", proxies)
	}
}

func TestRealRelayNeedsAPublicBaseURL(t *testing.T) {
	for base, want := range map[string]bool{
		"https://news.example.com/mail/": true, "http://localhost:8080": false, "http://127.0.0.1": false, "http://box7:8080": false,
		"http://192.168.1.4": false, "http://[fd00::1]": false, "http://nas.local": false, "http://0.0.0.0:8080": false,
	} {
		if got := mustLoad(t, "POSTLANE_BASE_URL="+base).LinksReachReaders(); got != want {
			t.Errorf("%s gave %v", base, got)
		}
	}
}

func TestOnlyTheOptionMakesARelayACatcher(t *testing.T) {
	const catcher = "POSTLANE_SMTP_URL=smtp://mailpit:1025?tls=off&catcher=on"
	for settings, want := range map[string]bool{
		catcher:                                 true,
		"POSTLANE_SMTP_URL=smtp://127.0.0.1:25": false,
		"POSTLANE_SMTP_URL=smtp://postfix:25?tls=off":            false,
		catcher + " POSTLANE_SMTP_URL_2=smtp://smtp.example.com": false,
	} {
		if got := mustLoad(t, strings.Fields(settings)...).LinksReachReaders(); got != want {
			t.Errorf("with %s, local links are allowed: %v", settings, got)
		}
	}
}

func TestEachRelayHasItsOwnQuotaAndName(t *testing.T) {
	cfg := mustLoad(t, "POSTLANE_RATE=14/s", "POSTLANE_SMTP_URL_4=smtp://other@smtp.example.com?share=on", "POSTLANE_RATE_4=off",
		"POSTLANE_SMTP_URL_9_FILE=/run/secrets/relay", "POSTLANE_SMTP_URL_10=smtp://tenth.example.com")
	var got []string
	for _, relay := range cfg.Relays {
		got = append(got, fmt.Sprint(relay.Name, " ", relay.Rate, " ", relay.Share))
	}
	want := []string{"smtp.example.com:587 14/s false", "smtp.example.com:587 (4) off true", "smtp.example.com:465 200/min false"}
	if !slices.Equal(got, want) || !slices.Equal(cfg.Unknown, []string{"POSTLANE_SMTP_URL_10"}) {
		t.Errorf("got %q, and %v is unknown", got, cfg.Unknown)
	}
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{"14/s, 50000/day", "smtps://a:b@relay.example.com?auth=xoauth2", "imap://a@[::1]/INBOX", "10.0.0.0/8,::1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var rate, again config.Rate
		if rate.UnmarshalText(text) == nil && (again.UnmarshalText([]byte(rate.String())) != nil || len(again) != len(rate)) {
			t.Errorf("%q is shown as %q, which reads as %v", text, rate, again)
		}
		var relay config.Server
		if relay.UnmarshalText(text) == nil && (relay.Host == "" || relay.Port == "") {
			t.Errorf("%q gives the relay %q", text, relay)
		}
		var mailbox config.Mailbox
		if mailbox.UnmarshalText(text) == nil && (!mailbox.IsSet() || mailbox.Folder == "") {
			t.Errorf("%q gives the mailbox %q", text, mailbox)
		}
		var networks config.Networks
		if networks.UnmarshalText(text) == nil && len(networks) == 0 {
			t.Errorf("%q gives no network", text)
		}
	})
}

// Any login reads back, and an option is either obeyed or refused.
func FuzzRelayURL(f *testing.F) {
	f.Add("ana@example.org", "p/w#%", "tls=on&share=on")
	f.Add("", "", "tls=off;catcher=on")
	f.Add("", "", "tls=on&tls=off")
	f.Fuzz(func(t *testing.T, user, password, options string) {
		address := url.URL{Scheme: "smtp", User: url.UserPassword(user, password), Host: "relay.example.com", RawQuery: options}
		var relay config.Server
		if relay.UnmarshalText([]byte(address.String())) != nil {
			return
		}
		if relay.User != user || relay.Password != password || relay.Host != address.Host {
			t.Errorf("%s gives %#v", &address, relay)
		}
		for option, isOn := range map[string]bool{
			"tls=off": relay.Security == config.Plain, "tls=on": relay.Security == config.StartTLS,
			"auth=xoauth2": relay.OAuth, "share=on": relay.Share, "catcher=on": relay.Catcher,
		} {
			if strings.Contains(options, option) && !isOn {
				t.Errorf("%s is taken without its option %s", &address, option)
			}
		}
	})
}

func TestBrokerIsOneURLOrAListOfNodes(t *testing.T) {
	for text, want := range map[string][]string{
		"amqp://user:a,b@broker/":                   {"amqp://user:a,b@broker/"},
		"amqp://u:a,b@one:5672, amqps://u:p@two/vh": {"amqp://u:a,b@one:5672", "amqps://u:p@two/vh"},
	} {
		if got := mustLoad(t, "POSTLANE_AMQP_URL="+text).AMQPNodes(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestPasswordsCannotBeSwitchedOffWithoutAProvider(t *testing.T) {
	if _, err := load("POSTLANE_OIDC_ONLY=true"); err == nil || !strings.Contains(err.Error(), "POSTLANE_OIDC_ISSUER") {
		t.Errorf("got %v", err)
	}
}
