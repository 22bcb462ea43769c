package campaign

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

// The limits of one campaign's attachments. Encoding adds a third to their
// size, and many relays refuse a mail above 10 to 25 MB.
const (
	MaxAttachments     = 10
	MaxAttachmentBytes = 10 << 20
)

// Attachment is a file that every mail of a campaign carries.
type Attachment struct {
	ID        int64
	Name      string
	MediaType string
	Size      int64
	Data      []byte
}

// Attachments returns a campaign's files.
func Attachments(ctx context.Context, q db.Querier, id int64) ([]Attachment, error) {
	return attachments(ctx, q, id, true)
}

// ListAttachments is Attachments without the files' content.
func ListAttachments(ctx context.Context, q db.Querier, id int64) ([]Attachment, error) {
	return attachments(ctx, q, id, false)
}

func attachments(ctx context.Context, q db.Querier, id int64, withData bool) ([]Attachment, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, name, media_type, octet_length(data), CASE WHEN $2 THEN data END
		FROM campaign_attachments WHERE campaign_id = $1 ORDER BY id`, id, withData)
	files, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Attachment])
	if err != nil {
		return nil, fmt.Errorf("read the attachments of campaign %d: %w", id, err)
	}
	return files, nil
}

// Attach adds a file to a draft or a paused campaign.
func Attach(ctx context.Context, q db.Querier, id int64, name string, data []byte) error {
	if err := document.CheckLine("attachments", name, MaxName); err != nil {
		return err
	}
	if name == "" || len(data) == 0 {
		return problem.Invalid("attachments", "campaign.attachment_empty", "Name", name)
	}
	mediaType := mime.TypeByExtension(path.Ext(name))
	if mediaType == "" {
		mediaType = http.DetectContentType(data)
	}
	return revise(ctx, q, id, func(tx pgx.Tx) error {
		added, err := tx.Exec(ctx, `
			INSERT INTO campaign_attachments (campaign_id, name, media_type, data)
			SELECT $1, $2, $3, $4::bytea FROM campaign_attachments WHERE campaign_id = $1
			HAVING count(*) < $5 AND coalesce(sum(octet_length(data)), 0) + octet_length($4::bytea) <= $6`,
			id, name, mediaType, data, MaxAttachments, MaxAttachmentBytes)
		if err != nil {
			return fmt.Errorf("attach a file to campaign %d: %w", id, err)
		}
		if added.RowsAffected() == 0 {
			return problem.TooLarge("attachments", "campaign.attachments_too_large",
				"Name", name, "Files", strconv.Itoa(MaxAttachments), "Max", strconv.Itoa(MaxAttachmentBytes>>20))
		}
		return nil
	})
}

// Detach removes a file from a draft or a paused campaign.
func Detach(ctx context.Context, q db.Querier, id, attachmentID int64) error {
	return revise(ctx, q, id, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM campaign_attachments WHERE campaign_id = $1 AND id = $2`, id, attachmentID); err != nil {
			return fmt.Errorf("remove an attachment of campaign %d: %w", id, err)
		}
		return nil
	})
}

// revise makes a change as a new revision, with the campaign locked.
func revise(ctx context.Context, q db.Querier, id int64, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		revised, err := tx.Exec(ctx, `
			UPDATE campaigns SET revision = revision + 1, updated_at = now()
			WHERE id = $1 AND `+standsAlone+` AND status IN ('draft', 'paused')`, id)
		if err != nil {
			return fmt.Errorf("revise campaign %d: %w", id, err)
		}
		if revised.RowsAffected() == 0 {
			return whyNotSaved(ctx, tx, id, Drafting)
		}
		return change(tx)
	})
}

func copyAttachments(ctx context.Context, q db.Querier, from, to int64) error {
	_, err := q.Exec(ctx, `
		INSERT INTO campaign_attachments (campaign_id, name, media_type, data)
		SELECT $2, name, media_type, data FROM campaign_attachments WHERE campaign_id = $1 ORDER BY id`, from, to)
	if err != nil {
		return fmt.Errorf("copy the attachments of campaign %d: %w", from, err)
	}
	return nil
}
