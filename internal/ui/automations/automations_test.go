package automations_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/importer"
	"postlane/internal/automation"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/audience"
	"postlane/internal/ui/automations"
	"postlane/internal/ui/campaigns"
	"postlane/internal/ui/imports"
	"postlane/internal/writing/content"
)

const flow = "/admin/automations/1"

// fixture has the list 1 of three subscribers, and an automation made from a recipe.
type fixture struct {
	*site.Site
	campaigntest.Fixture
	t      *testing.T
	editor *site.Client
}

func newFixture(t *testing.T, recipe string, settings ...string) fixture {
	t.Parallel()
	s := site.New(t)
	newsletters, library := newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer()), content.NewLibrary(s.Links)
	automations.Mount(s.Admin, s.DB, s.Config, newsletters, library)
	campaigns.Mount(s.Admin, s.DB, s.Config, newsletters, library)
	audience.Mount(s.Admin, s.DB)
	imports.Mount(s.Admin, s.DB)
	f := fixture{s, campaigntest.New(t, s.DB, s.Config), t, s.As(staff.Editor)}
	f.List("News", 3)
	f.editor.Post("/admin/automations/new", append(settings, "recipe", recipe, "name", "Series", "list_id", "1", "trigger.type", "subscribed", "track", "on")...).Want(http.StatusOK)
	return f
}

func (f fixture) automation() automation.Automation {
	a, err := automation.Get(f.t.Context(), f.Site.DB, 1)
	testenv.Must(f.t, err)
	return a
}

func (f fixture) wantSteps(want string) {
	f.t.Helper()
	var got []string
	steps := f.automation().Steps
	for _, n := range steps.Nodes() {
		got = append(got, string(n.Type))
	}
	if strings.Join(got, " ") != want {
		f.t.Fatalf("the steps are %v, want %s", got, want)
	}
}

func (f fixture) wantUnderWay(want int64) {
	f.t.Helper()
	counts, err := f.automation().Counts(f.t.Context(), f.Site.DB)
	if testenv.Must(f.t, err); counts.UnderWay != want {
		f.t.Fatalf("%d people are under way, want %d", counts.UnderWay, want)
	}
}

func TestFormsSentTwiceOrFromAStaleTab(t *testing.T) {
	f := newFixture(t, "welcome")
	steps := f.automation().Steps
	first, pause := steps[0].Key, steps[1].Key
	mail := []string{"type", "mail", "below", first, "format", "markdown", "subject", "More", "body", "Text"}

	for range 2 {
		f.editor.Post(flow+"/steps/tagging", "type", "add_tag", "tag", "new").Want(http.StatusOK)
		f.editor.Post(flow+"/steps/"+pause+"/move", "past", steps[2].Key).Want(http.StatusOK)
	}
	f.editor.Post(flow+"/mails/more", mail...).Want(http.StatusOK, "More")
	f.editor.Post(flow+"/mails/more", mail...).Want(http.StatusConflict)
	f.wantSteps("add_tag mail mail mail wait")
	for range 2 {
		f.editor.Post(flow + "/steps/" + first + "/delete").Want(http.StatusOK)
	}

	f.editor.Post(flow+"/mails/"+first, "revision", "1", "subject", "Late", "body", "Typed for an hour").Want(http.StatusNotFound, "Typed for an hour", "has been deleted")
	f.editor.Post(flow+"/settings", "shown", "stale", "name", "Mine", "list_id", "1", "trigger.type", "subscribed").Want(http.StatusConflict, "Mine")
	f.wantSteps("add_tag mail mail wait")
}

func TestOnlyAChangeOfTheMailItselfConflictsWithAnOpenEditor(t *testing.T) {
	f := newFixture(t, "welcome")
	first := f.automation().Steps[0]
	save := func(subject string) site.Response {
		return f.editor.Post(flow+"/mails/"+first.Key, "revision", fmt.Sprint(first.Revision), "format", "markdown", "subject", subject, "body", "Text")
	}
	_, err := automation.Editor{By: staff.Operator()}.Edit(t.Context(), f.Site.DB, 1, func(p *automation.Plan) error {
		p.Name, p.Track = "Renamed", false
		return nil
	})
	testenv.Must(t, err)

	save("Mine").Want(http.StatusOK, "Mine")
	save("From another tab").Want(http.StatusConflict)
}

