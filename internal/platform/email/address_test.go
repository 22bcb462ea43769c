package email_test

import (
	"net/mail"
	"strings"
	"testing"

	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

func TestRealMailboxesAreAccepted(t *testing.T) {
	for _, c := range []struct{ typed, shown, wire, key string }{
		{"ana+news@example.com", "ana+news@example.com", "ana+news@example.com", "ana+news@example.com"},
		{"d'arc@example.com", "d'arc@example.com", "d'arc@example.com", "d'arc@example.com"},
		{"d’arc@example.com", "d'arc@example.com", "d'arc@example.com", "d'arc@example.com"},
		{"\u00a0ANA@Example.COM.\u200b", "ANA@example.com", "ANA@example.com", "ana@example.com"},
		{"ana@Bücher.example", "ana@bücher.example", "ana@xn--bcher-kva.example", "ana@xn--bcher-kva.example"},
		{"ana@xn--bcher-kva.example", "ana@xn--bcher-kva.example", "ana@xn--bcher-kva.example", "ana@xn--bcher-kva.example"},
		{"Zoe\u0308@example.org", "Zoë@example.org", "Zoë@example.org", "zoë@example.org"},
		{"MAILTO:a%2Bb@example.com?subject=Hi", "a+b@example.com", "a+b@example.com", "a+b@example.com"},
		{"ａ\u00adn\u200da\u2060@example.com", "ana@example.com", "ana@example.com", "ana@example.com"},
		{"علی\u200cرضا@example.com", "علی\u200cرضا@example.com", "علی\u200cرضا@example.com", "علی\u200cرضا@example.com"},
		{"νικος@example.com", "νικος@example.com", "νικος@example.com", "νικοσ@example.com"},
		{"ΝΙΚΟΣ@example.com", "ΝΙΚΟΣ@example.com", "ΝΙΚΟΣ@example.com", "νικοσ@example.com"},
		{`"ana"@example.com`, "ana@example.com", "ana@example.com", "ana@example.com"},
		{`"Ana \"L\""@example.com`, `"Ana \"L\""@example.com`, `"Ana \"L\""@example.com`, `"ana \"l\""@example.com`},
		{"a..b.@example.com", "a..b.@example.com", `"a..b."@example.com`, "a..b.@example.com"},
		{"ana@[192.0.2.1]", "ana@[192.0.2.1]", "ana@[192.0.2.1]", "ana@[192.0.2.1]"},
		{"root@localhost", "root@localhost", "root@localhost", "root@localhost"},
	} {
		got, err := email.Parse(c.typed)
		if err != nil || got.String() != c.shown || got.Wire() != c.wire || got.Key() != c.key {
			t.Errorf("Parse(%q) = %q, %q, %q, %v", c.typed, got, got.Wire(), got.Key(), err)
		}
	}
}

func TestRefusalNamesTheCause(t *testing.T) {
	for typed, want := range map[string]string{
		" ":                            "email.empty",
		"not an address":               "email.no_at",
		"@example.com":                 "email.bad_mailbox",
		"a b@example.com":              "email.bad_mailbox",
		"a@example.com, b@example.com": "email.bad_mailbox",
		"a\r\nBcc: b@example.com":      "email.bad_mailbox",
		"zo\xeb@example.com":           "email.bad_mailbox",
		"ana@example":                  "email.bad_domain",
		"ana@example,com":              "email.bad_domain",
		"ana@example..com":             "email.bad_domain",
		"ana@-example.com":             "email.bad_domain",
		"ana@192.0.2.1":                "email.bad_domain",
		strings.Repeat("a", 250) + "@example.com": "email.too_long",
	} {
		_, err := email.Parse(typed)
		if got, ok := problem.As(err); !ok || got.ID != want {
			t.Errorf("Parse(%q) = %v, want %s", typed, err, want)
		}
	}
}

func TestNamesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"ana@example.com":                        "",
		"<ana@example.com>":                      "",
		"Lee, Jr. (HR) <ana@example.com>":        "Lee, Jr. (HR)",
		`"Lee, \"A\"" <ana@example.com>`:         `Lee, "A"`,
		"ana@example.com <ana@example.com>":      "ana@example.com",
		`"Ana @ Tea, Inc." <ana@example.com>`:    "Ana @ Tea, Inc.",
		"=?utf-8?q?Zo=C3=AB?= <ana@example.com>": "Zoë",
	} {
		name, address, err := email.ParseNamed(typed)
		if err != nil || name != want || address.String() != "ana@example.com" {
			t.Errorf("ParseNamed(%q) = %q, %q, %v", typed, name, address, err)
		}
	}
	for _, typed := range []string{
		"A <a@example.com>, B <b@example.com>", "a@example.com, B <b@example.com>", "a@example.com;B <b@example.com>",
		"A <a@example.com> B <b@example.com>", `a@example.com, "B" <b@example.com>`, "a@example.com,b@example.com",
	} {
		if _, _, err := email.ParseNamed(typed); err == nil || !strings.Contains(err.Error(), "several") {
			t.Errorf("ParseNamed(%q): %v", typed, err)
		}
	}
}

func FuzzAcceptedAddressesReadBack(f *testing.F) {
	for _, seed := range []string{"ana@example.com", `"a b"@bücher.example`, ".a@[IPv6:2001:db8::1]", `"."@example.com`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		address, err := email.Parse(typed)
		if err != nil || len(address.Wire()) > 254 || len(address.String()) > 254 {
			return
		}
		for _, spelling := range []string{address.String(), address.Wire()} {
			if again, err := email.Parse(spelling); err != nil || again.Key() != address.Key() {
				t.Fatalf("%q became %q, which reads as %q, %v", typed, spelling, again.Key(), err)
			}
		}
		if _, err := mail.ParseAddress("<" + address.Wire() + ">"); err != nil && !strings.HasSuffix(address.Wire(), "]") {
			t.Fatalf("%q is not valid in a header: %v", address.Wire(), err)
		}
	})
}
