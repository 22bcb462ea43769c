package submission

import (
	"bytes"
	"net/mail"
	"testing"
	"time"

	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// FuzzReadMessage checks what holds for every mail that is taken.
func FuzzReadMessage(f *testing.F) {
	for _, seed := range []string{
		hello, "Subject: bare\n\nline\nends\rhere\n", "Subject: only a header\r\n", "\r\nonly a body\r\n", "",
		"Bcc: a@example.org,\n b@example.org\nbcc: c@example.org\nSubject: =?x?b?!?=\n\n", " folded first\r\n\r\n",
	} {
		f.Add([]byte(seed))
	}
	sender, _ := email.Parse("shop@example.com")
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := readMessage(data, sender, 2, time.Now())
		if err != nil {
			if _, explained := problem.As(err); !explained {
				t.Fatalf("not a problem: %v", err)
			}
			return
		}
		if bytes.ContainsAny(bytes.ReplaceAll(m.Raw, []byte("\r\n"), nil), "\r\n") {
			t.Fatalf("a bare line end is left: %q", m.Raw)
		}
		parsed, err := mail.ReadMessage(bytes.NewReader(m.Raw))
		if err != nil {
			t.Fatalf("%q: %v", m.Raw, err)
		}
		if h := parsed.Header; h["Bcc"] != nil || h["From"] == nil || h["Date"] == nil || h["Message-Id"] == nil {
			t.Fatalf("got %q", m.Raw)
		}
	})
}
