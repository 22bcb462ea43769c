package preferences_test

import (
	"net/http"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/audience/privacy"
	"postlane/internal/public/subscribe"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/confirmtest"
)

func TestAReaderWhoseSessionHasEndedIsToldThatNothingChanged(t *testing.T) {
	f := newFixture(t)
	reader := f.AsContact(f.recipient.ContactID)
	_, err := f.DB.Exec(t.Context(), `DELETE FROM sessions`)
	testenv.Must(t, err)

	for _, path := range []string{"/preferences/leave", "/preferences", "/preferences/erase"} {
		reader.Post(path, "subscribed", "1").Want(http.StatusOK, "Nothing was changed", "Mail me a link", "Sign in")
	}
	reader.Post("/my-data/EXPIRED/leave").Want(http.StatusNotFound, "Nothing was changed", "Mail me a link")
	reader.Get("/preferences").Want(http.StatusOK).Without("Nothing was changed")
	f.wantLists("123")
}

func TestAPrivateListThatAnImportKeptAReaderOffStaysUnknownToHer(t *testing.T) {
	f := newFixture(t)
	reader := f.AsContact(f.recipient.ContactID)
	reader.Post("/preferences/leave").Want(http.StatusOK)
	f.add(5)
	if status := f.ana().StatusOn(5); status != contact.Unsubscribed {
		t.Fatalf("the import left her %q", status)
	}

	reader.Get("/preferences").Want(http.StatusOK, "Weekly", "Events").Without("Board")
	reader.Post("/preferences/data").Want(http.StatusOK, "Weekly").Without("Board")
	reader.Post("/preferences", "list_ids", "5").Want(http.StatusUnprocessableEntity)
	f.wantLists("")
}

func TestAForwardedNewsletterShowsOnlyThePrivateListsThatItWentTo(t *testing.T) {
	f := newFixture(t)
	f.visitor.Get(f.Links.Preferences(f.recipient)).Want(http.StatusOK, "Weekly", "Monthly").Without("Events")
	f.AsContact(f.recipient.ContactID).Get("/preferences").Want(http.StatusOK, "Events")
}

func TestADeletedContactLearnsWhatIsKeptAndCanEraseIt(t *testing.T) {
	f := newFixture(t)
	testenv.Must(t, contact.Delete(t.Context(), f.DB, staff.Operator(), f.recipient.ContactID))
	url := f.Links.Preferences(f.recipient)
	f.visitor.Get(url).Want(http.StatusOK, "may still hold a record").Without("no longer stored", ana, "First name")
	f.visitor.Post(url, "list_ids", "4").Want(http.StatusConflict, "Nothing was changed")
	f.visitor.Post(f.Links.Unsubscribe(f.recipient)+"?from=page").Want(http.StatusOK, "You are unsubscribed", "may still hold a record")

	f.visitor.Post(url + "/link").Want(http.StatusOK)
	link := confirmtest.TakeOne(t, f.Site).Link
	f.visitor.Post(link+"/data").Want(http.StatusOK, ana, `"campaign": "May"`, `"suppression": "unsubscribed"`)
	f.visitor.Post(link+"/erase").Want(http.StatusOK, "Your data is erased")

	var traces int
	testenv.Must(t, f.DB.QueryRow(t.Context(), `
		SELECT (SELECT count(*) FROM deliveries d WHERE d::text LIKE $1) + (SELECT count(*) FROM suppressions s WHERE s::text LIKE $1)`,
		"%"+ana+"%").Scan(&traces))
	if traces > 0 {
		t.Errorf("%d rows still hold her address", traces)
	}
	f.visitor.Get(url).Want(http.StatusNotFound, "no longer stored")
}

// deleteAndPrune leaves Ana neither a contact nor a mail in the ledger.
func (f fixture) deleteAndPrune(t *testing.T) {
	testenv.Must(t, contact.Delete(t.Context(), f.DB, staff.Operator(), f.recipient.ContactID))
	_, err := delivery.Prune(t.Context(), f.DB, time.Now().Add(time.Hour))
	testenv.Must(t, err)
}

