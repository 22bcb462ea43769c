package subscribe_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/confirmtest"
)

const (
	ana     = "ana@example.org"
	wording = "I agree to get <news> by mail."
)

// build makes form 1 for list 1, with a field of each type.
func (f fixture) build(change func(*form.Settings)) form.Form {
	f.Helper()
	for name, t := range map[string]field.Type{"city": field.Text, "size": field.Text, "weight": field.Number, "born": field.Date, "member": field.Boolean} {
		testenv.Must(f.T, contact.CreateField(f.Context(), f.DB, staff.Operator(), name, t))
	}
	return f.save(form.Form{Settings: form.Settings{
		Name: "Sidebar", ListIDs: []int64{1}, Consent: wording, Tags: []string{"from-blog"},
		Questions: form.Questions{
			{Field: "first_name"}, {Field: "city", Label: "Your town", Required: true}, {Field: "size", Choices: []string{"S", "M"}},
			{Field: "weight"}, {Field: "born"}, {Field: "member"},
		},
	}}, change)
}

func (f fixture) save(saved form.Form, change func(*form.Settings)) form.Form {
	f.Helper()
	if change != nil {
		change(&saved.Settings)
	}
	saved, err := form.Save(f.Context(), f.DB, staff.Operator(), saved)
	testenv.Must(f.T, err)
	return saved
}

// filled is the least that the form takes, followed by more. The last of two values counts.
func filled(address string, more ...string) []string {
	return append([]string{"email", address, "fields.city", "Lyon", "consent", "1"}, more...)
}

func (f fixture) wantCounts(want form.Counts) {
	f.Helper()
	testenv.Must(f.T, f.views.Store(f.Context(), f.DB, time.Now()))
	counts, err := form.CountsSince(f.Context(), f.DB, time.Now())
	testenv.Must(f.T, err)
	if counts[1] != want {
		f.Errorf("the counts are %+v, want %+v", counts[1], want)
	}
}

// wordings returns those of Ana's consents, oldest first.
func (f fixture) wordings() (all []string) {
	events, err := history.Of(f.Context(), f.DB, f.find(ana).ID, history.Filter{Kind: history.OnList})
	testenv.Must(f.T, err)
	for _, event := range slices.Backward(events) {
		all = append(all, event.Wording)
	}
	return all
}

func TestAFormStoresTypedAnswersTagsAndTheWordingOnceConfirmed(t *testing.T) {
	f := newFixture(t, news)
	f.build(func(s *form.Settings) { s.Title, s.Thanks = "Tea & you", "See you <soon>." })
	f.visitor.Get("/forms/1").Want(http.StatusOK, "Tea & you", "Your town", wording, `type="date"`, `type="number"`).Without("from-blog", "Sidebar")
	f.Visitor().Get("/forms/1").Want(http.StatusOK) // A robot, whose view is not counted.

	answers := filled(ana, "fields.size", "M", "fields.weight", "1.250", "fields.born", "1990-03-04", "fields.member", "no", "fields.member", "yes",
		"last_name", "Unasked", "fields.secret", "unasked", "tags", "unasked")
	f.visitor.Post("/forms/1", answers...).Want(http.StatusOK, "See you <soon>.", "We have written to "+ana)
	f.visitor.Post("/forms/1", answers...).Want(http.StatusOK)
	link := confirmtest.TakeOne(t, f.Site).Link
	f.visitor.Get(link).Want(http.StatusOK, "Your town", "Lyon", wording).Without("from-blog")
	f.wantStatus(ana, "")
	f.wantCounts(form.Counts{Views: 1, Signups: 1})

	f.visitor.Post(link).Want(http.StatusOK, "Subscription confirmed")
	f.visitor.Post(link).Want(http.StatusOK, "Subscription confirmed")
	got := f.find(ana)
	if want := map[string]field.Meaning{"weight": "1.25", "born": "1990-03-04", "member": field.Yes}; !maps.Equal(got.Meanings, want) ||
		len(got.Fields) != 5 || got.Fields["city"] != "Lyon" || got.LastName != "" || !slices.Equal(got.Tags, []string{"from-blog"}) {
		t.Errorf("she is %+v", got)
	}
	if kept := f.wordings(); !slices.Equal(kept, []string{wording}) {
		t.Errorf("the history keeps %q", kept)
	}
	f.wantCounts(form.Counts{Views: 1, Signups: 1, Confirmations: 1})
}

