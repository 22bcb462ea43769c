package transactional

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render/mimemail"
)

// largeBytesAtOnce bounds the memory that one batch of large messages takes.
const largeBytesAtOnce = 2 * MaxBytes

// Composer is the delivery.Composer of the kind Message.
type Composer struct {
	db      db.Querier
	from    config.Sender
	library *content.Library
	links   tracking.Links
}

// NewComposer returns a Composer with from as the installation's sender.
func NewComposer(q db.Querier, from config.Sender, library *content.Library, links tracking.Links) *Composer {
	return &Composer{db: q, from: from, library: library, links: links}
}

// Compose implements delivery.Composer. It holds back the large messages that
// do not fit in this batch.
func (c *Composer) Compose(ctx context.Context, mails []delivery.Mail) ([]delivery.Draft, error) {
	ids, addresses := make([]int64, len(mails)), make([]email.Address, len(mails))
	for i, mail := range mails {
		ids[i] = mail.SourceID
		addresses[i], _ = email.Parse(mail.To) // Only an erased address fails, and stays zero.
	}
	messages, held, err := c.messages(ctx, ids)
	if err != nil {
		return nil, err
	}
	blocked, err := suppression.Blocked(ctx, c.db, suppression.Transactional, addresses...)
	if err != nil {
		return nil, err
	}
	branding, err := c.library.Current(ctx, c.db)
	if err != nil {
		return nil, err
	}
	untracked, err := c.refusingTracking(ctx, messages, addresses)
	if err != nil {
		return nil, err
	}
	drafts := make([]delivery.Draft, len(mails))
	for i, mail := range mails {
		switch message := messages[mail.SourceID]; {
		// An application's password reset gets through, as Postlane's own does.
		case blocked[i] != "" && mail.Priority != delivery.PriorityReset:
			drafts[i].Skip = delivery.Suppressed
		case slices.Contains(held, mail.SourceID):
			drafts[i].Hold = true
		case message == nil || addresses[i].IsZero():
			drafts[i].Skip = delivery.Gone
		default:
			drafts[i] = c.draft(mail, addresses[i], message, branding.Of(mail.BrandID), message.Track && !untracked[i])
		}
	}
	return drafts, nil
}

// refusingTracking asks only if one of the messages is tracked.
func (c *Composer) refusingTracking(ctx context.Context, messages map[int64]*Message, addresses []email.Address) ([]bool, error) {
	for _, m := range messages {
		if m.Track {
			return contact.RefuseTracking(ctx, c.db, addresses)
		}
	}
	return nil, nil
}

func (c *Composer) messages(ctx context.Context, ids []int64) (found map[int64]*Message, held []int64, err error) {
	found = make(map[int64]*Message, len(ids))
	if err := load(ctx, c.db, ids, largeMessage, found); err != nil {
		return nil, nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return found[id] != nil })
	if len(missing) == 0 {
		return found, nil, nil
	}
	var id, runningBytes int64
	var fitting []int64
	rows, _ := c.db.Query(ctx, `SELECT id, sum(size) OVER (ORDER BY id) FROM messages WHERE id = ANY ($1)`, missing)
	_, err = pgx.ForEachRow(rows, []any{&id, &runningBytes}, func() error {
		if runningBytes <= largeBytesAtOnce {
			fitting = append(fitting, id)
		} else {
			held = append(held, id)
		}
		return nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("measure large messages: %w", err)
	}
	return found, held, load(ctx, c.db, fitting, largeBytesAtOnce, found)
}

func (c *Composer) draft(mail delivery.Mail, to email.Address, m *Message, branding *content.Branding, track bool) delivery.Draft {
	from, replyTo := m.From, m.ReplyTo
	if from.Address.IsZero() {
		from, replyTo = branding.Brand.Sender(c.from), cmp.Or(replyTo, branding.Brand.Replies())
	}
	return delivery.Draft{From: from.Address.Wire(), Write: func(dst []byte) ([]byte, error) {
		if m.Raw != nil {
			dst = append(dst, IDHeader+": "+mail.Reference+"\r\n"...)
			return append(dst, m.Raw...), nil
		}
		frame, err := branding.Frame(0, m.Language)
		if err != nil {
			return nil, err
		}
		header := mimemail.Header{
			From: from, To: mimemail.Mailbox{Address: to}, AllTo: m.To, Cc: m.Cc, ReplyTo: replyTo, Custom: m.Headers,
			Reference: mail.Reference, Date: mail.CreatedAt,
		}
		if m.SendAt.After(header.Date) {
			header.Date = m.SendAt.In(header.Date.Location())
		}
		literal := m.literal()
		if track {
			c.links.Track(&literal, mail)
		}
		return frame.Append(dst, header, literal)
	}}
}

// IDHeader is added to a raw mail, so that its bounces can be matched.
const IDHeader = "X-Postlane-Id"
