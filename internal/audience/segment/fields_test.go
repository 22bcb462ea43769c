package segment_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/testenv"
)

func onField(name string, operator segment.Operator, value string) segment.Condition {
	return segment.Condition{Subject: segment.OnField, Field: name, Operator: operator, Value: value}
}

func (f fixture) types() (types []string) {
	for _, known := range must(contact.Fields(f.Context(), f.DB)) {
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
	f.ImportRows(f.List("With "+name), rows...)
}

// matching returns the recipients of a segment, in a campaign that started at that time.
func (f fixture) matching(at time.Time, c segment.Condition) string {
	return f.Recipients(segment.Audience{SegmentIDs: ids(f.Segment(c)), AsOf: at})
}

func (f fixture) set(name, fieldName, value string) {
	must(contact.Update(f.Context(), f.DB, f.Get(name).ID, byStaff, func(p *contact.Profile) { p.Fields[fieldName] = value }))
}

var present time.Time

func TestAValueIsUnderstoodOnceByItsFieldsSpelling(t *testing.T) {
	f := newFixture(t)
	f.column("total", "25.000", "1.200,50", "50", "n/a")
	wantAll(t, "types", f.types(), "total number decimal_comma")
	want(t, "above 1000", f.matching(present, onField("total", segment.Greater, "1000")), "a b")

	f.set("c", "total", "2.000")
	f.set("a", "city", "Oslo")
	f.set("b", "total", "soon")

	want(t, "after edits", f.matching(present, onField("total", segment.Greater, "1000")), "a c")
	want(t, "misfits", f.matching(present, onField("total", segment.Misfit, "")), "b d")
	count := must(contact.CountValues(f.Context(), f.DB, must(contact.GetField(f.Context(), f.DB, "total"))))[0]
	wantAll(t, "values and misfits", ids(count.Values, count.Misfits), 4, 2)
}

func TestAmbiguousDatesWaitForAChoice(t *testing.T) {
	f := newFixture(t)
	f.column("joined", "03/04/2026", "05/06/2026")
	after := onField("joined", segment.After, "2026-06-01")
	wantAll(t, "types", f.types(), "joined text")
	_, err := segment.Create(f.Context(), f.DB, "New", segment.Rule{Match: segment.All, Conditions: []segment.Condition{after}})
	f.WantProblem(err, "contact.choose_date_spelling")
	f.WantProblem(segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "joined", field.Format{Type: field.Date}), "contact.choose_date_spelling")

	for spelling, names := range map[field.Spelling]string{field.DayFirst: "b", field.MonthFirst: ""} {
		testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "joined", field.Format{Type: field.Date, Spelling: spelling}))
		want(t, string(spelling), f.matching(present, after), names)
		testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "joined", field.Format{Type: field.Date}))
		want(t, string(spelling)+", and then no spelling", f.matching(present, after), names)
	}
}

func TestAChangeOfTypeBreaksNoSegment(t *testing.T) {
	f := newFixture(t)
	f.column("zip", "01234", "75001")
	asText := segment.Audience{SegmentIDs: ids(f.Segment(onField("zip", segment.Is, "01234")), f.Segment(onField("zip", segment.StartsWith, "75")))}

	testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "zip", field.Format{Type: field.Number}))
	above := f.Segment(onField("zip", segment.Greater, "70000"))

	want(t, "by text", f.Recipients(asText), "a b")
	want(t, "by number", f.Recipients(segment.Audience{SegmentIDs: ids(above)}), "b")
	f.WantProblem(segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "zip", field.Format{Type: field.Text}), "contact.type_in_use")

	testenv.Must(t, segment.Delete(f.Context(), f.DB, above))
	testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "zip", field.Format{Type: field.Text}))

	want(t, "by text again", f.Recipients(asText), "a b")
	want(t, "meanings", len(f.Get("a").Meanings), 0)
}

func TestSavingASegmentChangesNoFieldsType(t *testing.T) {
	f := newFixture(t)
	f.column("zip", "01234", "75001")

	_, err := segment.Create(f.Context(), f.DB, "Above", segment.Rule{Match: segment.All, Conditions: []segment.Condition{onField("zip", segment.Greater, "70000")}})

	f.WantProblem(err, "contact.rule_type_text")
	wantAll(t, "types", f.types(), "zip text")
}

