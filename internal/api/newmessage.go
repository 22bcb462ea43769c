package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/transactional"
	"postlane/internal/writing/render/mimemail"
)

// newMessage is hashed for its idempotency key, which outlives an upgrade. So
// a field is only ever added, and left out when it is empty.
type newMessage struct {
	To          addresses              `json:"to" doc:"An address, with or without a name, or an array of them. They see each other."`
	Cc          addresses              `json:"cc,omitempty"`
	Bcc         addresses              `json:"bcc,omitempty"`
	Subject     string                 `json:"subject,omitempty" example:"Your order" doc:"Required without a template. Below priority 3 it stays in the delivery log."`
	Text        string                 `json:"text,omitempty" example:"Thank you!" doc:"Literal text. Made from html if missing."`
	HTML        string                 `json:"html,omitempty" doc:"Literal HTML. A whole document keeps its own design; anything else is set in the brand's layout."`
	Template    string                 `json:"template,omitempty" doc:"The name of a template, in place of subject, text and html."`
	Data        object                 `json:"data,omitzero" doc:"The template's fields."`
	Language    string                 `json:"language,omitempty" doc:"Picks the template's language. By default that of the contact with the first address."`
	From        string                 `json:"from,omitempty" doc:"By default the brand's."`
	ReplyTo     string                 `json:"reply_to,omitempty"`
	Attachments []newAttachment        `json:"attachments,omitempty"`
	Priority    *int16                 `json:"priority,omitempty" default:"2" minimum:"0" maximum:"3" doc:"3 for a password reset, 2 for other urgent mail, 1 and 0 for mail that can wait with the newsletters."`
	ExpiresAt   time.Time              `json:"expires_at,omitzero" doc:"After this time the mail is skipped, not sent late."`
	ExpiresIn   *int64                 `json:"expires_in,omitempty" minimum:"1" doc:"The same, in seconds from send_at or from now."`
	SendAt      time.Time              `json:"send_at,omitzero" doc:"Until this time the message waits, and can be cancelled. At most a year ahead."`
	BrandID     int64                  `json:"brand_id,omitempty" doc:"By default the template's brand, or the first."`
	LayoutID    int64                  `json:"layout_id,omitempty" doc:"By default the brand's layout."`
	Track       bool                   `json:"track,omitempty" doc:"Records opens and clicks. Not at priority 3."`
	Headers     mimemail.CustomHeaders `json:"headers,omitempty" doc:"Further headers, by name."`
	Tags        []string               `json:"tags,omitempty" doc:"They come back in webhooks and filter the log. The recipient does not see them."`
	Metadata    object                 `json:"metadata,omitzero" doc:"Your own values, used like tags."`
}

type newAttachment struct {
	Name        string `json:"name"`
	ContentType string `json:"content_type,omitempty" doc:"By default from the name's extension."`
	ContentID   string `json:"content_id,omitempty" doc:"Makes it an inline image, which the HTML shows as cid: and this id."`
	Data        []byte `json:"content" doc:"The file in base64."`
}

func (a newAttachment) attachment() mimemail.Attachment {
	a.ContentID = strings.TrimPrefix(a.ContentID, "cid:") // Postmark's API has it with the prefix.
	return mimemail.Attachment(a)
}

// addresses is one address, or an array of them.
type addresses []string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (a *addresses) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return jsonv2.UnmarshalDecode(decoder, (*[]string)(a))
	}
	var one string
	err := jsonv2.UnmarshalDecode(decoder, &one)
	if one != "" { // Like from and reply_to, an empty cc is none.
		*a = addresses{one}
	}
	return err
}

// MarshalJSON gives one address the same form, however it came.
func (a addresses) MarshalJSON() ([]byte, error) {
	if len(a) == 1 {
		return json.Marshal(a[0])
	}
	return json.Marshal([]string(a))
}

// Schema implements huma.SchemaProvider.
func (addresses) Schema(huma.Registry) *huma.Schema {
	one := &huma.Schema{Type: huma.TypeString}
	return &huma.Schema{OneOf: []*huma.Schema{one, {Type: huma.TypeArray, Items: one}}, Examples: []any{"ana@example.org"}}
}

