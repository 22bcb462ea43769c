package contact_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
)

func TestOneMailboxIsOneContact(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	want(t, "an empty list", must(contact.GetList(f.ctx, f.db, news)).Counts, contact.Counts{})
	want(t, "an empty audience", must(contact.Totals(f.ctx, f.db)), contact.Counts{})
	shouted := must(email.Parse("ANA@Example.ORG"))
	wantAll(t, "outcomes", f.importRows(news, contact.Row{Email: address("ana")}, contact.Row{Email: shouted}), contact.Added, contact.Updated)
	_, err := contact.Create(f.ctx, f.db, shouted, contact.Profile{}, nil, byStaff)
	f.wantProblem(err, "contact.exists")
	want(t, "recipients", f.recipients(contact.Audience{ListIDs: ids(news)}), "ana")
}

func TestImportKeepsWhatIsKnown(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	f.add("ana", contact.Profile{FirstName: "Ana", LastName: "Lee", Language: "fr", Tags: []string{"VIP"}, TrackingRefused: true,
		Fields: map[string]string{"city": "Oslo", "shop": "Tea"}})
	consented := time.Date(2020, 5, 1, 0, 0, 0, 0, time.UTC)
	wantAll(t, "outcomes", f.importRows(news, contact.Row{Email: address("ana"), ConsentAt: consented,
		Profile: contact.Profile{LastName: "Li", Tags: []string{"vip", "new"}, Fields: map[string]string{"city": "Bergen"}}}), contact.Added)

	ana := f.get("ana")
	wantAll(t, "details", []string{ana.Name(), string(ana.Language), ana.Fields["city"], ana.Fields["shop"]}, "Ana Li", "fr", "Bergen", "Tea")
	wantAll(t, "tags", ana.Tags, "VIP", "new")
	want(t, "tracking refused", ana.TrackingRefused, true)
	event := must(history.Of(f.ctx, f.db, ana.ID, history.Filter{Kind: history.OnList}))[0]
	want(t, "consent", event.Cause, history.Cause{Source: history.ByImport, Detail: "people.csv"})
	want(t, "time of consent", event.At.UTC(), consented)
}

func TestImportNeverUndoesAnOptOut(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	var rows []contact.Row
	for _, name := range []string{"left", "deleted", "erased", "bounced", "complained"} {
		f.add(name, contact.Profile{}, news)
		rows = append(rows, contact.Row{Email: address(name), Profile: contact.Profile{FirstName: "New"}})
	}
	f.leave("left", news)
	f.leave("deleted", news)
	testenv.Must(t, contact.Delete(f.ctx, f.db, f.get("deleted").ID))
	testenv.Must(t, contact.Erase(f.ctx, f.db, f.get("erased").ID))
	f.suppress("bounced", suppression.Bounced)
	f.suppress("complained", suppression.Complained)

	for _, listID := range ids(news, offers) {
		wantAll(t, "outcomes", f.importRows(listID, rows...), contact.KeptOut, contact.KeptOut, contact.Erased, contact.KeptOut, contact.KeptOut)
		want(t, "counts", must(contact.GetList(f.ctx, f.db, listID)).Counts, contact.Counts{Unsubscribed: 3, Bounced: 1})
	}
	want(t, "recipients", f.recipients(contact.Audience{ListIDs: ids(news, offers)}), "")
	want(t, "the name", f.get("left").FirstName, "New")
}

func TestOptOutInAFileWins(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	for _, name := range []string{"here", "everywhere", "gone", "pending"} {
		f.add(name, contact.Profile{}, news, offers)
	}
	f.importRows(news, contact.Row{Email: address("here"), Status: contact.Unsubscribed},
		contact.Row{Email: address("everywhere"), Suppress: suppression.Unsubscribed},
		contact.Row{Email: address("gone"), Status: contact.Bounced},
		contact.Row{Email: address("pending"), Status: contact.Unconfirmed})
	want(t, "news", f.recipients(contact.Audience{ListIDs: ids(news)}), "pending")
	want(t, "offers", f.recipients(contact.Audience{ListIDs: ids(offers)}), "here pending")
	f.wantStatus("gone", offers, contact.Bounced)
	testenv.Must(t, suppression.Remove(f.ctx, f.db, history.Cause{Source: history.ByStaff}, address("everywhere"), ""))
	f.wantStatus("everywhere", news, contact.Unsubscribed)
}