func TestAWrongAnswerIsNamedBesideItsFieldAndLosesNothing(t *testing.T) {
	f := newFixture(t, news)
	f.build(nil)
	for _, c := range []struct{ name, value, message string }{
		{"fields.city", " ", "Please fill this in."},
		{"fields.city", strings.Repeat("x", 4001), "is longer than 4000"},
		{"fields.size", "XXL", "choose one"},
		{"fields.weight", "heavy", "write a number"},
		{"fields.born", "03/04/1990", "year-month-day"},
		{"fields.member", "perhaps", "choose one"},
	} {
		f.visitor.Post("/forms/1", filled(ana, "first_name", "Kept", c.name, c.value)...).
			Want(http.StatusUnprocessableEntity, c.message, `id="`+c.name+`-error"`, "Kept", ana)
	}
	for _, consent := range []string{"", "on", "2", "-1"} {
		f.visitor.Post("/forms/1", "email", ana, "fields.city", "Lyon", "consent", consent).Want(http.StatusUnprocessableEntity, "tick this box")
	}
	if mails := confirmtest.Take(t, f.Site); len(mails) > 0 {
		t.Errorf("got %+v", mails)
	}
	f.wantCounts(form.Counts{})
}

func TestHTMLPastedEarlierKeepsItsWordingAndItsLists(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Offers", Public: true})
	f.save(f.build(nil), func(s *form.Settings) { s.Consent, s.ListIDs = "I agree to anything.", []int64{1, 2} })
	f.visitor.Header.Set("Sec-Fetch-Site", "cross-site")

	f.visitor.Post("/forms/1", filled(ana, "list_ids", "1")...).Want(http.StatusOK)
	f.Visitor().Post(confirmtest.TakeOne(t, f.Site).Link).Want(http.StatusOK).Without("Offers")
	f.visitor.Post("/forms/1", "email", ana, "fields.city", "Lyon", "consent", "2").Want(http.StatusOK)
	f.Visitor().Post(confirmtest.TakeOne(t, f.Site).Link).Want(http.StatusOK, "Offers")

	if got, want := f.wordings(), []string{wording, "I agree to anything.", "I agree to anything."}; !slices.Equal(got, want) {
		t.Errorf("the history keeps %q, want %q", got, want)
	}
}

func TestAStrangerChangesNoKnownContactUntilTheyConfirm(t *testing.T) {
	for _, singleOptIn := range []bool{false, true} {
		t.Run("", func(t *testing.T) {
			f := newFixture(t, contact.ListSettings{Name: "News", Public: true, SingleOptIn: singleOptIn}, news)
			f.build(nil)
			f.join(ana, "first_name", "Ana", "list_ids", "2")

			known := f.visitor.Post("/forms/1", filled(ana, "first_name", "Mallory")...).Want(http.StatusOK)
			if got := f.find(ana); got.FirstName != "Ana" || len(got.Fields)+len(got.Tags) > 0 {
				t.Errorf("a stranger made her %+v", got)
			}
			link := confirmtest.TakeOne(t, f.Site).Link
			unknown := f.visitor.Post("/forms/1", filled("bob@example.org", "first_name", "Mallory")...)
			if strings.ReplaceAll(unknown.Body, "bob@", "ana@") != known.Body {
				t.Errorf("the answers differ:\n%s\n%s", known.Body, unknown.Body)
			}

			// She opens the link. Before she presses its button, the stranger writes again.
			f.visitor.Get(link).Want(http.StatusOK, "Mallory", "Lyon", `name="revision" value="1"`)
			f.visitor.Post("/forms/1", filled(ana, "fields.city", "Nowhere")...).Want(http.StatusOK)
			f.visitor.Post(link, "revision", "1").Want(http.StatusConflict, "has changed", "Nowhere")
			if got := f.find(ana); len(got.Fields) > 0 {
				t.Errorf("she confirmed what she had not seen: %+v", got)
			}
			f.visitor.Post(link, "revision", "2").Want(http.StatusOK)
			if got := f.find(ana); got.Fields["city"] != "Nowhere" || len(got.Tags) != 1 {
				t.Errorf("she is %+v", got)
			}
		})
	}
}

