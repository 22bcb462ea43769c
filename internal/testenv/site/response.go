package site

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"postlane/internal/testenv"
)

// Response is the answer at the end of any redirects.
type Response struct {
	Status int
	Header http.Header
	Body   string
	Path   string // With the query, without the base path.

	tb testing.TB
}

// Want ends the test unless the answer has this status and holds each text,
// as it is or escaped for HTML.
func (r Response) Want(status int, texts ...string) Response {
	r.tb.Helper()
	if r.Status != status {
		r.tb.Fatalf("%s: status %d, want %d\n%s", r.Path, r.Status, status, r.main())
	}
	for _, text := range texts {
		if !r.Has(text) {
			r.tb.Fatalf("%s lacks %q\n%s", r.Path, text, r.main())
		}
	}
	return r
}

// Without ends the test if the answer holds one of the texts.
func (r Response) Without(texts ...string) Response {
	r.tb.Helper()
	for _, text := range texts {
		if r.Has(text) {
			r.tb.Fatalf("%s holds %q\n%s", r.Path, text, r.main())
		}
	}
	return r
}

// Has reports whether the answer holds a text, as it is or escaped for HTML.
func (r Response) Has(text string) bool {
	return strings.Contains(r.Body, text) || strings.Contains(html.UnescapeString(r.Body), text)
}

// Hidden is the value of the first hidden control of that name.
func (r Response) Hidden(name string) string {
	r.tb.Helper()
	start := `type="hidden" name="` + name + `" value="`
	_, rest, _ := strings.Cut(r.Want(r.Status, start).Body, start)
	value, _, _ := strings.Cut(rest, `"`)
	return html.UnescapeString(value)
}

// main leaves out the layout, to keep a failure's message short.
func (r Response) main() string {
	content, _, _ := strings.Cut(r.Body[max(strings.Index(r.Body, "<main"), 0):], "</main>")
	return strings.Join(strings.Fields(content), " ")
}

// checkPage fails the test for what a browser would block or miss.
func (r Response) checkPage() {
	r.tb.Helper()
	isMail := strings.HasPrefix(r.Header.Get("Content-Security-Policy"), "sandbox")
	if isMail || !strings.HasPrefix(r.Header.Get("Content-Type"), "text/html") {
		return
	}
	document, err := html.Parse(strings.NewReader(r.Body))
	testenv.Must(r.tb, err)
	allowsStyles := strings.Contains(r.Header.Get("Content-Security-Policy"), "style-src 'self' 'unsafe-inline'")
	for node := range document.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		isData := slices.Contains(node.Attr, html.Attribute{Key: "type", Val: "application/ld+json"})
		if node.Data == "style" && !allowsStyles || node.Data == "script" && node.FirstChild != nil && !isData {
			r.tb.Errorf("%s has an inline <%s>", r.Path, node.Data)
		}
		for _, attribute := range node.Attr {
			if fault := attributeFault(attribute); fault != "" && (attribute.Key != "style" || !allowsStyles) {
				r.tb.Errorf("%s: <%s %s=%q> %s", r.Path, node.Data, attribute.Key, attribute.Val, fault)
			}
		}
	}
}

func attributeFault(attribute html.Attribute) string {
	switch name, value := attribute.Key, attribute.Val; {
	case name == "style", strings.HasPrefix(name, "on"):
		return "breaks the Content-Security-Policy"
	case strings.Contains(name, "zgotmplz"), strings.Contains(value, "ZgotmplZ"):
		return "was refused by html/template"
	case name == "href", name == "src", name == "action", name == "formaction", name == "data-live-url":
		if strings.HasPrefix(value, "/") && !strings.HasPrefix(value, BasePath+"/") {
			return "leaves the base path"
		}
	}
	return ""
}
