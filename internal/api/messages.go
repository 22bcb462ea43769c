package api

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"postlane/internal/access/staff"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/smtp"
	"postlane/internal/transactional"
	"postlane/internal/writing/plaintext"
)

// maxMessageBytes has room for the largest content in base64.
const maxMessageBytes = transactional.MaxBytes + maxJSONBytes

const maxBatchMessages = 1000

// Accepted is embedded, like Mail.
type Accepted struct {
	ID  int64   `json:"id,omitempty" doc:"Of the first recipient's mail."`
	IDs []int64 `json:"ids,omitempty" doc:"Of each recipient's mail, if there are several: to, cc, and then bcc."`
}

func showAccepted(item *transactional.Item) Accepted {
	if len(item.MailIDs) == 1 {
		return Accepted{ID: item.MailIDs[0]}
	}
	return Accepted{item.MailIDs[0], item.MailIDs}
}

// messageBatch is only for the OpenAPI document. Each message is read by itself, so that it can fail alone.
type messageBatch struct {
	Messages []newMessage `json:"messages" minItems:"1" maxItems:"1000" nullable:"false"`
}

type messageResults struct {
	Items []messageResult `json:"items" nullable:"false" doc:"In the order of the request."`
}

type messageResult struct {
	Accepted
	Error *huma.ErrorModel `json:"error,omitempty" doc:"What POST /messages would have answered."`
}

// sendInput reads its own body: huma would parse it twice, and these are the busiest calls.
type sendInput struct {
	OwnBody
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"For 7 days, the same request under this key gives the first answer and sends nothing. Another request gets 409."`
}

func (s *server) addMessages() {
	messages := s.section("Messages", "Transactional mail: resets, receipts and notices. It overtakes newsletters, inside the same quota.")
	handle(messages, call{
		Route: "POST /messages", Summary: "Send a message", Scope: staff.ScopeSend, Status: http.StatusAccepted, Light: true,
		Details: "Answers once the message is stored, even while the broker or the relay is down.", Takes: takes[newMessage](s),
	}, s.sendMessage)
	handle(messages, call{
		Route: "POST /messages/batch", Summary: "Send a batch of messages", Scope: staff.ScopeSend, Status: http.StatusAccepted, Heavy: true,
		Details: "Each is a body of POST /messages, and fails alone. The others are stored together.", Takes: takes[messageBatch](s),
	}, s.sendBatch)
	handle(messages, call{Route: "GET /messages/{id}", Summary: "Get a message", Scope: staff.ScopeSend}, s.getMessage)
	handle(messages, call{
		Route: "POST /messages/{id}/cancel", Summary: "Cancel a message", Scope: staff.ScopeSend,
		Details: "Skips it for every recipient to whom it has not left. Another key's message also needs the scope campaigns.",
	}, s.cancelMessage)
}

func (s *server) sendMessage(ctx context.Context, in *sendInput) (*reply[Accepted], error) {
	body, err := in.bytes(maxMessageBytes)
	if err != nil {
		return nil, err
	}
	var given newMessage
	if err := decodeJSON(body, &given); err != nil {
		return nil, err
	}
	keyID := callerOf(ctx).key.ID
	var once *transactional.Once
	if in.IdempotencyKey != "" {
		once = transactional.NewOnce(keyID, in.IdempotencyKey, given.fingerprint())
	}
	item := given.item(keyID, time.Now())
	if err := s.accept(ctx, once, item); err != nil {
		return nil, err
	}
	if item.Refusal != nil {
		return nil, item.Refusal
	}
	return &reply[Accepted]{showAccepted(item)}, nil
}

func (s *server) sendBatch(ctx context.Context, in *sendInput) (*reply[messageResults], error) {
	messages, err := in.messages()
	if err != nil {
		return nil, err
	}
	keyID, now, whole := callerOf(ctx).key.ID, time.Now(), sha256.New()
	items := convert(messages, func(text jsontext.Value) *transactional.Item {
		var given newMessage
		if err := decodeJSON(text, &given); err != nil {
			whole.Write(text)
			return &transactional.Item{Refusal: err}
		}
		if in.IdempotencyKey != "" {
			whole.Write(given.fingerprint())
		}
		return given.item(keyID, now)
	})
	var once *transactional.Once
	if in.IdempotencyKey != "" {
		once = transactional.NewOnce(keyID, in.IdempotencyKey, whole.Sum(nil))
	}
	if err := s.accept(ctx, once, items...); err != nil {
		return nil, err
	}
	return &reply[messageResults]{messageResults{convert(items, func(item *transactional.Item) messageResult {
		if item.Refusal != nil {
			return messageResult{Error: s.explain(ctx, item.Refusal)}
		}
		return messageResult{Accepted: showAccepted(item)}
	})}}, nil
}

// messages splits a batch. Mangled text and repeated names are left for each message's own reading to refuse.
func (in *sendInput) messages() ([]jsontext.Value, error) {
	body, err := in.bytes(maxMessageBytes)
	if err != nil {
		return nil, err
	}
	var batch struct {
		Messages []jsontext.Value `json:"messages"`
	}
	switch err := decodeJSON(body, &batch, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); {
	case err != nil:
		return nil, err
	case len(batch.Messages) == 0:
		return nil, problem.Invalid("messages", "api.needs_messages")
	case len(batch.Messages) > maxBatchMessages:
		return nil, problem.TooLarge("messages", "api.too_many_messages", "Max", strconv.Itoa(maxBatchMessages))
	}
	return batch.Messages, nil
}

func (s *server) accept(ctx context.Context, once *transactional.Once, items ...*transactional.Item) error {
	if err := s.Templates.Render(ctx, items...); err != nil {
		return err
	}
	return s.Intake.AcceptAll(ctx, once, items...)
}

func (s *server) getMessage(ctx context.Context, in *byID) (*reply[Mail], error) {
	row, err := transactional.Get(ctx, s.Pool, in.ID)
	return showMessage(callerOf(ctx), row), err
}

func (s *server) cancelMessage(ctx context.Context, in *byID) (*reply[Mail], error) {
	row, err := transactional.Cancel(ctx, s.Pool, callerOf(ctx).key, in.ID)
	return showMessage(callerOf(ctx), row), err
}

// showMessage tells a key that may only send nothing about people, since keys
// get lost and ids can be guessed.
func showMessage(by caller, row delivery.Row) *reply[Mail] {
	if !by.key.Allows(staff.ScopeRead) {
		row.To, row.Subject, row.Reply = "", "", plaintext.OneLine(smtp.WithoutAddresses(row.Reply))
		row.Labels, row.Visits = delivery.Labels{SendAt: row.SendAt}, delivery.Visits{}
	}
	return &reply[Mail]{showMail(row, by.lang())}
}
