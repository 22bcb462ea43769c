// Package transactional keeps the mail that applications hand in, and test
// sends and notices, from the moment it is accepted until it has left.
//
// Content is stored in the same commit as its ledger rows. It may hold secrets,
// so only the mailer reads it, and it is deleted once it can no longer be sent.
package transactional

import (
	"mime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// Limits of one message.
const (
	MaxRecipients  = 100
	MaxBytes       = 25 << 20 // As it is sent, which is what large providers take.
	MaxAttachments = 50
	MaxAhead       = 366 * 24 * time.Hour // For the time of sending.

	maxNameBytes = 255
)

// Message is one mail for one or more recipients. Its text is literal, never Liquid.
type Message struct {
	Recipients []email.Address    // Each gets a ledger row.
	To, Cc     []mimemail.Mailbox // Those whom the header shows. Without To, each sees only themselves.
	BrandID    int64              // Zero is the first brand, or the template's.
	From       mimemail.Mailbox   // The brand's, if it is zero.
	ReplyTo    mimemail.Mailbox   // The brand's, if this and From are zero.

	Subject     string
	HTML, Text  string // Either may be empty.
	Attachments []mimemail.Attachment
	Language    locale.Lang // Of the layout around a body that is no whole document.
	Headers     mimemail.CustomHeaders
	Track       bool // Opens and clicks.

	// Raw is a whole mail that is sent as it is, in place of all content above.
	// From is then only the envelope's sender, and Subject only for the log.
	Raw []byte

	Priority  delivery.Priority
	ExpiresAt time.Time // Zero is never.
	delivery.Labels
}

// Size is the length of the content, before it is encoded.
func (m *Message) Size() int {
	size := len(m.HTML) + len(m.Text) + len(m.Raw)
	for _, a := range m.Attachments {
		size += len(a.Data)
	}
	return size
}

// settle checks the message, and drops the recipients that it names twice.
func (m *Message) settle(now time.Time) error {
	switch {
	case len(m.Recipients) == 0:
		return problem.Invalid("to", "email.empty")
	case len(m.Recipients) > MaxRecipients:
		return problem.TooLarge("to", "transactional.too_many_recipients", "Max", strconv.Itoa(MaxRecipients))
	case m.Priority < 0 || m.Priority >= delivery.Priorities:
		return problem.Invalid("priority", "transactional.bad_priority")
	case !m.ExpiresAt.IsZero() && !m.ExpiresAt.After(now):
		return problem.Invalid("expires_at", "transactional.expired")
	case !m.ExpiresAt.IsZero() && !m.ExpiresAt.After(m.SendAt):
		return problem.Invalid("expires_at", "transactional.expires_first")
	case m.SendAt.After(now.Add(MaxAhead)):
		return problem.Invalid("send_at", "transactional.too_far_ahead")
	case m.Track && m.Priority == delivery.PriorityReset:
		return problem.Invalid("track", "transactional.reset_tracked")
	}
	if err := settleLabels(&m.Labels); err != nil {
		return err
	}
	m.Sender = m.From.Address.String()
	if len(m.Recipients) > 1 {
		seen := map[string]bool{}
		m.Recipients = slices.DeleteFunc(slices.Clone(m.Recipients), func(a email.Address) bool {
			again := seen[a.Key()]
			seen[a.Key()] = true
			return again
		})
	}
	if m.Raw == nil {
		if err := m.checkContent(); err != nil {
			return err
		}
	}
	return m.checkSentSize()
}

// checkSentSize refuses now what could not be sent later. Encoding adds a third
// to an attachment, and can make a text eleven times as long.
func (m *Message) checkSentSize() (err error) {
	size := m.Size()
	if m.Raw == nil && size > largeMessage {
		if size, err = render.SentSize(m.literal()); err != nil {
			return problem.InField("text", err)
		}
	}
	if size > MaxBytes {
		return problem.TooLarge("attachments", "transactional.too_large", "Max", strconv.Itoa(MaxBytes>>20))
	}
	return nil
}

func (m *Message) literal() render.Literal {
	return render.Literal{Subject: m.Subject, HTML: m.HTML, Text: m.Text, Attachments: m.Attachments}
}

func (m *Message) checkContent() error {
	switch {
	case strings.TrimSpace(m.Subject) == "":
		return problem.Invalid("subject", "transactional.no_subject")
	case m.HTML == "" && m.Text == "":
		return problem.Invalid("text", "transactional.no_body")
	case len(m.Attachments) > MaxAttachments:
		return problem.TooLarge("attachments", "transactional.too_many_attachments", "Max", strconv.Itoa(MaxAttachments))
	}
	for _, part := range []struct {
		field, text string
		limit       int
	}{
		{"subject", m.Subject, render.MaxSubject}, {"html", m.HTML, render.MaxBody}, {"text", m.Text, render.MaxBody},
		{"from", m.From.Name, maxNameBytes}, {"reply_to", m.ReplyTo.Name, maxNameBytes},
	} {
		if err := checkText(part.field, part.text, part.limit); err != nil {
			return err
		}
	}
	for field, shown := range map[string][]mimemail.Mailbox{"to": m.To, "cc": m.Cc} {
		for _, mailbox := range shown {
			if err := checkText(field, mailbox.Name, maxNameBytes); err != nil {
				return err
			}
		}
	}
	for i, a := range m.Attachments {
		if err := checkAttachment("attachments["+strconv.Itoa(i)+"].", a); err != nil {
			return err
		}
	}
	return m.Headers.Check()
}

func checkText(field, text string, limit int) error {
	if len(text) > limit {
		return problem.TooLarge(field, "transactional.too_long", "Field", field, "Max", strconv.Itoa(limit))
	}
	if !plaintext.IsStorable(text) {
		return problem.Invalid(field, "transactional.not_text", "Field", field)
	}
	return nil
}

func checkAttachment(path string, a mimemail.Attachment) error {
	if strings.TrimSpace(a.Name) == "" || len(a.Name) > maxNameBytes || strings.ContainsFunc(a.Name, unicode.IsControl) {
		return problem.Invalid(path+"name", "transactional.bad_file_name")
	}
	if a.ContentType != "" {
		mediaType, _, err := mime.ParseMediaType(a.ContentType)
		if err != nil || !strings.Contains(mediaType, "/") || len(a.ContentType) > maxNameBytes || strings.ContainsFunc(a.ContentType, unicode.IsControl) {
			return problem.Invalid(path+"content_type", "transactional.bad_content_type")
		}
	}
	if len(a.ContentID) > maxNameBytes || strings.ContainsFunc(a.ContentID, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' }) {
		return problem.Invalid(path+"content_id", "transactional.bad_content_id")
	}
	return nil
}

// loggedSubject is one short line of text, whatever a submitted mail had. A
// reset has none, since its subject often holds the code and every member of
// the team reads the log.
func (m *Message) loggedSubject() string {
	if m.Priority == delivery.PriorityReset {
		return ""
	}
	return plaintext.Clip(plaintext.OneLine(m.Subject), render.MaxSubject)
}