func TestWithoutConfirmationANewContactGetsEverythingAtOnce(t *testing.T) {
	f := newFixture(t, contact.ListSettings{Name: "News", Public: true, SingleOptIn: true})
	f.build(nil)
	for range 2 {
		f.visitor.Post("/forms/1", filled(ana, "fields.weight", "3")...).Want(http.StatusOK, "Thank you")
	}
	if got := f.find(ana); got.Status != contact.Subscribed || got.Fields["city"] != "Lyon" || len(got.Tags) != 1 || f.wordings()[0] != wording {
		t.Errorf("she is %+v", got)
	}
	if mails := confirmtest.Take(t, f.Site); len(mails) > 0 {
		t.Errorf("got %+v", mails)
	}
	f.wantCounts(form.Counts{Signups: 1, Confirmations: 1})
}

func TestTwoFormsShareOneMailAndKeepEachWording(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Offers", Public: true})
	f.build(nil)
	f.save(form.Form{Settings: form.Settings{Name: "Shop", ListIDs: []int64{2}, Consent: "Offers, please.", Tags: []string{"shop"}}}, nil)

	f.visitor.Post("/forms/1", filled(ana)...).Want(http.StatusOK)
	f.visitor.Post("/forms/2", filled(ana)...).Want(http.StatusOK)
	_, err := form.Delete(t.Context(), f.DB, staff.Operator(), 1)
	testenv.Must(t, err)
	f.visitor.Post(confirmtest.TakeOne(t, f.Site).Link).Want(http.StatusOK, news.Name, "Offers")

	if got := f.find(ana); len(got.Tags) != 2 || got.Fields["city"] != "Lyon" || !slices.Equal(f.wordings(), []string{wording, "Offers, please."}) {
		t.Errorf("she is %+v, with %q", got, f.wordings())
	}
	f.visitor.Post("/forms/1", filled(ana)...).Want(http.StatusNotFound, "does not exist")
}

func TestAllFormsShareTheFloodLimits(t *testing.T) {
	f := newFixture(t, news)
	f.build(nil)
	paths := []string{"/forms/1", "/forms/1/frame", "/subscribe"}
	for i := range 60 {
		f.visitor.Post(paths[i%3], filled(ana)...).Want(http.StatusOK)
	}
	confirmtest.TakeOne(t, f.Site)
	refusal := f.visitor.Post("/forms/1/frame", filled("bob@example.org")...).Want(http.StatusTooManyRequests)
	if policy := refusal.Header.Get("Content-Security-Policy"); strings.Contains(policy, "frame-ancestors") {
		t.Errorf("a frame cannot show the refusal: %s", policy)
	}
}

func TestAFormLeadsOnToTheSitesOwnPages(t *testing.T) {
	f := newFixture(t, news)
	f.build(func(s *form.Settings) {
		s.ThanksURL, s.ConfirmedURL = "https://example.org/thanks", "https://example.org/gift"
	})
	f.visitor.Get("/forms/1/frame").Want(http.StatusOK, `action="/mail/forms/1" target="_top"`)

	sent := f.visitor.Post("/forms/1", filled(ana)...).Want(http.StatusSeeOther)
	link := confirmtest.TakeOne(t, f.Site).Link
	confirmed := f.visitor.Post(link).Want(http.StatusSeeOther)

	if got := sent.Header.Get("Location") + " " + confirmed.Header.Get("Location"); got != "https://example.org/thanks https://example.org/gift" {
		t.Errorf("she went to %s", got)
	}
	f.wantStatus(ana, contact.Subscribed)
}

func TestAFormFollowsItsListsBrandAndNamesNoPrivateList(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Offers", Public: true})
	f.build(func(s *form.Settings) { s.ListIDs, s.ChooseLists = []int64{1, 2}, true })
	f.visitor.Post("/forms/1", filled(ana)...).Want(http.StatusUnprocessableEntity, "Choose at least one")
	tea := brandtest.Tea(t, f.DB)
	change := func(id int64, settings contact.ListSettings) {
		_, err := contact.UpdateList(t.Context(), f.DB, id, settings)
		testenv.Must(t, err)
	}

	change(1, contact.ListSettings{Name: "Now private"})
	change(2, contact.ListSettings{Name: "Offers", Public: true, BrandID: tea.ID})
	f.visitor.Get("/forms/1").Want(http.StatusOK, tea.Name, "Offers").Without("Now private")
	f.visitor.Post("/forms/1", filled(ana, "list_ids", "1")...).Want(http.StatusUnprocessableEntity)

	change(2, contact.ListSettings{Name: "Offers"})
	f.visitor.Get("/forms/1").Want(http.StatusOK, "not open for sign-up").Without("Offers", "<form")
	f.visitor.Post("/forms/1", filled(ana)...).Want(http.StatusUnprocessableEntity)
}
