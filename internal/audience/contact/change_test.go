package contact_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
	"postlane/internal/testenv/contacttest"
)

func TestOneMailboxIsOneContact(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	want(t, "an empty list", must(contact.GetList(f.Context(), f.DB, news)).Counts, contact.Counts{})
	want(t, "an empty audience", must(contact.Totals(f.Context(), f.DB)), contact.Counts{})
	shouted := must(email.Parse("ANA@Example.ORG"))
	wantAll(t, "outcomes", f.ImportRows(news, contact.Row{Email: address("ana")}, contact.Row{Email: shouted}), contact.Added, contact.Updated)
	_, err := contact.Create(f.Context(), f.DB, shouted, contact.Profile{}, nil, byStaff)
	f.WantProblem(err, "contact.exists")
	want(t, "recipients", f.Recipients(segment.Audience{ListIDs: ids(news)}), "ana")
}

func TestImportKeepsWhatIsKnown(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	f.Add("ana", contact.Profile{FirstName: "Ana", LastName: "Lee", Language: "fr", Tags: []string{"VIP"}, TrackingRefused: true,
		Fields: map[string]string{"city": "Oslo", "shop": "Tea"}})
	consented := time.Date(2020, 5, 1, 0, 0, 0, 0, time.UTC)
	wantAll(t, "outcomes", f.ImportRows(news, contact.Row{Email: address("ana"), ConsentAt: consented,
		Profile: contact.Profile{LastName: "Li", Tags: []string{"vip", "new"}, Fields: map[string]string{"city": "Bergen"}}}), contact.Added)

	ana := f.Get("ana")
	wantAll(t, "details", []string{ana.Name(), string(ana.Language), ana.Fields["city"], ana.Fields["shop"]}, "Ana Li", "fr", "Bergen", "Tea")
	wantAll(t, "tags", ana.Tags, "VIP", "new")
	want(t, "tracking refused", ana.TrackingRefused, true)
	event := must(history.Of(f.Context(), f.DB, ana.ID, history.Filter{Kind: history.OnList}))[0]
	want(t, "consent", event.Cause, history.Cause{Source: history.ByImport, Detail: "people.csv"})
	want(t, "time of consent", event.At.UTC(), consented)
}

func TestImportNeverUndoesAnOptOut(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	var rows []contact.Row
	for _, name := range []string{"left", "deleted", "erased", "bounced", "complained"} {
		f.Add(name, contact.Profile{}, news)
		rows = append(rows, contact.Row{Email: address(name), Profile: contact.Profile{FirstName: "New"}})
	}
	f.Leave("left", news)
	f.Leave("deleted", news)
	testenv.Must(t, contact.Delete(f.Context(), f.DB, staff.Operator(), f.Get("deleted").ID))
	testenv.Must(t, contact.Erase(f.Context(), f.DB, f.Get("erased").ID))
	f.Suppress("bounced", suppression.Bounced)
	f.Suppress("complained", suppression.Complained)

	for _, listID := range ids(news, offers) {
		wantAll(t, "outcomes", f.ImportRows(listID, rows...), contact.KeptOut, contact.KeptOut, contact.Erased, contact.KeptOut, contact.KeptOut)
		want(t, "counts", must(contact.GetList(f.Context(), f.DB, listID)).Counts, contact.Counts{Unsubscribed: 3, Bounced: 1})
	}
	want(t, "recipients", f.Recipients(segment.Audience{ListIDs: ids(news, offers)}), "")
	want(t, "the name", f.Get("left").FirstName, "New")
}

func TestOptOutInAFileWins(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	for _, name := range []string{"here", "everywhere", "gone", "pending"} {
		f.Add(name, contact.Profile{}, news, offers)
	}
	f.ImportRows(news, contact.Row{Email: address("here"), Status: contact.Unsubscribed},
		contact.Row{Email: address("everywhere"), Suppress: suppression.Unsubscribed},
		contact.Row{Email: address("gone"), Status: contact.Bounced},
		contact.Row{Email: address("pending"), Status: contact.Unconfirmed})
	want(t, "news", f.Recipients(segment.Audience{ListIDs: ids(news)}), "pending")
	want(t, "offers", f.Recipients(segment.Audience{ListIDs: ids(offers)}), "here pending")
	f.WantStatus("gone", offers, contact.Bounced)
	testenv.Must(t, suppression.Remove(f.Context(), f.DB, staff.Operator(), history.Cause{Source: history.ByStaff}, address("everywhere"), ""))
	f.WantStatus("everywhere", news, contact.Unsubscribed)
}

