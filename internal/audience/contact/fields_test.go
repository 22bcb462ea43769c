package contact_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/testenv"
)

func onField(name string, operator contact.Operator, value string) contact.Condition {
	return contact.Condition{Subject: contact.OnField, Field: name, Operator: operator, Value: value}
}

func (f fixture) types() (types []string) {
	for _, known := range must(contact.Fields(f.ctx, f.db)) {
		types = append(types, strings.TrimSpace(fmt.Sprint(known.Name, " ", known.Type, " ", known.Spelling)))
	}
	return types
}

// column imports a person for each value, named a, b, c and so on, into a new list.
func (f fixture) column(name string, values ...string) {
	rows := make([]contact.Row, len(values))
	for i, value := range values {
		rows[i] = contact.Row{Email: address(string(rune('a' + i))), Profile: contact.Profile{Fields: map[string]string{name: value}}}
	}
	f.importRows(f.list("With "+name), rows...)
}

// matching returns the recipients of a segment, in a campaign that started at that time.
func (f fixture) matching(at time.Time, c contact.Condition) string {
	return f.recipients(contact.Audience{SegmentIDs: ids(f.segment(c)), AsOf: at})
}

func (f fixture) set(name, fieldName, value string, source history.Source) {
	must(contact.Update(f.ctx, f.db, f.get(name).ID, history.Cause{Source: source}, func(p *contact.Profile) { p.Fields[fieldName] = value }))
}

var present time.Time

func TestAValueIsUnderstoodOnceByItsFieldsSpelling(t *testing.T) {
	f := newFixture(t)
	f.column("total", "25.000", "1.200,50", "50", "n/a")
	wantAll(t, "types", f.types(), "total number decimal_comma")
	want(t, "above 1000", f.matching(present, onField("total", contact.Greater, "1000")), "a b")

	f.set("c", "total", "2.000", history.ByStaff)
	f.set("a", "city", "Oslo", history.ByStaff)
	f.set("b", "total", "soon", history.ByStaff)

	want(t, "after edits", f.matching(present, onField("total", contact.Greater, "1000")), "a c")
	want(t, "misfits", f.matching(present, onField("total", contact.Misfit, "")), "b d")
	count := must(contact.CountValues(f.ctx, f.db, must(contact.GetField(f.ctx, f.db, "total"))))[0]
	wantAll(t, "values and misfits", ids(count.Values, count.Misfits), 4, 2)
}

func TestAmbiguousDatesWaitForAChoice(t *testing.T) {
	f := newFixture(t)
	f.column("joined", "03/04/2026", "05/06/2026")
	after := onField("joined", contact.After, "2026-06-01")
	wantAll(t, "types", f.types(), "joined text")
	_, err := contact.CreateSegment(f.ctx, f.db, "New", contact.Rule{Match: contact.All, Conditions: []contact.Condition{after}})
	f.wantProblem(err, "contact.choose_date_spelling")
	f.wantProblem(contact.SetFieldFormat(f.ctx, f.db, "joined", field.Format{Type: field.Date}), "contact.choose_date_spelling")

	for spelling, names := range map[field.Spelling]string{field.DayFirst: "b", field.MonthFirst: ""} {
		testenv.Must(t, contact.SetFieldFormat(f.ctx, f.db, "joined", field.Format{Type: field.Date, Spelling: spelling}))
		want(t, string(spelling), f.matching(present, after), names)
		testenv.Must(t, contact.SetFieldFormat(f.ctx, f.db, "joined", field.Format{Type: field.Date}))
		want(t, string(spelling)+", and then no spelling", f.matching(present, after), names)
	}
}

func TestAChangeOfTypeBreaksNoSegment(t *testing.T) {
	f := newFixture(t)
	f.column("zip", "01234", "75001")
	asText := contact.Audience{SegmentIDs: ids(f.segment(onField("zip", contact.Is, "01234")), f.segment(onField("zip", contact.StartsWith, "75")))}

	above := f.segment(onField("zip", contact.Greater, "70000")) // Nobody chose text, so the field becomes a number.

	want(t, "by text", f.recipients(asText), "a b")
	want(t, "by number", f.recipients(contact.Audience{SegmentIDs: ids(above)}), "b")
	f.wantProblem(contact.SetFieldFormat(f.ctx, f.db, "zip", field.Format{Type: field.Text}), "contact.type_in_use")

	testenv.Must(t, contact.DeleteSegment(f.ctx, f.db, above))
	testenv.Must(t, contact.SetFieldFormat(f.ctx, f.db, "zip", field.Format{Type: field.Text}))

	want(t, "by text again", f.recipients(asText), "a b")
	want(t, "meanings", len(f.get("a").Meanings), 0)
	_, err := contact.CreateSegment(f.ctx, f.db, "Above", contact.Rule{Match: contact.All, Conditions: []contact.Condition{onField("zip", contact.Less, "5")}})
	f.wantProblem(err, "contact.rule_type_text")
}

