package transactional

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// together makes n calls share a commit: they queue up behind one that waits for a lock.
func (f fixture) together(n int, call func(i int)) {
	f.Helper()
	lock, err := f.pool.Begin(f.Context())
	testenv.Must(f, err)
	_, err = lock.Exec(f.Context(), `SET LOCAL idle_in_transaction_session_timeout = 0; LOCK messages`)
	testenv.Must(f, err)
	queued := func(want int) {
		testenv.Eventually(f, "the calls have queued up", func() bool {
			waiting, committing := f.intake.groups.Backlog()
			return committing && waiting == want
		})
	}
	var calls sync.WaitGroup
	calls.Go(func() { _, _ = f.intake.Accept(f.Context(), note("first@example.org"), nil) })
	queued(0)
	for i := range n {
		calls.Go(func() { call(i) })
	}
	queued(n)
	testenv.Must(f, lock.Rollback(f.Context()))
	calls.Wait()
}

func TestConcurrentMessagesShareACommitAndKeepTheirOwnContent(t *testing.T) {
	f := newFixture(t)
	ids := make([][]int64, 40)
	f.together(len(ids), func(i int) {
		m := note(fmt.Sprintf("r%d@example.org", i), fmt.Sprintf("copy%d@example.org", i))
		m.Recipients, m.Text = m.Recipients[:1+i%2], fmt.Sprintf("Secret %d.", i)
		var err error
		if ids[i], err = f.intake.Accept(t.Context(), m, nil); err != nil {
			t.Error(err)
		}
	})
	if commits := f.count(`SELECT count(DISTINCT xmin::text) FROM messages`); commits != 2 {
		t.Errorf("got %d commits, want 2", commits)
	}
	for i := range ids {
		for j, id := range ids[i] {
			mail, to := f.sent(id), fmt.Sprintf("<%s%d@example.org>", []string{"r", "copy"}[j], i)
			if len(ids[i]) != 1+i%2 || mail.Header.Get("To") != to || strings.TrimSpace(mail.Text) != fmt.Sprintf("Secret %d.", i) {
				t.Errorf("mail %d of call %d went to %s with %q", j, i, mail.Header.Get("To"), mail.Text)
			}
		}
	}
}

func TestMessageThatTheDatabaseRefusesFailsAlone(t *testing.T) {
	f := newFixture(t)
	_, err := f.pool.Exec(t.Context(), `ALTER TABLE messages ADD CHECK (text <> 'Number 7')`)
	testenv.Must(t, err)
	f.together(20, func(i int) {
		m := note("ana@example.org")
		m.Text = fmt.Sprint("Number ", i)
		if _, err := f.intake.Accept(t.Context(), m, nil); (err != nil) != (i == 7) {
			t.Errorf("message %d: %v", i, err)
		}
	})
	if rows := f.count(`SELECT count(*) FROM deliveries WHERE address = 'ana@example.org'`); rows != 19 {
		t.Errorf("got %d ledger rows, want 19", rows)
	}
}

