package automation_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/campaign/tracking"
	"postlane/internal/testenv"
)

func TestRepeatedTriggerMakesOneRunAndOneMailAStep(t *testing.T) {
	f := newFixture(t)
	f.start(f.plan(onEvent("project_created"), mail("A"), wait(day), mail("B")))
	f.join("ana")

	var posts sync.WaitGroup
	for range 100 {
		posts.Go(func() { f.report("ana", "project_created", "") })
	}
	posts.Wait()
	f.pass(0)
	f.report("ana", "project_created", "")
	f.pass(day)
	f.report("ana", "project_created", "")
	f.pass(day)

	f.wantMail("ana: A B")
}

func TestEventsDataFillsEachMailAndItsWebVersion(t *testing.T) {
	f := newFixture(t)
	plan := f.plan(onEvent("order"), mailWith("{{ event.number }}", "For {{ event.item }}"))
	plan.Repeat = true
	id := f.start(plan)
	ana := f.join("ana")
	f.join("bo")

	f.report("ana", "order", `{"number": 90071992547409931, "item": "<b>tea</b>"}`)
	f.report("bo", "order", `{"number": 2, "item": "mug"}`)
	f.report("stranger", "order", `{"number": 3}`)
	f.pass(0)
	f.report("bo", "order", `{"number": 4, "item": "pot"}`)
	f.pass(0)

	f.wantMail("ana: 90071992547409931; bo: 2 4")
	if html := f.inboxes["ana"][0].HTML; !strings.Contains(html, "For &lt;b&gt;tea") {
		t.Errorf("the data did not stay text:\n%s", html)
	}
	view, err := f.newsletters.View(f.ctx, recipient(f.get(id).Steps[0].ID, ana))
	if f.must(err); view.Subject != "90071992547409931" {
		t.Errorf("the web version is about %q", view.Subject)
	}
}

func TestLinksFromAnEventAreTrackedAndThoseFromAContactsFieldAreNot(t *testing.T) {
	f := newFixture(t)
	plan := f.plan(onEvent("cart"), mailWith("Cart", `[A]({{ event.url }}) {% for item in event.items %}[B]({{ item.url }}){% endfor %} [C]({{ first_name }})`))
	plan.UTM = true
	f.start(plan)
	f.join("ana", contact.Profile{FirstName: "https://other.example.org/"})

	f.report("ana", "cart", `{"url": "https://example.org/cart?id=7", "items": [{"url": "https://example.org/thé"}]}`)
	f.pass(0)

	html, links := f.inboxes["ana"][0].HTML, tracking.NewLinks(testenv.Links(testenv.Config(t)), testenv.Signer())
	var got []string
	for _, match := range regexp.MustCompile(`href="[^"]*/c/([^"]+)"`).FindAllStringSubmatch(html, -1) {
		click, _ := links.ReadClick(match[1])
		tagged, _, _ := strings.Cut(click.Destination, "=newsletter")
		got = append(got, click.URL+" "+tagged)
	}
	want := []string{"{{ event.url }} https://example.org/cart?id=7&utm_source", "{{ item.url }} https://example.org/th%C3%A9?utm_source"}
	if !slices.Equal(got, want) || !strings.Contains(html, `href="https://other.example.org/"`) {
		t.Errorf("the tracked links are %q in:\n%s", got, html)
	}
}

func TestMailThatLacksItsEventsDataFailsAndNamesIt(t *testing.T) {
	f := newFixture(t)
	const text = `Hello {{ first_name }}, {{ event.coupon | default: "none" }} {% if event.note %}{{ event.note }}{% endif %} `
	id := f.start(f.plan(onEvent("cart"), mailWith("Cart", text+"[Return]({{ event.url }})")))
	f.join("ana")
	f.join("bo")

	f.report("ana", "cart", `{"url": "https://example.org/cart"}`)
	f.report("bo", "cart", `{"link": "https://example.org/cart"}`)
	f.pass(0)

	f.wantMail("ana: Cart")
	var reply string
	f.must(f.DB.QueryRow(f.ctx, `SELECT reply FROM deliveries WHERE state = 'failed'`).Scan(&reply))
	if failed := f.counts(id).Steps[f.get(id).Steps[0].ID].Failed; failed != 1 || !strings.Contains(reply, "event.url") {
		t.Errorf("%d failed, with %q", failed, reply)
	}
}

