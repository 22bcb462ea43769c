package editor

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/status"
	"postlane/internal/transactional"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

const (
	maxTestAddresses = 10
	maxFindings      = 20
)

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
	// Block is the id of the block or section that has the Fault, if one has.
	Block    string    `json:"block"`
	Findings []Finding `json:"findings"`
	// HasMailchimpTags offers to replace those that can be.
	HasMailchimpTags bool `json:"has_mailchimp_tags"`

	BrandID     int64  `json:"-"` // Who a test comes from.
	PreviewPath string `json:"-"`
	TestPath    string `json:"-"`
	ReadersPath string `json:"-"` // Suggests contacts to preview as. Empty if the mail has sample data instead.
	Reader      string `json:"-"`
	Editing     bool   `json:"-"`
}

// Show takes the result of rendering the mail, and returns only what is no problem.
func (m *Mail) Show(r *page.Request, preview render.Preview, err error) error {
	m.Subject, m.Preheader, m.HTML, m.Text = preview.Subject, preview.Preheader, preview.HTML, preview.Text
	return m.Note(r, err)
}

// Note shows a problem beside the mail, unless one is there, and returns any other error.
func (m *Mail) Note(r *page.Request, err error) error {
	fault, ok := problem.As(err)
	if !ok {
		return err
	}
	if m.Fault == "" {
		m.Fault, m.Block = fault.Text(r.Lang), fault.Arg("BlockID")
	}
	return nil
}

// Finding is a remark of the review.
type Finding struct {
	Text  string `json:"text"`
	Block string `json:"block"`
	Stops bool   `json:"stops"`
}

// Review looks over the language that is shown. Known is as for document.Review.
func (m *Mail) Review(r *page.Request, d document.Document, design render.Design, known []string) error {
	reviewed := document.Of(d.Variants[0])
	if m.Variant > 0 { // A translation is compared with the first language.
		reviewed.Variants = append(reviewed.Variants, d.Variants[m.Variant])
	}
	shown := len(reviewed.Variants) - 1
	m.HasMailchimpTags = d.Variants[m.Variant].WithMailchimpTagsReplaced() != d.Variants[m.Variant]
	review, err := reviewed.Review(design, known)
	review.AddSize(shown, len(m.HTML))
	for i, found := range slices.Concat(review.Faults, review.Advice) {
		if document.IndexOf(found.Field) == shown && len(m.Findings) < maxFindings {
			m.Findings = append(m.Findings, Finding{Text: found.Text(r.Lang), Block: found.Arg("BlockID"), Stops: i < len(review.Faults)})
		}
	}
	return m.Note(r, err)
}

// Answer gives the editor's script the whole Mail, and a frame its HTML.
func (m *Mail) Answer(r *page.Request) error {
	if r.Method == http.MethodPost {
		return r.JSON(m)
	}
	return r.Sandboxed([]byte(cmp.Or(m.HTML, "<!doctype html>")))
}

// Preview shows a mail with the given fields.
func Preview(source render.Source, fields render.Fields) (render.Preview, error) {
	template, err := render.Compile(source)
	if err != nil {
		return render.Preview{}, err
	}
	return template.Preview(render.Reader{Fields: fields})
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

// Await says that the test's mails are on their way, unless the relay refuses one.
func (to Test) Await(r *page.Request, q db.Querier, mailIDs []int64) (string, error) {
	if err := status.AwaitAnswer(r.Context(), q, mailIDs...); err != nil {
		return "", problem.InField("test_to", err)
	}
	shown := make([]string, len(to))
	for i, address := range to {
		shown[i] = address.String()
	}
	return r.T("campaign.test_sent", "Addresses", strings.Join(shown, ", ")), nil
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
	ids, err := transactional.Store(r.Context(), q, transactional.Message{
		Recipients: to, BrandID: m.BrandID, Priority: delivery.PriorityTransactional,
		Subject: r.T("newsletter.test_subject", "Subject", m.Subject), HTML: m.HTML, Text: m.Text,
	})
	if err != nil {
		return err
	}
	message, err := to.Await(r, q, ids)
	if err != nil {
		return err
	}
	return r.JSON(map[string]string{"message": message})
}
