package automation_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/privacy"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/link"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
)

func recipient(stepID, contactID int64) link.Recipient {
	return link.Recipient{CampaignID: stepID, ContactID: contactID}
}

func TestLeavingAndComingBack(t *testing.T) {
	for name, c := range map[string]struct {
		repeat bool
		want   string
	}{"once": {false, "ana: A"}, "each time": {true, "ana: A A B"}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			plan := f.plan(onJoining, mail("A"), wait(day), mail("B"))
			plan.Repeat = c.repeat
			f.start(plan)
			ana := f.join("ana")
			f.pass(0)
			f.now = f.now.Add(day)
			f.work() // B is now waiting for the mailer.

			f.leave(ana)
			f.join("ana")
			f.pass(0)
			f.pass(day)
			f.pass(day)

			f.wantMail(c.want)
		})
	}
}

func TestUnsubscribeLinkOfAStepLeavesItsListAndEndsTheRun(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A"), wait(day), mail("B")))
	ana, step := f.join("ana"), f.get(id).Steps[0].ID
	f.pass(0)
	if f.inboxes["ana"][0].Header.Get("List-Unsubscribe-Post") == "" {
		t.Error("the mail has no one-click header")
	}

	departure, err := privacy.PlanUnsubscription(f.ctx, f.DB, recipient(step, ana))
	f.must(err)
	f.must(departure.Leave(f.ctx, f.DB, history.ByOneClick, ""))
	f.pass(day)

	f.wantMail("ana: A")
	f.wantEnded(id, map[automation.State]int64{automation.Left: 1})
}

func TestPauseOrOutageCausesNoBurst(t *testing.T) {
	for name, stop := range map[string]func(f *fixture, id int64){
		"a pause": func(f *fixture, id int64) {
			f.do(f.editor.Pause(f.ctx, f.DB, id))
			for range 5 {
				f.pass(day)
			}
			f.wantMail("ana: A")
			f.do(f.editor.Resume(f.ctx, f.DB, id))
		},
		"web is down": func(f *fixture, _ int64) { f.now = f.now.Add(5 * day) },
		"the mailer is down": func(f *fixture, _ int64) {
			for range 5 {
				f.now = f.now.Add(day)
				f.work()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			id := f.start(f.plan(onJoining, mail("A"), wait(day), mail("B"), wait(day), mail("C"), wait(day), mail("D")))
			f.join("ana")
			f.pass(0)

			stop(f, id)

			f.pass(0)
			f.pass(day - time.Second)
			f.wantMail("ana: A B")
			f.pass(time.Second)
			f.wantMail("ana: A B C")
		})
	}
}

func TestPauseHoldsQueuedMailAndKeepsNewcomers(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A")))
	f.join("ana")
	f.work()

	f.do(f.editor.Pause(f.ctx, f.DB, id))
	f.join("bo")
	f.pass(day)
	f.wantMail("")
	f.do(f.editor.Resume(f.ctx, f.DB, id))
	f.pass(0)

	f.wantMail("ana: A; bo: A")
}

func TestExitRulesHoldDuringTheWaitAndAfterTheMailIsQueued(t *testing.T) {
	for want, exit := range map[automation.State]func(f *fixture, id, contactID int64, name string){
		automation.Stopped: func(f *fixture, _, _ int64, name string) { f.report(name, "checkout", "") },
		automation.Exited:  func(f *fixture, _, contactID int64, _ string) { f.setTags(contactID, "bought") },
		automation.Left:    func(f *fixture, _, contactID int64, _ string) { f.leave(contactID) },
		automation.Removed: func(f *fixture, id, contactID int64, _ string) { f.do(f.editor.TakeOut(f.ctx, f.DB, id, contactID)) },
	} {
		t.Run(string(want), func(t *testing.T) {
			f := newFixture(t)
			plan := f.plan(onJoining, wait(time.Hour), mail("Reminder"), addTag("reminded"))
			plan.StopOnEvent, plan.ExitSegmentID = "checkout", f.segment(tagRule(segment.Is, "bought"))
			id := f.start(plan)
			early, late := f.join("early"), f.join("late")
			f.join("stays")
			f.pass(0)

			exit(f, id, early, "early")
			f.now = f.now.Add(time.Hour)
			f.work()
			exit(f, id, late, "late")
			f.pass(0)

			f.wantMail("stays: Reminder")
			f.wantEnded(id, map[automation.State]int64{want: 2, automation.Finished: 1})
			if tags := f.contact(late).Tags; slices.Contains(tags, "reminded") {
				t.Errorf("a step after the exit was done: %v", tags)
			}
		})
	}
}