func TestOptOutOutlivesItsList(t *testing.T) {
	f := newFixture(t)
	old, other := f.list("Old"), f.list("Other")
	f.add("left", contact.Profile{}, old)
	f.add("stays", contact.Profile{}, old)
	f.add("elsewhere", contact.Profile{}, old, other)
	f.leave("left", old)
	f.leave("elsewhere", old)
	testenv.Must(t, contact.DeleteList(f.ctx, f.db, old, byStaff))

	renewed := f.list("Renewed")
	f.importRows(renewed, contact.Row{Email: address("left")}, contact.Row{Email: address("stays")})
	want(t, "recipients", f.recipients(contact.Audience{ListIDs: ids(renewed, other)}), "stays elsewhere")
	f.wantProblem(contact.Audience{ExcludeListIDs: ids(old)}.Check(f.ctx, f.db), "contact.unknown_list")
	_, err := contact.Import(f.ctx, f.db, old, history.Cause{Source: history.ByImport}, []contact.Row{{Email: address("late")}})
	f.wantProblem(err, "contact.list_not_found")
}

func TestOnlyTheReaderEndsTheirSuppression(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	join := func(name string, source history.Source) error {
		_, err := contact.Join(f.ctx, f.db, address(name), contact.Profile{FirstName: string(source)}, ids(news), history.Cause{Source: source})
		return err
	}
	id := f.add("ana", contact.Profile{}, news, offers)
	f.suppress("ana", suppression.Complained)
	for _, source := range []history.Source{history.ByStaff, history.ByAPI, history.ByForm} {
		testenv.Must(t, join("ana", source))
		f.wantStatus("ana", news, contact.Unsubscribed)
	}
	want(t, "the name after an unconfirmed form", f.get("ana").FirstName, "api")
	testenv.Must(t, join("ana", history.ByConfirmation))
	f.wantStatus("ana", news, contact.Subscribed)
	f.wantStatus("ana", offers, contact.Unsubscribed)
	want(t, "events", len(must(history.Of(f.ctx, f.db, id, history.Filter{Kind: history.OnList}))), 4)

	testenv.Must(t, contact.Erase(f.ctx, f.db, id))
	f.wantProblem(join("ana", history.ByForm), "contact.erased")
	f.wantProblem(join("ana", history.ByAPI), "contact.erased")
	testenv.Must(t, join("ana", history.ByConfirmation))
	f.wantStatus("ana", news, contact.Subscribed)

	f.suppress("ana", suppression.Manual)
	testenv.Must(t, join("ana", history.ByConfirmation))
	f.wantStatus("ana", news, contact.Unsubscribed)
}

func TestErasureLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	id := f.add("ana", contact.Profile{}, news)
	f.leave("ana", news)
	must(suppression.Add(f.ctx, f.db, suppression.Bounced, "550 no ana@example.org here", address("ana")))
	testenv.Must(t, contact.Erase(f.ctx, f.db, id))
	f.suppress("ana", suppression.Complained)

	var traces int
	testenv.Must(t, f.db.QueryRow(f.ctx, `
		SELECT (SELECT count(*) FROM contacts) + (SELECT count(*) FROM contact_events) + (SELECT count(*) FROM subscriptions)
		     + (SELECT count(*) FROM suppressions WHERE email || detail <> '')`).Scan(&traces))
	want(t, "rows that tell of her", traces, 0)
}

func TestChangingAnAddress(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	id := f.add("typo", contact.Profile{}, news)
	f.add("taken", contact.Profile{})
	f.suppress("typo", suppression.Bounced)
	f.suppress("blocked", suppression.Manual)

	_, err := contact.ChangeAddress(f.ctx, f.db, id, byStaff, address("TAKEN"))
	f.wantProblem(err, "contact.exists")
	want(t, "at a suppressed address", must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address("blocked"))).Status, contact.Unsubscribed)
	want(t, "at a good address", must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address("ana"))).Status, contact.Subscribed)
	want(t, "respelled", must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address("Ana"))).Email, "Ana@example.org")
}

