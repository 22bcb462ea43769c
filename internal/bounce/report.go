// Package bounce reads what comes back about sent mail, and keeps the reports
// that turned out to be ours.
//
// A bounce is hard only when the address does not exist. A permanent failure for
// any other reason is soft, because a full mailbox or a wrong SPF record must not
// cost a sender their readers.
package bounce

import (
	"strings"

	"postlane/internal/platform/email"
	"postlane/internal/writing/plaintext"
)

// Kind is what a report says happened.
type Kind string

// The kinds of report.
const (
	None      Kind = "none"      // a reply, automatic or not, or any other mail
	Delayed   Kind = "delayed"   // the server is still trying
	Soft      Kind = "soft"      // this mail failed, but the next may arrive
	Hard      Kind = "hard"      // the address does not exist
	Complaint Kind = "complaint" // the reader marked the mail as spam

	Unsubscribed Kind = "unsubscribed" // the reader used the provider's own link
	Delivered    Kind = "delivered"    // the provider says that the recipient's server took the mail
)

// Report is a returned mail or a provider's notification, reduced to what matters.
type Report struct {
	Notices []Notice // none if it is not a report

	// IDs may name the mail that the report is about, the most telling first:
	// our own reference, or a Message-ID without its angle brackets.
	IDs []string
}

// Notice is what a report says about one recipient.
type Notice struct {
	Kind Kind
	// Blocked marks a soft bounce that is about the sender or the content, or gives
	// no cause, and so says nothing against the address.
	Blocked bool
	// Rejected marks a mail that the provider accepted, and then did not send.
	Rejected bool
	// Harmless marks a report that nobody holds against the sender.
	Harmless bool

	Recipient email.Address // zero if the report withholds it
	Reason    string        // the server's words, as one line
}

func rejection(words string) Notice {
	return Notice{Kind: Soft, Blocked: true, Rejected: true, Reason: reasonOf(words)}
}

// maxReason bounds the bytes kept of a server's words.
const maxReason = 1000

func reasonOf(text string) string {
	return plaintext.Clip(plaintext.OneLine(text), maxReason)
}

// addressIn reads an address as reports write it, such as "rfc822; <ana@example.com>".
func addressIn(field string) email.Address {
	if _, afterType, found := strings.Cut(field, ";"); found {
		field = afterType
	}
	if address, err := email.Parse(field); err == nil {
		return address
	}
	address, _ := email.Parse(anyAddress.FindString(field))
	return address
}