func TestCallerWhoHasLeftStoresNothing(t *testing.T) {
	f := newFixture(t)
	gone, leave := context.WithCancel(t.Context())
	leave()
	if _, err := f.intake.Accept(gone, note("gone@example.org"), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.accept(note("ana@example.org"))
	if rows := f.count(`SELECT count(*) FROM deliveries`); rows != 1 {
		t.Errorf("got %d ledger rows, want 1", rows)
	}
}

func TestRacingRepeatsMakeOneMail(t *testing.T) {
	f := newFixture(t)
	other := NewIntake(f.pool) // Another web process.
	ids := make([][]int64, 24)
	repeat := func(in *Intake, i int) {
		var err error
		if ids[i], err = in.Accept(t.Context(), note("ana@example.org"), NewOnce(1, fmt.Sprint("order-", i%3), nil)); err != nil {
			t.Error(err)
		}
	}
	var elsewhere sync.WaitGroup
	f.together(len(ids)/2, func(i int) {
		elsewhere.Go(func() { repeat(other, i+len(ids)/2) })
		repeat(f.intake, i)
	})
	elsewhere.Wait()
	for i := range ids {
		if len(ids[i]) != 1 || ids[i][0] != ids[i%3][0] {
			t.Fatalf("got the ids %v", ids)
		}
	}
	if rows := f.count(`SELECT count(*) FROM deliveries WHERE address = 'ana@example.org'`); rows != 3 {
		t.Errorf("got %d ledger rows, want 3", rows)
	}
}

func TestIdempotencyKeyBelongsToOneAPIKeyAndOneMessage(t *testing.T) {
	f := newFixture(t)
	m := note("ana@example.org")
	send := func(apiKey int64, content string) (int64, error) {
		ids, err := f.intake.Accept(t.Context(), m, NewOnce(apiKey, "order-1", []byte(content)))
		if err != nil {
			return 0, err
		}
		return ids[0], nil
	}
	first, _ := send(1, "a")
	if _, err := send(1, "b"); !problem.Is(err, problem.KindConflict) {
		t.Errorf("another message under the key: %v", err)
	}
	if id, err := send(2, "b"); err != nil || id == first {
		t.Errorf("another API key: %d, %v", id, err)
	}
	m.ExpiresAt = time.Now().Add(-time.Second)
	_, err := PruneKeys(t.Context(), f.pool, time.Now().Add(KeysKept-time.Hour))
	testenv.Must(t, err)
	if id, err := send(1, "a"); err != nil || id != first {
		t.Errorf("a repeat after the mail's expiry: %d, %v", id, err)
	}
	_, err = PruneKeys(t.Context(), f.pool, time.Now().Add(KeysKept+time.Hour))
	testenv.Must(t, err)
	if _, err := send(1, "a"); !problem.Is(err, problem.KindInvalid) {
		t.Errorf("once the key is forgotten: %v", err)
	}
}

func TestBadMessageNamesItsField(t *testing.T) {
	attach := func(a mimemail.Attachment) func(*Message) {
		return func(m *Message) { m.Attachments = []mimemail.Attachment{a} }
	}
	for field, spoil := range map[string]func(*Message){
		"to":                          func(m *Message) { m.Recipients = nil },
		"subject":                     func(m *Message) { m.Subject = " \n" },
		"text":                        func(m *Message) { m.Text = "a\x00b" },
		"html":                        func(m *Message) { m.HTML = strings.Repeat("a", render.MaxBody+1) },
		"priority":                    func(m *Message) { m.Priority = 4 },
		"expires_at":                  func(m *Message) { m.ExpiresAt = time.Unix(1, 0) },
		"attachments":                 attach(mimemail.Attachment{Name: "a.bin", Data: make([]byte, 19<<20)}),
		"attachments[0].name":         attach(mimemail.Attachment{Name: "a\r\nb.txt"}),
		"attachments[0].content_type": attach(mimemail.Attachment{Name: "a", ContentType: "pdf"}),
		"attachments[0].content_id":   attach(mimemail.Attachment{Name: "a", ContentID: "a b"}),
	} {
		m := note("ana@example.org")
		spoil(&m)
		if p, ok := problem.As(m.settle(time.Now())); !ok || p.Field != field {
			t.Errorf("%s: got %+v", field, p)
		}
	}
}

func TestWhatIsAcceptedFitsOnTheWire(t *testing.T) {
	large := func(text string, attached int) Message {
		m := note("ana@example.org")
		m.Text, m.Attachments = text, []mimemail.Attachment{{Name: "a.bin", Data: make([]byte, attached)}}
		return m
	}
	accents := strings.Repeat("é", render.MaxBody/2)
	for what, m := range map[string]Message{
		"accents and a file":            large(accents, 16<<20),
		"links that escaping lengthens": large(strings.Repeat("https://example.org/?"+strings.Repeat("&", 1000)+"a ", 1000), 0),
	} {
		if err := m.settle(time.Now()); !problem.Is(err, problem.KindTooLarge) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	f := newFixture(t)
	for _, m := range []Message{large(accents, 13<<20), large("Attached.", 18<<20)} {
		sent, err := f.drafts(f.accept(m)...)[0].Write(nil)
		if err != nil || len(sent) > MaxBytes {
			t.Errorf("got %d bytes, %v", len(sent), err)
		}
	}
}

func TestStoreLeavesWithItsTransaction(t *testing.T) {
	f := newFixture(t)
	tx, err := f.pool.Begin(t.Context())
	testenv.Must(t, err)
	ids, err := Store(t.Context(), tx, note("ana@example.org", "ANA@example.org", "bo@example.org"))
	if err != nil || len(ids) != 2 {
		t.Fatalf("got %v, %v; want a row for each mailbox", ids, err)
	}
	testenv.Must(t, tx.Rollback(t.Context()))
	if _, err := delivery.Get(t.Context(), f.pool, ids[0]); err == nil || f.count(`SELECT count(*) FROM messages`) != 0 {
		t.Error("something outlived the rollback")
	}
}