func TestRepeatWaitsForItsDays(t *testing.T) {
	f := newFixture(t)
	plan := f.plan(onEvent("cart"), mail("A"))
	plan.Repeat, plan.RepeatAfterDays = true, 7
	f.start(plan)
	f.join("ana")

	for _, age := range []string{"0", "6 days", "1 day"} {
		f.Exec(`UPDATE automation_runs SET started_at = started_at - $1::text::interval`, age)
		f.report("ana", "cart", "")
		f.pass(0)
	}

	f.wantMail("ana: A A")
}

func TestStartingEnrolsNobodyUnlessTheEditorAsksAndSawTheCount(t *testing.T) {
	f := newFixture(t)
	f.list = f.List("Large", 20_000)
	id := f.start(f.plan(onJoining, mail("A")))
	f.join("ana")
	f.pass(0)
	f.wantMail("ana: A")

	backlog, err := f.get(id).Backlog(f.ctx, f.DB)
	if f.must(err); backlog != 20_000 {
		t.Fatalf("the backlog is %d", backlog)
	}
	_, err = f.editor.Enrol(f.ctx, f.DB, id, 19_999)
	f.wantRefusal(err, "20000")
	for range 2 { // A double click.
		_, err := f.editor.Enrol(f.ctx, f.DB, id, backlog)
		if f.must(err); f.counts(id).Entering != 20_000 {
			t.Errorf("%d are entering, want 20000", f.counts(id).Entering)
		}
	}
	f.importRows(3, false, "later") // The editor has not counted these.
	f.join("bo")
	f.work()

	if inTurn, ahead := f.priorities(); inTurn != 20_000 || ahead != 2 {
		t.Errorf("%d mails wait their turn and %d go ahead, want 20000 and 2", inTurn, ahead)
	}
	if backlog, err = f.get(id).Backlog(f.ctx, f.DB); err != nil || backlog != 3 {
		t.Errorf("the backlog is %d (%v), want the 3 who were imported", backlog, err)
	}
}

func (f *fixture) importRows(count int, enrols bool, prefix string) {
	f.t.Helper()
	action, err := history.BeginAction(f.ctx, f.DB, history.Import, "News", "people.csv", enrols)
	f.must(err)
	var rows []contact.Row
	for n := range count {
		rows = append(rows, contact.Row{Email: f.address(fmt.Sprint(prefix, n)), Profile: contact.Profile{Tags: []string{"vip"}}})
		if len(rows) == contact.BatchSize || n == count-1 {
			_, err := contact.Import(f.ctx, f.DB, f.list, history.Cause{Source: history.ByImport, ActionID: action}, rows)
			f.must(err)
			rows = nil
		}
	}
}

func TestBacklogCountsJustThoseWhomItEnrols(t *testing.T) {
	f := newFixture(t)
	f.join("ana")
	f.leave(f.join("gone"))
	f.Exec(`UPDATE contacts SET suppression = 'blocked' WHERE id = $1`, f.join("blocked"))
	id := f.start(f.plan(onJoining, mail("A")))
	f.leave(f.join("passing"))
	f.join("bo")

	people, err := f.editor.Enrol(f.ctx, f.DB, id, 9)
	f.must(err)
	f.pass(0)

	if f.wantMail("ana: A; bo: A"); people != 1 {
		t.Errorf("%d were counted, want 1", people)
	}
}

func TestEnrolmentDoesNotCarryOverToAnotherTrigger(t *testing.T) {
	f := newFixture(t)
	f.join("ana")
	f.setTags(f.join("bo"), "vip")
	id := f.start(f.plan(onTag("vip"), mail("A")))
	_, err := f.editor.Enrol(f.ctx, f.DB, id, 1)
	f.must(err)

	f.edit(id, func(p *automation.Plan) { p.Trigger = onJoining })
	f.pass(0)

	f.wantMail("")
}

func TestImportStartsNoRunUnlessAsked(t *testing.T) {
	f := newFixture(t)
	f.start(f.plan(onJoining, mail("A")))
	f.start(f.plan(onTag("vip"), mail("B")))
	f.start(f.plan(automation.Trigger{Type: automation.OnSegment, SegmentID: f.segment(tagRule(segment.Is, "vip"))}, mail("C")))

	f.importRows(5000, false, "quiet")
	f.pass(0)
	f.pass(day) // Nor does the next sweep take them for new.
	f.wantMail("")
	f.importRows(1, true, "asked")
	f.pass(0)

	if inTurn, ahead := f.priorities(); len(f.inboxes) != 1 || inTurn != 3 || ahead != 0 {
		t.Errorf("%d people got mail; %d mails waited their turn and %d went ahead", len(f.inboxes), inTurn, ahead)
	}
}

