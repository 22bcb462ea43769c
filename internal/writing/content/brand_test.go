package content_test

import (
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/platform/config"
	"postlane/internal/platform/link"
	"postlane/internal/testenv"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

func TestSenderIsTheBrandsOwnOrItsNameAtTheInstallationsAddress(t *testing.T) {
	for _, c := range []struct {
		brand              content.Brand
		installation, want string
	}{
		{content.Brand{ID: 1, Name: "Postlane"}, "news@example.org", "news@example.org"},
		{content.Brand{ID: 1, Name: "Tea"}, "Postlane <news@example.org>", "Tea <news@example.org>"},
		{content.Brand{ID: 1, Name: "Tea"}, "Ana <news@example.org>", "Ana <news@example.org>"},
		{content.Brand{ID: 2, Name: "Tea"}, "Ana <news@example.org>", "Tea <news@example.org>"},
		{content.Brand{ID: 2, Name: "Tea", From: "hi@example.com"}, "Ana <news@example.org>", "Tea <hi@example.com>"},
		{content.Brand{ID: 1, Name: "Tea", From: "Bo <hi@example.com>"}, "Ana <news@example.org>", "Bo <hi@example.com>"},
	} {
		installation, err := mimemail.ParseMailbox("from", c.installation)
		testenv.Must(t, err)

		if got := c.brand.Sender(config.Sender(installation)).String(); got != c.want {
			t.Errorf("%+v under %s sends as %s, want %s", c.brand, c.installation, got, c.want)
		}
	}
}

func TestMailPrintsDatesInTheInstallationsTimeZone(t *testing.T) {
	t.Parallel()
	pool, library := testenv.DB(t), content.NewLibrary(link.Builder{})
	const subject = `{{ "now" | date: "%Z" | slice: 0, 2 }}; {{ 1803943800 | date: "%d %H:%M" }}; {{ paid | date: "%d %H:%M" }}; {{ "2 March 2027" | date: "%s" }}; ` +
		`{{ "2027-03-01T18:30:00-05:00" | date: "%d %H:%M" }}; {% if paid >= "2027-03-02" %}late{% else %}in time{% endif %}; {{ "2027-09-05" | date: "%d" }}`
	reader := render.Reader{Fields: render.Fields{"paid": field.Value{Text: "1803943800", Meaning: "2027-03-01T23:30:00Z"}}}

	for _, c := range []struct{ zone, want string }{
		{"Asia/Tokyo", "JS; 02 08:30; 02 08:30; 1803913200; 01 18:30; late; 05"},
		{"America/Santiago", "-0; 01 20:30; 01 20:30; 1803956400; 01 18:30; in time; 05"},
	} {
		testenv.Must(t, contact.SetTimeZone(t.Context(), pool, c.zone))
		branding, err := library.Current(t.Context(), pool)
		testenv.Must(t, err)
		template, err := render.Compile(render.Source{Subject: subject, Format: render.Text, Body: "-", Design: branding.Design(0)})
		testenv.Must(t, err)
		mail, err := template.Preview(reader)
		if err != nil || mail.Subject != c.want {
			t.Errorf("in %s: got %q, %v; want %q", c.zone, mail.Subject, err, c.want)
		}
	}
}
