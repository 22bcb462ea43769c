// Package link builds the absolute addresses that go into mails. They come
// from the configured base URL, never from a request's Host header.
package link

import (
	"net/url"
	"strings"

	"postlane/internal/platform/token"
)

// Recipient is one contact as the reader of one campaign. Its links are signed
// and not stored, so they outlive the ledger's rows. A preview or a test send
// uses ContactID 0.
type Recipient struct{ CampaignID, ContactID int64 }

// Builder makes links under one base URL.
type Builder struct {
	base   string
	signer *token.Signer
}

// New returns a Builder for the public address base.
func New(base *url.URL, signer *token.Signer) Builder {
	return Builder{base: strings.TrimSuffix(base.String(), "/"), signer: signer}
}

// URL makes a path that starts with "/" absolute.
func (b Builder) URL(path string) string { return b.base + path }

// Unsubscribe is the target of the unsubscribe link and of the one-click header.
func (b Builder) Unsubscribe(r Recipient) string { return b.signed("/unsubscribe/", r) }

// View is the address of the mail as a web page.
func (b Builder) View(r Recipient) string { return b.signed("/view/", r) }

// ReadUnsubscribe verifies the last segment of an Unsubscribe link.
func (b Builder) ReadUnsubscribe(text string) (Recipient, bool) { return b.read("/unsubscribe/", text) }

// ReadView verifies the last segment of a View link.
func (b Builder) ReadView(text string) (Recipient, bool) { return b.read("/view/", text) }

func (b Builder) signed(path string, r Recipient) string {
	link := append(append(make([]byte, 0, 128), b.base...), path...)
	return string(b.signer.Append(link, path, r.CampaignID, r.ContactID))
}

func (b Builder) read(path, text string) (Recipient, bool) {
	ids, ok := b.signer.Verify(path, text, 2)
	if !ok {
		return Recipient{}, false
	}
	return Recipient{CampaignID: ids[0], ContactID: ids[1]}, true
}