func TestTagStartsARunForSubscribersOnly(t *testing.T) {
	f := newFixture(t)
	had := f.join("had", contact.Profile{Tags: []string{"Élève"}})
	f.start(f.plan(onTag("eleve"), mail("A")))
	ana, gone := f.join("ana"), f.join("gone")
	f.leave(gone)
	late, err := contact.Create(f.ctx, f.DB, f.address("late"), contact.Profile{}, nil, byStaff)
	f.must(err)

	for _, id := range []int64{had, ana, gone, late.ID} {
		f.setTags(id, "Élève", "other")
	}
	f.pass(0)
	f.wantMail("ana: A")
	f.join("late")
	f.pass(0)

	f.wantMail("ana: A; late: A")
}

func keepProfile(*contact.Profile) {}

func TestOneBatchStartsForEachPersonJustTheirOwnRuns(t *testing.T) {
	f := newFixture(t)
	f.start(f.plan(onTag("tea"), mail("Tea")))
	f.start(f.plan(onTag("coffee"), mail("Coffee")))
	f.join("old")
	f.join("idle")
	news, other := []int64{f.list}, []int64{f.List("Other", 0)}

	_, err := contact.UpsertAll(f.ctx, f.DB, byStaff, []contact.Upsert{
		{Email: f.address("old"), Change: keepProfile, AddTags: []string{"cake", "Tea"}},
		{Email: f.address("new"), Change: keepProfile, AddTags: []string{"coffee"}, ListIDs: news},
		{Email: f.address("plain"), Change: keepProfile, AddTags: []string{"cake"}, ListIDs: news},
		{Email: f.address("away"), Change: keepProfile, AddTags: []string{"tea"}, ListIDs: other},
	})
	f.must(err)
	f.pass(0)

	f.wantMail("new: Coffee; old: Tea")
}

func TestWhoeverLeavesTheListLeavesItsSegment(t *testing.T) {
	f := newFixture(t)
	plan := f.plan(automation.Trigger{Type: automation.OnSegment, SegmentID: f.segment(tagRule(segment.Is, "vip"))}, mail("A"))
	plan.Repeat = true
	f.start(plan)
	ana := f.join("ana", contact.Profile{Tags: []string{"vip"}})
	f.pass(0)

	f.leave(ana)
	f.pass(0)
	_, err := contact.UpsertAll(f.ctx, f.DB, byStaff, []contact.Upsert{{Email: f.address("ana"), Change: keepProfile, ListIDs: []int64{f.list}, Resubscribe: true}})
	f.must(err)
	f.pass(0)

	f.wantMail("ana: A A")
}

func TestSegmentStartsARunForThoseWhoEnterIt(t *testing.T) {
	f := newFixture(t)
	f.join("inside", contact.Profile{Tags: []string{"vip"}})
	f.join("gold", contact.Profile{Tags: []string{"gold"}})
	ana, segmentID := f.join("ana"), f.segment(tagRule(segment.Is, "vip"))
	plan := f.plan(automation.Trigger{Type: automation.OnSegment, SegmentID: segmentID}, mail("A"))
	plan.Repeat = true
	f.start(plan)

	for _, tags := range [][]string{{"vip"}, {"vip", "more"}, nil, {"vip"}} {
		f.setTags(ana, tags...)
		f.pass(0)
	}
	f.wantMail("ana: A A")
	_, err := segment.Update(f.ctx, f.DB, segmentID, "Gold", tagRule(segment.Is, "gold"))
	f.must(err)
	f.pass(0)
	f.pass(day)
	f.wantMail("ana: A A")
	f.setTags(ana, "gold")
	f.pass(0)

	f.wantMail("ana: A A A")
}

func TestTimeAloneTakesSomeoneIntoASegment(t *testing.T) {
	f := newFixture(t)
	f.join("ana")
	old := segment.Rule{Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnAdded, Operator: segment.NotWithin, Value: "30"}}}
	f.start(f.plan(automation.Trigger{Type: automation.OnSegment, SegmentID: f.segment(old)}, mail("A")))

	f.Exec(`UPDATE contacts SET created_at = now() - interval '31 days'`)
	f.pass(time.Hour)

	f.wantMail("ana: A")
}