func TestNobodyIsBornInAComingYearOfTwoDigits(t *testing.T) {
	f := newFixture(t)
	soon := fmt.Sprintf("25/03/%02d", (time.Now().Year()+5)%100)
	old := onField("born", segment.Before, "2000-01-01")

	f.column("born", soon, "25/03/15", "25/03/15")
	f.set("b", "born", soon)

	want(t, "as they came", f.matching(present, old), "a b")
	testenv.Must(t, segment.Delete(f.Context(), f.DB, 1))
	for _, as := range []field.Type{field.Text, field.Date} {
		testenv.Must(t, segment.SetFieldFormat(f.Context(), f.DB, staff.Operator(), "born", field.Format{Type: as}))
	}
	want(t, "read again", f.matching(present, old), "a b")
}

func TestAnniversaries(t *testing.T) {
	f := newFixture(t)
	f.column("born", "1980-12-31", "1992-01-03", "1992-02-29", "--01-01", "2027-01-01", "1975-01-04", "1975-03-01")
	for _, c := range []struct {
		day    string
		period segment.Period
		names  string
	}{
		{"2027-01-02", segment.ThisWeek, "a b d"}, // Monday 28 December to Sunday 3 January
		{"2027-01-03", segment.NextWeek, "f"},
		{"2026-12-31", segment.Today, "a"},
		{"2026-12-31", segment.Tomorrow, "d"},
		{"2028-01-31", segment.ThisMonth, "b d e f"},
		{"2027-01-31", segment.NextMonth, "c"},
		{"2027-02-28", segment.Today, "c"},
		{"2028-02-28", segment.Today, ""},
		{"2028-02-29", segment.Today, "c"},
		{"2027-03-01", segment.Today, "g"},
	} {
		at := must(time.Parse(time.DateOnly, c.day))
		want(t, c.day+" "+string(c.period), f.matching(at, onField("born", segment.Anniversary, string(c.period))), c.names)
	}
	want(t, "a birthday without a year is before nothing", f.matching(present, onField("born", segment.Before, "1976-01-01")), "f g")
}

func TestDaysAreThoseOfTheInstallationsZone(t *testing.T) {
	f := newFixture(t)
	f.column("paid", "2027-01-01T03:00:00Z", "2027-01-01 03:00")
	must(f.DB.Exec(f.Context(), `UPDATE contacts SET created_at = '2027-01-01T03:00:00Z' WHERE id = 1`)) // 19:00 on 31 December in Los Angeles
	must(f.DB.Exec(f.Context(), `UPDATE contacts SET created_at = '2027-01-01T08:00:00Z' WHERE id = 2`))
	added := segment.Condition{Subject: segment.OnAdded, Operator: segment.Before, Value: "2027-01-01"}
	paid := onField("paid", segment.Before, "2027-01-01")
	want(t, "in UTC", f.matching(present, added)+f.matching(present, paid), "")

	testenv.Must(t, contact.SetTimeZone(f.Context(), f.DB, "america/los_angeles"))

	want(t, "added", f.matching(present, added), "a")
	want(t, "paid", f.matching(present, paid), "a")
	want(t, "paid today", f.matching(time.Date(2027, 1, 1, 5, 0, 0, 0, time.UTC), onField("paid", segment.WithinNext, "1")), "a b")
	for _, zone := range []string{"", "Local", "Mars/Olympus"} {
		f.WantProblem(contact.SetTimeZone(f.Context(), f.DB, zone), "contact.unknown_zone")
	}
}

func TestAnImportedConsentDateCountsInSegmentsAndGrowth(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")

	f.ImportRows(news, contact.Row{Email: address("old"), ConsentAt: time.Date(2019, 5, 1, 9, 0, 0, 0, time.UTC)},
		contact.Row{Email: address("new")}, contact.Row{Email: address("unsure"), Status: contact.Unconfirmed})
	f.ImportRows(f.List("Offers"), contact.Row{Email: address("old")})

	want(t, "new", f.matching(present, segment.Condition{Subject: segment.OnConsented, Operator: segment.Within, Value: "7"}), "new")
	want(t, "before 2020", f.matching(present, segment.Condition{Subject: segment.OnConsented, Operator: segment.Before, Value: "2020-01-01"}), "old")
	want(t, "never", f.Get("unsure").ConsentedAt.IsZero(), true)
	days := must(contact.Growth(f.Context(), f.DB, time.Now(), 2))
	wantAll(t, "gained lately, and subscribers", ids(days[0].Gained+days[1].Gained, days[1].Subscribers), 1, 2)
}

