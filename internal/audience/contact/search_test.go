package contact_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
)

// found pages through a search, and returns the local parts.
func (f fixture) found(filter contact.Filter, sort contact.Sort, size int) (names []string) {
	for after := int64(0); ; {
		page := must(contact.Search(f.ctx, f.db, filter, sort, after, size))
		for _, c := range page.Contacts {
			name, _, _ := strings.Cut(c.Email, "@")
			names, after = append(names, name), c.ID
		}
		if !page.More {
			want(f, "total", page.Total, int64(len(names)))
			return names
		}
	}
}

func TestSearchIgnoresCaseAndAccents(t *testing.T) {
	f := newFixture(t)
	f.add("zoe", contact.Profile{FirstName: "Zoë", LastName: "D’Arc", Tags: []string{"VIP"}})
	f.add("a_b", contact.Profile{FirstName: "Ana", LastName: "Émile"})
	f.add("Axb", contact.Profile{LastName: "fox", Fields: map[string]string{"city": "Besançon"}})
	must(contact.Create(f.ctx, f.db, must(email.Parse("shop@bücher.example")), contact.Profile{}, nil, byStaff))
	for text, names := range map[string]string{
		"ZOË": "zoe", "d'arc": "zoe", "ana emile": "a_b", "a_b": "a_b", "%": "", `\`: "", "' OR ''='": "", "example.org": "zoe a_b Axb", "shop@xn--bcher-kva.example": "shop",
		"fox BESANCON": "Axb", "city": "",
	} {
		want(t, text, strings.Join(f.found(contact.Filter{Text: text}, contact.Oldest, 2), " "), names)
	}
	wantAll(t, "by tag", f.found(contact.Filter{Tag: "vip"}, "", 2), "zoe")
	wantAll(t, "by address", f.found(contact.Filter{}, contact.ByEmail, 1), "a_b", "Axb", "shop", "zoe")
	wantAll(t, "by name, reversed", f.found(contact.Filter{}, "-name", 1), "shop", "Axb", "a_b", "zoe")
}

func TestFieldConditionsTakeWhatJSONEscapes(t *testing.T) {
	f := newFixture(t)
	f.add("ana", contact.Profile{Fields: map[string]string{"motto": `"Été" \ hiver`}})
	f.add("bo", contact.Profile{LastName: "Hiver", Fields: map[string]string{"season": "été"}})
	for _, value := range []string{`"ete"`, `\ h`, "ete", "hiver"} {
		segment := f.segment(contact.Condition{Subject: contact.OnField, Field: "motto", Operator: contact.Contains, Value: value})
		wantAll(t, value, f.found(contact.Filter{SegmentID: segment}, contact.Oldest, 2), "ana")
	}
}

// Large selections take other queries than small ones.
func TestLargeListsPageAndChangeWhole(t *testing.T) {
	f := newFixture(t)
	news, other := f.list("News"), f.list("Other")
	must(f.db.Exec(f.ctx, `
		INSERT INTO contacts (email, email_key, last_name, subscribed, unsubscribed)
		SELECT address, address, 'Same', CASE WHEN n % 7 > 0 THEN lists ELSE '{}' END, CASE WHEN n % 7 = 0 THEN lists ELSE '{}' END
		FROM generate_series(1, 12000) n, concat(to_char(20000 - n, 'FM00000'), '@example.org') address,
		     LATERAL (SELECT ARRAY[CASE WHEN n % 10 > 0 THEN $1::bigint ELSE $2 END]) AS chosen (lists)
		ORDER BY n`, news, other))
	var oldestFirst []string
	for n := 1; n <= 12000; n++ {
		if n%10 > 0 {
			oldestFirst = append(oldestFirst, fmt.Sprintf("%05d", 20000-n))
		}
	}
	newestFirst := slices.Sorted(slices.Values(oldestFirst))
	for sort, names := range map[contact.Sort][]string{"added": oldestFirst, "-added": newestFirst, "name": newestFirst, "-email": oldestFirst} {
		want(t, "all in order of "+string(sort), slices.Equal(f.found(contact.Filter{ListID: news}, sort, 4000), names), true)
	}
	same := contact.Condition{Subject: contact.OnLastName, Operator: contact.NotEmpty}
	want(t, "a count in two halves", must(contact.CountRule(f.ctx, f.db, contact.Rule{Match: contact.All, Conditions: []contact.Condition{same}})),
		contact.Matches{Contacts: 12000, Subscribed: 12000 - 12000/7})
	want(t, "a tally in two halves", must(contact.Count(f.ctx, f.db, contact.Audience{ListIDs: ids(news, other)})).Unsubscribed, 12000/7)
	wantAll(t, "a search in two halves", f.found(contact.Filter{Text: "999@"}, contact.ByEmail, 5),
		"08999", "09999", "10999", "11999", "12999", "13999", "14999", "15999", "16999", "17999", "18999", "19999")
	want(t, "tagged", must(contact.Bulk{Filter: contact.Filter{ListID: news, Text: "same"}}.Tag(f.ctx, f.db, "all")), 10800)
	want(t, "exported lines", strings.Count(f.export(contact.Filter{Tag: "all"}), "\n"), 1+10800)
}

func (f fixture) export(filter contact.Filter) string {
	var file strings.Builder
	testenv.Must(f, contact.Export(f.ctx, f.db, &file, filter))
	return file.String()
}

func TestExportHasThePublicFormat(t *testing.T) {
	f := newFixture(t)
	news, other := f.list("News"), f.list("Other")
	f.add("d'arc", contact.Profile{FirstName: "=1+1", LastName: "Lee, Jr.", Fields: map[string]string{"City": "Besançon"}}, news)
	f.add("left", contact.Profile{}, news)
	f.add("gone", contact.Profile{}, news)
	f.add("elsewhere", contact.Profile{Fields: map[string]string{"shop": "Tea"}, Tags: []string{"a", "b"}, Language: "fr", TrackingRefused: true}, other)
	f.leave("left", news)
	f.suppress("gone", suppression.Bounced)
	f.importRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed})

	want(t, "news", f.export(contact.Filter{ListID: news}), `email,first_name,last_name,status,city
d'arc@example.org,'=1+1,"Lee, Jr.",subscribed,Besançon
left@example.org,,,unsubscribed,
gone@example.org,,,bounced,
pending@example.org,,,unconfirmed,
`)
	want(t, "other", f.export(contact.Filter{ListID: other}), `email,first_name,last_name,status,shop,tags,language,tracking_refused
elsewhere@example.org,,,subscribed,Tea,"a, b",fr,true
`)
	want(t, "an empty list", f.export(contact.Filter{ListID: f.list("Empty")}), "email,first_name,last_name,status\n")
}

func TestBulkChangesUndoNoOptOut(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	f.add("stays", contact.Profile{}, news)
	f.add("left", contact.Profile{}, news)
	f.leave("left", news)
	f.importRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed})
	everyone := func(kind history.ActionKind, listID int64) int64 {
		changed, _ := f.bulk(contact.Filter{}, kind, listID)
		return changed
	}

	want(t, "added to offers", everyone(history.Add, offers), 2)
	want(t, "removed from news", everyone(history.Remove, news), 2)
	want(t, "added again", everyone(history.Add, news), 2)
	want(t, "recipients", f.recipients(contact.Audience{ListIDs: ids(news, offers)}), "stays")
	f.wantStatus("left", news, contact.Unsubscribed)
	want(t, "deleted with nobody picked", must(contact.Bulk{Filter: contact.Filter{IDs: []int64{}}}.Delete(f.ctx, f.db)), 0)
}

func TestADeletedFieldOrTagLeavesNothingBehind(t *testing.T) {
	f := newFixture(t)
	f.add("ana", contact.Profile{Tags: []string{"vip", "other"}, Fields: map[string]string{"age": "30", "city": "Oslo"}}, f.list("News"))

	testenv.Must(t, contact.DeleteTag(f.ctx, f.db, "other", byStaff))
	testenv.Must(t, contact.DeleteField(f.ctx, f.db, "age", byStaff))
	f.add("bo", contact.Profile{Fields: map[string]string{"shop": "Tea"}}, 1) // It takes the place that "age" had.

	want(t, "what is left", f.export(contact.Filter{}),
		"email,first_name,last_name,status,city,shop,tags\nana@example.org,,,subscribed,Oslo,,vip\nbo@example.org,,,subscribed,,Tea,\n")
	wantAll(t, "known names", append(must(contact.FieldNames(f.ctx, f.db)), must(contact.TagNames(f.ctx, f.db))...), "city", "shop", "vip")
	want(t, "with a shop", f.matching(present, onField("shop", contact.NotEmpty, "")), "bo")
}