func TestARefusalFollowsItsOwnerToANewAddress(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	for _, reason := range []suppression.Reason{suppression.Complained, suppression.Unsubscribed} {
		name := string(reason)
		id := f.add(name, contact.Profile{}, news)
		f.suppress(name, reason)
		f.suppress(name, suppression.Bounced)
		want(t, "suppression", must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address("new-"+name))).Suppression, reason)
	}
	want(t, "recipients", f.recipients(contact.Audience{ListIDs: ids(news)}), "")
}

func TestSubscriptionsRecordWebhookEvents(t *testing.T) {
	f := newFixture(t)
	must(f.db.Exec(f.ctx, `
		INSERT INTO webhook_endpoints (url, secret, events)
		VALUES ('https://example.com/hook', 'secret', '{contact.subscribed,contact.unsubscribed}')`))
	news := f.list("News")
	f.importRows(news, contact.Row{Email: address("imported")})
	f.add("ana", contact.Profile{}, news)
	f.leave("ana", news)
	f.leave("ana", news)

	var events []string
	testenv.Must(t, f.db.QueryRow(f.ctx, `SELECT ARRAY(SELECT event || ' ' || address_key FROM webhook_calls ORDER BY id)`).Scan(&events))
	wantAll(t, "events", events, "contact.subscribed ana@example.org", "contact.unsubscribed ana@example.org")
}

func TestGrowthFollowsSubscribers(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	f.add("ana", contact.Profile{}, news, offers)
	f.add("bo", contact.Profile{}, news)
	f.add("nowhere", contact.Profile{})
	today := time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC)
	must(f.db.Exec(f.ctx, `
		WITH moved AS (DELETE FROM audience_days RETURNING gained) INSERT INTO audience_days SELECT '2020-01-01', sum(gained), 0 FROM moved`))
	f.leave("ana", news)
	f.leave("bo", news)
	must(f.db.Exec(f.ctx, `UPDATE audience_days SET day = '2027-03-09' WHERE day > '2020-01-01'`))

	day := func(n int) time.Time { return time.Date(2027, 3, n, 0, 0, 0, 0, time.UTC) }
	wantAll(t, "growth", must(contact.Growth(f.ctx, f.db, today, 3)),
		contact.Day{Date: day(8), Subscribers: 2}, contact.Day{Date: day(9), Lost: 1, Subscribers: 1}, contact.Day{Date: day(10), Subscribers: 1})
}

func TestFieldsAndTagsAddUpWithinLimits(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	names := make([]string, contact.MaxKnownFields)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	for _, name := range names {
		testenv.Must(t, contact.AddFields(f.ctx, f.db, contact.Field{Name: name, Format: field.Format{Type: field.Text}}))
	}
	_, err := contact.Create(f.ctx, f.db, address("ana"), contact.Profile{Fields: map[string]string{"one_more": "x"}}, nil, byStaff)
	f.wantProblem(err, "contact.too_many_fields")
	wantAll(t, "known fields", must(contact.FieldNames(f.ctx, f.db)), names...)

	id := f.add("ana", contact.Profile{Tags: names[:contact.MaxTags], Fields: map[string]string{"n1": "x"}})
	f.importRows(news, contact.Row{Email: address("ana"), Profile: vip})
	renamed := must(contact.Update(f.ctx, f.db, id, byStaff, func(p *contact.Profile) { p.FirstName = "Ana" }))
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
	f := fixture{T: t}
	for id, profile := range map[string]contact.Profile{
		"contact.too_long":       {FirstName: strings.Repeat("é", contact.MaxName+1)},
		"contact.not_text":       {Fields: map[string]string{"city": "a\x00b"}},
		"contact.bad_language":   {Language: "Klingon please"},
		"contact.field_reserved": {Fields: map[string]string{"Unsubscribe URL": "x"}},
		"contact.field_unnamed":  {Fields: map[string]string{"?": "x"}},
		"contact.field_twice":    {Fields: map[string]string{"City": "Oslo", "city": "Lyon"}},
	} {
		_, err := profile.Clean()
		f.wantProblem(err, id)
	}
	clean := must(contact.Profile{FirstName: " Ana\r\nBcc: x ", LastName: strings.Repeat("é", contact.MaxName), Tags: []string{"a, b,,A"}}.Clean())
	want(t, "a name of two lines", clean.FirstName, "Ana Bcc: x")
	wantAll(t, "tags", clean.Tags, "a", "b")
}
