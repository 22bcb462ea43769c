//go:build crowd

package crowd

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/smtp"
	"net/textproto"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

// crowd is a web with no mailer, and the clients that press on it.
type crowd struct {
	*programs.Stack
	t          *testing.T
	admin      *http.Client
	submission string
}

func startCrowd(t *testing.T) crowd {
	t.Helper()
	port, err := process.FreePort()
	testenv.Must(t, err)
	jar, err := cookiejar.New(nil)
	testenv.Must(t, err)
	c := crowd{t: t, admin: &http.Client{Jar: jar}, submission: process.Loopback(port)}
	c.Stack = programs.Prepare(t, "POSTLANE_SUBMISSION_LISTEN="+c.submission)
	c.Web = c.Launch("web")
	c.AwaitWeb()
	form := url.Values{"email": {programs.AdminEmail}, "password": {programs.AdminPassword}}
	testenv.Must(t, c.request("POST /sign-in", "application/x-www-form-urlencoded", []byte(form.Encode()))())
	return c
}

var errAskedToRetry = errors.New("asked to try again")

// request returns a step that asks for a page or makes a call.
func (c crowd) request(route, contentType string, body []byte) func() error {
	method, path, _ := strings.Cut(route, " ")
	return func() error {
		request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", contentType)
		request.Header.Set("Authorization", "Bearer "+c.API.Key)
		answer, err := c.admin.Do(request)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		content, err := io.ReadAll(answer.Body)
		switch {
		case answer.StatusCode == http.StatusServiceUnavailable && answer.Header.Get("Retry-After") != "":
			return errAskedToRetry
		case answer.StatusCode >= http.StatusMultipleChoices:
			return fmt.Errorf("%s: %s: %.300s", route, answer.Status, content)
		}
		return err
	}
}

func (c crowd) call(route string, body map[string]any) func() error {
	encoded, err := json.Marshal(body)
	testenv.Must(c.t, err)
	return c.request(route, "application/json", encoded)
}

func (c crowd) upload(path, name string, file []byte) func() error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", name)
	testenv.Must(c.t, err)
	_, _ = part.Write(file)
	testenv.Must(c.t, form.Close())
	return c.request("POST "+path, form.FormDataContentType(), body.Bytes())
}

func (c crowd) submit(size int) func() error {
	mail := []byte("Subject: Scan\r\n\r\n" + strings.Repeat(strings.Repeat("a", 78)+"\r\n", size/80))
	return func() error {
		err := smtp.SendMail(c.submission, smtp.PlainAuth("", "key", c.API.Key, "127.0.0.1"), "shop@example.com", []string{"ana@example.org"}, mail)
		if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code == 452 {
			return errAskedToRetry
		}
		return err
	}
}

func (c crowd) peakMegabytes() uint64 {
	web, err := procfs.NewProc(c.Web.PID())
	testenv.Must(c.t, err)
	status, err := web.NewStatus()
	testenv.Must(c.t, err)
	return status.VmHWM >> 20
}

// flood is many clients that take the same step at once.
type flood struct {
	name    string
	clients int
	step    func() error
}

