package tracking

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/webhook"
)

// storeForMessages notes, and tells the webhooks of, the first open of a
// transactional mail and the first click on each of its links.
func storeForMessages(ctx context.Context, tx pgx.Tx, visits []Visit) error {
	if len(visits) == 0 {
		return nil
	}
	ids, addresses := make([]int64, len(visits)), make([]email.Address, len(visits))
	for i, v := range visits {
		ids[i] = v.mailID
	}
	mails, err := delivery.GetAll(ctx, tx, ids)
	if err != nil {
		return err
	}
	for i, id := range ids {
		addresses[i], _ = email.Parse(mails[id].To) // That of an erased or pruned mail stays zero.
	}
	refused, err := contact.RefuseTracking(ctx, tx, addresses)
	if err != nil {
		return err
	}
	var events []webhook.Event
	changed := map[int64]delivery.Visits{}
	for i, v := range visits {
		mail := mails[v.mailID]
		if addresses[i].IsZero() || refused[i] || mail.CreatedAt.Unix() != v.storedAt {
			continue
		}
		if mail.OpenedAt.IsZero() {
			mail.OpenedAt = v.At
			events, changed[mail.ID] = append(events, webhook.Event{Type: webhook.Opened, MailID: mail.ID}), mail.Visits
		}
		if link := int64(crc32.ChecksumIEEE([]byte(v.URL))); v.URL != "" && !slices.Contains(mail.ClickedLinks, link) {
			mail.ClickedAt, mail.ClickedLinks = cmp.Or(mail.ClickedAt, v.At), append(mail.ClickedLinks, link)
			events, changed[mail.ID] = append(events, webhook.Event{Type: webhook.Clicked, MailID: mail.ID, URL: v.URL}), mail.Visits
		}
		mails[mail.ID] = mail
	}
	if err := delivery.SaveVisits(ctx, tx, changed); err != nil {
		return err
	}
	return delivery.Announce(ctx, tx, events...)
}
