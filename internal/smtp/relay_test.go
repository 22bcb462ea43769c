package smtp

import (
	"strings"
	"testing"

	"postlane/internal/platform/db"
	"postlane/internal/smtp/oauth"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/tokens"
)

func TestEveryLoginWorksOverEveryKindOfTLS(t *testing.T) {
	for _, mechanism := range []string{"PLAIN", "LOGIN", "GSSAPI CRAM-MD5"} {
		for _, security := range []relay.Security{relay.Plain, relay.StartTLS, relay.ImplicitTLS} {
			server := relay.Start(t, relay.Options{Security: security, User: "news@example.com", Password: "p@ss/wörd #1", Mechanisms: mechanism})
			wantResult(t, connect(t, server.URL()).Send(mailTo("ana@example.org"), nil), Accepted, "250")
			if got := server.Wait(t, 1)[0].Encrypted; got != (security != relay.Plain) {
				t.Errorf("%s with security %d: encrypted is %v", mechanism, security, got)
			}

			refused := connect(t, strings.Replace(server.URL(), "@127", "x@127", 1)).Send(mailTo("ana@example.org"), nil)
			wantResult(t, refused, Refused, "535 5.7.8 Authentication failed")
			if refused.Stage != StageLogin {
				t.Errorf("a wrong password fails at %s", refused.Stage)
			}
		}
	}
}

func TestNothingIsSaidInClearWhenTLSIsRequired(t *testing.T) {
	server := relay.Start(t, relay.Options{User: "news", Password: "secret"})
	server.Set(relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		if step == relay.AtLogin || step == relay.AtMail {
			t.Errorf("%s was sent in clear", step)
		}
		return ""
	}})
	wantResult(t, connect(t, server.URL()+"&tls=on").Send(mailTo("ana@example.org"), nil), Interrupted, "does not offer STARTTLS")
}

func TestUntrustedCertificateIsRefused(t *testing.T) {
	for _, security := range []relay.Security{relay.StartTLS, relay.ImplicitTLS} {
		conn := connect(t, relay.Start(t, relay.Options{Security: security}).URL()+"&tls=on")
		conn.relay.Roots = nil
		wantResult(t, conn.Send(mailTo("ana@example.org"), nil), Interrupted, "certificate")
	}
}

func TestRelayFaultsAreNotBlamedOnTheMail(t *testing.T) {
	server := relay.Start(t, relay.Options{User: "news", Password: "secret"})
	conn := connect(t, server.URL())
	for _, c := range []struct {
		faults relay.Faults
		status Status
		words  string
	}{
		{relay.Faults{RefuseLogin: true}, Refused, "535"},
		{relay.Faults{}, Accepted, "250"},
		{relay.Faults{QuotaSpent: true}, Refused, relay.QuotaReply},
		{relay.Faults{Down: true}, Interrupted, "closed the connection"},
		{relay.Faults{Answer: func(relay.Step, relay.Mail) string { return "554 5.7.1 No service" }}, Refused, "554 5.7.1 No service"},
		{relay.Faults{}, Accepted, "250"},
	} {
		server.Set(c.faults)
		wantResult(t, conn.Send(mailTo("ana@example.org"), nil), c.status, c.words)
	}
}

func TestXOAUTH2KeepsItsTokenUntilItIsRefused(t *testing.T) {
	for grant, refreshToken := range map[string]string{"client_credentials": "", "refresh_token": "refresh-0"} {
		t.Run(grant, func(t *testing.T) {
			endpoint, store := tokens.Start(t), db.Secrets{DB: testenv.DB(t)}
			server := relay.Start(t, relay.Options{Security: relay.StartTLS, User: "news@example.com", Password: "access-2", Mechanisms: "XOAUTH2"})
			conn := connect(t, "smtp://news%40example.com@"+server.Addr()+"?tls=on&auth=xoauth2")
			client := endpoint.Client
			client.RefreshToken = refreshToken
			conn.relay.tokens = oauth.NewSource(client, store)

			wantResult(t, conn.Send(mailTo("ana@example.org"), nil), Refused, "535")
			for range 3 {
				wantResult(t, conn.Send(mailTo("ana@example.org"), nil), Accepted, "250")
				conn.Close()
			}
			grants := endpoint.Grants()
			if len(grants) != 2 || grants[1].Get("grant_type") != grant || grants[1].Get("scope") != "mail" {
				t.Fatalf("the endpoint saw %v, want two of %s", grants, grant)
			}
			if got := grants[1].Get("refresh_token"); refreshToken != "" && got != "refresh-1" {
				t.Errorf("the second request has the refresh token %q, want the renewed one", got)
			}

			client.ClientSecret = "old"
			conn.relay.tokens = oauth.NewSource(client, store)
			wantResult(t, conn.Send(mailTo("ana@example.org"), nil), Interrupted, "invalid_client The secret has expired.")
		})
	}
}

func TestARenewedRefreshTokenOutlastsARestart(t *testing.T) {
	endpoint, store := tokens.Start(t), db.Secrets{DB: testenv.DB(t)}
	for i, start := range []struct{ configured, used string }{
		{"first", "first"}, {"first", "refresh-1"}, {"first", "refresh-2"}, {"granted anew", "granted anew"}, {"granted anew", "refresh-4"},
	} {
		client := endpoint.Client
		client.RefreshToken = start.configured

		_, err := oauth.NewSource(client, store).Token(t.Context())

		testenv.Must(t, err)
		if got := endpoint.Grants()[i].Get("refresh_token"); got != start.used {
			t.Errorf("start %d used the refresh token %q, want %q", i+1, got, start.used)
		}
	}
}

func TestProviderIsAskedToRepeatTheReference(t *testing.T) {
	for host, want := range map[string]string{
		"smtp-broadcasts.postmarkapp.com": "X-PM-Metadata-postlane-id: ourref\r\n",
		"smtp-relay.brevo.com":            "X-Mailin-custom: ourref\r\n",
		"notbrevo.com":                    "",
	} {
		server := relay.Start(t, relay.Options{})
		conn, mail := connect(t, server.URL()), mailTo("ana@example.org")
		conn.relay.referenceHeader, mail.Reference = referenceHeader(host), "ourref"
		conn.Send(mail, nil)
		if got := string(server.Wait(t, 1)[0].Data); got != want+string(mail.Data) {
			t.Errorf("%s got %q", host, got)
		}
	}
}
