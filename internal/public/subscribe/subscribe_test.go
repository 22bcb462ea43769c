package subscribe_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/public/subscribe"
	"postlane/internal/testenv"
	"postlane/internal/testenv/confirmtest"
	"postlane/internal/testenv/site"
)

type fixture struct {
	*testing.T
	*site.Site
	visitor *site.Client
	views   *form.Views
}

func newFixture(t *testing.T, lists ...contact.ListSettings) fixture {
	t.Parallel()
	s := site.New(t)
	views := subscribe.Mount(s.Public, s.DB, confirmation.NewSender(s.DB, s.Config.Rate))
	for _, list := range lists {
		_, err := contact.CreateList(t.Context(), s.DB, list)
		testenv.Must(t, err)
	}
	visitor := s.Visitor()
	visitor.Header.Set("User-Agent", testenv.Firefox)
	return fixture{t, s, visitor, views}
}

var news = contact.ListSettings{Name: "Tea & <News>", Public: true}

// find returns the zero contact for an unknown address.
func (f fixture) find(text string) contact.Contact {
	f.Helper()
	address, err := email.Parse(text)
	testenv.Must(f.T, err)
	found, err := contact.ByAddress(f.Context(), f.DB, address)
	if !problem.Is(err, problem.KindNotFound) {
		testenv.Must(f.T, err)
	}
	return found
}

func (f fixture) wantStatus(address string, want contact.Status) {
	f.Helper()
	if got := f.find(address).Status; got != want {
		f.Errorf("%s is %q, want %q", address, got, want)
	}
}

func (f fixture) join(address string, fields ...string) {
	f.Helper()
	f.visitor.Post("/subscribe", append(fields, "email", address)...).Want(http.StatusOK)
	f.visitor.Post(confirmtest.TakeOne(f.T, f.Site).Link).Want(http.StatusOK)
}

func TestOnlyTheConfirmationsButtonSubscribes(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Board"})
	f.visitor.Get("/").Want(http.StatusOK, news.Name).Without("Board")
	const address = "d'arc+news@example.com"
	f.visitor.Post("/subscribe", "email", address, "first_name", "Zoë", "language", "fr").Want(http.StatusOK, "Consultez vos e-mails")
	mail := confirmtest.TakeOne(t, f.Site)
	if mail.To != address || !strings.Contains(mail.Subject, "Confirmez") || !strings.Contains(mail.Text, news.Name) {
		t.Errorf("the mail is %+v", mail)
	}
	for _, method := range []string{http.MethodHead, http.MethodGet, http.MethodGet} {
		f.visitor.Do(method, mail.Link, "", nil).Want(http.StatusOK)
	}
	f.wantStatus(address, "")

	f.visitor.Post(mail.Link).Want(http.StatusOK, "Abonnement confirmé", news.Name)
	joined := f.find(address)
	events, err := history.Of(t.Context(), f.DB, joined.ID, history.Filter{Kind: history.OnList})
	testenv.Must(t, err)
	if joined.Email != address || joined.Status != contact.Subscribed || joined.FirstName != "Zoë" || joined.Language != "fr" ||
		len(events) != 1 || events[0].Source != history.ByConfirmation || events[0].IP != "127.0.0.1" {
		t.Errorf("the contact is %+v, with the history %+v", joined, events)
	}

	_, err = contact.UnsubscribeAll(t.Context(), f.DB, joined.ID, history.Cause{Source: history.ByLink})
	testenv.Must(t, err)
	f.visitor.Post(mail.Link).Want(http.StatusOK)
	f.wantStatus(address, contact.Unsubscribed)
	f.visitor.Get(mail.Link+"x").Want(http.StatusNotFound, "expired or is incomplete", `name="email"`)
	f.visitor.Post(mail.Link+"x").Want(http.StatusNotFound, "expired or is incomplete", `name="email"`)
}