func TestWaitUntilKeepsToItsDayAndHour(t *testing.T) {
	f := newFixture(t)
	f.now = f.inParis(2027, time.March, 22, 10) // A Monday, before summer time starts.
	f.start(f.plan(onJoining, automation.Step{Type: automation.WaitUntil, Weekdays: []time.Weekday{time.Monday}, Hour: 9}, mail("A")))
	f.join("ana")
	at := func(month time.Month, day, hour int, want string) {
		t.Helper()
		f.now = f.inParis(2027, month, day, hour)
		f.pass(0)
		f.wantMail(want)
	}

	at(time.March, 22, 10, "")
	at(time.March, 29, 8, "")
	at(time.March, 29, 9, "ana: A")
	f.join("bo")
	at(time.March, 30, 9, "ana: A")
	at(time.April, 6, 9, "ana: A") // Monday passed in an outage.
	at(time.April, 12, 9, "ana: A; bo: A")
}

func TestBranchesAskAboutOpensClicksAndSegmentsAndMeetAgain(t *testing.T) {
	f := newFixture(t)
	branch := func(question automation.Question, yes, no automation.Step) automation.Step {
		return automation.Step{Type: automation.Branch, If: question, Yes: automation.Steps{yes}, No: automation.Steps{no}}
	}
	bySegment := branch(automation.InSegment, mail("Vip"), mail("Silent"))
	bySegment.SegmentID = f.segment(tagRule(segment.Is, "vip"))
	id := f.start(f.plan(onJoining, mail("A"), wait(day), branch(automation.Opened, branch(automation.Clicked, mail("Clicked"), mail("Opened")), bySegment), mail("Z")))
	first, ana, bo := f.get(id).Steps[0].ID, f.join("ana"), f.join("bo")
	f.join("cy", contact.Profile{Tags: []string{"vip"}})
	f.join("di")
	f.pass(0)

	f.visit(first, ana, "https://example.org/a")
	f.visit(first, bo, "")
	if got, want := f.counts(id).Steps[first], (automation.StepCounts{Sent: 4, Opened: 2, Clicked: 1}); got != want {
		t.Errorf("the first step counts %+v, want %+v", got, want)
	}
	f.pass(day)

	f.wantMail("ana: A Clicked Z; bo: A Opened Z; cy: A Vip Z; di: A Silent Z")
}

func TestStepsChangeTagsListsAndFieldsButUndoNoOptOut(t *testing.T) {
	f := newFixture(t)
	offers, trial := f.List("Offers", 0), f.List("Trial", 0)
	f.must(contact.AddFields(f.ctx, f.DB, contact.Field{Name: "score", Format: field.Format{Type: field.Number}}))
	ana := f.join("ana", contact.Profile{Tags: []string{"lead"}, Fields: map[string]string{"coupon": "X1"}})
	bo := f.join("bo")
	for _, id := range []int64{ana, bo} {
		_, err := contact.Subscribe(f.ctx, f.DB, id, []int64{map[int64]int64{ana: trial, bo: offers}[id]}, byStaff)
		f.must(err)
	}
	_, err := contact.Unsubscribe(f.ctx, f.DB, bo, []int64{offers}, byStaff)
	f.must(err)
	f.start(f.plan(onEvent("paid"), addTag("customer"), removeTag("lead"),
		automation.Step{Type: automation.AddToList, ListID: offers}, automation.Step{Type: automation.RemoveFromList, ListID: trial},
		automation.Step{Type: automation.SetField, Field: "score", Value: "12"}, automation.Step{Type: automation.ClearField, Field: "coupon"},
		mail("{{ score | plus: 1 }}")))

	f.report("ana", "paid", "")
	f.report("bo", "paid", "")
	f.pass(0)

	f.wantMail("ana: 13; bo: 13")
	c := f.contact(ana)
	if !slices.Equal(c.Tags, []string{"customer"}) || !slices.Equal(c.ListIDs(), []int64{f.list, offers}) || c.Fields["coupon"] != "" {
		t.Errorf("ana is now %+v", c)
	}
	if status := f.contact(bo).StatusOn(offers); status != contact.Unsubscribed {
		t.Errorf("bo is %s on the list that he had left", status)
	}
	events, err := history.Of(f.ctx, f.DB, ana, history.Filter{Limit: 1})
	if f.must(err); events[0].Source != history.ByAutomation || events[0].Detail != "Series" {
		t.Errorf("the history gives the cause as %+v", events[0].Cause)
	}
}

