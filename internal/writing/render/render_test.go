package render_test

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"postlane/internal/platform/email"
	"postlane/internal/testenv/relay"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

const unsubscribeURL = "https://example.com/unsubscribe/abc"

var tracked = render.Tracking{ClickURL: "https://example.com/c/ana/", PixelURL: "https://example.com/o/ana"}

// signInClear shows in a tracked link what a signer was given.
func signInClear(destination, _ string) string { return fmt.Sprintf("%x", destination) }

func trackedLink(destination string) string {
	return tracked.ClickURL + signInClear(destination, "")
}

func mailbox(name, address string) mimemail.Mailbox {
	parsed, err := email.Parse(address)
	if err != nil {
		panic(err)
	}
	return mimemail.Mailbox{Name: name, Address: parsed}
}

func header() mimemail.Header {
	return mimemail.Header{
		From: mailbox("News", "news@example.com"), To: mailbox("", "ana@example.org"),
		Reference: "ref1", Date: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC),
	}
}

func compile(t tester, source render.Source) *render.Template {
	t.Helper()
	template, err := render.Compile(source)
	if err != nil {
		t.Fatalf("compile %q: %v", source.Body, err)
	}
	return template
}

// send returns the mail as an independent parser reads it, after checking that
// it is valid on the wire and that the preview shows the same.
func send(t tester, source render.Source, reader render.Reader) relay.Message {
	t.Helper()
	return sendWith(t, compile(t, source), reader)
}

func sendWith(t tester, template *render.Template, reader render.Reader) relay.Message {
	t.Helper()
	wire, err := template.Append(nil, header(), reader)
	if err != nil {
		t.Fatalf("append: %v", err)
	}
	message := decode(t, wire)
	preview, err := template.Preview(reader)
	if err != nil {
		t.Fatalf("preview: %v", err)
	}
	if preview.Subject != message.Subject || unixLines(preview.HTML) != message.HTML || unixLines(preview.Text) != message.Text {
		t.Fatalf("the preview is\n%q\nbut the mail is\n%q\n%q\n%q", preview, message.Subject, message.HTML, message.Text)
	}
	return message
}

func decode(t tester, wire []byte) relay.Message {
	t.Helper()
	for line := range bytes.Lines(wire) {
		text, ended := bytes.CutSuffix(line, []byte("\r\n"))
		if !ended || len(text) > 998 || bytes.ContainsFunc(text, func(r rune) bool { return r > '~' || (r < ' ' && r != '\t') }) {
			t.Fatalf("this line is not valid on the wire: %q", line)
		}
	}
	message, err := relay.Mail{Data: wire}.Decode()
	if err != nil {
		t.Fatalf("%v\n%s", err, wire)
	}
	message.Text, message.HTML = unixLines(message.Text), unixLines(message.HTML)
	return message
}

var unixLines = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

func htmlOf(t tester, format render.Format, body string, fields render.Fields) string {
	t.Helper()
	return strings.TrimSpace(send(t, render.Source{Format: format, Body: body}, render.Reader{Fields: fields}).HTML)
}
