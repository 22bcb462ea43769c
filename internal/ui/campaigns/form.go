package campaigns

import (
	"fmt"
	"io"
	"mime/multipart"

	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

// readSettings changes a draft by what the editor's form holds beside the document.
func readSettings(r *page.Request, d campaign.Draft) campaign.Draft {
	d.Name, d.From, d.ReplyTo, d.LayoutID = r.Field("name"), r.Field("from"), r.Field("reply_to"), r.Int("layout_id")
	if r.Checked("correcting") {
		return d
	}
	d.Track, d.SendAhead, d.InArchive = r.Checked("track"), r.Checked("send_ahead"), r.Checked("in_archive")
	d.UTM, d.UTMCampaign = r.Checked("utm"), r.Field("utm_campaign")
	if !d.IsResend() {
		brandID := d.Audience.BrandID
		d.Audience = readAudience(r)
		d.Audience.BrandID = brandID
		if to := r.Int("move_to"); to != 0 && to != brandID {
			d = d.MovedTo(r.BrandOf(to))
		}
	}
	return d
}

// restyles reports whether the form chooses a layout. A correction may instead
// keep the look that the campaign was sent with.
func restyles(r *page.Request) bool { return r.Checked("layout_id") }

func readAudience(r *page.Request) segment.Audience {
	return segment.Audience{
		ListIDs: r.IDs("list_ids"), SegmentIDs: r.IDs("segment_ids"),
		ExcludeListIDs: r.IDs("exclude_list_ids"), ExcludeSegmentIDs: r.IDs("exclude_segment_ids"),
	}
}

// changeAttachments removes and adds the files that the form asks for.
func changeAttachments(r *page.Request, tx db.Querier, id int64) error {
	for _, attachmentID := range r.IDs("detach") {
		if err := campaign.Detach(r.Context(), tx, id, attachmentID); err != nil {
			return err
		}
	}
	if r.MultipartForm == nil {
		return nil
	}
	for _, upload := range r.MultipartForm.File["attachments"] {
		data, err := readUpload(upload)
		if err != nil {
			return fmt.Errorf("read an attachment: %w", err)
		}
		if err := campaign.Attach(r.Context(), tx, id, upload.Filename, data); err != nil {
			return err
		}
	}
	return nil
}

func readUpload(upload *multipart.FileHeader) ([]byte, error) {
	file, err := upload.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