func TestAFloodSendsOneMailAndRevealsNothing(t *testing.T) {
	f := newFixture(t, news)
	f.join("ana@example.org", "first_name", "Ana")
	known := f.visitor.Post("/subscribe", "email", "ana@example.org", "first_name", "Somebody else").Want(http.StatusOK)
	confirmtest.TakeOne(t, f.Site)
	for range 50 {
		unknown := f.visitor.Post("/subscribe", "email", "bob@example.org").Want(http.StatusOK)
		if strings.ReplaceAll(unknown.Body, "bob@", "ana@") != known.Body {
			t.Fatalf("the answers differ:\n%s\n%s", known.Body, unknown.Body)
		}
	}
	confirmtest.TakeOne(t, f.Site)
	if name := f.find("ana@example.org").FirstName; name != "Ana" {
		t.Errorf("a stranger renamed her %q", name)
	}
}

func TestBotsAreAnsweredAndIgnored(t *testing.T) {
	f := newFixture(t, news)
	f.visitor.Post("/subscribe", "email", "ana@example.org", "remark", "Nice site").Want(http.StatusOK, "Check your mail")
	f.visitor.Post("/subscribe", "email", "ana@example.org", "first_name", "Win at https://example.com").Want(http.StatusOK, "Check your mail")
	if mails := confirmtest.Take(t, f.Site); len(mails) > 0 {
		t.Errorf("got %+v", mails)
	}
}

func TestAnotherSiteCanPostTheFormForPublicListsOnly(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Offers", Public: true}, contact.ListSettings{Name: "Board"})
	f.visitor.Get("/subscribe?list=2").Want(http.StatusOK, "Offers").Without(news.Name)
	f.visitor.Header.Set("Sec-Fetch-Site", "cross-site")
	f.visitor.Post("/subscribe", "email", "ana@", "list_ids", "1", "last_name", "Kept").Want(http.StatusUnprocessableEntity, "not an email address", "Kept")
	f.visitor.Post("/subscribe", "email", "ana@example.org").Want(http.StatusUnprocessableEntity, "Choose at least one")
	f.visitor.Post("/subscribe", "email", "ana@example.org", "list_ids", "3").Want(http.StatusUnprocessableEntity, "not open for sign-up")

	// A second form within minutes joins the first mail.
	for list := 1; list <= 2; list++ {
		f.visitor.Post("/subscribe", "email", "ana@example.org", "list_ids", strconv.Itoa(list), "list_ids", "3").Want(http.StatusOK)
	}
	f.Visitor().Post(confirmtest.TakeOne(t, f.Site).Link).Want(http.StatusOK, news.Name, "Offers").Without("Board")
	if lists := f.find("ana@example.org").ListIDs(); len(lists) != 2 {
		t.Errorf("she is on %v", lists)
	}
}

func TestWithoutDoubleOptInThoseWhoLeftStillConfirm(t *testing.T) {
	f := newFixture(t, contact.ListSettings{Name: "Quick", Public: true, SingleOptIn: true})
	for address, leave := range map[string]func(id int64) error{
		"left@example.org": func(id int64) error {
			_, err := contact.Unsubscribe(t.Context(), f.DB, id, []int64{1}, history.Cause{Source: history.ByLink})
			return err
		},
		"erased@example.org": func(id int64) error { return contact.Erase(t.Context(), f.DB, id) },
	} {
		first := f.visitor.Post("/subscribe", "email", address).Want(http.StatusOK, "Thank you")
		f.wantStatus(address, contact.Subscribed)
		testenv.Must(t, leave(f.find(address).ID))

		again := f.visitor.Post("/subscribe", "email", address)
		if again.Body != first.Body || f.find(address).Status == contact.Subscribed {
			t.Errorf("the form undid or revealed the opt-out of %s", address)
		}
		f.visitor.Post(confirmtest.TakeOne(t, f.Site).Link).Want(http.StatusOK)
		f.wantStatus(address, contact.Subscribed)
	}
}
