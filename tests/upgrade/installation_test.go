package upgrade

import (
	"bytes"
	"encoding/json"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

// installation is one Postlane with a signed-in admin, before and after its upgrade.
type installation struct {
	*programs.Stack
	t     *testing.T
	admin *http.Client
	today programs.Installation
}

func (i *installation) must(err error) {
	i.t.Helper()
	testenv.Must(i.t, err)
}

func (i *installation) newBrowser() *http.Client {
	i.t.Helper()
	jar, err := cookiejar.New(nil)
	i.must(err)
	// A tracked link leads off this machine.
	return &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if next.URL.Hostname() != "127.0.0.1" {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// read returns the body of an answer, and fails the test if that is an error.
func (i *installation) read(response *http.Response, err error) string {
	i.t.Helper()
	i.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if i.must(err); response.StatusCode >= http.StatusBadRequest {
		i.t.Fatalf("%s answers %s:\n%s", response.Request.URL.Path, response.Status, body)
	}
	return response.Header.Get("Location") + html.UnescapeString(string(body))
}

// visit opens a path or a whole address in a browser.
func (i *installation) visit(browser *http.Client, address string) string {
	i.t.Helper()
	request, err := http.NewRequestWithContext(i.t.Context(), http.MethodGet, i.URL+strings.TrimPrefix(address, i.URL), nil)
	i.must(err)
	request.Header.Set("User-Agent", "Mozilla/5.0 Firefox/140.0") // A program's visits are not counted.
	return i.read(browser.Do(request))
}

// submit posts a form from a browser. Fields are pairs of name and value.
func (i *installation) submit(browser *http.Client, address string, fields ...string) string {
	i.t.Helper()
	form := url.Values{}
	for n := 0; n < len(fields); n += 2 {
		form.Add(fields[n], fields[n+1])
	}
	return i.read(browser.PostForm(i.URL+strings.TrimPrefix(address, i.URL), form))
}

// post submits a form as the admin.
func (i *installation) post(path string, fields ...string) string {
	i.t.Helper()
	return i.submit(i.admin, path, fields...)
}

// upload submits a form with a file as the admin.
func (i *installation) upload(path, field, name string, file []byte, fields ...string) {
	i.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for n := 0; n < len(fields); n += 2 {
		i.must(form.WriteField(fields[n], fields[n+1]))
	}
	part, err := form.CreateFormFile(field, name)
	i.must(err)
	_, err = part.Write(file)
	i.must(err)
	i.must(form.Close())
	i.read(i.admin.Post(i.URL+path, form.FormDataContentType(), &body))
}

// call makes an API call such as "POST /lists", and returns the answer, if it has one.
func (i *installation) call(route, body string, headers ...string) (answer json.RawMessage) {
	i.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(i.t.Context(), method, i.URL+"/api/v1"+path, strings.NewReader(body))
	i.must(err)
	for headers = append(headers, "Authorization", "Bearer "+i.API.Key); len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	return json.RawMessage(i.read(http.DefaultClient.Do(request)))
}

// want fails the test unless something shows each of the texts.
func (i *installation) want(what, shown string, texts ...string) {
	i.t.Helper()
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			i.t.Errorf("%s lacks %q:\n%.1500s", what, text, shown[max(strings.Index(shown, "<main"), 0):])
		}
	}
}

// wantPages opens each path as the admin, and looks for its text.
func (i *installation) wantPages(texts map[string]string) {
	i.t.Helper()
	for path, text := range texts {
		i.want(path, i.visit(i.admin, path), text)
	}
}

// find returns the first match of a pattern, or of its group if it has one.
func (i *installation) find(pattern, text string) string {
	i.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		i.t.Fatalf("no %s in:\n%.1500s", pattern, text)
	}
	return match[len(match)-1]
}

// mail waits for the first, second or a later mail to an address.
func (i *installation) mail(to string, number int) relay.Message {
	i.t.Helper()
	return i.Relay.WaitFor(i.t, to, number)[number-1].Parse(i.t)
}

// link returns a mail's first link to a path of this Postlane, such as "/confirm/".
func (i *installation) link(mail relay.Message, path string) string {
	i.t.Helper()
	return html.UnescapeString(i.find(regexp.QuoteMeta(i.URL+path)+`[^"]+`, mail.HTML))
}

// open follows every link and image of a mail to this Postlane, and returns what they show.
func (i *installation) open(mail relay.Message) (shown string) {
	i.t.Helper()
	for _, link := range regexp.MustCompile(`(?:href|src)="(`+regexp.QuoteMeta(i.URL)+`[^"]*)"`).FindAllStringSubmatch(mail.HTML, -1) {
		shown += i.visit(i.newBrowser(), html.UnescapeString(link[1]))
	}
	return shown
}

// await waits until an API call's answer holds a text.
func (i *installation) await(route, text string) {
	i.t.Helper()
	testenv.Eventually(i.t, route+" gives "+text, func() bool { return bytes.Contains(i.call(route, ""), []byte(text)) })
}
