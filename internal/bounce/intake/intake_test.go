package intake_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/bounce/intake"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
)

const (
	noSuchUser  = "failed\r\nStatus: 5.1.1\r\nDiagnostic-Code: smtp; 550 5.1.1 No such user"
	mailboxFull = "failed\r\nStatus: 5.2.2"
	blocked     = "failed\r\nStatus: 5.7.26"
	delayed     = "delayed\r\nStatus: 4.4.1"
)

type fixture struct {
	*intake.Inbox
	t  *testing.T
	db *pgxpool.Pool
}

func start(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	return on(t, testenv.DB(t))
}

func on(t *testing.T, pool *pgxpool.Pool) fixture {
	return fixture{Inbox: intake.New(pool, testenv.Signer()), t: t, db: pool}
}

func (f fixture) address(text string) email.Address {
	f.t.Helper()
	address, err := email.Parse(text)
	testenv.Must(f.t, err)
	return address
}

// send puts a mail through the ledger, and returns its reference.
func (f fixture) send(to, relayID string) string {
	f.t.Helper()
	ids, err := delivery.Add(f.t.Context(), f.db, delivery.Entry{Kind: delivery.Message, Priority: 2, To: f.address(to)})
	testenv.Must(f.t, err)
	return f.markSent(ids, relayID)[0].Reference
}

func (f fixture) markSent(ids []int64, relayID string) []delivery.Mail {
	f.t.Helper()
	mails, err := delivery.Claim(f.t.Context(), f.db, testenv.Signer(), 1, ids)
	testenv.Must(f.t, err)
	var results []delivery.Result
	for _, mail := range mails {
		results = append(results, delivery.Result{Mail: mail, Outcome: delivery.OutcomeSent, RelayID: relayID})
	}
	testenv.Must(f.t, delivery.Record(f.t.Context(), f.db, 1, results))
	return mails
}

func (f fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.db.Exec(f.t.Context(), sql, args...)
	testenv.Must(f.t, err)
}

func report(mediaType, fields, returnedHeader string) []byte {
	return fmt.Appendf(nil, "From: MAILER-DAEMON@example.org\r\nContent-Type: multipart/report; boundary=b\r\n\r\n"+
		"--b\r\nContent-Type: %s\r\n\r\n%s\r\n\r\n--b\r\nContent-Type: text/rfc822-headers\r\n\r\n%s\r\n\r\n--b--\r\n",
		mediaType, fields, returnedHeader)
}

func returned(to, action, header string) []byte {
	return report("message/delivery-status", "Final-Recipient: rfc822; "+to+"\r\nAction: "+action, header)
}

func complaint(reference string) []byte {
	return report("message/feedback-report", "Feedback-Type: abuse", "To: redacted@example.org\r\n"+naming(reference))
}

func naming(reference string) string { return "X-Postlane-Id: " + reference }

func (f fixture) receive(raw []byte) intake.Outcome {
	f.t.Helper()
	outcome, err := f.Receive(f.t.Context(), raw)
	testenv.Must(f.t, err)
	return outcome
}

func (f fixture) wantOutcome(raw []byte, kind bounce.Kind, recipient string, matched bool) {
	f.t.Helper()
	if got, want := f.receive(raw), (intake.Outcome{Kind: kind, Recipient: recipient, Matched: matched}); got != want {
		f.t.Errorf("got %+v, want %+v", got, want)
	}
}

func (f fixture) wantSuppressed(address string, want ...suppression.Reason) {
	f.t.Helper()
	found, err := suppression.Lookup(f.t.Context(), f.db, f.address(address))
	testenv.Must(f.t, err)
	if !slices.Equal(found[0], want) {
		f.t.Errorf("%s is suppressed for %v, want %v", address, found[0], want)
	}
}

func TestHardBounceSuppressesWhicheverIDItQuotes(t *testing.T) {
	f := start(t)
	f.send("cy@example.org", "0102-amazon")
	f.send("di@example.org", "2027.1@relay.example.com")
	for to, header := range map[string]string{
		"ana@example.org": "Message-ID: <new@relay.example.com>\r\n" + naming(f.send("ana@example.org", "")),
		"bo@example.org":  "Message-Id:\r\n <" + f.send("bo@example.org", "") + "@example.com>",
		"cy@example.org":  "Message-ID: <0102-amazon@eu-west-1.example.com>",
		"di@example.org":  "Message-ID: <2027.1@relay.example.com>",
	} {
		f.wantOutcome(returned(to, noSuchUser, header), bounce.Hard, to, true)
		f.wantSuppressed(to, suppression.Bounced)
	}
}