func (c crowd) floods() []flood {
	const paragraph = "## Spring\n\nThe **new** season is [here](https://example.com/shop), with *more* to come.\n\n"
	body := "Dear {{ first_name }},\n\n" + strings.Repeat(paragraph, 1_000_000/len(paragraph))
	list := c.List(1)
	campaign, err := c.API.CreateCampaign(c.t.Context(), programs.Draft{Name: "Long", Subject: "Long", ListIDs: []int64{list}, Format: "markdown", Body: body})
	testenv.Must(c.t, err)
	template := map[string]any{"format": "markdown", "variants": []map[string]string{{"language": "en", "subject": "Long", "body": body[:200_000]}}}
	testenv.Must(c.t, c.call("PUT /api/v1/templates/long", template)())
	var photo bytes.Buffer
	testenv.Must(c.t, jpeg.Encode(&photo, image.NewYCbCr(image.Rect(0, 0, 8000, 6000), image.YCbCrSubsampleRatio420), nil))
	message := func(key string, value any) func() error {
		fields := map[string]any{"to": "ana@example.org", "subject": "Yours", "text": "Here", key: value}
		return c.call("POST /api/v1/messages", fields)
	}
	scan := []map[string]string{{"name": "scan.pdf", "content": base64.StdEncoding.EncodeToString(make([]byte, 17<<20))}}
	batch := func(count int, message map[string]any) func() error {
		return c.call("POST /api/v1/messages/batch", map[string]any{"messages": slices.Repeat([]map[string]any{message}, count)})
	}
	var readers []string
	for i := range 90 {
		readers = append(readers, fmt.Sprintf("reader%d@example.org", i))
	}
	return []flood{
		{"batches of 24 MB", 4, batch(1000, map[string]any{"to": "ana@example.org", "subject": "Yours", "text": body[:22_000]})},
		{"batches that a template fills to 60 MB", 4, batch(80, map[string]any{"to": "ana@example.org", "template": "long"})},
		{"batches with 60 MB of metadata", 4, batch(150, map[string]any{"to": readers, "subject": "Yours", "text": "Here", "metadata": map[string]string{"note": body[:3800]}})},
		{"batches to 90,000 people", 2, batch(1000, map[string]any{"to": readers, "subject": "Yours", "text": "Here"})},
		{"previews of 1 MB", 30, c.request(fmt.Sprintf("GET /admin/campaigns/%d/preview", campaign), "", nil)},
		{"previews of 1 MB by API", 30, c.request(fmt.Sprintf("GET /api/v1/campaigns/%d/preview", campaign), "", nil)},
		{"reviews of 1 MB", 30, c.request(fmt.Sprintf("GET /admin/campaigns/%d/review", campaign), "", nil)},
		{"messages of 1 MB", 300, message("html", strings.Repeat("<p>Thank you!</p>\n", 1_000_000/18))},
		{"messages from a template of 200 KB", 300, c.call("POST /api/v1/messages", map[string]any{"to": "ana@example.org", "template": "long"})},
		{"messages of 23 MB", 10, message("attachments", scan)},
		{"mails of 1 MB by SMTP", 100, c.submit(1 << 20)},
		{"mails of 24 MB by SMTP", 4, c.submit(24 << 20)},
		{"photos of 48 megapixels", 10, c.upload("/admin/settings/images", "photo.jpg", photo.Bytes())},
		{"lists of 100,000 contacts", 20, c.upload("/admin/imports/new", "readers.csv", programs.SampleContacts(100_000))},
	}
}

// endure lets the floods arrive at once, and asks for resets meanwhile.
func (c crowd) endure(floods ...flood) {
	var clients sync.WaitGroup
	var served, deferred atomic.Int64
	for _, f := range floods {
		for range f.clients {
			clients.Go(func() {
				switch err := f.step(); {
				case err == nil:
					served.Add(1)
				case errors.Is(err, errAskedToRetry):
					deferred.Add(1)
				default:
					c.t.Errorf("%s: %v", f.name, err)
				}
			})
		}
	}
	over, start := make(chan struct{}), time.Now()
	go func() { clients.Wait(); close(over) }()
	reset := c.call("POST /api/v1/messages", map[string]any{"to": "ana@example.org", "subject": "Reset", "text": "Here", "priority": 3})
	var slowest time.Duration
	for ended := false; !ended; {
		asked := time.Now()
		if err := reset(); err != nil {
			c.t.Errorf("a reset: %v", err)
		}
		slowest = max(slowest, time.Since(asked))
		select {
		case <-over:
			ended = true
		case <-time.After(100 * time.Millisecond):
		}
	}
	c.t.Logf("peak %d MB; %d served and %d asked to try again in %.1f s; the slowest reset took %d ms",
		c.peakMegabytes(), served.Load(), deferred.Load(), time.Since(start).Seconds(), slowest.Milliseconds())
	if c.peakMegabytes() >= 400 || served.Load() == 0 {
		c.t.Error("web must stay under 400 MB, and go on working")
	}
}

func TestWebStaysUnder400MBWhateverArrivesAtOnce(t *testing.T) {
	c := startCrowd(t)
	c.endure(c.floods()...)
	testenv.Must(t, c.request("GET /admin", "", nil)())
}

func TestStalledUploadsHoldNobodyUp(t *testing.T) {
	c := startCrowd(t)
	chunk := strings.Repeat("a", 2<<20)
	for range 20 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL, "http://"))
		testenv.Must(t, err)
		defer conn.Close()
		_, err = fmt.Fprintf(conn, "POST /api/v1/messages HTTP/1.1\r\nHost: postlane\r\nAuthorization: Bearer %s\r\n"+
			"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", c.API.Key, len(chunk), chunk)
		testenv.Must(t, err)
	}

	// Had it to wait for them, it would be asked to try again.
	file := []map[string]string{{"name": "scan.pdf", "content": chunk}}
	testenv.Must(t, c.call("POST /api/v1/messages", map[string]any{"to": "ana@example.org", "subject": "Scan", "text": "Here", "attachments": file})())
	testenv.Must(t, c.submit(2<<20)())
}
