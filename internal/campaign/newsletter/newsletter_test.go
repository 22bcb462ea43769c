package newsletter_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/relay"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

const base = "https://example.com/mail"

var byStaff = history.Cause{Source: history.ByStaff}

// fixture is a list, and a Composer on the pool that the mailer uses.
type fixture struct {
	testing.TB
	db          *pgxpool.Pool
	cfg         config.Config
	links       link.Builder
	newsletters *newsletter.Composer
	list        int64
}

func newFixture(tb testing.TB) *fixture {
	f := &fixture{TB: tb, db: testenv.DB(tb), cfg: testenv.Config(tb, "POSTLANE_BASE_URL="+base+"/")}
	sending, err := db.OpenForSending(tb.Context(), f.db.Config().ConnString())
	testenv.Must(tb, err)
	tb.Cleanup(sending.Close)
	f.links = testenv.Links(f.cfg)
	f.newsletters = newsletter.NewComposer(sending, f.cfg, f.links, testenv.Signer())
	list, err := contact.CreateList(tb.Context(), f.db, contact.ListSettings{Name: "News"})
	testenv.Must(tb, err)
	f.list = list.ID
	return f
}

func (f *fixture) address(text string) email.Address {
	address, err := email.Parse(text)
	testenv.Must(f, err)
	return address
}

func (f *fixture) subscriber(address string, profile contact.Profile) contact.Contact {
	created, err := contact.Create(f.Context(), f.db, f.address(address), profile, []int64{f.list}, byStaff)
	testenv.Must(f, err)
	return created
}

func (f *fixture) draft(d campaign.Draft) campaign.Campaign {
	d.Audience.ListIDs = []int64{f.list}
	c, err := campaign.Create(f.Context(), f.db, d)
	testenv.Must(f, err)
	return c
}

func (f *fixture) send(c campaign.Campaign) campaign.Campaign {
	_, err := campaign.Launcher{Config: f.cfg}.Send(f.Context(), f.db, staff.Operator(), c.ID, campaign.AnyRevision, time.Now())
	testenv.Must(f, err)
	c, err = campaign.Get(f.Context(), f.db, c.ID)
	testenv.Must(f, err)
	return c
}

func (f *fixture) compose(c campaign.Campaign, readers ...contact.Contact) []delivery.Draft {
	var mails []delivery.Mail
	for _, reader := range readers {
		mails = append(mails, delivery.Mail{StreamID: c.ID, ContactID: reader.ID, To: reader.Email, Reference: fmt.Sprint("ref", reader.ID)})
	}
	drafts, err := f.newsletters.Compose(f.Context(), mails)
	testenv.Must(f, err)
	return drafts
}

func (f *fixture) read(draft delivery.Draft) relay.Message {
	f.Helper()
	if draft.Write == nil {
		f.Fatalf("the draft is %+v, want a mail", draft)
	}
	wire, err := draft.Write(nil)
	testenv.Must(f, err)
	return relay.Mail{Data: wire}.Parse(f)
}

func text(subject, body string) document.Document {
	return document.Of(document.Variant{Subject: subject, Body: body})
}