func TestADeletedReadersLinkOutlastsTheLedger(t *testing.T) {
	f := newFixture(t)
	f.deleteAndPrune(t)

	f.visitor.Get(f.Links.Unsubscribe(f.recipient)).Want(http.StatusOK, "<button").Without("You are unsubscribed", "•••")
	f.oneClick().Want(http.StatusOK, "You are unsubscribed")
	f.visitor.Get(f.Links.Unsubscribe(f.recipient)).Want(http.StatusOK, "You are unsubscribed")

	f.add(1)
	f.wantLists("")
}

func TestAnOldLinkFindsADeletedReaderWhoWasImportedAgain(t *testing.T) {
	f := newFixture(t)
	f.deleteAndPrune(t)
	f.add(1)
	f.wantLists("1")

	f.oneClick().Want(http.StatusOK, "You are unsubscribed")

	f.wantLists("")
}

// The first version kept nothing of a deleted contact.
func TestALinkThatHasOutlivedEveryRecordClaimsNothing(t *testing.T) {
	f := newFixture(t)
	f.deleteAndPrune(t)
	_, err := f.DB.Exec(t.Context(), `DELETE FROM deleted_contacts`)
	testenv.Must(t, err)

	f.oneClick().Want(http.StatusOK, "no longer tell whose link").Without("You are unsubscribed")
	f.visitor.Get(f.Links.Preferences(f.recipient)).Want(http.StatusNotFound, "no longer tell whose link", "Mail me a link")
}

func TestTheOldLinksOfAnErasedReaderWhoCameBackWorkAgain(t *testing.T) {
	f := newFixture(t)
	subscribe.Mount(f.Public, f.DB, confirmation.NewSender(f.DB, f.Config.Rate))
	for range 2 {
		testenv.Must(t, privacy.Erase(t.Context(), f.DB, staff.Operator(), f.ana().ID))
		f.visitor.Get(f.Links.Unsubscribe(f.recipient)).Want(http.StatusOK, "no longer stored")

		f.visitor.Post("/subscribe", "email", ana).Want(http.StatusOK)
		f.visitor.Post(confirmtest.TakeOne(t, f.Site).Link).Want(http.StatusOK)

		f.visitor.Get(f.Links.Unsubscribe(f.recipient)).Want(http.StatusOK, "You still receive", "Offers").Without("no longer stored")
	}
	f.visitor.Post(f.Links.Preferences(f.recipient) + "/leave").Want(http.StatusOK)
	f.wantLists("")
}

func TestBackOrAReloadShowsTheResultAgain(t *testing.T) {
	f := newFixture(t)
	again := func(path, text string, fields ...string) {
		t.Helper()
		f.visitor.Get(f.visitor.Post(path, fields...).Want(http.StatusOK, text).Path).Want(http.StatusOK, text)
	}
	again(f.Links.Unsubscribe(f.recipient)+"?from=page", "Weekly")
	again("/preferences/link", "If we know "+ana, "email", ana)
	link := confirmtest.TakeOne(t, f.Site).Link
	again(link+"/erase", "Your data is erased")
	f.visitor.Get(link).Want(http.StatusOK, "Your data is erased")
	f.visitor.Post(link+"/erase").Want(http.StatusOK, "Your data is erased")
}

func TestASavedLanguageOutweighsAClickInTheFooter(t *testing.T) {
	f := newFixture(t)
	url := f.Links.Preferences(f.recipient)
	f.visitor.Get(url+"?lang=en").Want(http.StatusOK, "Your preferences")

	f.visitor.Post(url, "language", "fr").Want(http.StatusOK, "Vos préférences sont enregistrées")

	f.visitor.Get(url).Want(http.StatusOK, "Vos préférences")
	f.visitor.Get(url+"?lang=en").Want(http.StatusOK, "Your preferences")
	if got := f.ana().Language; got != "fr" {
		t.Errorf("her language is %q", got)
	}
}

