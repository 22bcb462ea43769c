package privacy_test

import (
	"archive/zip"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/importer"
	"postlane/internal/audience/privacy"
	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/site"
	"postlane/internal/transactional"
	"postlane/internal/webhook"
)

// leaveTraces gives a reader a row in every table that can hold one. All that
// is hers has "quill" in it.
func leaveTraces(t *testing.T) (pool *pgxpool.Pool, contactID, campaignID int64) {
	s, ctx := site.New(t), t.Context()
	campaigns := campaigntest.New(t, s.DB, s.Config)
	campaigns.Exec(`INSERT INTO webhook_endpoints (url, secret, events) VALUES ('https://example.com', '', $1)`, []webhook.Type{webhook.Sent})
	list := campaigns.List("Weekly", 1)
	const file = "email,last_name,town\nQuill@example.org,Quillson,Quillby\nquill@example.org,Quillson,Quillby,too many\n"
	expect.OK(importer.Submit(ctx, s.DB, staff.Operator(), list, "list.csv", strings.NewReader(file), importer.Choices{}))
	expect.OK(importer.RunNext(ctx, s.DB, time.Now()))
	expect.OK(importer.Preview(ctx, s.DB, importer.Target{ListID: list}, "list.csv", strings.NewReader(file)))
	address := expect.OK(email.Parse("quill@example.org"))
	contactID = expect.OK(contact.ByAddress(ctx, s.DB, address)).ID
	s.AsContact(contactID)

	campaignID = campaigns.Send(campaigntest.Draft("May issue", list))
	mails := campaigns.Claim(campaignID, 2)
	hers := slices.IndexFunc(mails, func(mail delivery.Mail) bool { return mail.ContactID == contactID })
	campaigns.Record(mails[hers:hers+1], delivery.Result{Outcome: delivery.OutcomeSent, Reply: "250 queued for quill@example.org"})
	campaigns.Send(campaigntest.Draft("June issue", list))
	testenv.Must(t, tracking.Store(ctx, s.DB, []tracking.Visit{
		{Reader: tracking.Reader{CampaignID: campaignID, ContactID: contactID}, URL: "https://example.com/offer", At: time.Now()},
	}))
	expect.OK(bounce.Add(ctx, s.DB, bounce.Record{MailID: mails[hers].ID, Kind: bounce.Soft, AddressKey: address.Key(), Reason: "quill's mailbox is full"}))
	expect.OK(suppression.Add(ctx, s.DB, suppression.Bounced, "no user quill", address))

	receipt := expect.OK(transactional.Store(ctx, s.DB, transactional.Message{Recipients: []email.Address{address}, Subject: "Quillson's receipt", Text: "Dear Quillson"}))
	campaigns.Record(expect.OK(delivery.Claim(ctx, s.DB, testenv.Signer(), 1, receipt)), delivery.Result{Outcome: delivery.OutcomeSent})
	testenv.Must(t, privacy.MailLink(ctx, s.DB, confirmation.NewSender(s.DB, nil), confirmation.Request{Address: address, Language: "en", Client: confirmation.Client{IP: "192.0.2.7"}}, false, time.Now()))
	campaigns.Exec(`UPDATE campaigns SET pause_detail = '550 <quill@example.org> refused' WHERE id = $1`, campaignID)
	campaigns.Exec(`UPDATE streams SET refusal = '550 <quill@example.org> refused' WHERE id = $1`, campaignID)
	expect.OK(contact.ChangeAddress(ctx, s.DB, contactID, history.Cause{Source: history.ByStaff}, expect.OK(email.Parse("quill@example.net"))))
	return s.DB, contactID, campaignID
}

// tablesWithTraces searches every column of every table, bytes included.
func tablesWithTraces(ctx context.Context, pool *pgxpool.Pool) (found []string) {
	rows, _ := pool.Query(ctx, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)
	for _, table := range expect.OK(pgx.CollectRows(rows, pgx.RowTo[string])) {
		rows, _ := pool.Query(ctx, `SELECT EXISTS (SELECT FROM `+table+` t WHERE t::text ~* ('quill|' || encode('uill', 'hex')))`)
		if expect.OK(pgx.CollectOneRow(rows, pgx.RowTo[bool])) {
			found = append(found, table)
		}
	}
	return found
}

