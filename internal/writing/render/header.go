package render

import (
	"encoding/base64"
	"strings"
	"time"

	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Fields can make a subject or a name of any length. These are cut, in bytes.
const (
	maxSubjectLine = 2000
	maxName        = 300
)

// Mailbox is an address and its optional display name.
type Mailbox struct {
	Name    string
	Address email.Address
}

// ParseMailbox reads "Name <address>" or a bare address, and gives the zero
// Mailbox for the empty text. Its error is a problem in the field.
func ParseMailbox(field, text string) (mailbox Mailbox, err error) {
	if text != "" {
		mailbox.Name, mailbox.Address, err = email.ParseNamed(text)
	}
	return mailbox, problem.InField(field, err)
}

// Header is what a message says about itself, beside its subject.
type Header struct {
	From    Mailbox
	To      Mailbox
	ReplyTo Mailbox // Optional.
	// AllTo and Cc are for a message to several. AllTo is shown in place of To, who gets this copy.
	AllTo, Cc []Mailbox
	Custom    CustomHeaders
	// Reference identifies the mail. It is the local part of the Message-ID and,
	// for relays that replace that, the value of X-Postlane-Id.
	Reference string
	Date      time.Time
	// UnsubscribeURL, if set, gives both headers of RFC 8058.
	UnsubscribeURL string
	// Automatic asks for no holiday reply (RFC 3834).
	Automatic bool
}

func (h Header) appendTo(dst []byte, subject string) []byte {
	dst = h.Date.AppendFormat(append(dst, "Date: "...), time.RFC1123Z)
	dst = h.From.appendTo(append(dst, "\r\nFrom: "...))
	if len(h.AllTo) == 0 {
		dst = h.To.appendTo(append(dst, "\r\nTo: "...))
	}
	dst = appendMailboxes(appendMailboxes(dst, "To", h.AllTo), "Cc", h.Cc)
	if !h.ReplyTo.Address.IsZero() {
		dst = h.ReplyTo.appendTo(append(dst, "\r\nReply-To: "...))
	}
	dst = append(dst, "\r\nSubject: "...)
	if subject = subjectLine(subject); needsEncoding(subject) {
		dst = appendEncodedWords(dst, subject)
	} else {
		dst = append(dst, subject...)
	}
	dst = appendAll(dst, "\r\nMessage-ID: <", h.Reference, "@", h.From.Address.Domain(), ">\r\nX-Postlane-Id: ", h.Reference)
	if h.UnsubscribeURL != "" {
		dst = appendAll(dst, "\r\nList-Unsubscribe: <", h.UnsubscribeURL, ">\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click")
	}
	if h.Automatic {
		dst = append(dst, "\r\nAuto-Submitted: auto-generated"...)
	}
	return append(h.Custom.appendTo(dst), "\r\nMIME-Version: 1.0\r\n"...)
}

func appendMailboxes(dst []byte, name string, mailboxes []Mailbox) []byte {
	for i, mailbox := range mailboxes {
		if i == 0 {
			dst = appendAll(dst, "\r\n", name, ": ")
		} else {
			dst = append(dst, ",\r\n "...)
		}
		dst = mailbox.appendTo(dst)
	}
	return dst
}

func subjectLine(subject string) string { return oneLine(plaintext.Clip(subject, maxSubjectLine)) }

// oneLine makes of a subject or a name what a header can carry.
func oneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7F {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

func (m Mailbox) appendTo(dst []byte) []byte {
	switch name := oneLine(plaintext.Clip(m.Name, maxName)); {
	case name == "":
	case needsEncoding(name) || strings.ContainsAny(name, `"\`):
		dst = append(appendEncodedWords(dst, name), "\r\n "...)
	default:
		dst = appendAll(dst, `"`, name, `" `)
	}
	return appendAll(dst, "<", m.Address.Wire(), ">")
}

// needsEncoding also holds for ASCII that is too long for one line, or that a
// reader would take for an encoded word. The encoders in package mime and in
// go-mail pass both on as they are.
func needsEncoding(text string) bool {
	return len(text) > 900 || strings.Contains(text, "=?") || !isASCII(text)
}

// appendEncodedWords keeps each line within 76 bytes and each character within
// one word (RFC 2047, sections 2 and 5).
func appendEncodedWords(dst []byte, text string) []byte {
	for {
		word := plaintext.Clip(text, 39)
		dst = base64.StdEncoding.AppendEncode(append(dst, "=?utf-8?b?"...), []byte(word))
		dst = append(dst, "?="...)
		if text = text[len(word):]; text == "" {
			return dst
		}
		dst = append(dst, "\r\n "...)
	}
}

func appendAll(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(dst, text...)
	}
	return dst
}
