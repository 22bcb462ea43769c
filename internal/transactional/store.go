package transactional

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/render/mimemail"
)

// Store writes a message and a ledger row for each recipient, and returns the
// rows' ids. The mail leaves once q commits. Many at once go through an Intake.
func Store(ctx context.Context, q db.Querier, m Message) ([]int64, error) {
	r, err := newRow(m, time.Now())
	if err != nil {
		return nil, err
	}
	r.mailIDs = new([]int64)
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error { return insert(ctx, tx, []*row{r}) })
	return *r.mailIDs, err
}

// row is a checked message, ready for the table.
type row struct {
	Message
	heading, attachments []byte
	mailIDs              *[]int64 // Where insert puts the ids of its mails.
}

// heading is the stored form of a message's short parts.
type heading struct {
	Subject     string                 `json:"subject,omitempty"`
	Language    locale.Lang            `json:"language,omitempty"`
	To          []mailbox              `json:"to,omitempty"`
	Cc          []mailbox              `json:"cc,omitempty"`
	From        string                 `json:"from,omitempty"`
	FromName    string                 `json:"from_name,omitempty"`
	ReplyTo     string                 `json:"reply_to,omitempty"`
	ReplyToName string                 `json:"reply_to_name,omitempty"`
	Attachments []attachment           `json:"attachments,omitempty"`
	Headers     mimemail.CustomHeaders `json:"headers,omitempty"`
	Track       bool                   `json:"track,omitempty"`
	SendAt      time.Time              `json:"send_at,omitzero"`
}

type mailbox struct {
	Name    string `json:"name,omitempty"`
	Address string `json:"address"`
}

func toStored(mailboxes []mimemail.Mailbox) (stored []mailbox) {
	for _, m := range mailboxes {
		stored = append(stored, mailbox{m.Name, m.Address.String()})
	}
	return stored
}

func fromStored(stored []mailbox) (mailboxes []mimemail.Mailbox) {
	for _, m := range stored {
		mailboxes = append(mailboxes, storedMailbox(m.Name, m.Address))
	}
	return mailboxes
}

// attachment describes the next Size bytes of the column "attachments".
type attachment struct {
	Name        string `json:"name"`
	ContentType string `json:"content_type,omitempty"`
	ContentID   string `json:"content_id,omitempty"`
	Size        int    `json:"size"`
}

func newRow(m Message, now time.Time) (*row, error) {
	err := m.settle(now)
	if err != nil {
		return nil, err
	}
	r := &row{Message: m}
	h := heading{
		Subject: m.Subject, Language: m.Language, To: toStored(m.To), Cc: toStored(m.Cc),
		Headers: m.Headers, Track: m.Track, SendAt: m.SendAt,
		From: m.From.Address.String(), FromName: m.From.Name,
		ReplyTo: m.ReplyTo.Address.String(), ReplyToName: m.ReplyTo.Name,
	}
	for _, a := range m.Attachments {
		h.Attachments = append(h.Attachments, attachment{a.Name, a.ContentType, a.ContentID, len(a.Data)})
		r.attachments = append(r.attachments, a.Data...)
	}
	r.heading, err = json.Marshal(h)
	return r, err
}

// storedSize is about what the message takes in the database. Each recipient's
// ledger row has a copy of its subject and labels.
func (r *row) storedSize() int {
	const ledgerRow = 300
	each := ledgerRow + len(r.Subject) + len(r.Metadata) + maxTagBytes*len(r.Tags)
	return r.Size() + len(r.heading) + each*len(r.Recipients)
}

// insertInParts keeps the driver's copy of a large batch small.
func insertInParts(ctx context.Context, tx pgx.Tx, rows []*row) error {
	const partBytes = 4 << 20
	start, size := 0, 0
	for i, r := range rows {
		if size += r.storedSize(); size < partBytes && i < len(rows)-1 {
			continue
		}
		if err := insert(ctx, tx, rows[start:i+1]); err != nil {
			return err
		}
		start, size = i+1, 0
	}
	return nil
}

