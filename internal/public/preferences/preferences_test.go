package preferences_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/public/preferences"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/confirmtest"
	"postlane/internal/testenv/site"
)

const ana = "ana+news@example.com"

// fixture has Ana on the lists 1 to 3. A campaign to the first two has reached
// her. List 4 is public, and list 5 is not.
type fixture struct {
	*testing.T
	*site.Site
	visitor   *site.Client
	recipient link.Recipient
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	s := site.New(t)
	preferences.Mount(s.Public, s.DB, s.Links, confirmation.NewSender(s.DB, s.Config.Rate))
	for _, name := range []string{"Weekly", "Monthly", "Events", "Offers", "Board"} {
		_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: name, Public: name == "Offers"})
		testenv.Must(t, err)
	}
	f := fixture{T: t, Site: s, visitor: s.Visitor()}
	f.recipient.ContactID = f.add(1, 2, 3)
	campaigns := campaigntest.New(t, s.DB, s.Config)
	f.recipient.CampaignID = campaigns.Send(campaigntest.Draft("May", 1, 2))
	campaigns.Deliver(f.recipient.CampaignID, 1)
	return f
}

func (f fixture) address() email.Address {
	address, err := email.Parse(ana)
	testenv.Must(f.T, err)
	return address
}

// add puts Ana on lists as an import does.
func (f fixture) add(listIDs ...int64) (id int64) {
	row := contact.Row{Email: f.address(), Profile: contact.Profile{FirstName: "Ana", Fields: map[string]string{"town": "Narvik"}}}
	for _, listID := range listIDs {
		results, err := contact.Import(f.Context(), f.DB, listID, history.Cause{Source: history.ByImport, Detail: "list.csv"}, []contact.Row{row})
		testenv.Must(f.T, err)
		id = results[0].ContactID
	}
	return id
}

func (f fixture) ana() contact.Contact {
	f.Helper()
	found, err := contact.ByAddress(f.Context(), f.DB, f.address())
	testenv.Must(f.T, err)
	return found
}

// wantLists takes the ids of the lists that send to her, as digits.
func (f fixture) wantLists(want string) {
	f.Helper()
	got, found := "", f.ana()
	for _, digit := range "12345" {
		if found.StatusOn(int64(digit-'0')) == contact.Subscribed {
			got += string(digit)
		}
	}
	if got != want {
		f.Errorf("she gets the lists %q, want %q", got, want)
	}
}

func (f fixture) oneClick() site.Response {
	provider := f.Visitor()
	provider.Header.Set("Origin", "https://mail.example.org")
	return provider.Post(f.Links.Unsubscribe(f.recipient), "List-Unsubscribe", "One-Click")
}

func TestOnlyThePostUnsubscribesFromEveryListOfTheCampaign(t *testing.T) {
	f := newFixture(t)
	_, err := delivery.Prune(t.Context(), f.DB, time.Now().Add(time.Hour))
	testenv.Must(t, err)
	url := f.Links.Unsubscribe(f.recipient)
	f.visitor.Do(http.MethodHead, url, "", nil).Want(http.StatusOK)
	f.visitor.Get(url).Want(http.StatusOK, "Weekly", "Monthly", "a•••@example.com").Without(ana, "Events")
	f.wantLists("123")

	for range 2 {
		if answer := f.oneClick().Want(http.StatusOK, "You are unsubscribed", "Unsubscribe from everything").Without("Events"); !strings.HasSuffix(url, answer.Path) {
			t.Errorf("it was redirected to %s", answer.Path)
		}
		f.wantLists("3")
	}
	events, err := history.Of(t.Context(), f.DB, f.recipient.ContactID, history.Filter{Kind: history.OnList})
	testenv.Must(t, err)
	if last := events[0]; len(events) != 5 || last.Source != history.ByOneClick || last.CampaignID != f.recipient.CampaignID {
		t.Errorf("the history is %+v", events)
	}
}

func TestOneClickTakesAnyBodyButOnlyASignedLink(t *testing.T) {
	f := newFixture(t)
	url := f.Links.Unsubscribe(f.recipient)
	f.visitor.Post(url[:len(url)-3]).Want(http.StatusNotFound, "incomplete")
	f.visitor.Post(strings.Replace(f.Links.View(f.recipient), "/view/", "/unsubscribe/", 1)).Want(http.StatusNotFound)
	f.visitor.Post(f.Links.Unsubscribe(link.Recipient{CampaignID: f.recipient.CampaignID})).Want(http.StatusOK, "test mail")
	f.wantLists("123")
	f.visitor.Do(http.MethodPost, url, "multipart/form-data", strings.NewReader("List-Unsubscribe=One-Click")).Want(http.StatusOK)
	f.wantLists("3")
}