func TestLoopStopsByItselfAndSaysSo(t *testing.T) {
	f := newFixture(t)
	adds := f.plan(automation.Trigger{Type: automation.OnSegment, SegmentID: f.segment(tagRule(segment.IsNot, "seen"))}, mail("A"), addTag("seen"))
	removes := f.plan(onTag("seen"), mail("B"), removeTag("seen"))
	adds.Repeat, removes.Repeat = true, true
	id := f.start(adds)
	f.start(removes)

	f.join("ana")
	f.pass(0)
	f.pass(day)

	f.wantMail("ana: A B")
	f.wantEnded(id, map[automation.State]int64{automation.Looped: 1})
}

func TestChainThatAnEventStartsEachTimeIsNoLoop(t *testing.T) {
	f := newFixture(t)
	adds, removes := f.plan(onEvent("order"), addTag("ordered")), f.plan(onTag("ordered"), mail("Thanks"), removeTag("ordered"))
	adds.Repeat, removes.Repeat = true, true
	f.start(adds)
	f.start(removes)
	f.join("ana")

	for range 3 {
		f.report("ana", "order", "")
		f.pass(0)
	}

	f.wantMail("ana: Thanks Thanks Thanks")
}

func TestWhatAnAutomationUsesCannotBeDeleted(t *testing.T) {
	f := newFixture(t)
	f.join("ana", contact.Profile{Tags: []string{"Élève"}, Fields: map[string]string{"coupon": "X1"}})
	offers, plan := f.List("Offers", 0), f.plan(onTag("eleve"), mail("{{ coupon }}"))
	plan.ExitSegmentID = f.segment(tagRule(segment.Is, "bought"))
	plan.Steps = append(plan.Steps, automation.Step{Type: automation.AddToList, ListID: offers})
	f.start(plan)
	f.pass(0)

	for _, thing := range []usage.Thing{
		{Kind: usage.List, ID: f.list}, {Kind: usage.List, ID: offers}, {Kind: usage.Segment, ID: plan.ExitSegmentID},
		{Kind: usage.Field, Name: "coupon"}, {Kind: usage.Tag, Name: "Élève"},
	} {
		users, err := usage.Users(f.ctx, f.DB, thing)
		if f.must(err); len(users) != 1 || users[0].Kind != usage.Automation {
			t.Errorf("%+v is used by %+v", thing, users)
		}
	}
}

func TestFailedMailHoldsNobodyUpAndCanBeRetried(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A"), wait(day), mail("B")))
	f.join("ana")
	f.work()
	f.Record(f.Claim(f.get(id).Steps[0].ID, 1), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused, Reply: "550 No"})
	f.pass(0)

	_, err := campaign.RetryFailed(f.ctx, f.DB, staff.Operator(), delivery.Selection{})
	f.must(err)
	f.pass(0)
	f.wantMail("ana: A")
	f.pass(day)

	f.wantMail("ana: A B")
}

func TestMailThatPausesItselfPausesItsAutomation(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A"), mail("B")))
	f.join("ana")
	f.work()

	f.must(campaign.PauseItself(f.ctx, f.DB, f.get(id).Steps[0].ID, campaign.RelayRefused, "554 Spam"))
	f.pass(0)

	if a := f.get(id); a.Status != automation.Paused || a.Pause.Detail != "554 Spam" {
		t.Errorf("the automation is %s, for %+v", a.Status, a.Pause)
	}
	f.do(f.editor.Resume(f.ctx, f.DB, id))
	f.pass(0)
	f.wantMail("ana: A B")
}

