package webhooks

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
	"postlane/internal/webhook"
)

func serve(t *testing.T, guard webhook.Guard) *site.Site {
	t.Helper()
	s := site.New(t)
	Mount(s.Admin, s.DB, guard, webhook.NewSender(s.DB, guard))
	return s
}

func TestRefusedFormKeepsWhatWasTyped(t *testing.T) {
	admin := serve(t, webhook.Guard{}).As(staff.Admin)
	admin.Post(root+"/new", "url", "http://10.1.2.3/hook", "events", "mail.sent").
		Want(http.StatusUnprocessableEntity, "POSTLANE_WEBHOOKS_ALLOW_PRIVATE", "http://10.1.2.3/hook")
	admin.Post(root+"/new", "url", "https://example.org/hook", "events", "other").Want(http.StatusUnprocessableEntity, "at least one event")
	admin.Get(root).Want(http.StatusOK, "No webhooks yet")
}

func TestAdminCreatesTestsAndDeletesAWebhook(t *testing.T) {
	var status atomic.Int64
	status.Store(http.StatusServiceUnavailable)
	application := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer application.Close()
	s := serve(t, webhook.Guard{AllowPrivate: true})
	admin, b := s.As(staff.Admin), browser.New(t)
	b.SetCookie(s.URL, admin.Cookie)

	b.Open(s.URL + root + "/new")
	b.Fill("[name=url]", application.URL+"/hook?token=hush")
	b.Press("Create the webhook")
	secret := b.Text(".copy code")
	if !strings.HasPrefix(secret, "whsec_") {
		t.Fatalf("got the secret %q", secret)
	}
	b.Screenshot("webhook-created")
	b.Press("Send a test")
	b.WaitText(".notice.bad", "503 Service Unavailable")
	if address := browser.Eval[string](b, "location.href"); address != s.URL+root+"/1" {
		t.Errorf("a reload of the refusal would go to %s", address)
	}
	status.Store(http.StatusOK)
	b.Press("Send a test")
	b.WaitText(".notice.good", "200 OK")

	testenv.Must(t, webhook.Record(t.Context(), s.DB, webhook.Event{Type: webhook.Failed, Email: "ana@example.org", Reason: "<b>no</b>"}))
	b.Click(".calls details:last-child summary")
	b.Press("Try now")
	b.WaitText(".calls details:last-child", "Failing")
	browser.Eval[bool](b, `document.querySelector(".calls details").open = true`) // A click could meet an update.
	b.WaitText(".calls pre", "ana@example.org")
	b.Screenshot("webhook-log")
	b.Open(s.URL + root + "/1/edit")
	b.Screenshot("webhook-form")
	b.Open(s.URL + root)
	b.Screenshot("webhooks")

	admin.Post(root+"/1/edit", "revision", "1", "url", application.URL, "events", "mail.sent").Want(http.StatusOK, "Off", "mail.sent").Without(secret)
	admin.Post(root+"/1/secret").Want(http.StatusOK, "whsec_").Without(secret)
	admin.Post(root+"/1/delete").Want(http.StatusOK, "No webhooks yet")
	entries, err := staff.AuditLog(t.Context(), s.DB, "", 0, 10)
	if err != nil || len(entries) != 4 || strings.Contains(entries[3].Name, "hush") {
		t.Errorf("the audit log has %+v, %v", entries, err)
	}
}