func (a addresses) parse(field string) ([]mimemail.Mailbox, error) {
	mailboxes := make([]mimemail.Mailbox, len(a))
	for i, text := range a {
		var err error
		if mailboxes[i].Name, mailboxes[i].Address, err = email.ParseNamed(text); err == nil {
			continue
		}
		if len(a) > 1 {
			field += "[" + strconv.Itoa(i) + "]"
		}
		return nil, problem.InField(field, err)
	}
	return mailboxes, nil
}

// fingerprint knows a message by what it says, whatever the spacing and order of its JSON.
func (n newMessage) fingerprint() []byte {
	if data, err := transactional.ParseData(n.Data.RawMessage); err == nil {
		n.Data.RawMessage, _ = json.Marshal(data) // What was decoded encodes.
	}
	if metadata, _ := transactional.ParseData(n.Metadata.RawMessage); metadata != nil {
		n.Metadata.RawMessage, _ = json.Marshal(metadata)
	}
	content, _ := json.Marshal(n)
	return content
}

// item has a Refusal if the message cannot be read.
func (n newMessage) item(keyID int64, now time.Time) *transactional.Item {
	item := &transactional.Item{LayoutID: n.LayoutID, Message: transactional.Message{
		Subject: n.Subject, Text: n.Text, HTML: n.HTML, BrandID: n.BrandID, Headers: n.Headers, Track: n.Track,
		Attachments: convert(n.Attachments, newAttachment.attachment),
		Priority:    delivery.PriorityTransactional, ExpiresAt: n.ExpiresAt,
		Labels: delivery.Labels{KeyID: keyID, Template: n.Template, Tags: n.Tags, Metadata: n.Metadata.RawMessage},
	}}
	patch(&item.Priority, (*delivery.Priority)(n.Priority))
	item.Refusal = cmp.Or(n.readTimes(item, now), n.readPeople(item), n.readContent(item))
	return item
}

func (n newMessage) readTimes(item *transactional.Item, now time.Time) error {
	if n.SendAt.After(now) {
		item.SendAt = n.SendAt
	}
	if n.ExpiresIn != nil {
		if *n.ExpiresIn < 1 || *n.ExpiresIn > int64(transactional.MaxAhead/time.Second) || !n.ExpiresAt.IsZero() {
			return problem.Invalid("expires_in", "api.bad_expires_in")
		}
		item.ExpiresAt = cmp.Or(item.SendAt, now).Add(time.Duration(*n.ExpiresIn) * time.Second)
	}
	return nil
}

func (n newMessage) readPeople(item *transactional.Item) error {
	if len(n.To) == 0 {
		return problem.Invalid("to", "email.empty")
	}
	to, toErr := n.To.parse("to")
	cc, ccErr := n.Cc.parse("cc")
	bcc, bccErr := n.Bcc.parse("bcc")
	from, fromErr := mimemail.ParseMailbox("from", n.From)
	replyTo, replyToErr := mimemail.ParseMailbox("reply_to", n.ReplyTo)
	item.To, item.Cc, item.From, item.ReplyTo = to, cc, from, replyTo
	item.Recipients = convert(slices.Concat(to, cc, bcc), func(m mimemail.Mailbox) email.Address { return m.Address })
	return cmp.Or(toErr, ccErr, bccErr, fromErr, replyToErr)
}

func (n newMessage) readContent(item *transactional.Item) (err error) {
	if item.Language, err = contact.ParseLanguage(n.Language); err != nil {
		return err
	}
	switch item.Data, err = transactional.ParseData(n.Data.RawMessage); {
	case err != nil:
		return err
	case n.Template == "" && len(item.Data) > 0:
		return problem.Invalid("data", "api.data_without_template")
	case n.Template != "" && (n.Subject != "" || n.Text != "" || n.HTML != ""):
		return problem.Invalid("template", "api.template_and_body")
	}
	return nil
}
