package upgrade

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"postlane/internal/testenv"
	"postlane/internal/testenv/resolver"
)

// settings holds what the release showed only once, and the application that it calls.
type settings struct {
	postmarkURL string
	hook        *receiver
}

func (i *installation) fillSettings(dns *resolver.Server) settings {
	i.upload("/admin/settings/images", "file", "harbour.png", i.picture(40))
	i.upload("/admin/settings/brand", "logo", "logo.png", i.picture(50),
		"name", "Harbour News", "address", "1 Harbour Road", "color", "#204080", "background", "#f4f4f4")
	i.post("/admin/settings/layouts/new", "name", "Plain blue", "layout", `<html><body><h1>Blue header</h1>{{ content }}</body></html>`)
	i.post("/admin/settings/layouts/2/default")
	i.post("/admin/settings/system-mails/reset/en", "subject", "Your own reset", "body", "[Choose one]({{ reset_url }})")

	record := i.find(`v=DKIM1;[^<"]+`, i.post("/admin/settings/sending/keys", "domain", "example.com", "selector", "oldkey"))
	dns.Publish("oldkey._domainkey.example.com", record)
	dns.Publish("example.com", "v=spf1 ip4:192.0.2.7 -all")
	i.post("/admin/settings/sending/keys/1/sign")
	i.post("/admin/settings/sending/checks", "sender_domain", "example.com")

	hook := &receiver{}
	server := httptest.NewServer(hook)
	i.t.Cleanup(server.Close)
	hook.secret = i.find(`whsec_([\w+/=]+)`, i.post("/admin/settings/webhooks/new", "url", server.URL+"/old-hook", "events", "mail.failed"))
	return settings{hook: hook, postmarkURL: i.find(`http://postlane:[^<"]+`, i.post("/admin/settings/bounces/providers/postmark/on"))}
}

func (i *installation) picture(width int) []byte {
	var file bytes.Buffer
	i.must(png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 30))))
	return file.Bytes()
}

func (i *installation) checkSettings(s settings) {
	i.wantPages(map[string]string{
		"/admin/settings/brand": "1 Harbour Road", "/admin/settings/layouts/4": "Blue header", "/admin/settings/images": "harbour.png",
		"/admin/settings/system-mails/reset": "Your own reset", "/admin/settings/webhooks/1/edit": "/old-hook", "/admin/settings/webhooks/1": "503",
		"/admin/settings/sending": "192.0.2.7", "/admin/settings/bounces": "ana@example.org", "/subscribe": "Harbour News",
	})

	i.call("POST /messages", `{"to": "annoyed@example.org", "subject": "Hello", "text": "Hi"}`)
	mail := i.mail("annoyed@example.org", 1)
	i.want("a new mail", mail.HTML+mail.Header.Get("DKIM-Signature"), "-50x30.png", "1 Harbour Road", "s=oldkey")
	complaint := `{"RecordType": "SpamComplaint", "Type": "SpamComplaint", "Metadata": {"postlane-id": "` + mail.Header.Get("X-Postlane-Id") + `"}}`
	i.read(i.newBrowser().Post(s.postmarkURL, "application/json", strings.NewReader(complaint)))
	i.await("GET /suppressions?limit=1000", "annoyed@example.org")

	s.hook.recover()
	_, err := i.DB.Exec(i.t.Context(), `UPDATE webhook_calls SET due_at = now()`) // The wait for a retry passes.
	i.must(err)
	testenv.Eventually(i.t, "the waiting webhook call arrives with its signature", func() bool { return s.hook.heard(`"email":"gone@example.org"`) })
}

// receiver is an application that is down until it recovers, and then keeps each genuine call.
type receiver struct {
	secret string

	mu    sync.Mutex
	up    bool
	calls string
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, call *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.up {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	body, _ := io.ReadAll(call.Body)
	key, _ := base64.StdEncoding.DecodeString(r.secret)
	signature := hmac.New(sha256.New, key)
	fmt.Fprintf(signature, "%s.%s.%s", call.Header.Get("Webhook-Id"), call.Header.Get("Webhook-Timestamp"), body)
	if call.Header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(signature.Sum(nil)) {
		r.calls += string(body)
	}
}

func (r *receiver) recover() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.up = true
}

func (r *receiver) heard(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Contains(r.calls, text)
}