func TestAnniversaries(t *testing.T) {
	f := newFixture(t)
	f.column("born", "1980-12-31", "1992-01-03", "1992-02-29", "--01-01", "2027-01-01", "1975-01-04", "1975-03-01")
	for _, c := range []struct {
		day    string
		period contact.Period
		names  string
	}{
		{"2027-01-02", contact.ThisWeek, "a b d"}, // Monday 28 December to Sunday 3 January
		{"2027-01-03", contact.NextWeek, "f"},
		{"2026-12-31", contact.Today, "a"},
		{"2026-12-31", contact.Tomorrow, "d"},
		{"2028-01-31", contact.ThisMonth, "b d e f"},
		{"2027-01-31", contact.NextMonth, "c"},
		{"2027-02-28", contact.Today, "c"},
		{"2028-02-28", contact.Today, ""},
		{"2028-02-29", contact.Today, "c"},
		{"2027-03-01", contact.Today, "g"},
	} {
		at := must(time.Parse(time.DateOnly, c.day))
		want(t, c.day+" "+string(c.period), f.matching(at, onField("born", contact.Anniversary, string(c.period))), c.names)
	}
	want(t, "a birthday without a year is before nothing", f.matching(present, onField("born", contact.Before, "1976-01-01")), "f g")
}

func TestDaysAreThoseOfTheInstallationsZone(t *testing.T) {
	f := newFixture(t)
	f.column("paid", "2027-01-01T03:00:00Z", "2027-01-01 03:00")
	must(f.db.Exec(f.ctx, `UPDATE contacts SET created_at = '2027-01-01T03:00:00Z' WHERE id = 1`)) // 19:00 on 31 December in Los Angeles
	must(f.db.Exec(f.ctx, `UPDATE contacts SET created_at = '2027-01-01T08:00:00Z' WHERE id = 2`))
	added := contact.Condition{Subject: contact.OnAdded, Operator: contact.Before, Value: "2027-01-01"}
	paid := onField("paid", contact.Before, "2027-01-01")
	want(t, "in UTC", f.matching(present, added)+f.matching(present, paid), "")

	testenv.Must(t, contact.SetTimeZone(f.ctx, f.db, "america/los_angeles"))

	want(t, "added", f.matching(present, added), "a")
	want(t, "paid", f.matching(present, paid), "a")
	want(t, "paid today", f.matching(time.Date(2027, 1, 1, 5, 0, 0, 0, time.UTC), onField("paid", contact.WithinNext, "1")), "a b")
	for _, zone := range []string{"", "Local", "Mars/Olympus"} {
		f.wantProblem(contact.SetTimeZone(f.ctx, f.db, zone), "contact.unknown_zone")
	}
}

func TestAnImportedConsentDateCountsInSegmentsAndGrowth(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")

	f.importRows(news, contact.Row{Email: address("old"), ConsentAt: time.Date(2019, 5, 1, 9, 0, 0, 0, time.UTC)},
		contact.Row{Email: address("new")}, contact.Row{Email: address("unsure"), Status: contact.Unconfirmed})
	f.importRows(f.list("Offers"), contact.Row{Email: address("old")})

	want(t, "new", f.matching(present, contact.Condition{Subject: contact.OnConsented, Operator: contact.Within, Value: "7"}), "new")
	want(t, "before 2020", f.matching(present, contact.Condition{Subject: contact.OnConsented, Operator: contact.Before, Value: "2020-01-01"}), "old")
	want(t, "never", f.get("unsure").ConsentedAt.IsZero(), true)
	days := must(contact.Growth(f.ctx, f.db, time.Now(), 2))
	wantAll(t, "gained lately, and subscribers", ids(days[0].Gained+days[1].Gained, days[1].Subscribers), 1, 2)
}

func TestManyLongFieldsAreFoundAndExported(t *testing.T) {
	f := newFixture(t)
	fields := map[string]string{}
	for i := range contact.MaxKnownFields {
		fields[fmt.Sprintf("f%03d", i)] = fmt.Sprintf("value\t%d of a long row", i)
	}
	f.add("wide", contact.Profile{Fields: fields}, f.list("News"))
	f.add("sparse", contact.Profile{Fields: map[string]string{"f499": "Cœur"}}, 1)

	want(t, "by the last field", f.matching(present, onField("f499", contact.Contains, "499 of")), "wide")
	want(t, "by its whole value", f.matching(present, onField("f499", contact.Is, "coeur")), "sparse")
	want(t, "export", f.export(contact.Filter{Text: "coeur"}), "email,first_name,last_name,status,f499\nsparse@example.org,,,subscribed,Cœur\n")
}

func TestANewInstallationTakesTheFirstBrowsersZone(t *testing.T) {
	f := newFixture(t)

	for _, zone := range []string{"", "Nowhere", "Asia/Tokyo", "Europe/Paris"} {
		testenv.Must(t, contact.AdoptTimeZone(f.ctx, f.db, zone))
	}

	want(t, "zone", must(contact.TimeZone(f.ctx, f.db)).String(), "Asia/Tokyo")
}

func TestAnAudienceIsRefusedIfItsSegmentHasLostAField(t *testing.T) {
	f := newFixture(t)
	f.column("paid", "yes")
	audience := contact.Audience{ListIDs: ids(1), ExcludeSegmentIDs: ids(f.segment(onField("paid", contact.Is, "true")))}

	testenv.Must(t, contact.DeleteField(f.ctx, f.db, "paid", byStaff))

	f.wantProblem(audience.Check(f.ctx, f.db), "contact.rule_unknown_field")
}
