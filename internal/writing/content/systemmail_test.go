package content_test

import (
	"cmp"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

func newLibrary(t *testing.T) *content.Library {
	return content.NewLibrary(testenv.Links(testenv.Config(t, "POSTLANE_BASE_URL=https://example.com/mail/")))
}

func current(t *testing.T, library *content.Library, q db.Querier) *content.Branding {
	t.Helper()
	branding, err := library.Current(t.Context(), q)
	testenv.Must(t, err)
	return branding
}

func saveReset(t *testing.T, q db.Querier, revision int, v document.Variant) error {
	_, err := content.SaveWording(t.Context(), q, staff.Operator(), content.Reset, content.Wording{Document: document.Of(v), Revision: revision})
	return err
}

func TestBuiltInSystemMailsPassTheChecksOfAnEdit(t *testing.T) {
	branding := current(t, newLibrary(t), testenv.DB(t))
	for _, mail := range content.SystemMails() {
		wording, err := branding.Wording(mail)
		if err := cmp.Or(err, mail.Check(wording.Document)); err != nil || len(wording.Variants) != len(mail.Langs()) {
			t.Errorf("%s has %d languages: %v", mail, len(wording.Variants), err)
		}
	}
	template, err := branding.SystemMail(content.Reset, "fr-CA")
	testenv.Must(t, err)
	shown, err := template.Preview(render.Reader{Fields: content.Reset.Sample(locale.French)})
	testenv.Must(t, err)
	if !strings.HasPrefix(shown.Text, "Choisissez un nouveau mot de passe\n") || strings.Contains(shown.Text, "Se désabonner") {
		t.Errorf("the reset in fr-CA reads:\n%s", shown.Text)
	}
}

func TestEditReachesEveryProcessAndCanBeUndone(t *testing.T) {
	pool, mailer := testenv.DB(t), newLibrary(t)
	subject := func(lang locale.Lang) string {
		template, err := current(t, mailer, pool).SystemMail(content.Reset, lang)
		testenv.Must(t, err)
		shown, err := template.Preview(render.Reader{Fields: content.Reset.Sample(lang)})
		testenv.Must(t, err)
		return shown.Subject
	}
	original, french := subject(locale.English), subject(locale.French)
	if first, second := current(t, mailer, pool), current(t, mailer, pool); first != second {
		t.Error("an unchanged look is loaded again")
	}
	testenv.Must(t, saveReset(t, pool, 0, document.Variant{Subject: "For {{ first_name }}", Body: "{{ reset_url }}"}))
	if subject(locale.English) != "For Ana" || subject(locale.French) != french {
		t.Errorf("after the edit the subjects are %q and %q", subject(locale.English), subject(locale.French))
	}
	testenv.Must(t, saveReset(t, pool, 1, content.Reset.Original(locale.English)))
	if subject(locale.English) != original {
		t.Errorf("the restored subject is %q", subject(locale.English))
	}
}

func TestEditCannotLockPeopleOut(t *testing.T) {
	pool := testenv.DB(t)
	for body, want := range map[string]string{
		"Ask us.": "needs a link to {{ reset_url }}",
		"{% if first_name %}[Go]({{ reset_url }}){% endif %}": "needs a link to {{ reset_url }}",
		"{{ reset_url }}\n{{ confirm_url }}":                  "Line 2: there is no field “confirm_url”",
		"{{ reset_url }":                                      "lacks its closing",
	} {
		err := saveReset(t, pool, 0, document.Variant{Subject: "Hi", Body: body})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", body, err, want)
		}
	}
	if stored, _ := current(t, newLibrary(t), pool).Wording(content.Reset); stored.Revision != 0 {
		t.Error("a refused edit was stored")
	}
}

func TestAFieldOfTheFooterIsStillUnknownInTheBody(t *testing.T) {
	body := `{"version":1,"sections":[{"columns":[{"blocks":[{"type":"html","html":"<a href=\"{{ reset_url }}\">Go</a> {{ preferences_url }}"}]}]}]}`
	err := saveReset(t, testenv.DB(t), 0, document.Variant{Format: render.Blocks, Subject: "Hi", Body: body})
	if want := "there is no field “preferences_url”"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func BenchmarkReset(b *testing.B) {
	cfg := testenv.Config(b)
	branding, err := content.NewLibrary(testenv.Links(cfg)).Current(b.Context(), testenv.DB(b))
	testenv.Must(b, err)
	header := mimemail.Header{From: mimemail.Mailbox(cfg.From), To: mimemail.Mailbox(cfg.From)}
	reader := render.Reader{Fields: content.Reset.Sample(locale.English)}
	var wire []byte
	for b.Loop() {
		template, err := branding.SystemMail(content.Reset, locale.English)
		if err == nil {
			wire, err = template.Append(wire[:0], header, reader)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
