package automation_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
)

// threeStages starts a series of A, B and C, a day apart. Then "done" has had
// all, "second" A and B, and "first" only A.
func threeStages(t *testing.T) (*fixture, int64) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A"), wait(day), mail("B"), wait(day), mail("C")))
	for _, name := range []string{"done", "second", "first"} {
		f.now = f.now.Add(day)
		f.join(name)
		f.pass(0)
	}
	f.wantMail("done: A B C; first: A; second: A B")
	return f, id
}

func (f *fixture) finish() {
	f.t.Helper()
	f.join("new")
	for range 6 {
		f.pass(day)
	}
}

func TestReplacingAStepAndAddingOneBeforeIt(t *testing.T) {
	f, id := threeStages(t)

	f.edit(id, func(p *automation.Plan) {
		replacement := mail("B2")
		replacement.Key = "b2"
		p.Steps = slices.Replace(p.Steps, 2, 3, mail("N"), replacement)
		p.Steps = append(p.Steps, mail("Last"))
	})
	f.finish()

	f.wantMail("done: A B C; first: A N B2 C Last; new: A N B2 C Last; second: A B C Last")
}

func TestStepsWithoutKeysAreKnownAgain(t *testing.T) {
	for name, c := range map[string]struct {
		steps automation.Steps
		want  string
	}{
		"the same file": {automation.Steps{mail("A"), wait(day), mail("B"), wait(day), mail("C")}, "first: A B C; new: A B C; second: A B C"},
		"one more at the top": {
			automation.Steps{mail("N"), wait(day), mail("A"), wait(day), mail("B"), wait(day), mail("C")}, "first: A B C; new: N A B C; second: A B C",
		},
		"all rewritten": {automation.Steps{mail("X"), wait(2 * day), mail("Y"), wait(2 * day), mail("Z")}, "first: A Y Z; new: X Y Z; second: A B Z"},
		"one fewer":     {automation.Steps{mail("A"), wait(day), mail("C")}, "first: A C; new: A C; second: A B C"},
	} {
		t.Run(name, func(t *testing.T) {
			f, id := threeStages(t)

			f.edit(id, func(p *automation.Plan) { p.Steps = c.steps })
			f.finish()

			f.wantMail("done: A B C; " + c.want)
		})
	}
}

func TestMovedStepIsNotRepeated(t *testing.T) {
	f, id := threeStages(t)

	f.edit(id, func(p *automation.Plan) { p.Steps = append(p.Steps[1:], p.Steps[0]) })
	f.finish()

	f.wantMail("done: A B C; first: A B C; new: B C A; second: A B C")
}

func TestDeletedStepsStrandNobodyAndTheirQueuedMailStays(t *testing.T) {
	f, id := threeStages(t)
	f.join("queued")
	f.work()

	f.edit(id, func(p *automation.Plan) { p.Steps = p.Steps[2:] })
	f.finish()

	f.wantMail("done: A B C; first: A B C; new: B C; queued: B C; second: A B C")
	f.wantEnded(id, map[automation.State]int64{automation.Finished: 5})
}

func TestEditedWaitHoldsForThoseInIt(t *testing.T) {
	f, id := threeStages(t)

	f.edit(id, func(p *automation.Plan) { p.Steps[1].Seconds, p.Steps[3].Seconds = 3600, 3*24*3600 })
	f.pass(day)

	f.wantMail("done: A B C; first: A B; second: A B")
}

func TestDeletingCancelsItsWaitingMail(t *testing.T) {
	f, id := threeStages(t)
	f.now = f.now.Add(day)
	f.work()

	f.must(f.editor.Delete(f.ctx, f.DB, id))
	f.finish()

	f.wantMail("done: A B C; first: A; second: A B")
	var left int
	f.must(f.DB.QueryRow(f.ctx, `
		SELECT (SELECT count(*) FROM automation_runs) + (SELECT count(*) FROM automation_mailed) + (SELECT count(*) FROM deliveries WHERE finished_at IS NULL)`).Scan(&left))
	if left != 0 {
		t.Errorf("%d runs, notes or open mails are left", left)
	}
}