func TestReportCountsOnlyForTheMailThatItAnswers(t *testing.T) {
	f := start(t)
	ana, bo := f.send("ana@example.org", ""), f.send("bo@example.org", "")
	for _, header := range []string{"Subject: Hello", naming(ana[:len(ana)-2]), "Message-ID: <1@example.com>", naming("\x00\xff")} {
		f.wantOutcome(returned("ana@example.org", noSuchUser, header), bounce.Hard, "ana@example.org", false)
	}
	// Bo forwards to a dead address, or wishes Ana harm.
	f.wantOutcome(returned("ana@example.org", noSuchUser, naming(bo)), bounce.Soft, "bo@example.org", true)
	f.wantSuppressed("ana@example.org")
	f.wantSuppressed("bo@example.org")

	if _, err := f.Receive(t.Context(), []byte("\r\n")); !problem.Is(err, problem.KindInvalid) {
		t.Errorf("an empty body gives %v", err)
	}
}

func TestReportThatArrivesManyTimesCountsOnce(t *testing.T) {
	f := start(t)
	f.exec(`INSERT INTO webhook_endpoints (url, secret, events) VALUES ('https://example.com/hook', 'x', '{mail.bounced,mail.complained}')`)
	ana, bo := f.send("Ana@example.org", ""), f.send("bo@example.org", "")
	var deliveries sync.WaitGroup
	for range 4 {
		deliveries.Go(func() { f.wantOutcome(complaint(ana), bounce.Complaint, "Ana@example.org", true) })
		deliveries.Go(func() {
			f.wantOutcome(returned("BO@example.org", noSuchUser, naming(bo)), bounce.Hard, "bo@example.org", true)
		})
	}
	deliveries.Wait()
	f.wantSuppressed("ana@example.org", suppression.Complained)

	var events []string
	testenv.Must(t, f.db.QueryRow(t.Context(), `SELECT ARRAY(SELECT event || ' ' || address_key FROM webhook_calls ORDER BY 1)`).Scan(&events))
	if want := []string{"mail.bounced bo@example.org", "mail.complained ana@example.org"}; !slices.Equal(events, want) {
		t.Errorf("events %q, want %q", events, want)
	}

	testenv.Must(t, suppression.Remove(t.Context(), f.db, staff.Operator(), history.Cause{Source: history.ByStaff}, f.address("ana@example.org"), ""))
	f.receive(complaint(ana))
	f.wantSuppressed("ana@example.org")
}

func TestSoftBouncesSuppressOnlyWhenRepeated(t *testing.T) {
	f := start(t)
	const arrives = ""
	for i, c := range []struct {
		name       string
		gap        time.Duration
		fates      []string
		suppressed bool
	}{
		{"two in a row", 7 * 24 * time.Hour, []string{mailboxFull, mailboxFull}, false},
		{"three in a row", 7 * 24 * time.Hour, []string{arrives, mailboxFull, mailboxFull, mailboxFull}, true},
		{"one arrives between", 7 * 24 * time.Hour, []string{mailboxFull, mailboxFull, arrives, mailboxFull, mailboxFull}, false},
		{"four in one outage", time.Minute, slices.Repeat([]string{mailboxFull}, 4), false},
		{"five in one outage", time.Minute, slices.Repeat([]string{mailboxFull}, 5), true},
		{"the sender's fault", 7 * 24 * time.Hour, slices.Repeat([]string{blocked}, 6), false},
		{"delay notices", 7 * 24 * time.Hour, slices.Repeat([]string{delayed}, 6), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, to := on(t, f.db), fmt.Sprintf("reader%d@example.org", i)
			for _, fate := range c.fates {
				f.exec(`UPDATE bounces SET sent_at = sent_at - $1::interval`, c.gap)
				if reference := f.send(to, ""); fate != arrives && !f.receive(returned(to, fate, naming(reference))).Matched {
					t.Fatal("the report did not match")
				}
			}
			if c.suppressed {
				f.wantSuppressed(to, suppression.Bounced)
			} else {
				f.wantSuppressed(to)
			}
		})
	}
}

func TestErasureAndRetentionLeaveNoAddress(t *testing.T) {
	f := start(t)
	ana := f.address("ana@example.org")
	early, late := f.send("ana@example.org", ""), f.send("ana@example.org", "")
	const quoting = mailboxFull + "\r\nDiagnostic-Code: smtp; 552 ana@example.org is full"
	f.receive(returned("ana@example.org", quoting, naming(early)))
	f.receive(returned("bo@example.org", quoting, naming(f.send("bo@example.org", ""))))
	wantNamed := func(want int) {
		t.Helper()
		var all, named int
		testenv.Must(t, f.db.QueryRow(t.Context(), `SELECT count(*), count(*) FILTER (WHERE b::text LIKE '%@%') FROM bounces b`).Scan(&all, &named))
		if all != 3 || named != want {
			t.Errorf("%d of %d records name someone, want %d of 3", named, all, want)
		}
	}

	testenv.Must(t, bounce.Forget(t.Context(), f.db, ana))
	testenv.Must(t, delivery.Forget(t.Context(), f.db, 0, ana))
	f.receive(returned("ana@example.org", quoting, naming(late)))
	for _, c := range []struct {
		before time.Duration
		named  int
	}{{-time.Hour, 1}, {time.Hour, 0}} {
		_, err := bounce.Expire(t.Context(), f.db, time.Now().Add(c.before))
		testenv.Must(t, err)
		wantNamed(c.named)
	}
}
