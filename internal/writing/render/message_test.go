package render_test

import (
	"bytes"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"postlane/internal/platform/locale"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

func newFrame(t tester) *render.Frame {
	frame, err := render.NewFrame(design, locale.English)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return frame
}

func appendLiteral(t tester, frame *render.Frame, h mimemail.Header, literal render.Literal) []byte {
	t.Helper()
	wire, err := frame.Append(nil, h, literal)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return wire
}

func TestHeaders(t *testing.T) {
	h := header()
	h.From, h.ReplyTo = mailbox("Lee, Jr.", "news@bücher.example"), mailbox("", "help@example.com")
	h.UnsubscribeURL = "http://localhost:8080/unsubscribe/abc"
	wire, err := compile(t, render.Source{Format: render.HTML, Subject: "Hi", Body: "<p>Hi</p>"}).Append([]byte("Before: kept\r\n"), h, render.Reader{})
	if err != nil {
		t.Fatal(err)
	}
	message := decode(t, wire)
	for name, want := range map[string]string{
		"Before": "kept", "Date": "Mon, 01 Mar 2027 09:00:00 +0000", "MIME-Version": "1.0", "Auto-Submitted": "",
		"From": `"Lee, Jr." <news@xn--bcher-kva.example>`, "To": "<ana@example.org>", "Reply-To": "<help@example.com>",
		"Message-ID": "<ref1@xn--bcher-kva.example>", "X-Postlane-Id": "ref1",
		"List-Unsubscribe": "<http://localhost:8080/unsubscribe/abc>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
	} {
		expect.Equal(t, name, message.Header.Get(name), want)
	}
	expect.Contains(t, message.Header.Get("Content-Type"), "multipart/alternative")
	if bytes.Index(wire, []byte("text/plain")) > bytes.Index(wire, []byte("text/html")) {
		t.Error("the text part does not come first")
	}
}

func TestLongLineArrivesIntact(t *testing.T) {
	body := "<p>" + strings.Repeat("é=x ", 1000) + "</p>"
	expect.Equal(t, "a long line", htmlOf(t, render.HTML, body, nil), body)
	subject := strings.Repeat("x", render.MaxSubject)
	expect.Equal(t, "a long subject", send(t, render.Source{Format: render.Text, Subject: subject}, render.Reader{}).Subject, subject)
}

func TestWhateverPeopleTypeReadsBack(t *testing.T) {
	frame := newFrame(t)
	oneLine := func(text string) string {
		return strings.TrimSpace(strings.Map(func(r rune) rune {
			if r <= unicode.MaxASCII && unicode.IsControl(r) {
				return ' '
			}
			return r
		}, strings.ReplaceAll(text, "\r\n", "\n")))
	}
	short := awkwardText().Filter(func(text string) bool { return len(text) <= 255 })
	rapid.Check(t, func(t *rapid.T) {
		h := header()
		h.To.Name = short.Draw(t, "name")
		file := mimemail.Attachment{Name: "a" + short.Draw(t, "file"), ContentType: short.Draw(t, "type"), Data: rapid.SliceOf(rapid.Byte()).Draw(t, "data")}
		literal := render.Literal{
			Subject: awkwardText().Draw(t, "subject"), Attachments: []mimemail.Attachment{file},
			Text: "a" + awkwardText().Draw(t, "text"), HTML: "<html>" + awkwardText().Draw(t, "html"),
		}
		wire := appendLiteral(t, frame, h, literal)
		message := decode(t, wire)
		expect.Equal(t, "the subject", message.Subject, oneLine(literal.Subject))
		expect.Equal(t, "the text", message.Text, unixLines(literal.Text))
		expect.Equal(t, "the HTML", message.HTML, unixLines(literal.HTML))
		to, err := mail.ParseAddress(message.Header.Get("To"))
		if err != nil || len(message.Attachments) != 1 || message.Header.Has("Bcc") {
			t.Fatalf("%v in\n%s", err, wire)
		}
		expect.Equal(t, "the name", to.Name, oneLine(h.To.Name))
		expect.Equal(t, "the file", string(message.Attachments[0].Data), string(file.Data))
		if !strings.Contains(file.Name, "=?") { // Mail clients decode such a name, against RFC 2047.
			expect.Equal(t, "the file's name", message.Attachments[0].Name, oneLine(file.Name))
		}
		_, parts, _ := bytes.Cut(wire, []byte("quoted-printable"))
		parts, _, _ = bytes.Cut(parts, []byte("\r\n--=_alternative--"))
		for line := range bytes.SplitSeq(parts, []byte("\r\n")) {
			if len(line) > 76 || len(bytes.TrimRight(line, " \t")) < len(line) {
				t.Fatalf("this is no line of quoted-printable: %q", line)
			}
		}
	})
}

func TestLiteralIsNeverLiquidAndGetsItsMissingPart(t *testing.T) {
	frame := newFrame(t)
	message := decode(t, appendLiteral(t, frame, header(), render.Literal{
		Subject: "{{ a }} <b>", HTML: `<p>{% if %} <a href="https://example.org/?a=1&amp;b=2">Reset</a></p>`,
	}))
	expect.Equal(t, "the subject", message.Subject, "{{ a }} <b>")
	expect.Equal(t, "the text part", message.Text, "{% if %} Reset ( https://example.org/?a=1&b=2 )\n")
	expect.Contains(t, message.HTML, "<title>{{ a }} &lt;b&gt;</title>", `<p>{% if %} <a href="https://example.org/?a=1&amp;b=2">Reset</a></p>`, "1 Main St", `name="dark"`)

	message = decode(t, appendLiteral(t, frame, header(), render.Literal{Text: "1 < 2: https://example.org/?a=1&b=2"}))
	expect.Equal(t, "the text part", message.Text, "1 < 2: https://example.org/?a=1&b=2")
	expect.Contains(t, message.HTML, `1 &lt; 2: <a href="https://example.org/?a=1&amp;b=2">`, "1 Main St")

	expect.Lacks(t, decode(t, appendLiteral(t, frame, header(), render.Literal{HTML: `<font color=black>`})).HTML, `name="dark"`)
}

func TestAttachmentsAndInlineImages(t *testing.T) {
	wire := appendLiteral(t, newFrame(t), header(), render.Literal{HTML: `<img src="cid:logo">`, Attachments: []mimemail.Attachment{
		{Name: "reçu.pdf", Data: bytes.Repeat([]byte{0, 255}, 500)},
		{Name: "logo.png", ContentID: "logo", Data: []byte("png")},
		{Name: "old.eml", ContentType: "message/rfc822"},
	}})
	var got []string
	for _, file := range decode(t, wire).Attachments {
		got = append(got, file.Name+" "+file.ContentType)
	}
	expect.Equal(t, "the files", strings.Join(got, ", "), " image/png, reçu.pdf application/pdf, old.eml application/octet-stream")
	expect.Contains(t, string(wire), "multipart/mixed", "multipart/related", "Content-ID: <logo>")
}

func FuzzLiteral(f *testing.F) {
	f.Add("Zoé\r\nBcc: x", "<ul><li><a href=https://example.org>a</a><pre>b\n</pre>", "")
	f.Add("=?utf-8?q?x?=", "", "see http://example.org/(a)). \n.\n")
	frame := newFrame(f)
	f.Fuzz(func(t *testing.T, subject, html, text string) {
		h := header()
		h.To.Name = subject
		decode(t, appendLiteral(t, frame, h, render.Literal{Subject: subject, HTML: html, Text: text}))
	})
}

// A header that passes Check reads back with the same words, and adds no other header.
func FuzzCustomHeader(f *testing.F) {
	f.Add("X-Booking", "1042,\t <a@example.org>")
	f.Add("X-Note", "Zoé\u00a0"+strings.Repeat("word ", 400))
	f.Add(strings.Repeat("x", 76), strings.Repeat("y", 900))
	frame := newFrame(f)
	f.Fuzz(func(t *testing.T, name, value string) {
		h := header()
		plain := decode(t, appendLiteral(t, frame, h, render.Literal{Text: "Hi"}))
		if h.Custom = (mimemail.CustomHeaders{name: value}); h.Custom.Check() != nil || !utf8.ValidString(value) {
			return
		}

		sent := decode(t, appendLiteral(t, frame, h, render.Literal{Text: "Hi"}))

		got, err := sent.Header.Text(name)
		if !strings.Contains(value, "=?") && (err != nil || !slices.Equal(strings.Fields(got), strings.Fields(value))) {
			t.Errorf("%s: %q reads back as %q: %v", name, value, got, err)
		}
		if sent.Header.Len() != plain.Header.Len()+1 || plain.Header.Has(name) {
			t.Errorf("%s: %q changes the other headers", name, value)
		}
	})
}