func TestTheLinkOfADeletedContactStillUnsubscribes(t *testing.T) {
	for name, importFirst := range map[string]bool{"imported again before": true, "imported again after": false} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			testenv.Must(t, contact.Delete(t.Context(), f.DB, staff.Operator(), f.recipient.ContactID))
			if importFirst {
				f.add(1)
			}
			f.visitor.Get(f.Links.Unsubscribe(f.recipient)).Want(http.StatusOK, "from=page")
			f.oneClick().Want(http.StatusOK, "You are unsubscribed")
			f.add(1)
			f.wantLists("")
		})
	}
}

func TestReadersChooseListsNameLanguageAndTracking(t *testing.T) {
	f := newFixture(t)
	url := f.Links.Preferences(f.recipient)
	f.visitor.Get(url).Want(http.StatusOK, "Weekly", "Offers").Without("Board")
	f.visitor.Post(url, "list_ids", "5").Want(http.StatusUnprocessableEntity)
	f.visitor.Post(url, "first_name", strings.Repeat("A", 201), "subscribed", "1").Want(http.StatusUnprocessableEntity)
	f.wantLists("123")

	// Meanwhile, in another window, she leaves lists 1 and 2.
	f.oneClick()
	f.visitor.Post(url, "subscribed", "1", "subscribed", "2", "subscribed", "3", "list_ids", "1", "list_ids", "4",
		"first_name", "Anaïs", "last_name", "<Lee>", "language", "fr", "tracking_refused", "on").Want(http.StatusOK, "Vos préférences sont enregistrées", "<Lee>")
	f.wantLists("4")
	if got := f.ana(); got.Name() != "Anaïs <Lee>" || got.Language != "fr" || !got.TrackingRefused || got.Fields["town"] != "Narvik" {
		t.Errorf("she is %+v", got)
	}
}

func TestAForwardedLinkNeitherGivesAwayNorErasesTheAccount(t *testing.T) {
	f := newFixture(t)
	url := f.Links.Preferences(f.recipient)
	f.visitor.Get(url).Want(http.StatusOK).Without(ana, "Narvik")
	f.visitor.Post(url + "/data").Want(http.StatusForbidden)
	f.visitor.Post(url + "/erase").Want(http.StatusForbidden)
	f.visitor.Post("/preferences/erase").Want(http.StatusOK, "Mail me a link")
	f.visitor.Post(url + "/leave").Want(http.StatusOK)
	f.visitor.Post(url, "list_ids", "1").Want(http.StatusUnprocessableEntity)
	f.wantLists("")

	f.visitor.Post(url + "/link").Want(http.StatusOK).Without(ana)
	mail := confirmtest.TakeOne(t, f.Site)
	if mail.To != ana || !strings.Contains(mail.Text, "60 minutes") {
		t.Errorf("the mail is %+v", mail)
	}
	f.visitor.Post(mail.Link, "list_ids", "2").Want(http.StatusOK, ana)
	f.wantLists("2")
	f.visitor.Post(mail.Link+"/data").Want(http.StatusOK, ana, "Narvik")
	f.visitor.Get(mail.Link+"/erase").Want(http.StatusOK, "cannot be undone")
	f.wantLists("2")

	f.visitor.Post(mail.Link+"/erase").Want(http.StatusOK, "Your data is erased")
	f.visitor.Post(mail.Link+"/data").Want(http.StatusOK, "Your data is erased").Without(ana)
	f.visitor.Get(url).Want(http.StatusNotFound, "no longer stored")
	f.oneClick().Want(http.StatusOK, "no longer stored")
}

func TestASignedInReaderNeedsNoLink(t *testing.T) {
	f := newFixture(t)
	reader := f.AsContact(f.recipient.ContactID)
	reader.Post("/preferences/data").Want(http.StatusOK, "Narvik")
	reader.Header.Set("Sec-Fetch-Site", "cross-site")
	reader.Post("/preferences/erase").Want(http.StatusForbidden)
	reader.Header.Del("Sec-Fetch-Site")
	reader.Post("/preferences/erase").Want(http.StatusOK, "Your data is erased")
	reader.Get("/preferences").Want(http.StatusOK, "We will mail you a link")
}

func TestAskingForALinkRevealsNothing(t *testing.T) {
	f := newFixture(t)
	const stranger = "bob+news@example.com"
	known := f.visitor.Post("/preferences/link", "email", ana).Want(http.StatusOK)
	unknown := f.visitor.Post("/preferences/link", "email", stranger)
	if strings.ReplaceAll(unknown.Body, "bob", "ana") != known.Body || confirmtest.TakeOne(t, f.Site).To != ana {
		t.Errorf("the answers differ:\n%s\n%s", known.Body, unknown.Body)
	}
}

func TestADeadPersonalLinkOffersAnother(t *testing.T) {
	f := newFixture(t)
	dead := confirmation.Access.Path() + "EXPIRED"
	f.visitor.Get(dead).Want(http.StatusNotFound, "has expired", "Mail me a link")
	f.visitor.Post(dead, "first_name", "Late").Want(http.StatusNotFound, "has expired", "Mail me a link")
}
