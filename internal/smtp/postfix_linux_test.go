package smtp

import (
	"bytes"
	"strings"
	"testing"

	"postlane/internal/testenv/servers"
)

func TestAgainstPostfix(t *testing.T) {
	for name, pipelining := range map[string]bool{"pipelined": true, "in steps": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := servers.StartPostfix(t, map[bool]string{false: "smtpd_discard_ehlo_keywords = pipelining\n"}[pipelining])
			conn := connect(t, server.URL)
			wrongPassword := connect(t, strings.Replace(server.URL, "secret", "guess", 1))
			wantResult(t, wrongPassword.Send(mailTo("ana@example.org"), nil), Refused, "535 5.7.8")

			mails := numbered(30)
			mails[1] = mailTo("zoé@example.org")
			mails[2].Data = append(mails[2].Data, bytes.Repeat([]byte(".Voilà une ligne.\r\n"), 20_000)...)
			mails[4], mails[5] = mailTo("gone@example.org"), mailTo("busy@example.org")
			mails[8].From = "stranger@example.com"
			mails[10].Data = bytes.Repeat([]byte("Too much.\r\n"), 50_000)
			results := sendAll(conn, mails)

			wantResult(t, results[4], Refused, "550 5.1.1 <gone@example.org>: Recipient address rejected: User unknown")
			wantResult(t, results[5], Refused, "450 4.2.0")
			wantResult(t, results[8], Refused, "554 5.7.1 <stranger@example.com>: Sender address rejected")
			wantResult(t, results[10], Refused, "at most 500000")
			wantHeld(t, server.Queued(t), mails, results, len(mails)-4)
			if conn.session.offers.pipelining != pipelining {
				t.Errorf("Postfix offers PIPELINING: %v", conn.session.offers.pipelining)
			}
		})
	}
}

func TestPostfixHangingUpAfterTooManyErrorsCostsNoMail(t *testing.T) {
	t.Parallel()
	server := servers.StartPostfix(t, "smtpd_hard_error_limit = 3\n")
	mails := numbered(12)
	for i := 1; i < 10; i++ {
		mails[i] = mailTo("gone@example.org")
	}
	results := sendAll(connect(t, server.URL), mails)
	for _, result := range results[1:10] {
		wantResult(t, result, Refused, "550 5.1.1")
	}
	wantHeld(t, server.Queued(t), mails, results, 3)
}