func TestPagesTellTheTruthAboutEachWebhook(t *testing.T) {
	var status atomic.Int64
	status.Store(http.StatusInternalServerError)
	application := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer application.Close()
	guard := webhook.Guard{AllowPrivate: true}
	s := serve(t, guard)
	admin, b := s.As(staff.Admin), browser.New(t)
	b.SetCookie(s.URL, admin.Cookie)
	admin.Post(root+"/new", "url", application.URL+"/shop?token=hush", "events", "mail.failed")
	admin.Post(root+"/new", "url", application.URL+"/chat/abcd_a_long_secret_in_the_path", "events", "mail.sent")
	admin.Get(root).Want(http.StatusOK, "/shop<", "/chat/abcd…<").Without("hush", "long_secret")

	testenv.Must(t, webhook.Record(t.Context(), s.DB, webhook.Event{Type: webhook.Failed, Email: "ana@example.org"}))
	_, err := s.DB.Exec(t.Context(), `UPDATE webhook_calls SET attempts = 9, created_at = now() - interval '4 days'`)
	testenv.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() { webhook.NewSender(s.DB, guard).Run(ctx, s.Log); close(stopped) }()
	defer func() { stop(); <-stopped }()
	testenv.Eventually(t, "the call is given up", func() bool { return admin.Get(root).Has("1 call given up") })
	admin.Get(root + "/1").Without("badge good")
	b.Open(s.URL + root + "/1")
	b.Screenshot("webhook-given-up")

	status.Store(http.StatusGone)
	b.Press("Try them all again")
	b.WaitText("#page-header", "Turned off by the receiver") // Without a reload.
	b.WaitText("#log", "answered 410 Gone")
	admin.Get(root).Want(http.StatusOK, "Turned off by the receiver")
	admin.Get(root + "/1").Without("data-live")
	b.Open(s.URL + root)
	b.Screenshot("webhooks-gone")

	status.Store(http.StatusOK)
	admin.Post(root+"/1/retry").Want(http.StatusConflict, "is off")
	admin.Post(root+"/1/calls/1/retry").Want(http.StatusConflict, "is off")
	admin.Post(root+"/1/edit", "revision", "2", "url", application.URL, "events", "mail.failed", "enabled", "on").Without("answered 410 Gone")
	admin.Post(root+"/1/retry").Want(http.StatusOK, "1 call is being made again")
	testenv.Eventually(t, "the call arrives", func() bool { return admin.Get(root + "/1").Has("Delivered") })
	admin.Post(root+"/1/retry").Want(http.StatusConflict, "No call is left").Without("given up")
}

func TestRefusedCallsAreFoundAndTriedTogether(t *testing.T) {
	s := serve(t, webhook.Guard{})
	admin := s.As(staff.Admin)
	admin.Post(root+"/new", "url", "https://example.org/a", "events", "mail.sent")
	for _, name := range []string{"ana", "bo", "cy", "di"} {
		testenv.Must(t, webhook.Record(t.Context(), s.DB, webhook.Event{Type: webhook.Sent, Email: name + "@example.org"}))
	}
	_, err := s.DB.Exec(t.Context(), `
		UPDATE webhook_calls SET state = 'delivered', attempts = 1 WHERE id = 1;
		UPDATE webhook_calls SET attempts = 5, outcome = '500', due_at = now() + interval '5 hours' WHERE id IN (2, 3)`)
	testenv.Must(t, err)

	admin.Get(root+"/1?undelivered=on").Want(http.StatusOK, "bo@", "cy@", "di@", "Try them all again").Without("ana@")
	admin.Get(root+"/1?q=Ana@Example.org").Want(http.StatusOK, "Delivered").Without("bo@")
	admin.Get(root+"/1?q=ana").Want(http.StatusOK, "No call matches").Without("No calls yet")
	admin.Post(root+"/1/retry").Want(http.StatusOK, "2 calls are being made again")
}

func TestAnEditNeitherUndoesAnotherNorDoublesCalls(t *testing.T) {
	admin := serve(t, webhook.Guard{}).As(staff.Admin)
	admin.Post(root+"/new", "url", "https://example.org/a", "events", "mail.sent")
	admin.Post(root+"/new", "url", "https://example.org/b", "events", "mail.sent")
	edit := func(revision, address string, more ...string) site.Response {
		return admin.Post(root+"/2/edit", append(more, "revision", revision, "url", address, "events", "mail.sent")...)
	}

	edit("1", "https://example.org/a", "enabled", "on").Want(http.StatusConflict, "gets mail.sent already")
	edit("1", "https://example.org/c").Want(http.StatusOK, "Off")
	edit("1", "https://example.org/b", "enabled", "on").Want(http.StatusConflict, "Save again", "example.org/b", `name="revision" value="2"`)
	admin.Get(root+"/2").Want(http.StatusOK, "example.org/c", "Off")
	admin.Post(root + "/2/delete")
	edit("2", "https://example.org/d").Want(http.StatusNotFound)
}

func TestAnOpenLogSaysThatItsWebhookIsDeleted(t *testing.T) {
	s := serve(t, webhook.Guard{AllowPrivate: true})
	admin, b := s.As(staff.Admin), browser.New(t)
	b.SetCookie(s.URL, admin.Cookie)
	admin.Post(root+"/new", "url", s.URL+"/hook", "events", "mail.failed")
	testenv.Must(t, webhook.Record(t.Context(), s.DB, webhook.Event{Type: webhook.Failed, Email: "ana@example.org"}))
	b.Open(s.URL + root + "/1")

	admin.Post(root + "/1/delete")

	b.WaitText("#stale", "It has been deleted")
}
