package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/smtp"
	"postlane/internal/transactional"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
)

// maxMessageBytes has room for the largest content in base64.
const maxMessageBytes = transactional.MaxBytes + maxJSONBytes

const maxExpiresIn = 366 * 24 * 60 * 60

type newMessage struct {
	To          string          `json:"to" example:"ana@example.org" doc:"One address, with or without a name."`
	Subject     string          `json:"subject,omitempty" example:"Your order" doc:"Required without a template. Below priority 3 it stays in the delivery log."`
	Text        string          `json:"text,omitempty" example:"Thank you!" doc:"Literal text. Made from html if missing."`
	HTML        string          `json:"html,omitempty" doc:"Literal HTML. A whole document keeps its own design; anything else is set in the brand's layout."`
	Template    string          `json:"template,omitempty" doc:"The name of a template, in place of subject, text and html."`
	Data        object          `json:"data,omitzero" doc:"The template's fields."`
	Language    string          `json:"language,omitempty" doc:"Picks the template's language. By default that of the contact with this address."`
	From        string          `json:"from,omitempty" doc:"By default POSTLANE_FROM."`
	ReplyTo     string          `json:"reply_to,omitempty"`
	Attachments []newAttachment `json:"attachments,omitempty"`
	Priority    *int16          `json:"priority,omitempty" default:"2" minimum:"0" maximum:"3" doc:"3 for a password reset, 2 for other urgent mail, 1 and 0 for mail that can wait with the newsletters."`
	ExpiresAt   time.Time       `json:"expires_at,omitzero" doc:"After this time the mail is skipped, not sent late."`
	ExpiresIn   *int64          `json:"expires_in,omitempty" minimum:"1" doc:"The same, in seconds from now."`
}

type newAttachment struct {
	Name        string `json:"name"`
	ContentType string `json:"content_type,omitempty" doc:"By default from the name's extension."`
	ContentID   string `json:"content_id,omitempty" doc:"Makes it an inline image, which the HTML shows as cid: and this id."`
	Data        []byte `json:"content" doc:"The file in base64."`
}

// object is a JSON object of any shape, left unparsed.
type object struct{ json.RawMessage }

// Schema implements huma.SchemaProvider.
func (object) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

type accepted struct {
	ID int64 `json:"id"`
}

// sendInput reads its own body: huma would parse it twice, and this is the busiest call.
type sendInput struct {
	OwnBody
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"For 7 days, the same message under this key gives the first id and sends nothing. Another message gets 409."`
}

func (s *server) addMessages() {
	messages := s.section("Messages", "Transactional mail: resets, receipts and notices. It overtakes newsletters, inside the same quota.")
	schema := s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[newMessage](), true, "")
	handle(messages, call{
		Route: "POST /messages", Summary: "Send a message", Scope: staff.ScopeSend, Status: http.StatusAccepted, Light: true,
		Details: "Answers once the message is stored, even while the broker or the relay is down.",
		Takes:   &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: schema}}},
	}, s.sendMessage)
	handle(messages, call{Route: "GET /messages/{id}", Summary: "Get a message", Scope: staff.ScopeSend}, s.getMessage)
}

func (s *server) sendMessage(ctx context.Context, in *sendInput) (*reply[accepted], error) {
	body, err := in.bytes(maxMessageBytes)
	if err != nil {
		return nil, err
	}
	ids, err := s.accept(ctx, body, in.IdempotencyKey)
	if err != nil {
		return nil, err
	}
	return &reply[accepted]{accepted{ids[0]}}, nil
}

func (s *server) accept(ctx context.Context, body []byte, idempotencyKey string) ([]int64, error) {
	var given newMessage
	if err := decodeJSON(body, &given); err != nil {
		return nil, err
	}
	once, err := given.once(callerOf(ctx).key.ID, idempotencyKey)
	if err != nil {
		return nil, err
	}
	message, err := s.compose(ctx, given, time.Now())
	if err != nil {
		return s.Intake.Refuse(ctx, once, err)
	}
	return s.Intake.Accept(ctx, message, once)
}

// once knows a message by what it says, whatever the spacing and order of its JSON.
func (n newMessage) once(apiKeyID int64, key string) (*transactional.Once, error) {
	if key == "" {
		return nil, nil
	}
	data, err := transactional.ParseData(n.Data.RawMessage)
	if err != nil {
		return nil, err
	}
	if n.Data.RawMessage, err = json.Marshal(data); err != nil {
		return nil, err
	}
	content, err := json.Marshal(n)
	return transactional.NewOnce(apiKeyID, key, content), err
}

func (s *server) compose(ctx context.Context, n newMessage, now time.Time) (transactional.Message, error) {
	m, err := n.message(now)
	if err != nil {
		return m, err
	}
	data, err := transactional.ParseData(n.Data.RawMessage)
	switch {
	case err != nil:
		return m, err
	case n.Template == "" && len(data) > 0:
		return m, problem.Invalid("data", "api.data_without_template")
	case n.Template == "":
		return m, nil
	case n.Subject != "" || n.Text != "" || n.HTML != "":
		return m, problem.Invalid("template", "api.template_and_body")
	}
	err = s.Filler.Fill(ctx, &m, n.Template, data)
	return m, err
}

func (n newMessage) message(now time.Time) (m transactional.Message, err error) {
	m = transactional.Message{
		To: make([]email.Address, 1), Subject: n.Subject, Text: n.Text, HTML: n.HTML,
		Attachments: convert(n.Attachments, func(a newAttachment) render.Attachment { return render.Attachment(a) }),
		Priority:    delivery.PriorityTransactional, ExpiresAt: n.ExpiresAt,
	}
	patch(&m.Priority, (*delivery.Priority)(n.Priority))
	if n.ExpiresIn != nil {
		if *n.ExpiresIn < 1 || *n.ExpiresIn > maxExpiresIn || !n.ExpiresAt.IsZero() {
			return m, problem.Invalid("expires_in", "api.bad_expires_in")
		}
		m.ExpiresAt = now.Add(time.Duration(*n.ExpiresIn) * time.Second)
	}
	if m.ToName, m.To[0], err = email.ParseNamed(n.To); err != nil {
		return m, problem.InField("to", err)
	}
	if m.From, err = render.ParseMailbox("from", n.From); err != nil {
		return m, err
	}
	if m.ReplyTo, err = render.ParseMailbox("reply_to", n.ReplyTo); err != nil {
		return m, err
	}
	m.Language, err = contact.ParseLanguage(n.Language)
	return m, err
}

// getMessage shows no other kind of mail, since a key that may only send must
// not learn who reads the newsletters.
func (s *server) getMessage(ctx context.Context, in *byID) (*reply[Mail], error) {
	row, err := delivery.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	if row.Kind != delivery.Message {
		return nil, problem.NotFound("delivery.not_found")
	}
	shown := showMail(row, callerOf(ctx).lang())
	if !callerOf(ctx).key.Allows(staff.ScopeRead) {
		// The message may be another application's.
		shown.To, shown.Subject, shown.Error = "", "", plaintext.OneLine(smtp.WithoutAddresses(shown.Error))
	}
	return &reply[Mail]{shown}, nil
}
