package sending_test

import (
	"fmt"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/sending/deliverability"
	"postlane/internal/sending/dkim"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/resolver"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/sending"
)

const path = "/admin/settings/sending"

func start(t *testing.T) (*site.Site, *resolver.Server, *relay.Server) {
	t.Helper()
	dns, server := resolver.Start(t), relay.Start(t, relay.Options{User: "news", Password: "relay-password"})
	s := site.New(t, dns.Setting, "POSTLANE_SMTP_URL="+server.URL())
	sending.Mount(s.Admin, s.DB, deliverability.New(s.DB, s.Config, nil))
	return s, dns, server
}

func TestAdminFollowsThePageUntilMailIsSigned(t *testing.T) {
	s, dns, _ := start(t)
	b := browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Admin).Cookie)
	b.Open(s.URL + path)
	b.Press("Run the checks")
	b.WaitText("#readiness", "example.com has no SPF record")
	b.Press("Generate a key")
	b.Screenshot("sending-to-fix")
	b.Press("Check the record and start signing")
	b.WaitText("main", "The DNS does not have this key")

	dns.Publish(b.Text("#dkim dd:first-of-type code"), b.Text("#dkim dd:last-of-type code"))
	dns.Publish("example.com", "v=spf1 a mx ~all")
	dns.Publish("_dmarc.example.com", "v=DMARC1; p=none")
	b.Press("Check the record and start signing")
	b.WaitText("#dkim", "Signing")
	for _, text := range []string{"takes the connection", "usable SPF record", "Mail is signed, and receivers find the key", "has a DMARC policy"} {
		b.WaitText("#readiness", text)
	}
	b.Screenshot("sending-ready")

	s.As(staff.Admin).Post(path+"/keys/1/sign").Want(200, "done already")
	s.As(staff.Admin).Post(path+"/keys/1/delete").Want(200, "Postlane does not sign mail from example.com").Without("Mail is signed")
}

func TestPageShowsOutsideWordsAsTextAndNoSecret(t *testing.T) {
	s, dns, server := start(t)
	server.Set(relay.Faults{RefuseLogin: true})
	dns.Publish("_dmarc.example.org", "v=DMARC1; <script>")
	admin := s.As(staff.Admin)
	admin.Post(path+"/checks", "sender_domain", "example.org").
		Want(200, "535 5.7.8 Authentication failed", "&lt;script&gt;", "v=spf1 a mx ~all").Without("relay-password")
	admin.Post(path+"/checks", "sender_domain", "not a domain").Want(422, "Write the domain", "not a domain")
	admin.Post(path+"/keys", "domain", "example.org", "selector", "a b").Want(422, "letters, digits and hyphens")
}

func TestEveryBrandsSenderIsChecked(t *testing.T) {
	s, dns, server := start(t)
	tea := brandtest.Tea(t, s.DB)
	dns.Publish("example.com", "v=spf1 a mx ~all")
	server.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step == relay.AtMail && mail.From == tea.From {
			return "550 5.7.1 Not your address"
		}
		return ""
	}})
	admin := s.As(staff.Admin)

	admin.Post(path+"/checks").Want(200, "records of example.com, tea.example.org", "hello@tea.example.org\n550 5.7.1",
		"example.com has a usable SPF record", "tea.example.org has no SPF record", "_dmarc.example.org")
	admin.Post(path+"/keys", "domain", "example.com", "selector", "news").Want(200, `value="tea.example.org"`)
}

func TestDeletedKeyIsGoneAndAudited(t *testing.T) {
	s, _, _ := start(t)
	admin := s.As(staff.Admin)
	admin.Post(path+"/keys", "domain", "example.org", "selector", "news").Want(200, "news._domainkey.example.org")
	s.As(staff.Editor).Post(path + "/keys/1/delete").Want(403)
	admin.Post(path+"/keys/1/delete").Want(200, "The key is deleted.")
	admin.Post(path + "/keys/1/sign").Want(404)

	keys, err := dkim.Keys(t.Context(), s.DB)
	testenv.Must(t, err)
	entries, err := staff.AuditLog(t.Context(), s.DB, staff.Deleted, 0, 10)
	testenv.Must(t, err)
	if len(keys) != 0 || len(entries) != 1 || entries[0].Name != "news._domainkey.example.org" {
		t.Errorf("keys %v, audit log %v", keys, entries)
	}
}

func TestSuggestedSelectorIsFree(t *testing.T) {
	s, _, _ := start(t)
	// As after a rotation: the first key is deleted, and the second stays.
	prefix := fmt.Sprintf("postlane-%d-", time.Now().Year())
	s.As(staff.Admin).Post(path+"/keys", "domain", "example.org", "selector", prefix+"2").Want(200, `value="`+prefix+`3"`)
}
