package contact_test

import (
	"fmt"
	"strings"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/testenv"
)

// story gives a contact's events, oldest first.
func (f fixture) story(id int64) (lines []string) {
	for _, e := range must(history.Of(f.ctx, f.db, id, history.Filter{})) {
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
	must(f.db.Exec(f.ctx, `
		INSERT INTO webhook_endpoints (url, secret, events) VALUES ('https://example.com/hook', 'secret',
			'{contact.subscribed,contact.updated,contact.tagged,contact.untagged,contact.suppressed,contact.unsuppressed}')`))
	news := f.list("News")
	id := f.add("ana", contact.Profile{FirstName: "Ana", Tags: []string{"old"}, Fields: map[string]string{"city": "Oslo"}})

	for range 2 {
		must(contact.Subscribe(f.ctx, f.db, id, ids(news), byStaff))
		must(contact.Update(f.ctx, f.db, id, byStaff, func(p *contact.Profile) {
			p.FirstName, p.Tags, p.Fields = "Anna", []string{"vip"}, map[string]string{"shop": "Tea"}
		}))
		must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address("anna")))
		f.suppress("anna", suppression.Bounced)
	}
	testenv.Must(t, suppression.Remove(f.ctx, f.db, byStaff, address("anna"), ""))
	f.importRows(news, contact.Row{Email: address("anna"), Profile: contact.Profile{LastName: "Lee"}})

	wantAll(t, "history", f.story(id),
		"staff created", "staff tagged old", "staff list News subscribed",
		"staff edited map[city:{Oslo } first_name:{Ana Anna} shop:{ Tea}]", "staff untagged old", "staff tagged vip",
		"staff address map[email:{ana@example.org anna@example.org}]", "report suppressed bounced", "staff unsuppressed bounced",
		"import edited map[last_name:{ Lee}]")
	var calls []string
	testenv.Must(t, f.db.QueryRow(f.ctx, `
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
	news, offers := f.list("News"), f.list("Offers")
	id := f.add("typo", contact.Profile{}, news, offers)
	f.leave("typo", offers)

	for _, name := range []string{"ana", "typo", "ana"} {
		must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address(name)))
		want(t, "news", f.recipients(contact.Audience{ListIDs: ids(news)}), name)
		want(t, "offers", f.recipients(contact.Audience{ListIDs: ids(offers)}), "")
	}
	want(t, "suppressions", len(must(suppression.Search(f.ctx, f.db, suppression.Filter{}, 0, 9))), 0)
}

func TestAFormerAddressDoesNotComeBackSubscribed(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	for _, name := range []string{"ana", "bo", "cy"} {
		id := f.add("old-"+name, contact.Profile{}, news, offers)
		f.leave("old-"+name, offers)
		must(contact.ChangeAddress(f.ctx, f.db, id, byStaff, address(name)))
	}

	wantAll(t, "an old file", f.importRows(offers, contact.Row{Email: address("old-ana")}), contact.Former)
	must(contact.Join(f.ctx, f.db, address("old-ana"), contact.Profile{}, ids(offers), history.Cause{Source: history.ByAPI}))
	testenv.Must(t, contact.Delete(f.ctx, f.db, f.get("bo").ID))
	f.importRows(offers, contact.Row{Email: address("old-bo")}, contact.Row{Email: address("bo")})
	f.importRows(news, contact.Row{Email: address("old-cy"), Status: contact.Unsubscribed})

	want(t, "offers", f.recipients(contact.Audience{ListIDs: ids(offers)}), "")
	want(t, "news", f.recipients(contact.Audience{ListIDs: ids(news)}), "ana")
}

func TestLiftingABlockLeavesAComplaint(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	f.add("ana", contact.Profile{}, news)
	f.suppress("ana", suppression.Complained)
	f.suppress("ana", suppression.Manual)

	f.wantProblem(suppression.Remove(f.ctx, f.db, byStaff, address("ana"), ""), "suppression.which_reason")
	testenv.Must(t, suppression.Remove(f.ctx, f.db, byStaff, address("ana"), suppression.Manual))

	f.wantProblem(suppression.Remove(f.ctx, f.db, byStaff, address("ana"), suppression.Manual), "suppression.not_found")
	want(t, "suppression", f.get("ana").Suppression, suppression.Complained)
	want(t, "recipients", f.recipients(contact.Audience{ListIDs: ids(news)}), "")
}