func TestErasureLeavesNoTraceInAnyTable(t *testing.T) {
	t.Parallel()
	pool, contactID, campaignID := leaveTraces(t)
	before := tablesWithTraces(t.Context(), pool)
	for table := range strings.FieldsSeq(`bounces campaigns confirmations contact_events contact_passwords contacts deliveries former_addresses import_chunks
		import_rejections imports messages streams suppressions webhook_calls`) {
		if !slices.Contains(before, table) {
			t.Errorf("the test leaves no trace in %s", table)
		}
	}

	testenv.Must(t, privacy.Erase(t.Context(), pool, staff.Operator(), contactID))
	if left := tablesWithTraces(t.Context(), pool); len(left) > 0 {
		t.Errorf("traces are left in %v", left)
	}
	if _, err := contact.Create(t.Context(), pool, expect.OK(email.Parse("quill@example.org")), contact.Profile{}, nil, history.Cause{}); err == nil {
		t.Error("her former address can be added again")
	}
	if activity := expect.OK(tracking.History(t.Context(), pool, contactID)); len(activity) > 0 {
		t.Errorf("her activity is left: %v", activity)
	}
	if counts := expect.OK(delivery.Tallies(t.Context(), pool, campaignID))[campaignID]; counts.Sent != 1 || counts.Waiting != 1 {
		t.Errorf("the campaign's counts changed to %+v", counts)
	}
}

func TestTheDownloadHoldsHerDataAndNobodyElses(t *testing.T) {
	t.Parallel()
	pool, contactID, _ := leaveTraces(t)
	var file strings.Builder
	testenv.Must(t, privacy.Export(t.Context(), pool, staff.Operator(), contactID, &file))
	for _, want := range []string{
		`"email": "quill@example.net"`, `"from": "Quill@example.org"`, `"to": "quill@example.org"`, `"type": "mail.sent"`,
		`"town": "Quillby"`, `"list": "Weekly"`, `"source": "import"`, `"campaign": "May issue"`,
		`"subject": "Quillson's receipt"`, `"clicked": "https://example.com/offer"`, "mailbox is full", `"ip": "192.0.2.7"`,
	} {
		if !strings.Contains(file.String(), want) {
			t.Errorf("%s is missing from\n%s", want, &file)
		}
	}
	if count := strings.Count(file.String(), `"to": "Quill@example.org"`); count != 2 {
		t.Errorf("it lists %d newsletters", count)
	}
}

func TestErasureSparesOthersWithASimilarAddress(t *testing.T) {
	t.Parallel()
	pool, ctx := testenv.DB(t), t.Context()
	list := expect.OK(contact.CreateList(ctx, pool, contact.ListSettings{Name: "News"})).ID
	id := expect.OK(importer.Submit(ctx, pool, staff.Operator(), list, "list.csv", strings.NewReader("email,town\nann@example.org,Oslo\n"+
		"joann@example.org,a,b\nann@example.org.uk,a,b\njo.ann@example.org,a,b\n'ANN@example.org',a,b\nAnn <ann@example.org>,a,b\n"), importer.Choices{})).ID
	expect.OK(importer.RunNext(ctx, pool, time.Now()))

	testenv.Must(t, privacy.Erase(ctx, pool, staff.Operator(), expect.OK(contact.ByAddress(ctx, pool, expect.OK(email.Parse("ann@example.org")))).ID))

	var kept []string
	for _, rejected := range expect.OK(importer.Rejections(ctx, pool, id, 0, 9)) {
		kept = append(kept, rejected.Cells[:min(1, len(rejected.Cells))]...)
	}
	if want := []string{"joann@example.org", "ann@example.org.uk", "jo.ann@example.org"}; !slices.Equal(kept, want) {
		t.Errorf("the rejected rows name %q, want %q", kept, want)
	}
}

func TestErasureDiscardsOnlyThePreviewsThatNameThePerson(t *testing.T) {
	t.Parallel()
	pool, ctx := testenv.DB(t), t.Context()
	ann := expect.OK(contact.Create(ctx, pool, expect.OK(email.Parse("ann@example.org")), contact.Profile{}, nil, history.Cause{Source: history.ByStaff}))
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	expect.OK(expect.OK(archive.Create("people.csv")).Write([]byte("email\nbo@example.org\nAnn <ANN@example.org>\n")))
	testenv.Must(t, archive.Close())
	wants := map[int64]importer.State{}
	for file, want := range map[string]importer.State{
		"email\nbo@example.org\njoann@example.org\nann@example.org.uk\n": importer.Previewing,
		"email,note\nbo@example.org,Sent by ann@example.org.\n":          importer.Failed,
		packed.String(): importer.Failed,
	} {
		wants[expect.OK(importer.Preview(ctx, pool, importer.Target{ListName: "News"}, "people", strings.NewReader(file))).ID] = want
	}

	testenv.Must(t, privacy.Erase(ctx, pool, staff.Operator(), ann.ID))

	for id, want := range wants {
		if got := expect.OK(importer.Get(ctx, pool, id)).Status; got != want {
			t.Errorf("import %d is %s, want %s", id, got, want)
		}
	}
}