func TestAReaderCanChooseTheRegionThatMailIsWrittenFor(t *testing.T) {
	f := newFixture(t)
	draft := campaigntest.Draft("Junho", 1)
	draft.Variants[0].Language = "pt-PT"
	campaigntest.New(t, f.DB, f.Config).Send(draft)
	url := f.Links.Preferences(f.recipient)
	f.visitor.Get(url).Want(http.StatusOK, `<option value="pt-PT">`, `<option value="ja">日本語`)

	f.visitor.Post(url, "language", "pt-PT").Want(http.StatusOK, `<html lang="pt">`, `<option value="pt-PT" selected>`)
}

func TestLeavingOnesOnlyListOffersToLeaveEverything(t *testing.T) {
	f := newFixture(t)
	_, err := contact.Unsubscribe(t.Context(), f.DB, f.recipient.ContactID, []int64{2, 3}, history.Cause{Source: history.ByStaff})
	testenv.Must(t, err)
	url := f.Links.Unsubscribe(f.recipient)

	f.visitor.Post(url+"?from=page").Want(http.StatusOK, "Unsubscribe from everything")
	f.visitor.Post(f.Links.Preferences(f.recipient) + "/leave").Want(http.StatusOK)

	f.visitor.Get(url).Want(http.StatusOK, "You are unsubscribed").Without("Unsubscribe from everything")
}

func TestReadersEditOnlyTheFieldsThatAreTheirs(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	testenv.Must(t, contact.AddFields(ctx, f.DB,
		contact.Field{Name: "born", Format: field.Format{Type: field.Date, Spelling: field.DayFirst}},
		contact.Field{Name: "vegan", Format: field.Format{Type: field.Boolean}}))
	set := func(name, value string) {
		_, err := contact.Update(ctx, f.DB, f.recipient.ContactID, history.Cause{}, func(p *contact.Profile) { p.Fields[name] = value })
		testenv.Must(t, err)
	}
	set("born", "04/03/1990")
	set("credit", "poor")
	_, err := form.SaveReaderFields(ctx, f.DB, staff.Operator(), 1, form.Questions{{Field: "town", Label: "Your town"}, {Field: "born"}, {Field: "vegan"}})
	testenv.Must(t, err)
	url := f.Links.Preferences(f.recipient)
	f.visitor.Get(url).Want(http.StatusOK, "Your town", "Narvik", `value="1990-03-04"`).Without("poor")
	untouched := []string{"fields.born", "1990-03-04", "was.fields.born", "1990-03-04", "fields.vegan", "no", "was.fields.vegan", "no"}

	f.visitor.Post(url, append(untouched, "fields.town", "Oslo", "was.fields.town", "Narvik", "fields.credit", "rich")...).Want(http.StatusOK)
	if got := f.ana(); len(got.Fields) != 3 || got.Fields["town"] != "Oslo" || got.Fields["born"] != "04/03/1990" ||
		got.Meanings["born"] != "1990-03-04" || got.Fields["credit"] != "poor" {
		t.Errorf("she is %+v", got)
	}

	// This tab was opened before, and still shows Narvik.
	f.visitor.Post(url, "fields.town", "Narvik", "was.fields.town", "Narvik", "fields.born", "", "was.fields.born", "1990-03-04",
		"fields.vegan", "no", "fields.vegan", "yes", "was.fields.vegan", "no").Want(http.StatusOK)
	if got := f.ana(); got.Fields["town"] != "Oslo" || got.Fields["born"] != "" || got.Meanings["vegan"] != field.Yes {
		t.Errorf("she is %+v", got)
	}
	f.visitor.Post(url, "fields.born", "soon").Want(http.StatusUnprocessableEntity, "year-month-day")
}
