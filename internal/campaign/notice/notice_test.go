package notice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/notice"
	"postlane/internal/campaign/tracking"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/site"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
)

func TestAdminsAreToldOnceOfAPauseAndOfTheEnd(t *testing.T) {
	s := site.New(t)
	f, library := campaigntest.New(t, s.DB, s.Config), content.NewLibrary(s.Links)
	notices := notice.Sender{DB: s.DB, Library: library, Links: s.Links}
	s.As(staff.Admin)
	s.As(staff.Editor)
	// wantNotice runs the job twice, and expects one mail with these texts, or none.
	wantNotice := func(texts ...string) {
		t.Helper()
		f.Drain(notices.Step)
		f.Drain(notices.Step)
		mails := f.Deliver(0, 10)
		if len(mails) != min(len(texts), 1) {
			t.Fatalf("%d notices for %q", len(mails), texts)
		}
		drafts, err := transactional.NewComposer(s.DB, s.Config.From, library, tracking.Links{}).Compose(t.Context(), mails)
		testenv.Must(t, err)
		for _, text := range texts {
			data, err := drafts[0].Write(nil)
			testenv.Must(t, err)
			if mail := (relay.Mail{Data: data}).Parse(t); mails[0].To != "admin@example.com" || mails[0].Priority != delivery.PriorityTransactional || !strings.Contains(mail.Text, text) {
				t.Errorf("the notice %+v lacks %q:\n%s", mails[0], text, mail.Text)
			}
		}
	}
	resume := func(id int64) {
		_, err := f.Launcher.Resume(t.Context(), s.DB, staff.Operator(), id, time.Now())
		testenv.Must(t, err)
	}

	id := f.Send(campaigntest.Draft("Tea & <Co>", f.List("News", 37)))
	_, err := campaign.Pause(t.Context(), s.DB, staff.Operator(), id)
	testenv.Must(t, err)
	wantNotice() // Whoever pauses a campaign knows.
	resume(id)

	for range 2 {
		testenv.Must(t, campaign.PauseItself(t.Context(), s.DB, id, campaign.RelayRefused, "554 5.7.1 Sender \xff\x00not verified"))
	}
	crashed, err := s.DB.BeginTx(t.Context(), pgx.TxOptions{})
	testenv.Must(t, err)
	f.Drain(notice.Sender{DB: crashed, Library: library, Links: s.Links}.Step)
	testenv.Must(t, crashed.Rollback(t.Context()))
	wantNotice("Tea & <Co>", "The relay refused", "not verified", s.URL+"/admin/campaigns/1")

	resume(id)
	f.Deliver(id, 37)
	f.Drain(f.Worker.Finish)
	wantNotice("Tea & <Co>", "37")
}
