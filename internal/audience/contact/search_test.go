package contact_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
)

func TestSearchIgnoresCaseAndAccents(t *testing.T) {
	f := newFixture(t)
	f.Add("zoe", contact.Profile{FirstName: "Zoë", LastName: "D’Arc", Tags: []string{"VIP"}})
	f.Add("a_b", contact.Profile{FirstName: "Ana", LastName: "Émile"})
	f.Add("Axb", contact.Profile{LastName: "fox", Fields: map[string]string{"city": "Besançon"}})
	must(contact.Create(f.Context(), f.DB, must(email.Parse("shop@bücher.example")), contact.Profile{}, nil, byStaff))
	for text, names := range map[string]string{
		"ZOË": "zoe", "d'arc": "zoe", "ana emile": "a_b", "a_b": "a_b", "%": "", `\`: "", "' OR ''='": "", "example.org": "zoe a_b Axb", "shop@xn--bcher-kva.example": "shop",
		"fox BESANCON": "Axb", "city": "",
	} {
		want(t, text, strings.Join(f.Found(contact.Filter{Text: text}, contact.Oldest, 2), " "), names)
	}
	wantAll(t, "by tag", f.Found(contact.Filter{Tag: "vip"}, "", 2), "zoe")
	wantAll(t, "by address", f.Found(contact.Filter{}, contact.ByEmail, 1), "a_b", "Axb", "shop", "zoe")
	wantAll(t, "by name, reversed", f.Found(contact.Filter{}, "-name", 1), "shop", "Axb", "a_b", "zoe")
}

// Large selections take other queries than small ones.
func TestLargeListsPageAndChangeWhole(t *testing.T) {
	f := newFixture(t)
	news, other := f.List("News"), f.List("Other")
	must(f.DB.Exec(f.Context(), `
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
		want(t, "all in order of "+string(sort), slices.Equal(f.Found(contact.Filter{ListID: news}, sort, 4000), names), true)
	}
	same := segment.Condition{Subject: segment.OnLastName, Operator: segment.NotEmpty}
	want(t, "a count in two halves", must(segment.CountRule(f.Context(), f.DB, segment.Rule{Match: segment.All, Conditions: []segment.Condition{same}})),
		segment.Matches{Contacts: 12000, Subscribed: 12000 - 12000/7})
	want(t, "a tally in two halves", must(segment.Count(f.Context(), f.DB, segment.Audience{ListIDs: ids(news, other)}, segment.Details{})).Unsubscribed, 12000/7)
	wantAll(t, "a search in two halves", f.Found(contact.Filter{Text: "999@"}, contact.ByEmail, 5),
		"08999", "09999", "10999", "11999", "12999", "13999", "14999", "15999", "16999", "17999", "18999", "19999")
	wantAll(t, "a search in a large list", f.Found(contact.Filter{ListID: news, Status: contact.Unsubscribed, Text: "999@"}, contact.ByEmail, 5), "11999", "18999")
	wantAll(t, "one that finds nobody", f.Found(contact.Filter{ListID: news, Text: "nobody"}, contact.ByEmail, 5))
	namesakes, tag := contact.Bulk{Filter: contact.Filter{ListID: news, Text: "same"}}, contact.BulkChange{Kind: contact.BulkTag, Tags: []string{"all"}}
	tagged, _, err := namesakes.Do(f.Context(), f.DB, staff.Operator(), tag)
	want(t, "tagged", must(tagged, err), 10800)
	want(t, "exported lines", strings.Count(f.Export(contact.Filter{Tag: "all"}), "\n"), 1+10800)
}

func TestExportHasThePublicFormat(t *testing.T) {
	f := newFixture(t)
	news, other := f.List("News"), f.List("Other")
	f.Add("d'arc", contact.Profile{FirstName: "=1+1", LastName: "Lee, Jr.", Fields: map[string]string{"City": "Besançon"}}, news)
	f.Add("left", contact.Profile{}, news)
	f.Add("gone", contact.Profile{}, news)
	f.Add("elsewhere", contact.Profile{Fields: map[string]string{"shop": "Tea"}, Tags: []string{"a", "b"}, Language: "fr", TrackingRefused: true}, other)
	f.Leave("left", news)
	f.Suppress("gone", suppression.Bounced)
	f.ImportRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed})

	want(t, "news", f.Export(contact.Filter{ListID: news}), `email,first_name,last_name,status,city
d'arc@example.org,'=1+1,"Lee, Jr.",subscribed,Besançon
left@example.org,,,unsubscribed,
gone@example.org,,,bounced,
pending@example.org,,,unconfirmed,
`)
	want(t, "other", f.Export(contact.Filter{ListID: other}), `email,first_name,last_name,status,shop,tags,language,tracking_refused
elsewhere@example.org,,,subscribed,Tea,"a, b",fr,true
`)
	want(t, "an empty list", f.Export(contact.Filter{ListID: f.List("Empty")}), "email,first_name,last_name,status\n")
}

func TestBulkChangesUndoNoOptOut(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	f.Add("stays", contact.Profile{}, news)
	f.Add("left", contact.Profile{}, news)
	f.Leave("left", news)
	f.ImportRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed})
	everyone := func(kind history.ActionKind, listID int64) int64 {
		changed, _ := f.bulk(contact.Filter{}, kind, listID)
		return changed
	}

	want(t, "added to offers", everyone(history.Add, offers), 2)
	want(t, "removed from news", everyone(history.Remove, news), 2)
	want(t, "added again", everyone(history.Add, news), 2)
	want(t, "recipients", f.Recipients(segment.Audience{ListIDs: ids(news, offers)}), "stays")
	f.WantStatus("left", news, contact.Unsubscribed)
	deleted, _, err := contact.Bulk{Filter: contact.Filter{IDs: []int64{}}}.Do(f.Context(), f.DB, staff.Operator(), contact.BulkChange{Kind: contact.BulkDelete})
	want(t, "deleted with nobody picked", must(deleted, err), 0)
}

func TestADeletedFieldOrTagLeavesNothingBehind(t *testing.T) {
	f := newFixture(t)
	f.Add("ana", contact.Profile{Tags: []string{"vip", "other"}, Fields: map[string]string{"age": "30", "city": "Oslo"}}, f.List("News"))

	testenv.Must(t, contact.DeleteTag(f.Context(), f.DB, "other", byStaff))
	testenv.Must(t, contact.DeleteField(f.Context(), f.DB, "age", byStaff))
	f.Add("bo", contact.Profile{Fields: map[string]string{"shop": "Tea"}}, 1) // It takes the place that "age" had.

	want(t, "what is left", f.Export(contact.Filter{}),
		"email,first_name,last_name,status,city,shop,tags\nana@example.org,,,subscribed,Oslo,,vip\nbo@example.org,,,subscribed,,Tea,\n")
	wantAll(t, "known names", append(must(contact.FieldNames(f.Context(), f.DB)), must(contact.TagNames(f.Context(), f.DB))...), "city", "shop", "vip")
	want(t, "with a shop", f.Recipients(segment.Audience{SegmentIDs: ids(f.Segment(segment.Condition{Subject: segment.OnField, Field: "shop", Operator: segment.NotEmpty, Value: ""}))}), "bo")
}