func TestOptOutOutlivesItsList(t *testing.T) {
	f := newFixture(t)
	old, other := f.List("Old"), f.List("Other")
	f.Add("left", contact.Profile{}, old)
	f.Add("stays", contact.Profile{}, old)
	f.Add("elsewhere", contact.Profile{}, old, other)
	f.Leave("left", old)
	f.Leave("elsewhere", old)
	testenv.Must(t, contact.DeleteList(f.Context(), f.DB, old, byStaff))

	renewed := f.List("Renewed")
	f.ImportRows(renewed, contact.Row{Email: address("left")}, contact.Row{Email: address("stays")})
	want(t, "recipients", f.Recipients(segment.Audience{ListIDs: ids(renewed, other)}), "stays elsewhere")
	f.WantProblem(segment.Audience{ExcludeListIDs: ids(old)}.Check(f.Context(), f.DB), "contact.unknown_list")
	_, err := contact.Import(f.Context(), f.DB, old, history.Cause{Source: history.ByImport}, []contact.Row{{Email: address("late")}})
	f.WantProblem(err, "contact.list_not_found")
}

func TestOnlyTheReaderEndsTheirSuppression(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	join := func(name string, source history.Source) error {
		_, err := contact.Join(f.Context(), f.DB, address(name), contact.Profile{FirstName: string(source)}, ids(news), history.Cause{Source: source})
		return err
	}
	id := f.Add("ana", contact.Profile{}, news, offers)
	f.Suppress("ana", suppression.Complained)
	for _, source := range []history.Source{history.ByStaff, history.ByAPI, history.ByForm} {
		testenv.Must(t, join("ana", source))
		f.WantStatus("ana", news, contact.Unsubscribed)
	}
	want(t, "the name after an unconfirmed form", f.Get("ana").FirstName, "api")
	testenv.Must(t, join("ana", history.ByConfirmation))
	f.WantStatus("ana", news, contact.Subscribed)
	f.WantStatus("ana", offers, contact.Unsubscribed)
	want(t, "events", len(must(history.Of(f.Context(), f.DB, id, history.Filter{Kind: history.OnList}))), 4)

	testenv.Must(t, contact.Erase(f.Context(), f.DB, id))
	f.WantProblem(join("ana", history.ByForm), "contact.erased")
	f.WantProblem(join("ana", history.ByAPI), "contact.erased")
	testenv.Must(t, join("ana", history.ByConfirmation))
	f.WantStatus("ana", news, contact.Subscribed)

	f.Suppress("ana", suppression.Manual)
	testenv.Must(t, join("ana", history.ByConfirmation))
	f.WantStatus("ana", news, contact.Unsubscribed)
}

func TestErasureLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	id := f.Add("ana", contact.Profile{}, news)
	f.Leave("ana", news)
	must(suppression.Add(f.Context(), f.DB, suppression.Bounced, "550 no ana@example.org here", address("ana")))
	testenv.Must(t, contact.Erase(f.Context(), f.DB, id))
	f.Suppress("ana", suppression.Complained)

	var traces int
	testenv.Must(t, f.DB.QueryRow(f.Context(), `
		SELECT (SELECT count(*) FROM contacts) + (SELECT count(*) FROM contact_events) + (SELECT count(*) FROM subscriptions)
		     + (SELECT count(*) FROM suppressions WHERE email || detail <> '')`).Scan(&traces))
	want(t, "rows that tell of her", traces, 0)
}

func TestChangingAnAddress(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	id := f.Add("typo", contact.Profile{}, news)
	f.Add("taken", contact.Profile{})
	f.Suppress("typo", suppression.Bounced)
	f.Suppress("blocked", suppression.Manual)

	_, err := contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address("TAKEN"))
	f.WantProblem(err, "contact.exists")
	want(t, "at a suppressed address", must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address("blocked"))).Status, contact.Unsubscribed)
	want(t, "at a good address", must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address("ana"))).Status, contact.Subscribed)
	want(t, "respelled", must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address("Ana"))).Email, "Ana@example.org")
}

func TestARefusalFollowsItsOwnerToANewAddress(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	for _, reason := range []suppression.Reason{suppression.Complained, suppression.Unsubscribed} {
		name := string(reason)
		id := f.Add(name, contact.Profile{}, news)
		f.Suppress(name, reason)
		f.Suppress(name, suppression.Bounced)
		want(t, "suppression", must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address("new-"+name))).Suppression, reason)
	}
	want(t, "recipients", f.Recipients(segment.Audience{ListIDs: ids(news)}), "")
}

