package subscribe_test

import (
	"net/http"
	"strings"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
	"postlane/internal/testenv/confirmtest"
)

func TestASignUpFillsInALanguageAndNeverChangesOne(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Offers", Public: true})
	for _, c := range []struct {
		address, given, browser string
		want                    locale.Lang
		subject                 string
	}{
		{"de@example.org", "de", "en", "de", "Bestätigen"},
		{"br@example.org", "", "pt-BR,pt;q=0.9,en;q=0.8", "pt-BR", "Confirme sua"},
		{"sv@example.org", "", "sv,en;q=0.8", "sv", "Confirm your"},
	} {
		f.visitor.Header.Set("Accept-Language", c.browser)
		f.join(c.address, "language", c.given, "list_ids", "1")

		f.visitor.Header.Set("Accept-Language", "en")
		f.visitor.Post("/subscribe", "email", c.address, "language", "fr", "list_ids", "2").Want(http.StatusOK, `lang="fr"`)
		mail := confirmtest.TakeOne(t, f.Site)
		f.visitor.Post(mail.Link).Want(http.StatusOK)

		if got := f.find(c.address).Language; got != c.want || !strings.Contains(mail.Subject, c.subject) {
			t.Errorf("%s speaks %q, and was sent %q", c.address, got, mail.Subject)
		}
	}
}

func TestTheLastOfTwoSignUpsCounts(t *testing.T) {
	f := newFixture(t, news)
	f.visitor.Post("/subscribe", "email", ana, "first_name", "Mraie").Want(http.StatusOK)
	link := confirmtest.TakeOne(t, f.Site).Link
	f.visitor.Post("/subscribe", "email", ana, "first_name", "Marie", "language", "fr").Want(http.StatusOK)

	f.visitor.Post(link).Want(http.StatusOK, "Abonnement confirmé")

	if got := f.find(ana); got.FirstName != "Marie" || got.Language != "fr" {
		t.Errorf("she is %+v", got)
	}
}

func TestATypoInAnEmbeddedFormKeepsItsLanguageAndItsList(t *testing.T) {
	f := newFixture(t, news, contact.ListSettings{Name: "Offers", Public: true})
	f.visitor.Header.Set("Accept-Language", "en")
	f.visitor.Post("/subscribe", "email", "ana@example", "language", "fr", "list_ids", "2").
		Want(http.StatusUnprocessableEntity, `lang="fr"`, `name="language" value="fr"`, `name="list_ids" value="2"`).Without(news.Name)
	// Our own page tells which lists it offered.
	f.visitor.Post("/subscribe", "email", "ana@example", "list", "1", "list", "2", "list_ids", "2").Want(http.StatusUnprocessableEntity, news.Name)
}

func TestTheAnswerToAFormCanBeFramedAndOpenedAgain(t *testing.T) {
	f := newFixture(t, news)
	answer := f.visitor.Post("/subscribe", "email", ana, "language", "fr").Want(http.StatusOK, ana)
	if policy := answer.Header.Get("Content-Security-Policy"); strings.Contains(policy, "frame-ancestors") || strings.Contains(answer.Path, "example") {
		t.Errorf("the answer at %s has the policy %s", answer.Path, policy)
	}

	if again := f.Visitor().Get(answer.Path); again.Body != answer.Body {
		t.Errorf("a reload shows\n%s", again.Body)
	}
	confirmtest.TakeOne(t, f.Site)
	f.visitor.Get(answer.Path + "AAAA").Want(http.StatusNotFound)
}

func TestAConfirmationTellsWhereItsHolderStands(t *testing.T) {
	f := newFixture(t, news)
	f.visitor.Post("/subscribe", "email", ana).Want(http.StatusOK)
	link := confirmtest.TakeOne(t, f.Site).Link
	f.visitor.Post(link).Want(http.StatusOK, "Subscription confirmed")

	_, err := contact.Unsubscribe(t.Context(), f.DB, f.find(ana).ID, []int64{1}, history.Cause{Source: history.ByLink})
	testenv.Must(t, err)
	f.visitor.Get(link).Want(http.StatusOK, "You are not subscribed", "has ended since").Without("Subscription confirmed")

	blocked, err := email.Parse("blocked@example.org")
	testenv.Must(t, err)
	_, err = suppression.Add(t.Context(), f.DB, suppression.Manual, "", blocked)
	testenv.Must(t, err)
	f.visitor.Post("/subscribe", "email", blocked.String()).Want(http.StatusOK)
	link = confirmtest.TakeOne(t, f.Site).Link
	f.visitor.Get(link).Want(http.StatusOK, "We send no newsletters").Without("will receive")
	f.visitor.Post(link).Want(http.StatusOK, "You are not subscribed", "We send no newsletters")
}