func TestAutomationThatCannotWorkDoesNotStartAndSaysWhichStep(t *testing.T) {
	f := newFixture(t)
	f.must(contact.AddFields(f.ctx, f.DB, contact.Field{Name: "score", Format: field.Format{Type: field.Number}}))
	back := f.plan(onTag("pong"), addTag("ping"))
	back.Name, back.Repeat = "Back", true
	f.start(back)
	opened := automation.Step{Type: automation.Branch, If: automation.Opened}
	with := func(plan automation.Plan, change func(*automation.Plan)) automation.Plan { change(&plan); return plan }
	repeating := func(p *automation.Plan) { p.Repeat = true }

	for want, plan := range map[string]automation.Plan{
		"at least one step":                   f.plan(onJoining),
		"Step 2: ":                            f.plan(onJoining, mail("A"), mailWith("B", " ")),
		"Step 3: ":                            f.plan(onJoining, mail("A"), wait(day), mailWith("B", "{{ frist_name }}")),
		"event":                               f.plan(onJoining, mailWith("A", "{{ event.item }}")),
		"Step 1: No contact has a field":      f.plan(onJoining, automation.Step{Type: automation.ClearField, Field: "shoe"}),
		"Step 1: Give a value that suits":     f.plan(onJoining, automation.Step{Type: automation.SetField, Field: "score", Value: "many"}),
		"Step 1: Choose a list":               f.plan(onJoining, automation.Step{Type: automation.AddToList, ListID: 99}),
		"Step 1: Choose a segment":            f.plan(onJoining, automation.Step{Type: automation.Branch, If: automation.InSegment, SegmentID: 99}),
		"Step 1: This branch asks about":      f.plan(onJoining, opened, mail("A")),
		"Step 2: Put a wait":                  f.plan(onJoining, mail("A"), opened),
		"Step 3: This branch needs opens":     with(f.plan(onJoining, mail("A"), wait(day), opened), func(p *automation.Plan) { p.Track = false }),
		"Step 2: This step makes a loop":      with(f.plan(onTag("x"), removeTag("x"), addTag("X")), repeating),
		"it starts Back → Series again":       with(f.plan(onTag("ping"), addTag("pong")), repeating),
		"is not a date":                       f.plan(automation.Trigger{Type: automation.OnDate, Field: "score"}, mail("A")),
		"Name the event":                      f.plan(onEvent(""), mail("A")),
		"What starts a run cannot also end":   with(f.plan(onEvent("cart"), mail("A")), func(p *automation.Plan) { p.StopOnEvent = "cart" }),
		"Give the link’s whole address, from": f.plan(automation.Trigger{Type: automation.OnClicked, URL: "example.org"}, mail("A")),
	} {
		id := f.create(plan)
		_, err := f.editor.Start(f.ctx, f.DB, id, f.now)
		f.wantRefusal(err, want)
		if status := f.get(id).Status; status != automation.Draft {
			t.Errorf("%s: it is %s", want, status)
		}
	}
}

func TestLiveAutomationRefusesAFaultAndAnotherList(t *testing.T) {
	f := newFixture(t)
	id := f.start(f.plan(onJoining, mail("A")))

	for want, change := range map[string]func(*automation.Plan){
		"Step 2: ":               func(p *automation.Plan) { p.Steps = append(p.Steps, mailWith("B", "")) },
		"The list cannot change": func(p *automation.Plan) { p.ListID = f.List("Other", 0) },
		"at most 100 steps":      func(p *automation.Plan) { p.Steps = slices.Repeat(automation.Steps{wait(day)}, 101) },
		"Step 1: A wait lasts":   func(p *automation.Plan) { p.Steps = automation.Steps{wait(0)} },
		"Two steps have the key": func(p *automation.Plan) { p.Steps = append(p.Steps, p.Steps[0]) },
	} {
		_, err := f.editor.Edit(f.ctx, f.DB, id, func(p *automation.Plan) error { change(p); return nil })
		f.wantRefusal(err, want)
	}

	f.finish()
	f.wantMail("new: A")
}

func TestStepsMailIsNoCampaignToListSendOrEdit(t *testing.T) {
	f := newFixture(t)
	draft := f.get(f.create(f.plan(onJoining, mail("A")))).Steps[0].ID
	live := f.get(f.start(f.plan(onJoining, mail("B")))).Steps[0].ID
	by := staff.Operator()

	_, sending := f.Launcher.Send(f.ctx, f.DB, by, draft, campaign.AnyRevision, time.Now())
	_, editing := campaign.Update(f.ctx, f.DB, draft, 1, f.Get(draft).Draft)
	_, cancelling := campaign.Cancel(f.ctx, f.DB, by, live)
	_, archiving := campaign.SetInArchive(f.ctx, f.DB, by, live, true)
	for _, err := range []error{sending, editing, cancelling, archiving, campaign.Delete(f.ctx, f.DB, by, draft)} {
		f.wantRefusal(err, "step of an automation")
	}

	listed, err := campaign.List(f.ctx, f.DB, campaign.Filter{})
	if f.must(err); len(listed) != 0 {
		t.Errorf("the campaigns are %+v", listed)
	}
}

func TestEveryRecipeCanStartAsItIs(t *testing.T) {
	f := newFixture(t)
	f.born("old", "1990-01-01")
	for _, lang := range []locale.Lang{locale.French, locale.English} {
		for _, recipe := range automation.Recipes(lang) {
			if recipe.Plan.ListID = f.list; recipe.Segment != nil {
				recipe.Plan.Trigger.SegmentID = f.segment(recipe.Segment.Rule)
			}
			f.start(recipe.Plan)
		}
	}

	f.join("new")
	f.report("new", "cart", `{"url": "https://shop.example.org/c/2"}`)
	f.report("old", "cart", `{"url": "https://shop.example.org/c/1", "items": [{"name": "Tea"}, {"name": "Jam"}]}`)
	f.pass(0)
	f.pass(time.Hour)

	i := slices.Index(f.subjects("old"), "You left something in your cart")
	if i < 0 || !strings.Contains(f.inboxes["old"][i].Text, "Hello,") || strings.Count(f.inboxes["old"][i].HTML, "<li") != 2 {
		t.Errorf("the reminders are %+v", f.inboxes["old"])
	}
	if !slices.Contains(f.subjects("new"), "You left something in your cart") {
		t.Errorf("an event without items brought %q", f.subjects("new"))
	}
}