func TestClickStartsARun(t *testing.T) {
	f := newFixture(t)
	step := f.get(f.start(f.plan(onEvent("never"), mail("Other")))).Steps[0].ID
	f.start(f.plan(automation.Trigger{Type: automation.OnClicked, URL: "https://example.org/tea/"}, mail("A")))

	for name, url := range map[string]string{
		"ana": "https://example.org/tea", "bo": "https://example.org/tea/?size=2#top", "near": "https://example.org/teapot", "opener": "",
	} {
		f.visit(step, f.join(name), url)
	}
	f.pass(0)

	f.wantMail("ana: A; bo: A")
}

func (f *fixture) born(name, date string) {
	f.t.Helper()
	f.must(contact.AddFields(f.ctx, f.DB, contact.Field{Name: "birthday", Format: field.Format{Type: field.Date}}))
	f.join(name, contact.Profile{Fields: map[string]string{"birthday": date}})
}

func (f *fixture) inParis(year int, month time.Month, day, hour int) time.Time {
	f.t.Helper()
	f.must(contact.SetTimeZone(f.ctx, f.DB, "Europe/Paris"))
	zone, err := time.LoadLocation("Europe/Paris")
	f.must(err)
	return time.Date(year, month, day, hour, 0, 0, 0, zone)
}

func TestBirthdayBringsOneMailAYear(t *testing.T) {
	f := newFixture(t)
	f.born("leap", "1996-02-29")
	f.born("summer", "1990-03-28") // In 2027 the clocks skip from 02:00 to 03:00 that night.
	f.now = f.inParis(2027, time.February, 1, 12)
	f.start(f.plan(automation.Trigger{Type: automation.OnDate, Field: "birthday", Yearly: true, Hour: 2}, mail("Wishes")))

	var got []string
	for _, around := range []time.Time{f.inParis(2027, 2, 28, 0), f.inParis(2027, 3, 28, 0), f.inParis(2028, 2, 29, 0), f.inParis(2028, 3, 28, 0)} {
		for _, hours := range []int{-20, 0, 1, 2, 3, 27, 51} {
			f.now = around.Add(time.Duration(hours) * time.Hour)
			var processes sync.WaitGroup
			for range 2 {
				processes.Go(f.work)
			}
			processes.Wait()
			f.pass(0)
			for name, mails := range f.inboxes {
				got = append(got, fmt.Sprint(name, " ", len(mails), f.now.Format(" 2006-01-02 15h")))
			}
			clear(f.inboxes)
		}
	}

	want := "leap 1 2027-02-28 02h, summer 1 2027-03-28 03h, leap 1 2028-02-29 02h, summer 1 2028-03-28 02h"
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDateCountsDaysAndMakesUpForOneOnly(t *testing.T) {
	f := newFixture(t)
	for name, date := range map[string]string{"before": "2027-06-04", "ana": "2027-06-05", "missed": "2027-06-06", "late": "2027-06-08", "other": "2026-06-05"} {
		f.born(name, date)
	}
	f.now = f.inParis(2027, time.June, 1, 15)
	f.start(f.plan(automation.Trigger{Type: automation.OnDate, Field: "birthday", Days: -3, Hour: 9}, mail("Soon")))

	f.pass(17 * time.Hour)
	f.wantMail("")
	f.pass(time.Hour)
	f.wantMail("ana: Soon")
	f.pass(4 * day)

	f.wantMail("ana: Soon; late: Soon")
}

func TestEventReadsOnlyItsOwnRunThoughItsPlanWasMadeForAnEmptyTable(t *testing.T) {
	f := newFixture(t)
	f.list = f.List("Large", 2000)
	plan := f.plan(onEvent("cart"), wait(day))
	plan.StopOnEvent = "order"
	id, ana := f.start(plan), f.address("ana")
	f.join("ana")
	_, err := f.DB.Exec(f.ctx, `VACUUM ANALYZE automation_runs`)
	f.must(err)

	var before, after int64
	f.must(pgx.BeginFunc(f.ctx, f.DB, func(tx pgx.Tx) error {
		reportAndCount := func(name string, read *int64) {
			_, err := history.RecordAppEvents(f.ctx, tx, []history.AppEvent{{Address: ana, Name: name}})
			f.must(err)
			f.must(tx.QueryRow(f.ctx, `
				SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE 'automation_runs%'`).Scan(read))
		}
		reportAndCount("order", &before)
		_, err := tx.Exec(f.ctx, `SELECT enrol($1, ARRAY(SELECT id FROM contacts), true, NULL, NULL, now())`, id)
		reportAndCount("look", &before)
		reportAndCount("order", &after)
		return err
	}))

	f.wantEnded(id, map[automation.State]int64{automation.Stopped: 1})
	if after-before > 10 {
		t.Errorf("one event read %d runs", after-before)
	}
}
