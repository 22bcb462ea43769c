package bounces_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/bounce"
	"postlane/internal/bounce/intake"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/bounces"
)

const path = "/admin/settings/bounces"

func TestProviderAddressIsShownOnceAndCanBeWithdrawn(t *testing.T) {
	s := site.New(t)
	bounces.Mount(s.Admin, s.DB, s.Config)
	admin := s.As(staff.Admin)
	admin.Get(path).Want(200, "No bounces or complaints", "POSTLANE_IMAP_URL")
	turnOn := func(form ...string) string {
		body := admin.Post(path+"/providers/postmark/on", form...).Want(200, s.Config.BaseURL.Path+"/notifications/postmark").Body
		return regexp.MustCompile(`//postlane:(\w+)@`).FindStringSubmatch(body)[1]
	}
	wantAdmitted := func(password string, want bool) {
		t.Helper()
		if got, err := bounce.Admit(t.Context(), s.DB, bounce.Postmark, password); err != nil || got != want {
			t.Errorf("admitted is %v (%v), want %v", got, err, want)
		}
	}

	first := turnOn()
	admin.Get(path).Want(200, "No call yet").Without(first)
	wantAdmitted(first, true)
	admin.Get(path).Want(200, "Last call")
	admin.Post(path+"/providers/postmark/on").Want(409, "on already") // From a tab in which they were off.
	wantAdmitted(first, true)
	second := turnOn("replace", "1")
	wantAdmitted(first, false)
	wantAdmitted(second, true)
	admin.Post(path+"/providers/postmark/off").Want(200, "The notifications are off.")
	wantAdmitted(second, false)
	admin.Post(path+"/providers/postmark/off").Want(409, "off already")
	admin.Post(path + "/providers/mailbox/on").Want(404)
}

func TestPageListsReportsAndSaysWhyTheMailboxFails(t *testing.T) {
	notIMAP := relay.Start(t, relay.Options{})
	s := site.New(t, "POSTLANE_IMAP_URL=imap://news:mailbox-password@"+notIMAP.Addr())
	bounces.Mount(s.Admin, s.DB, s.Config)
	if _, err := intake.New(s.DB, testenv.Signer()).Mailbox(s.Config.Mailbox, s.Config.OAuth).Visit(t.Context(), time.Now()); err == nil {
		t.Fatal("an SMTP server passed for a mailbox")
	}
	samples := []bounce.Record{
		{Kind: bounce.Hard, Source: bounce.Mailbox, Reason: "550 5.1.1 <b>No such user</b>"},
		{Kind: bounce.Soft, Source: bounce.Amazon, Reason: "552 5.2.2 The mailbox is full"},
		{Kind: bounce.Soft, Source: bounce.API, Blocked: true, Reason: "550 5.7.26 This mail is not authenticated"},
		{Kind: bounce.Complaint, Source: bounce.Brevo},
	}
	for i := range 28 {
		record := samples[i%len(samples)]
		record.MailID, record.AddressKey = int64(i+1), fmt.Sprintf("reader%d@example.org", i+1)
		_, err := bounce.Add(t.Context(), s.DB, record)
		testenv.Must(t, err)
	}

	admin := s.As(staff.Admin)
	admin.Get(path).Want(200, "The last visit failed", "reader28@", "reader4@", "&lt;b&gt;No such user").Without("reader3@", "mailbox-password")
	b := browser.New(t)
	b.SetCookie(s.URL, admin.Cookie)
	b.Open(s.URL + path)
	b.Follow("a[rel=next]")
	b.WaitText("table", "reader3@example.org")
	b.Screenshot("bounces")
	b.Press("Turn on")
	b.WaitText(".copy", "/notifications/ses")
	b.Screenshot("bounces-address")
}