func TestReaderGetsHerOwnMail(t *testing.T) {
	f := newFixture(t)
	ana := f.subscriber("ana+news@example.org", contact.Profile{FirstName: "Ana", LastName: "D'Arc", Fields: map[string]string{"shop": "Tea & Co"}})
	c := f.draft(campaign.Draft{
		From: "Zoé <zoe@example.com>", ReplyTo: "help@example.com",
		Document: text("Bonjour, {{ last_name }} {{ first_name }}", "At **{{ shop }}**: [see](https://example.org/a)"),
	})
	testenv.Must(t, campaign.Attach(t.Context(), f.db, c.ID, "menu.pdf", []byte("%PDF")))
	draft := f.compose(f.send(c), ana)[0]
	mail, recipient := f.read(draft), link.Recipient{CampaignID: c.ID, ContactID: ana.ID}

	if mail.Subject != "Bonjour, D'Arc Ana" || draft.From != "zoe@example.com" || len(mail.Attachments) != 1 || mail.Attachments[0].Name != "menu.pdf" {
		t.Errorf("the mail from %s has the subject %q and the files %v", draft.From, mail.Subject, mail.Attachments)
	}
	for name, want := range map[string]string{
		"From": "Zoé <zoe@example.com>", "To": `"Ana D'Arc" <ana+news@example.org>`, "Reply-To": "<help@example.com>",
		"Message-ID":       fmt.Sprintf("<ref%d@example.com>", ana.ID),
		"List-Unsubscribe": "<" + f.links.Unsubscribe(recipient) + ">", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
	} {
		if got, _ := mail.Header.Text(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	expect.Contains(f, mail.HTML, "<strong>Tea &amp; Co</strong>")
	for _, part := range []string{mail.HTML, mail.Text} {
		expect.Contains(f, part, "https://example.org/a", base+"/unsubscribe/", f.links.Unsubscribe(recipient), f.links.Preferences(recipient), f.links.View(recipient))
		expect.Lacks(f, part, base+"/c/", base+"/o/")
	}
}

func TestReaderGetsHerLanguageOrTheFallback(t *testing.T) {
	f := newFixture(t)
	want := map[locale.Lang]string{"fr": "Se désabonner", "fr-CA": "Se désabonner", "de": "Unsubscribe", "": "Unsubscribe"}
	readers := map[locale.Lang]contact.Contact{}
	for lang := range want {
		readers[lang] = f.subscriber("in"+string(lang)+"@example.org", contact.Profile{Language: lang})
	}
	c := f.send(f.draft(campaign.Draft{Document: document.Document{Variants: []document.Variant{
		{Language: "en", Subject: "Unsubscribe", Body: "Hello"}, {Language: "fr", Subject: "Se désabonner", Body: "Bonjour"},
	}}}))
	for lang, label := range want {
		mail := f.read(f.compose(c, readers[lang])[0])
		expect.Contains(f, mail.Subject, label)
		expect.Contains(f, mail.Text, label)
	}
}

func TestTrackingRespectsARefusal(t *testing.T) {
	f := newFixture(t)
	ana, bo := f.subscriber("ana@example.org", contact.Profile{}), f.subscriber("bo@example.org", contact.Profile{TrackingRefused: true})
	drafts := f.compose(f.send(f.draft(campaign.Draft{Track: true, Document: text("Hi", "[see](https://example.org/a)")})), ana, bo)
	tracked, refused := f.read(drafts[0]).HTML, f.read(drafts[1]).HTML
	expect.Contains(f, tracked, base+"/c/", base+"/o/", base+"/unsubscribe/")
	expect.Lacks(f, tracked, "https://example.org/a")
	expect.Contains(f, refused, "https://example.org/a", base+"/unsubscribe/")
	expect.Lacks(f, refused, base+"/c/", base+"/o/")
}

func TestMailAlreadyQueuedIsCheckedAgain(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	var readers []contact.Contact
	for _, name := range []string{"stays", "leaves", "bounces", "deleted", "moves"} {
		readers = append(readers, f.subscriber(name+"@example.org", contact.Profile{}))
	}
	c := f.send(f.draft(campaign.Draft{Document: text("Hi", "Hello")}))
	_, err := contact.Unsubscribe(ctx, f.db, readers[1].ID, []int64{f.list}, byStaff)
	testenv.Must(t, err)
	_, err = suppression.Add(ctx, f.db, suppression.Bounced, "", f.address(readers[2].Email))
	testenv.Must(t, err)
	testenv.Must(t, contact.Delete(ctx, f.db, staff.Operator(), readers[3].ID))
	_, err = contact.ChangeAddress(ctx, f.db, readers[4].ID, byStaff, f.address("moved@example.org"))
	testenv.Must(t, err)

	drafts := f.compose(c, readers...)
	for i, want := range []delivery.Reason{"", delivery.Unsubscribed, delivery.Suppressed, delivery.Gone, delivery.Gone} {
		if drafts[i].Skip != want || (drafts[i].Write != nil) != (want == "") {
			t.Errorf("%s is skipped as %q, want %q", readers[i].Email, drafts[i].Skip, want)
		}
	}
}

func TestPauseHoldsACorrectionTakesEffectAndCancelSkips(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	ana := f.subscriber("ana@example.org", contact.Profile{})
	c := f.send(f.draft(campaign.Draft{Document: text("Hi", "With a tpyo")}))
	other := f.send(f.draft(campaign.Draft{Document: text("Hi", "Another")}))
	expect.Contains(f, f.read(f.compose(c, ana)[0]).Text, "tpyo")

	_, err := campaign.Pause(ctx, f.db, staff.Operator(), c.ID)
	testenv.Must(t, err)
	mixed, err := f.newsletters.Compose(ctx, []delivery.Mail{
		{StreamID: c.ID, ContactID: ana.ID, To: ana.Email}, {StreamID: other.ID, ContactID: ana.ID, To: ana.Email}, {StreamID: 999},
	})
	testenv.Must(t, err)
	if !mixed[0].Hold || mixed[2].Skip != delivery.Gone {
		t.Errorf("the drafts are %+v", mixed)
	}
	expect.Contains(f, f.read(mixed[1]).Text, "Another")

	c.Document = text("Hi", "With no typo")
	_, err = campaign.Correct(ctx, f.db, staff.Operator(), c.ID, c.Revision, c.Draft, false)
	testenv.Must(t, err)
	_, err = campaign.Launcher{Config: f.cfg}.Resume(ctx, f.db, staff.Operator(), c.ID, time.Now())
	testenv.Must(t, err)
	expect.Contains(f, f.read(f.compose(c, ana)[0]).Text, "no typo")

	brandtest.Change(t, f.db, content.FirstBrand, func(b *content.Brand) { b.Name = "Renamed" })
	expect.Lacks(f, f.read(f.compose(c, ana)[0]).Text, "Renamed") // The look was frozen at the start.

	_, err = campaign.Cancel(ctx, f.db, staff.Operator(), c.ID)
	testenv.Must(t, err)
	if draft := f.compose(c, ana)[0]; draft.Skip != delivery.Cancelled {
		t.Errorf("a cancelled campaign gives %+v", draft)
	}
}

func TestEachRegionOfALanguageReachesItsReaders(t *testing.T) {
	f := newFixture(t)
	bia, rui := f.subscriber("bia@example.org", contact.Profile{Language: "pt_BR"}), f.subscriber("rui@example.org", contact.Profile{Language: "pt-pt"})
	c := f.send(f.draft(campaign.Draft{Document: document.Of(
		document.Variant{Language: "en", Subject: "Train", Body: "Hello"},
		document.Variant{Language: "pt-BR", Subject: "Trem", Body: "Oi"},
		document.Variant{Language: "pt-PT", Subject: "Comboio", Body: "Olá"},
	)}))

	drafts := f.compose(c, bia, rui)

	if brazil, portugal := f.read(drafts[0]).Subject, f.read(drafts[1]).Subject; brazil != "Trem" || portugal != "Comboio" {
		t.Errorf("Brazil gets %q and Portugal %q", brazil, portugal)
	}
}

func TestViewIsTheMailAndTheArchiveNamesNobody(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	zoe := f.subscriber("zoe@example.org", contact.Profile{FirstName: "Zoé"})
	c := f.send(f.draft(campaign.Draft{Document: text("Hi", `Hi {{ first_name | default: "reader" }} {{ email }}`)}))
	recipient := link.Recipient{CampaignID: c.ID, ContactID: zoe.ID}
	view, err := f.newsletters.View(ctx, recipient)
	testenv.Must(t, err)
	if sent := strings.ReplaceAll(f.read(f.compose(c, zoe)[0]).HTML, "\r\n", "\n"); view.HTML != sent {
		t.Errorf("the view is\n%s\nbut the mail is\n%s", view.HTML, sent)
	}

	archived, err := f.newsletters.ForArchive(ctx, c)
	testenv.Must(t, err)
	testenv.Must(t, contact.Erase(ctx, f.db, zoe.ID))
	erased, err := f.newsletters.View(ctx, recipient)
	testenv.Must(t, err)
	for _, page := range []render.Preview{archived[0], erased} {
		expect.Contains(f, page.HTML, "Hi reader")
		expect.Lacks(f, page.HTML, "Zoé", "@example", "/unsubscribe/", "/view/", "/preferences/")
	}
}

func TestTestSendShowsAContactsFieldsButNotHerLinks(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	zoe := f.subscriber("zoe@example.org", contact.Profile{FirstName: "Zoé", Fields: map[string]string{"note": "{{ email }}"}})
	c := f.draft(campaign.Draft{Track: true, From: "desk@example.com", Document: text("Hi {{ first_name }}", "{{ note }} [see](https://example.org/a)")})
	testenv.Must(t, campaign.Attach(ctx, f.db, c.ID, "menu.pdf", []byte("%PDF")))
	mailIDs, err := f.newsletters.SendTest(ctx, c, locale.English, zoe.ID, []email.Address{f.address("editor@example.com")})
	testenv.Must(t, err)

	mails, err := delivery.Claim(ctx, f.db, testenv.Signer(), 1, mailIDs)
	testenv.Must(t, err)
	drafts, err := transactional.NewComposer(f.db, f.cfg.From, content.NewLibrary(f.links), tracking.Links{}).Compose(ctx, mails)
	testenv.Must(t, err)
	mail := f.read(drafts[0])
	if mails[0].To != "editor@example.com" || !mails[0].Priority.Urgent() || drafts[0].From != "desk@example.com" ||
		mail.Subject != "[Test] Hi Zoé" || len(mail.Attachments) != 1 {
		t.Errorf("the test is %+v, with the subject %q", mails[0], mail.Subject)
	}
	expect.Contains(f, mail.HTML, "{{ email }}", "https://example.org/a", f.links.Unsubscribe(link.Recipient{CampaignID: c.ID}))
	expect.Lacks(f, mail.HTML, base+"/o/", f.links.Unsubscribe(link.Recipient{CampaignID: c.ID, ContactID: zoe.ID}))
}

// BenchmarkWrite is all the work of one personalised 10 KB mail with five
// tracked links and a pixel, signatures included.
func BenchmarkWrite(b *testing.B) {
	const paragraph = "<p>The days are getting longer, and we have been busy. Here is what we have made.</p>\n"
	body := "<h1>Hello {{ first_name }} {{ last_name }}</h1>" + strings.Repeat(paragraph, 10_000/len(paragraph)) +
		strings.Repeat(`<a href="https://example.org/story?utm_source=news">Read</a>`, 5)
	for name, body := range map[string]string{"layout": body, "document": "<html><body>" + body + "</body></html>"} {
		f := newFixture(b)
		ana := f.subscriber("ana@example.org", contact.Profile{FirstName: "Ana", LastName: "Martin"})
		draft := f.compose(f.send(f.draft(campaign.Draft{Track: true, Document: document.Of(document.Variant{Format: render.HTML, Subject: "Hello {{ first_name }}", Body: body})})), ana)[0]
		b.Run(name, func(b *testing.B) {
			var wire []byte
			b.ReportAllocs()
			for b.Loop() {
				var err error
				if wire, err = draft.Write(wire[:0]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
