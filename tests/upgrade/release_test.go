// Package upgrade builds the released Postlane, uses it, and then puts today's in its place.
package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

// buildRelease returns a folder with the released programs.
func buildRelease(t *testing.T) string {
	t.Helper()
	root, err := programs.Root(t.Context())
	testenv.Must(t, err)
	folder := t.TempDir()
	script := `git -C "$0" archive "$1" | tar -x && go build -o bin/ ./cmd/web ./cmd/mailer`
	build := exec.CommandContext(t.Context(), "sh", "-ec", script, root, programs.Release)
	build.Dir = folder
	_, err = process.Output(build)
	testenv.Must(t, err)
	return folder + "/bin"
}

// installation is one Postlane with a signed-in admin, before and after its upgrade.
type installation struct {
	*programs.Stack
	t     *testing.T
	admin *http.Client
}

func (i *installation) must(err error) {
	i.t.Helper()
	testenv.Must(i.t, err)
}

func newBrowser(t *testing.T) *http.Client {
	t.Helper()
	jar, err := cookiejar.New(nil)
	testenv.Must(t, err)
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
	return response.Header.Get("Location") + string(body)
}

// post submits a form as the admin. Fields are pairs of name and value.
func (i *installation) post(path string, fields ...string) {
	i.t.Helper()
	form := url.Values{}
	for n := 0; n < len(fields); n += 2 {
		form.Add(fields[n], fields[n+1])
	}
	i.read(i.admin.PostForm(i.URL+path, form))
}

func (i *installation) upload(path, name string, file []byte) {
	i.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", name)
	i.must(err)
	_, err = part.Write(file)
	i.must(err)
	i.must(form.Close())
	i.read(i.admin.Post(i.URL+path, form.FormDataContentType(), &body))
}

// call makes an API call such as "POST /lists", and returns the answer.
func (i *installation) call(route, body string, headers ...string) (answer json.RawMessage) {
	i.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	i.must(i.API.Do(i.t.Context(), method, path, strings.NewReader(body), &answer, headers...))
	return answer
}

// lostFrom names the first value of an earlier JSON answer that a later one has
// lost or changed. The later one may have more keys.
func lostFrom(earlier, later json.RawMessage) string {
	var was, is map[string]json.RawMessage
	var wasItems, items []json.RawMessage
	switch {
	case json.Unmarshal(earlier, &was) == nil && json.Unmarshal(later, &is) == nil:
		for key, value := range was {
			if lost := lostFrom(value, is[key]); lost != "" {
				return "." + key + lost
			}
		}
	case json.Unmarshal(earlier, &wasItems) == nil && json.Unmarshal(later, &items) == nil && len(items) == len(wasItems):
		for n, value := range wasItems {
			if lost := lostFrom(value, items[n]); lost != "" {
				return fmt.Sprintf("[%d]%s", n, lost)
			}
		}
	case !bytes.Equal(earlier, later):
		return fmt.Sprintf(" was %.400s, and is %.400s", earlier, later)
	}
	return ""
}
