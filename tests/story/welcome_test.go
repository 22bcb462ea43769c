package story

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/programs"
)

func TestEditorBuildsAWelcomeSeriesAndANewcomerGetsIt(t *testing.T) {
	s, b := story{programs.Start(t), t}, browser.New(t)
	list := s.List(2)
	b.Open(s.URL + "/sign-in")
	b.Fill("[name=email]", admin)
	b.Fill("[name=password]", programs.AdminPassword)
	b.Follow("main form button")

	s.buildWelcomeSeries(b)
	b.Press("Send me every mail")
	s.wantSubjects(admin, "[Test] Welcome, Ana", "[Test] Our tips")
	b.Press("Review and start")
	b.WaitText("main", "Also the 2 subscribers")
	b.Screenshot("welcome-start")
	b.Press("Start")

	newcomer := struct {
		Email     string  `json:"email"`
		FirstName string  `json:"first_name"`
		ListIDs   []int64 `json:"list_ids"`
	}{"zoe@example.org", "Zoé", []int64{list}}
	testenv.Must(t, s.API.Do(t.Context(), http.MethodPost, "/contacts", newcomer, nil))
	s.wantSubjects(newcomer.Email, "Welcome, Zoé", "Our tips")
	mails := s.Relay.MailsTo(newcomer.Email)
	if first := mails[0].Parse(t); !strings.Contains(first.HTML, "<strong>glad</strong>") || first.Header.Get("List-Unsubscribe") == "" {
		t.Errorf("the first mail lacks its text or its way out:\n%s", first.HTML)
	}
	if waited := mails[1].At.Sub(mails[0].At).Seconds(); waited < 2 || s.Relay.Count() != 4 {
		t.Errorf("the second mail came after %.1f s, and the relay has %d mails", waited, s.Relay.Count())
	}

	flow := b.Location()
	testenv.Eventually(t, "she waits at the last step", func() bool {
		b.Open(flow)
		return strings.Contains(b.Text(".flow > .step:nth-last-of-type(2)"), "1 waiting")
	})
	b.WaitText(".step .sent", "1 sent")
	b.Screenshot("welcome-live")
	b.Follow(".flow > .step:nth-last-of-type(2) .waiting")
	b.Screenshot("welcome-people")
	b.Press(newcomer.Email)
	b.WaitText("#automations", "Step 4: Wait")
	b.Screenshot("welcome-contact")
	b.Click("#automations button")
	b.Follow("#confirm [value=yes]")
	b.WaitText("#automations", "Taken out")
}

func (s story) buildWelcomeSeries(b *browser.Browser) {
	add := func(stepType string) {
		b.Follow(".flow > .gap:last-of-type a")
		b.Screenshot("welcome-add")
		b.Follow("#add-" + stepType)
	}
	addMail := func(subject, body string) {
		add("mail")
		b.Follow("[name=design][value=markdown]")
		b.Fill("#subject", subject)
		b.Fill("#body", body)
		b.Screenshot("welcome-mail")
		b.Press("Save")
	}
	addWait := func(amount, unit string) {
		add("wait")
		b.Fill("#seconds", amount)
		b.Choose("#unit", unit)
		b.Screenshot("welcome-wait")
		b.Press("Add the step")
	}
	b.Press("Automations")
	b.Screenshot("welcome-recipes")
	b.Press("New automation")
	b.Fill("#name", "Welcome")
	b.Click("#track")
	b.Screenshot("welcome-settings")
	b.Press("Create and see the steps")

	addMail("Welcome, {{ first_name }}", "We are **glad** to have you.")
	addWait("2", "seconds")
	addMail("Our tips", "Read [the guide](https://example.org/guide), {{ frist_name }}.")
	addWait("3", "days")
	b.WaitText(".faulty", "Step 3:")
	b.Screenshot("welcome-draft")
	b.Press("Our tips")
	b.Fill("#body", "Read [the guide](https://example.org/guide), {{ first_name }}.")
	b.Press("Save")
}

func (s story) wantSubjects(to string, want ...string) {
	s.t.Helper()
	var got []string
	for _, mail := range s.Relay.WaitFor(s.t, to, len(want)) {
		got = append(got, mail.Parse(s.t).Subject)
	}
	if to == admin { // Tests leave side by side.
		slices.Sort(got)
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("%s got %q, want %q", to, got, want)
	}
}