func TestManyLongFieldsAreFoundAndExported(t *testing.T) {
	f := newFixture(t)
	fields := map[string]string{}
	for i := range contact.MaxKnownFields {
		fields[fmt.Sprintf("f%03d", i)] = fmt.Sprintf("value\t%d of a long row", i)
	}
	f.Add("wide", contact.Profile{Fields: fields}, f.List("News"))
	f.Add("sparse", contact.Profile{Fields: map[string]string{"f499": "Cœur"}}, 1)

	want(t, "by the last field", f.matching(present, onField("f499", segment.Contains, "499 of")), "wide")
	want(t, "by its whole value", f.matching(present, onField("f499", segment.Is, "coeur")), "sparse")
	want(t, "export", f.Export(contact.Filter{Text: "coeur"}), "email,first_name,last_name,status,f499\nsparse@example.org,,,subscribed,Cœur\n")
}

func TestANewInstallationTakesTheFirstBrowsersZone(t *testing.T) {
	f := newFixture(t)

	for _, zone := range []string{"", "Nowhere", "Asia/Tokyo", "Europe/Paris"} {
		testenv.Must(t, segment.AdoptTimeZone(f.Context(), f.DB, zone))
	}

	want(t, "zone", must(db.TimeZone(f.Context(), f.DB)).String(), "Asia/Tokyo")
}

func TestAnAudienceIsRefusedIfItsSegmentHasLostAField(t *testing.T) {
	f := newFixture(t)
	f.column("paid", "yes")
	audience := segment.Audience{ListIDs: ids(1), ExcludeSegmentIDs: ids(f.Segment(onField("paid", segment.Is, "true")))}

	testenv.Must(t, contact.DeleteField(f.Context(), f.DB, "paid", byStaff))

	f.WantProblem(audience.Check(f.Context(), f.DB), "contact.rule_unknown_field")
}

func TestFieldConditionsTakeWhatJSONEscapes(t *testing.T) {
	f := newFixture(t)
	f.Add("ana", contact.Profile{Fields: map[string]string{"motto": `"Été" \ hiver`}})
	f.Add("bo", contact.Profile{LastName: "Hiver", Fields: map[string]string{"season": "été"}})
	for _, value := range []string{`"ete"`, `\ h`, "ete", "hiver"} {
		segmentID := f.Segment(segment.Condition{Subject: segment.OnField, Field: "motto", Operator: segment.Contains, Value: value})
		wantAll(t, value, f.Found(contact.Filter{Within: segment.Members(segmentID)}, contact.Oldest, 2), "ana")
	}
}

func TestEachOfManyFieldsIsComparedByItself(t *testing.T) {
	f := newFixture(t)
	const fields = 18 // More than have a column in contact_keys.
	rows := make([]contact.Row, fields)
	for i := range rows {
		rows[i] = contact.Row{Email: address(fmt.Sprint("p", i)), Profile: contact.Profile{Fields: map[string]string{fmt.Sprint("score", i): "1"}}}
	}
	f.ImportRows(f.List("Players"), rows...)

	for i := range rows {
		name, score := fmt.Sprint("p", i), fmt.Sprint("score", i)
		for _, value := range []string{"1", "7"} {
			f.set(name, score, value)
			filter := contact.Filter{Within: segment.Members(f.Segment(onField(score, segment.Is, value)))}
			wantAll(t, score+" is "+value, f.Found(filter, contact.Oldest, 5), name)
		}
	}
}

func TestAFieldKeepsItsPlaceBesideFieldsThatAContactLacks(t *testing.T) {
	f := newFixture(t)
	f.Add("ana", contact.Profile{Fields: map[string]string{"a": "x", "b": "x", "c": "x", "d": "x", "e": "x"}})
	f.Add("bo", contact.Profile{Fields: map[string]string{"b": "north", "e": "south"}})
	f.Add("cy", contact.Profile{Fields: map[string]string{"d": "north"}})
	f.set("cy", "a", "south")

	for _, c := range [][3]string{{"a", "south", "cy"}, {"b", "north", "bo"}, {"d", "north", "cy"}, {"e", "south", "bo"}} {
		for _, operator := range []segment.Operator{segment.Is, segment.Contains} {
			filter := contact.Filter{Within: segment.Members(f.Segment(onField(c[0], operator, c[1])))}
			wantAll(t, fmt.Sprint(c, operator), f.Found(filter, contact.Oldest, 5), c[2])
		}
	}
}