func TestAnActionThatDidNothingSaysSo(t *testing.T) {
	f := newFixture(t, "welcome")
	steps := f.automation().Steps
	pause, last := flow+"/steps/"+steps[1].Key, flow+"/steps/"+steps[2].Key
	twice := func(second, path string, form ...string) {
		t.Helper()
		f.editor.Post(path, form...).Want(http.StatusOK).Without(second)
		revision := f.automation().Revision
		f.editor.Post(path, form...).Want(http.StatusOK, second)
		if f.automation().Revision != revision {
			t.Errorf("%s has changed the automation again", path)
		}
	}

	twice("page was out of date", pause+"/move", "past", steps[2].Key)
	twice("page was out of date", last+"/delete")
	twice("done already", flow+"/start")
	twice("done already", flow+"/pause")
	f.editor.Post(flow+"/start").Want(http.StatusConflict, "is paused").Without("is live")
	twice("done already", flow+"/resume")
	f.editor.Post(flow+"/people/1/remove").Want(http.StatusOK, "had ended already")
}

func TestStaleTabNeitherOverwritesAStepNorStartsWhatItDidNotShow(t *testing.T) {
	f := newFixture(t, "welcome")
	pause := flow + "/steps/" + f.automation().Steps[1].Key
	save := func(shown, days string) site.Response {
		return f.editor.Post(pause, "shown", shown, "seconds", days, "unit", "days")
	}
	shown, reviewed := f.editor.Get(pause).Hidden("shown"), f.editor.Get(flow+"/start").Hidden("revision")

	save(shown, "3").Want(http.StatusOK, "Nothing has changed.")
	save(shown, "5").Want(http.StatusOK, "Saved.", "5 days")
	save(shown, "5").Want(http.StatusOK, "Nothing has changed")
	refused := save(shown, "7").Want(http.StatusConflict, "Someone has changed", `value="7"`)
	f.editor.Get(flow).Want(http.StatusOK, "5 days")
	save(refused.Hidden("shown"), "7").Want(http.StatusOK, "7 days")
	f.editor.Post(flow+"/start", "revision", reviewed).Want(http.StatusConflict, "since you reviewed it")
}

func TestReviewWarnsOfWhatACampaignsWould(t *testing.T) {
	f := newFixture(t, "welcome")
	f.editor.Post(flow+"/mails/pasted", "type", "mail", "format", "markdown", "subject", "Hi", "body", "Dear *|FNAME|*").Want(http.StatusOK)

	f.editor.Get(flow+"/start").Want(http.StatusOK, "Step 1: ", "Mailchimp tag", flow+"/steps/pasted", "no postal address", "From now on")
}

func TestLiveAutomationRefusesAnEmptyMailAndKeepsWhatWasTyped(t *testing.T) {
	f := newFixture(t, "welcome")
	f.editor.Post(flow+"/start").Want(http.StatusOK, "is live")

	f.editor.Post(flow+"/mails/more", "type", "mail", "format", "markdown", "subject", "Half done").Want(http.StatusUnprocessableEntity, "Half done", "Step 1:")
	f.editor.Post(flow+"/steps/pause", "type", "wait", "seconds", "99999999999999", "unit", "days").Want(http.StatusUnprocessableEntity, "ten years")

	f.wantSteps("mail wait mail")
	f.As(staff.Viewer).Get(flow).Want(http.StatusOK, "Welcome aboard").Without("Add a step", "Delete")
	f.editor.Get(fmt.Sprint("/admin/campaigns/", f.automation().Steps[0].ID)).Want(http.StatusOK, "Back to the automation").Without("/pause", "/cancel", "/archive")
}

func TestStartShowsTheCountAndRefusesOneThatHasGrown(t *testing.T) {
	f := newFixture(t, "welcome")

	f.editor.Get(flow+"/start").Want(http.StatusOK, "Also the 3 subscribers")
	f.editor.Post(flow+"/start", "backlog", "2").Want(http.StatusConflict, "Also the 3 subscribers")
	if status := f.automation().Status; status != automation.Draft {
		t.Fatalf("after the refusal it is %s", status)
	}
	f.editor.Post(flow+"/start", "backlog", "3").Want(http.StatusOK, "3 people are enrolled", "About to enter")
	f.Drain(automation.Worker{DB: f.Site.DB}.Advance)

	f.wantUnderWay(3)
}

