package campaign_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/writing/content"
)

func TestNoMailLeavesWithADeletedImage(t *testing.T) {
	f := setUp(t, "POSTLANE_BASE_URL=https://example.com/mail/")
	var file bytes.Buffer
	testenv.Must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 2, 2))))
	upload, err := content.SaveImage(t.Context(), f.DB, "cup.png", file.Bytes())
	testenv.Must(t, err)
	draft := campaigntest.Draft("Spring", f.List("News", 1))
	body := "![Cup](https://example.com/mail" + upload.Path + ") ![Theirs](https://example.org/uploads/ab-1x1.png)"
	draft.Variants[0].Body = body
	unsent := f.Create(draft)

	testenv.Must(t, content.DeleteImage(t.Context(), f.DB, upload.ID))
	_, err = f.Launcher.Send(t.Context(), f.DB, staff.Operator(), unsent, campaign.AnyRevision, time.Now())
	wantProblem(t, err, "body", "campaign.image_deleted")
}
