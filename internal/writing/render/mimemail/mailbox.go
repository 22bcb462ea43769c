package mimemail

import (
	"strings"

	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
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

// String is the mailbox as people read it. It is not encoded for a header.
func (m Mailbox) String() string {
	if m.Name == "" {
		return m.Address.String()
	}
	return m.Name + " <" + m.Address.String() + ">"
}

func (m Mailbox) appendTo(dst []byte) []byte {
	switch name := OneLine(plaintext.Clip(m.Name, maxName)); {
	case name == "":
	case needsEncoding(name) || strings.ContainsAny(name, `"\`):
		dst = append(appendEncodedWords(dst, name), "\r\n "...)
	default:
		dst = appendAll(dst, `"`, name, `" `)
	}
	return appendAll(dst, "<", m.Address.Wire(), ">")
}