func TestSubscriptionsRecordWebhookEvents(t *testing.T) {
	f := newFixture(t)
	must(f.DB.Exec(f.Context(), `
		INSERT INTO webhook_endpoints (url, secret, events)
		VALUES ('https://example.com/hook', 'secret', '{contact.subscribed,contact.unsubscribed}')`))
	news := f.List("News")
	f.ImportRows(news, contact.Row{Email: address("imported")})
	f.Add("ana", contact.Profile{}, news)
	f.Leave("ana", news)
	f.Leave("ana", news)

	var events []string
	testenv.Must(t, f.DB.QueryRow(f.Context(), `SELECT ARRAY(SELECT event || ' ' || address_key FROM webhook_calls ORDER BY id)`).Scan(&events))
	wantAll(t, "events", events, "contact.subscribed ana@example.org", "contact.unsubscribed ana@example.org")
}

func TestGrowthFollowsSubscribers(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	f.Add("ana", contact.Profile{}, news, offers)
	f.Add("bo", contact.Profile{}, news)
	f.Add("nowhere", contact.Profile{})
	today := time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)
	must(f.DB.Exec(f.Context(), `
		WITH moved AS (DELETE FROM audience_days RETURNING gained) INSERT INTO audience_days SELECT '2020-01-01', sum(gained), 0 FROM moved`))
	f.Leave("ana", news)
	f.Leave("bo", news)
	must(f.DB.Exec(f.Context(), `UPDATE audience_days SET day = '2027-03-09' WHERE day > '2020-01-01'`))

	day := func(n int) time.Time { return time.Date(2027, 3, n, 0, 0, 0, 0, time.UTC) }
	wantAll(t, "growth", must(contact.Growth(f.Context(), f.DB, today, 3)),
		contact.Day{Date: day(8), Subscribers: 2}, contact.Day{Date: day(9), Lost: 1, Subscribers: 1}, contact.Day{Date: day(10), Subscribers: 1})
}

func TestFieldsAndTagsAddUpWithinLimits(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	names := make([]string, contact.MaxKnownFields)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	for _, name := range names {
		testenv.Must(t, contact.AddFields(f.Context(), f.DB, contact.Field{Name: name, Format: field.Format{Type: field.Text}}))
	}
	_, err := contact.Create(f.Context(), f.DB, address("ana"), contact.Profile{Fields: map[string]string{"one_more": "x"}}, nil, byStaff)
	f.WantProblem(err, "contact.too_many_fields")
	wantAll(t, "known fields", must(contact.FieldNames(f.Context(), f.DB)), names...)

	id := f.Add("ana", contact.Profile{Tags: names[:contact.MaxTags], Fields: map[string]string{"n1": "x"}})
	f.ImportRows(news, contact.Row{Email: address("ana"), Profile: vip})
	renamed := must(contact.Update(f.Context(), f.DB, id, byStaff, func(p *contact.Profile) { p.FirstName = "Ana" }))
	want(t, "tags after she changed her name", len(renamed.Tags), contact.MaxTags+1)
}

func TestHeadingsBecomeFieldNames(t *testing.T) {
	for heading, name := range map[string]string{
		"Code postal": "code_postal", " Société (n°) ": "societe_n", "2nd line": "field_2nd_line", "_a__b_": "a_b",
		"Город": "город", "Район": "район", "{{ x }}": "x", "—": "", "shoe_size": "shoe_size",
	} {
		want(t, heading, contact.FieldName(heading), name)
		want(t, heading+" again", contact.FieldName(name), name)
	}
}

func TestLanguagesAreReadAsPeopleWriteThem(t *testing.T) {
	for typed, lang := range map[string]locale.Lang{"FR": "fr", "pt_br": "pt-BR", "Français": "fr", "anglais": "en", "English": "en", " ": ""} {
		want(t, typed, must(contact.ParseLanguage(typed)), lang)
	}
}

func TestProfilesPastALimitAreRefused(t *testing.T) {
	f := fixture{contacttest.Fixture{T: t}}
	for id, profile := range map[string]contact.Profile{
		"contact.too_long":       {FirstName: strings.Repeat("é", contact.MaxName+1)},
		"contact.not_text":       {Fields: map[string]string{"city": "a\x00b"}},
		"contact.bad_language":   {Language: "Klingon please"},
		"contact.field_reserved": {Fields: map[string]string{"Unsubscribe URL": "x"}},
		"contact.field_unnamed":  {Fields: map[string]string{"?": "x"}},
		"contact.field_twice":    {Fields: map[string]string{"City": "Oslo", "city": "Lyon"}},
	} {
		_, err := profile.Clean()
		f.WantProblem(err, id)
	}
	clean := must(contact.Profile{FirstName: " Ana\r\nBcc: x ", LastName: strings.Repeat("é", contact.MaxName), Tags: []string{"a, b,,A"}}.Clean())
	want(t, "a name of two lines", clean.FirstName, "Ana Bcc: x")
	wantAll(t, "tags", clean.Tags, "a", "b")
}
