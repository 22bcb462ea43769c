package contact_test

import (
	"fmt"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/testenv"
)

// story gives a contact's events, oldest first.
func (f fixture) story(id int64) (lines []string) {
	for _, e := range must(history.Of(f.Context(), f.DB, id, history.Filter{})) {
		line := fmt.Sprint(e.Source, " ", e.Kind, " ", e.ListName, " ", e.Status, e.Reason, strings.Join(e.Tags, ","))
		if e.Changes != nil {
			line += fmt.Sprint(e.Changes)
		}
		lines = append([]string{strings.Join(strings.Fields(line), " ")}, lines...)
	}
	return lines
}

func TestEveryChangeIsOneEventAndOneWebhookCall(t *testing.T) {
	f := newFixture(t)
	must(f.DB.Exec(f.Context(), `
		INSERT INTO webhook_endpoints (url, secret, events) VALUES ('https://example.com/hook', 'secret',
			'{contact.subscribed,contact.updated,contact.tagged,contact.untagged,contact.suppressed,contact.unsuppressed}')`))
	news := f.List("News")
	id := f.Add("ana", contact.Profile{FirstName: "Ana", Tags: []string{"old"}, Fields: map[string]string{"city": "Oslo"}})

	for range 2 {
		must(contact.Subscribe(f.Context(), f.DB, id, ids(news), byStaff))
		must(contact.Update(f.Context(), f.DB, id, byStaff, func(p *contact.Profile) {
			p.FirstName, p.Tags, p.Fields = "Anna", []string{"vip"}, map[string]string{"shop": "Tea"}
		}))
		must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address("anna")))
		f.Suppress("anna", suppression.Bounced)
	}
	testenv.Must(t, suppression.Remove(f.Context(), f.DB, staff.Operator(), byStaff, address("anna"), ""))
	f.ImportRows(news, contact.Row{Email: address("anna"), Profile: contact.Profile{LastName: "Lee"}})

	wantAll(t, "history", f.story(id),
		"staff created", "staff tagged old", "staff list News subscribed",
		"staff edited map[city:{Oslo } first_name:{Ana Anna} shop:{ Tea}]", "staff untagged old", "staff tagged vip",
		"staff address map[email:{ana@example.org anna@example.org}]", "report suppressed bounced", "staff unsuppressed bounced",
		"import edited map[last_name:{ Lee}]")
	var calls []string
	testenv.Must(t, f.DB.QueryRow(f.Context(), `
		SELECT ARRAY(SELECT event || ' ' || ((payload::jsonb -> 'data') - '{email,contact_id,list_id,reason}'::text[])::text
		             FROM webhook_calls ORDER BY id)`).Scan(&calls))
	wantAll(t, "webhook calls", calls,
		`contact.tagged {"tags": ["old"]}`, `contact.subscribed {}`, `contact.updated {"changed": ["city", "first_name", "shop"]}`,
		`contact.untagged {"tags": ["old"]}`, `contact.tagged {"tags": ["vip"]}`,
		`contact.updated {"changed": ["email"], "former_email": "ana@example.org"}`,
		`contact.suppressed {"suppression": "bounced"}`, `contact.unsuppressed {"suppression": "bounced"}`)
}

func TestCorrectingAnAddressChangesOnlyTheAddress(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	id := f.Add("typo", contact.Profile{}, news, offers)
	f.Leave("typo", offers)

	for _, name := range []string{"ana", "typo", "ana"} {
		must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address(name)))
		want(t, "news", f.Recipients(segment.Audience{ListIDs: ids(news)}), name)
		want(t, "offers", f.Recipients(segment.Audience{ListIDs: ids(offers)}), "")
	}
	want(t, "suppressions", len(must(suppression.Search(f.Context(), f.DB, suppression.Filter{}, 0, 9))), 0)
}

func TestAFormerAddressDoesNotComeBackSubscribed(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	for _, name := range []string{"ana", "bo", "cy"} {
		id := f.Add("old-"+name, contact.Profile{}, news, offers)
		f.Leave("old-"+name, offers)
		must(contact.ChangeAddress(f.Context(), f.DB, id, byStaff, address(name)))
	}

	wantAll(t, "an old file", f.ImportRows(offers, contact.Row{Email: address("old-ana")}), contact.Former)
	must(contact.Join(f.Context(), f.DB, address("old-ana"), contact.Profile{}, ids(offers), history.Cause{Source: history.ByAPI}))
	testenv.Must(t, contact.Delete(f.Context(), f.DB, staff.Operator(), f.Get("bo").ID))
	f.ImportRows(offers, contact.Row{Email: address("old-bo")}, contact.Row{Email: address("bo")})
	f.ImportRows(news, contact.Row{Email: address("old-cy"), Status: contact.Unsubscribed})

	want(t, "offers", f.Recipients(segment.Audience{ListIDs: ids(offers)}), "")
	want(t, "news", f.Recipients(segment.Audience{ListIDs: ids(news)}), "ana")
}

func TestLiftingABlockLeavesAComplaint(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	f.Add("ana", contact.Profile{}, news)
	f.Suppress("ana", suppression.Complained)
	f.Suppress("ana", suppression.Manual)

	f.WantProblem(suppression.Remove(f.Context(), f.DB, staff.Operator(), byStaff, address("ana"), ""), "suppression.which_reason")
	testenv.Must(t, suppression.Remove(f.Context(), f.DB, staff.Operator(), byStaff, address("ana"), suppression.Manual))

	f.WantProblem(suppression.Remove(f.Context(), f.DB, staff.Operator(), byStaff, address("ana"), suppression.Manual), "suppression.not_found")
	want(t, "suppression", f.Get("ana").Suppression, suppression.Complained)
	want(t, "recipients", f.Recipients(segment.Audience{ListIDs: ids(news)}), "")
}