func TestLongDowntimePausesWithOneNoticeAndSendingGivesNone(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A"), mail("B")))
	f.join("ana")
	f.pass(0)

	f.must(automation.PauseAll(f.ctx, f.DB))

	for _, want := range []bool{true, false} {
		c, found, err := campaign.TakeNotice(f.ctx, f.DB)
		if f.must(err); found != want || found && c.Pause.Reason != automation.Downtime {
			t.Errorf("a notice is due: %t, for %+v", found, c.Pause)
		}
	}
	if a := f.get(id); a.Status != automation.Paused {
		t.Errorf("the automation is %s", a.Status)
	}
}

func TestRunsAndEventsAreInTheDownloadAndThenErased(t *testing.T) {
	f := newFixture(t)
	f.start(f.plan(onEvent("cart"), mail("A")))
	f.start(f.plan(automation.Trigger{Type: automation.OnSegment, SegmentID: f.segment(tagRule(segment.IsNot, "x"))}, wait(day)))
	ana := f.join("ana")
	f.report("ana", "cart", `{"item": "walking stick"}`)
	f.work()

	var download bytes.Buffer
	f.must(privacy.Export(f.ctx, f.DB, staff.Operator(), ana, &download))
	f.must(privacy.Erase(f.ctx, f.DB, staff.Operator(), ana))
	f.pass(day)

	if text := download.String(); strings.Count(text, "walking stick") != 2 || strings.Count(text, `"automation": "Series"`) != 2 {
		t.Errorf("the download lacks the event or a run:\n%s", text)
	}
	var left int
	f.must(f.DB.QueryRow(f.ctx, `
		SELECT count(*) FROM (SELECT contact_id FROM automation_runs UNION ALL SELECT contact_id FROM automation_members UNION ALL
			SELECT contact_id FROM automation_mailed UNION ALL SELECT contact_id FROM automation_rechecks UNION ALL SELECT contact_id FROM contact_events) rows`).Scan(&left))
	if f.wantMail(""); left != 0 {
		t.Errorf("%d rows are left", left)
	}
}

func TestRetentionSparesTheDataOfRunsUnderWay(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onEvent("cart"), wait(day), mail("{{ event.item }}")))
	ana, bo := f.join("ana"), f.join("bo")
	f.report("ana", "cart", `{"item": "tea"}`)
	f.report("bo", "cart", `{"item": "jam"}`)
	f.do(f.editor.TakeOut(f.ctx, f.DB, id, bo))
	f.pass(0)

	_, err := automation.Prune(f.ctx, f.DB, f.now.Add(time.Hour))
	f.must(err)
	f.pass(day)

	f.wantMail("ana: tea")
	runs, err := automation.RunsOf(f.ctx, f.DB, bo)
	f.must(err)
	events, err := history.Of(f.ctx, f.DB, ana, history.Filter{})
	if f.must(err); runs[0].Data != nil || len(events) != 1 {
		t.Errorf("the ended run keeps %s, and the history has %+v", runs[0].Data, events)
	}
}

func TestMailHasTheBrandOfItsList(t *testing.T) {
	f := newFixture(t)
	tea := brandtest.Tea(t, f.DB)
	list, err := contact.CreateList(f.ctx, f.DB, contact.ListSettings{Name: "Tea news", BrandID: tea.ID})
	f.must(err)
	f.start(f.plan(onJoining, mail("First brand")))
	id := f.create(f.plan(onJoining, mailWith("Welcome to {{ brand_name }}", `[Shop](https://example.org/shop "button")`)))
	f.list = list.ID
	f.edit(id, func(p *automation.Plan) { p.ListID = list.ID }) // A draft can move to another brand.
	f.do(f.editor.Start(f.ctx, f.DB, id, f.now))

	f.join("ana")
	f.pass(0)
	brandtest.Change(t, f.DB, tea.ID, func(b *content.Brand) { b.Address = "2 Pot Place" })
	f.join("bo")
	f.pass(0)

	f.wantMail("ana: Welcome to Tea Club; bo: Welcome to Tea Club")
	for name, address := range map[string]string{"ana": "1 Leaf Lane", "bo": "2 Pot Place"} {
		got := f.inboxes[name][0]
		whole := strings.Join([]string{got.Header.Get("From"), got.Header.Get("Reply-To"), got.Header.Get("List-Unsubscribe"), got.HTML}, "\n")
		for _, want := range []string{"hello@tea.example.org", "desk@tea.example.org", "#0f766e", address} {
			if !strings.Contains(whole, want) {
				t.Errorf("%s's mail lacks %q:\n%s", name, want, whole)
			}
		}
	}
}