// insert takes three statements, however many rows there are.
func insert(ctx context.Context, tx pgx.Tx, rows []*row) error {
	var ids []int64
	err := tx.QueryRow(ctx, `SELECT ARRAY(SELECT nextval('messages_id_seq') FROM generate_series(1, $1))`, len(rows)).Scan(&ids)
	if err != nil {
		return fmt.Errorf("number %d messages: %w", len(rows), err)
	}
	n := len(rows)
	entries := make([]delivery.Entry, 0, n)
	firsts, lasts, sizes := make([]int32, n), make([]int32, n), make([]int32, n)
	htmls, texts, forLater := make([]string, n), make([]string, n), make([]bool, n)
	headings, attachments, raws := make([][]byte, n), make([][]byte, n), make([][]byte, n)
	for i, r := range rows {
		firsts[i] = int32(len(entries))
		for _, to := range r.Recipients {
			entries = append(entries, delivery.Entry{
				Kind: delivery.Message, Priority: r.Priority, To: to, BrandID: r.BrandID, SourceID: ids[i],
				Subject: r.loggedSubject(), ExpiresAt: r.ExpiresAt, Labels: r.Labels,
			})
		}
		lasts[i], sizes[i], forLater[i] = int32(len(entries)), int32(r.Size()), !r.SendAt.IsZero()
		htmls[i], texts[i], headings[i], attachments[i], raws[i] = r.HTML, r.Text, r.heading, r.attachments, r.Raw
	}
	mailIDs, err := delivery.Add(ctx, tx, entries...)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO messages (id, mail_ids, size, heading, html, text, attachments, raw, for_later)
		SELECT unnest($1::bigint[]), ($2::bigint[])[unnest($3::integer[]) + 1 : unnest($4::integer[])], unnest($5::integer[]),
			unnest($6::bytea[]), unnest($7::text[]), unnest($8::text[]), unnest($9::bytea[]), unnest($10::bytea[]), unnest($11::boolean[])`,
		ids, mailIDs, firsts, lasts, sizes, headings, htmls, texts, attachments, raws, forLater)
	if err != nil {
		return fmt.Errorf("store %d messages: %w", n, err)
	}
	for i, r := range rows {
		*r.mailIDs = mailIDs[firsts[i]:lasts[i]]
	}
	return nil
}

// load adds to found the stored messages among ids that are no larger than maxSize.
func load(ctx context.Context, q db.Querier, ids []int64, maxSize int, found map[int64]*Message) error {
	rows, _ := q.Query(ctx, `
		SELECT id, heading, html, text, attachments, raw FROM messages WHERE id = ANY ($1) AND size <= $2`, ids, maxSize)
	var id int64
	var r row
	_, err := pgx.ForEachRow(rows, []any{&id, &r.heading, &r.HTML, &r.Text, &r.attachments, &r.Raw}, func() (err error) {
		found[id], err = r.message()
		return err
	})
	if err != nil {
		return fmt.Errorf("read %d messages: %w", len(ids), err)
	}
	return nil
}

func (r *row) message() (*Message, error) {
	var h heading
	if err := json.Unmarshal(r.heading, &h); err != nil {
		return nil, err
	}
	m := r.Message
	m.Subject, m.Language, m.To, m.Cc = h.Subject, h.Language, fromStored(h.To), fromStored(h.Cc)
	m.Headers, m.Track, m.SendAt = h.Headers, h.Track, h.SendAt
	m.From, m.ReplyTo = storedMailbox(h.FromName, h.From), storedMailbox(h.ReplyToName, h.ReplyTo)
	files := bytes.NewBuffer(r.attachments)
	for _, a := range h.Attachments {
		m.Attachments = append(m.Attachments, mimemail.Attachment{Name: a.Name, ContentType: a.ContentType, ContentID: a.ContentID, Data: files.Next(a.Size)})
	}
	return &m, nil
}

func storedMailbox(name, address string) mimemail.Mailbox {
	parsed, _ := email.Parse(address) // It was valid when stored, or is empty for none.
	return mimemail.Mailbox{Name: name, Address: parsed}
}
