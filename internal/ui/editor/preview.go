package editor

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"postlane/internal/config"
	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/document"
	"postlane/internal/email"
	"postlane/internal/page"
	"postlane/internal/problem"
	"postlane/internal/render"
	"postlane/internal/transactional"
)

const maxTestAddresses = 10

// Mail is the card that shows a mail as one reader gets it. The editor's script
// gets it as JSON.
type Mail struct {
	From      string `json:"from"`
	Subject   string `json:"subject"`
	Preheader string `json:"preheader"`
	HTML      string `json:"html"`
	Text      string `json:"text"`
	Variant   int    `json:"variant"`
	// Fault says why the mail cannot be shown or sent.
	Fault string `json:"message"`

	PreviewPath string `json:"-"`
	TestPath    string `json:"-"`
	ReadersPath string `json:"-"` // Suggests contacts to preview as. Empty if the mail has sample data instead.
	Reader      string `json:"-"`
	Editing     bool   `json:"-"`
}

// Sender is the default sender, as a preview shows it.
func Sender(from config.Sender) string {
	if from.Name != "" {
		return from.Name + " <" + from.Address.String() + ">"
	}
	return from.Address.String()
}

// Show takes the result of rendering the mail, and returns only what is no problem.
func (m *Mail) Show(r *page.Request, preview render.Preview, err error) error {
	m.Subject, m.Preheader, m.HTML, m.Text = preview.Subject, preview.Preheader, preview.HTML, preview.Text
	return m.Note(r, err)
}

// Note shows a problem beside the mail, unless one is there, and returns any other error.
func (m *Mail) Note(r *page.Request, err error) error {
	if fault, ok := problem.As(err); ok {
		m.Fault, err = cmp.Or(m.Fault, fault.Text(r.Lang)), nil
	}
	return err
}

// Answer gives the editor's script the whole Mail, and a frame its HTML.
func (m *Mail) Answer(r *page.Request) error {
	if r.Method == http.MethodPost {
		return r.JSON(m)
	}
	return r.Sandboxed([]byte(cmp.Or(m.HTML, "<!doctype html>")))
}

// Open returns the document that a request is about, tidied if it can be: the
// one in the editor's form, or else the stored one. With it comes the index of
// the variant to show.
func Open(r *page.Request, stored document.Document) (document.Document, int) {
	if r.Method != http.MethodPost {
		return stored, Shown(r, stored)
	}
	d, shown := Rearrange(r, Read(r))
	if tidy, err := d.Tidy(); err == nil {
		d = tidy
	}
	return d, shown
}

// Test is who gets a test mail.
type Test []email.Address

// ReadTest returns the addresses in the form.
func ReadTest(r *page.Request) (to Test, err error) {
	for text := range strings.FieldsFuncSeq(r.Field("test_to"), func(r rune) bool { return strings.ContainsRune(",; ", r) }) {
		address, err := email.Parse(text)
		if err != nil {
			return nil, problem.InField("test_to", err)
		}
		to = append(to, address)
	}
	if len(to) == 0 || len(to) > maxTestAddresses {
		return nil, problem.Invalid("test_to", "campaign.test_addresses", "Max", strconv.Itoa(maxTestAddresses))
	}
	return to, nil
}

// Sent says that the test is on its way.
func (to Test) Sent(r *page.Request) string {
	shown := make([]string, len(to))
	for i, address := range to {
		shown[i] = address.String()
	}
	return r.T("campaign.test_sent", "Addresses", strings.Join(shown, ", "))
}

// SendTest mails a preview to the addresses in the form, and answers the editor's script.
func (m *Mail) SendTest(r *page.Request, q db.Querier) error {
	to, err := ReadTest(r)
	if err != nil {
		return err
	}
	if m.Fault != "" {
		return problem.Invalid("", "editor.no_test", "Fault", m.Fault)
	}
	_, err = transactional.Store(r.Context(), q, transactional.Message{
		To: to, Subject: r.T("newsletter.test_subject", "Subject", m.Subject), HTML: m.HTML, Text: m.Text, Priority: delivery.PriorityTransactional,
	})
	if err != nil {
		return err
	}
	return r.JSON(map[string]string{"message": to.Sent(r)})
}
