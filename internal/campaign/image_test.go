package campaign_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/content"
	"postlane/internal/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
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
	f.Start(draft)
	f.Exec(`INSERT INTO layouts (name, html) VALUES ('Mine', $1)`, body)
	f.Exec(`INSERT INTO system_mails VALUES ('reset', jsonb_build_array(jsonb_build_object('subject', 'Reset', 'body', $1::text)))`, body)
	f.Exec(`INSERT INTO message_templates (name, variants, sample)
		VALUES ('receipt', jsonb_build_array(jsonb_build_object('body', $1::text)), '')`, body)

	for _, user := range []struct{ refusal, release string }{
		{"content.image_in_campaign", `UPDATE campaigns SET status = 'cancelled' WHERE status = 'sending'`},
		{"content.image_in_layout", `DELETE FROM layouts WHERE NOT built_in`},
		{"content.image_in_template", `DELETE FROM message_templates`},
		{"content.image_in_system_mail", `DELETE FROM system_mails`},
	} {
		_, err = content.DeleteImage(t.Context(), f.DB, upload.ID)
		wantProblem(t, err, "", user.refusal)
		f.Exec(user.release)
	}
	_, err = content.DeleteImage(t.Context(), f.DB, upload.ID)
	testenv.Must(t, err)
	_, err = f.Launcher.Send(t.Context(), f.DB, staff.Operator(), unsent, campaign.AnyRevision, time.Now())
	wantProblem(t, err, "body", "campaign.image_deleted")
}
