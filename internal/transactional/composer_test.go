package transactional

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"postlane/internal/audience/suppression"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/writing/render/mimemail"
)

func TestMessageArrivesAsGiven(t *testing.T) {
	f := newFixture(t)
	m := note("d'arc@example.org")
	m.Subject, m.Text, m.HTML = "Reçu {{ 1 | plus: 1 }}\r\nBcc: bo@example.org", "{% if %} {{ email }}", "<p>{{ email }} &amp; {% if %}</p>"
	m.To = []mimemail.Mailbox{{Name: "Jeanne", Address: m.Recipients[0]}}
	m.From, m.ReplyTo = mimemail.Mailbox{Name: "Shop", Address: address("shop@example.com")}, mimemail.Mailbox{Address: address("help@example.com")}
	m.Attachments = []mimemail.Attachment{{Name: "reçu.pdf", Data: []byte("%PDF\x00\xff")}, {Name: "empty"}, {Name: "b.bin", Data: []byte("b")}}
	mail := f.sent(f.accept(m)[0])
	for name, want := range map[string]string{
		"From": `"Shop" <shop@example.com>`, "To": `"Jeanne" <d'arc@example.org>`, "Reply-To": "<help@example.com>", "Bcc": "", "List-Unsubscribe": "",
	} {
		if got := mail.Header.Get(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if mail.Subject != "Reçu {{ 1 | plus: 1 }} Bcc: bo@example.org" || strings.TrimSpace(mail.Text) != m.Text {
		t.Errorf("got the subject %q and the text %q", mail.Subject, mail.Text)
	}
	if !strings.Contains(mail.HTML, m.HTML) || !strings.Contains(mail.HTML, "<html") {
		t.Errorf("the HTML is not literal inside the layout: %s", mail.HTML)
	}
	if file := mail.Attachments[0]; file.Name != "reçu.pdf" || file.ContentType != "application/pdf" || !bytes.Equal(file.Data, m.Attachments[0].Data) {
		t.Errorf("got the attachment %+v", file)
	}
	if len(mail.Attachments) != 3 || len(mail.Attachments[1].Data) != 0 || string(mail.Attachments[2].Data) != "b" {
		t.Errorf("got the attachments %+v", mail.Attachments)
	}
}

func TestOnlyAHardBounceStopsAMessageAndNotAReset(t *testing.T) {
	f := newFixture(t)
	for _, reason := range suppression.Reasons() {
		m := note(string(reason) + "@example.org")
		_, err := suppression.Add(t.Context(), f.pool, reason, "", m.Recipients...)
		testenv.Must(t, err)
		if skip := f.drafts(f.accept(m)...)[0].Skip; (skip == delivery.Suppressed) != (reason == suppression.Bounced) {
			t.Errorf("%s: skipped as %q", reason, skip)
		}
		m.Priority = delivery.PriorityReset
		if skip := f.drafts(f.accept(m)...)[0].Skip; skip != "" {
			t.Errorf("%s: a reset was skipped as %q", reason, skip)
		}
	}
}

func TestLargeMessagesBeyondOneBatchAreHeld(t *testing.T) {
	f := newFixture(t)
	large := note("ana@example.org")
	large.Raw = bytes.Repeat([]byte("x"), largeMessage+1)
	ids := [][]int64{f.accept(large), f.accept(large), f.accept(large), f.accept(note("bo@example.org"))}
	_, err := f.pool.Exec(t.Context(), `UPDATE messages SET size = $1 WHERE raw IS NOT NULL`, MaxBytes)
	testenv.Must(t, err)
	held := 0
	for _, draft := range f.drafts(ids[0][0], ids[1][0], ids[2][0], ids[3][0]) {
		if draft.Hold {
			held++
		} else if draft.Write == nil {
			t.Errorf("got %+v", draft)
		}
	}
	if held != 1 {
		t.Errorf("%d were held, want 1", held)
	}
}

func (f fixture) cleanUp(now time.Time) {
	f.Helper()
	for _, cleanup := range []Cleanup{{DB: f.pool}, {DB: f.pool, ForLater: true}} {
		for more := true; more; {
			var err error
			more, err = cleanup.Step(f.Context(), now)
			testenv.Must(f, err)
		}
	}
}

func TestContentIsKeptOnlyWhileAMailNeedsIt(t *testing.T) {
	f := newFixture(t)
	f.finish(f.accept(note("sent@example.org"))[0], delivery.OutcomeSent)
	f.finish(f.accept(note("skipped@example.org"))[0], delivery.OutcomeSkipped)
	failed := f.accept(note("failed@example.org"))[0]
	f.finish(failed, delivery.OutcomeFailed)
	shared := f.accept(note("first@example.org", "second@example.org"))
	f.finish(shared[0], delivery.OutcomeSent)

	f.cleanUp(time.Now().Add(delivery.FailedKept - time.Hour))
	if kept := f.count(`SELECT count(*) FROM messages`); kept != 2 {
		t.Fatalf("%d are kept, want the failed and the half-sent one", kept)
	}
	f.cleanUp(time.Now().Add(delivery.FailedKept + time.Hour))
	_, err := delivery.Retry(t.Context(), f.pool, delivery.Selection{ID: failed})
	testenv.Must(t, err)
	if skip := f.drafts(failed)[0].Skip; skip != delivery.Gone {
		t.Errorf("a late retry was skipped as %q", skip)
	}
	if text := f.sent(shared[1]).Text; !strings.Contains(text, "481516") {
		t.Errorf("the mail that still waited has the text %q", text)
	}
}

func tomorrow(m Message) Message {
	m.SendAt = time.Now().Add(24 * time.Hour)
	return m
}

func TestContentOfAScheduledMessageGoesWhenItIsCancelled(t *testing.T) {
	f := newFixture(t)
	f.accept(tomorrow(note("kept@example.org")))
	_, err := delivery.Cancel(t.Context(), f.pool, f.accept(tomorrow(note("cancelled@example.org")))...)
	testenv.Must(t, err)

	f.cleanUp(time.Now())

	if kept := f.count(`SELECT sum(id) FROM messages`); kept != 1 {
		t.Errorf("the kept ids add up to %d, want only the first", kept)
	}
}

func TestForgetDropsContentThatNoOneWaitsFor(t *testing.T) {
	f := newFixture(t)
	f.finish(f.accept(note("Ana@example.org"))[0], delivery.OutcomeFailed)
	f.finish(f.accept(note("bo@example.org"))[0], delivery.OutcomeFailed)
	f.accept(tomorrow(note("ana@example.org")))
	f.accept(tomorrow(note("ana@example.org", "bo@example.org")))
	farewell := f.accept(note("ana@example.org"))[0]
	testenv.Must(t, Forget(t.Context(), f.pool, address("ana@example.org")))
	if kept := f.count(`SELECT count(*) FROM messages`); kept != 3 || f.sent(farewell).Subject != "Hello" {
		t.Errorf("%d are kept, want Bo's two and the one that is due", kept)
	}
}