func TestImportPreviewAsksAndByDefaultStartsNothing(t *testing.T) {
	f := newFixture(t, "welcome")
	f.editor.Post(flow + "/start").Want(http.StatusOK)
	importing := func(pasted string, answers ...string) {
		preview := f.editor.Post("/admin/imports/new", "list_id", "1", "pasted", pasted).Want(http.StatusOK, "Start automations for these people: Series", "Up to 2 people")
		if regexp.MustCompile(`name="enrol"[^>]*checked`).MatchString(preview.Body) {
			t.Error("the question is ticked from the start")
		}
		f.editor.Post(preview.Path, append(answers, "0", "subscribed", "0.0", "email", "start", "yes")...).Want(http.StatusOK)
		f.Drain(importer.Job(f.Site.DB, nil).Step)
	}

	importing("ana@example.org\nbo@example.org")
	f.wantUnderWay(0)
	importing("cy@example.org\ndi@example.org", "enrol", "on")

	f.wantUnderWay(2)
}

func TestAddingManyToTheListAsksToo(t *testing.T) {
	f := newFixture(t, "welcome")
	f.editor.Post(flow + "/start").Want(http.StatusOK)
	f.List("Other", 3)
	adding := func(id string, answers ...string) site.Response {
		return f.editor.Post("/admin/lists/2", append(answers, "ids", id, "change", "add", "list_id", "1")...)
	}

	adding("4").Want(http.StatusOK, "Add 1 person", "Start automations for these people: Series")
	adding("4", "confirmed", "yes").Want(http.StatusOK)
	f.wantUnderWay(0)
	adding("5", "confirmed", "yes", "enrol", "on").Want(http.StatusOK)

	f.wantUnderWay(1)
}

func TestBranchesAndFormsInABrowser(t *testing.T) {
	f := newFixture(t, "winback", "trigger.type", "segment", "trigger.segment_id", "new")
	b := browser.New(t)
	b.SetCookie(f.URL, f.editor.Cookie)
	b.Open(f.URL + flow)
	b.WaitText("#trigger", "enters “Opened nothing in 90 days”")

	b.Follow(".path[aria-label=Yes] .gap a")
	b.Follow("#add-wait_until")
	b.Click("[value=Friday]")
	b.Screenshot("automation-until")
	b.Press("Add the step")
	b.WaitText(".path[aria-label=Yes]", "Monday, Friday at 09:00")
	b.Screenshot("automation-branches")
	b.Press("Did they open “We have missed you”?")
	b.Click("[value=clicked]")
	b.Screenshot("automation-branch")
	b.Press("Save")
	b.WaitText(".flow", "Did they click in “We have missed you”?")
	b.Follow("#trigger a")
	b.Click("[value=date]")
	b.Screenshot("automation-date")
	b.Press("Save")
	b.WaitText("#trigger", "Trigger: Choose a field.")
	b.Press("Review and start")
	b.WaitText("main", "This cannot work yet")
	b.Screenshot("automation-faults")
	b.Open(f.URL + "/admin/automations")
	b.WaitText("table", "Series")
	b.Screenshot("automation-list")
}

func TestSettingsStayOnThePageAfterTheSessionEnds(t *testing.T) {
	f, b := newFixture(t, "welcome"), browser.New(t)
	b.SetCookie(f.URL, f.editor.Cookie)
	b.Open(f.URL + flow + "/settings")
	b.Fill("#name", "Typed with care")
	f.Exec(`DELETE FROM sessions`)

	b.Click("form.plan button.primary")

	b.WaitText("#confirm[open]", "You are signed out")
	if name := b.Value("#name"); name != "Typed with care" || f.automation().Name != "Series" {
		t.Errorf("the form has %q, and %q is stored", name, f.automation().Name)
	}
}

func TestAnAutomationThatAnEventStartsShowsHowToReportIt(t *testing.T) {
	f := newFixture(t, "cart", "trigger.type", "event", "trigger.name", "cart", "trigger.sample", `{"url": "it's"}`)

	f.editor.Get(flow).Want(http.StatusOK, f.URL+"/api/v1/events", `"name": "cart", "data": {"url": "it'\''s"}}'`)
}
