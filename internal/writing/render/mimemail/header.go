// Package mimemail writes a mail as RFC 5322 and MIME have it: headers, a text
// and an HTML part, and attachments. It appends to the caller's buffer, since it
// runs for every recipient.
package mimemail

import (
	"encoding/base64"
	"strings"
	"time"

	"postlane/internal/writing/plaintext"
)

// Fields can make a subject or a name of any length. These are cut, in bytes.
const (
	maxSubjectLine = 2000
	maxName        = 300
)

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

// Append appends every header line but Content-Type, which AppendParts writes.
func (h Header) Append(dst []byte, subject string) []byte {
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
	if subject = SubjectLine(subject); needsEncoding(subject) {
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

// SubjectLine is a subject as its header will show it.
func SubjectLine(subject string) string { return OneLine(plaintext.Clip(subject, maxSubjectLine)) }

// OneLine makes of a subject or a name what a header can carry.
func OneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7F {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

// needsEncoding also holds for ASCII that is too long for one line, or that a
// reader would take for an encoded word. The encoders in package mime and in
// go-mail pass both on as they are.
func needsEncoding(text string) bool {
	return len(text) > 900 || strings.Contains(text, "=?") || !plaintext.IsASCII(text)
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
