package contact_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/importer"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/testenv"
	"postlane/internal/testenv/contacttest"
)

func (f fixture) importFile(listID int64, file string) {
	f.Helper()
	id := must(importer.Submit(f.Context(), f.DB, staff.Operator(), listID, "export.csv", strings.NewReader(file), importer.Choices{})).ID
	must(importer.RunNext(f.Context(), f.DB, time.Now()))
	if rejected := must(importer.Rejections(f.Context(), f.DB, id, 0, 3)); len(rejected) > 0 {
		f.Errorf("rejected: %+v", rejected)
	}
}

func TestExportsImportAgainUnchanged(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (text string) {
		for range random.IntN(5) {
			text += pick(random, "=", "+33", "-1", "@", "'", `"`, ";", ",", " ", "\n", "\t", "Zoë", "李", "007", "<b>", `\`)
		}
		return text
	}
	news := f.List("News")
	for i := range 200 {
		name := fmt.Sprint(pick(random, "p", "+p", "-p", "=p", "'p", "d'Arc"), i)
		f.Add(name, contact.Profile{
			FirstName: text(), LastName: text(), Tags: []string{text(), text()}, Language: pick[locale.Lang](random, "", "fr", "de"),
			Fields: map[string]string{"note": text(), "name": text(), "город": text(), "state": text()}, TrackingRefused: random.IntN(5) == 0,
		}, news)
		switch random.IntN(8) {
		case 0:
			f.Leave(name, news)
		case 1:
			f.Suppress(name, pick(random, suppression.Bounced, suppression.Complained))
		}
	}
	f.ImportRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed})
	file := f.Export(contact.Filter{ListID: news})

	for place, to := range map[string]fixture{"the same list": f, "another Postlane": {contacttest.Fixture{T: t, DB: testenv.DB(t)}}} {
		if to.DB != f.DB {
			want(t, "the new list", to.List("News"), news)
		}
		to.importFile(news, spreadsheet.ByteOrderMark+file)
		again := strings.Split(to.Export(contact.Filter{ListID: news}), "\n")
		for i, line := range strings.Split(file, "\n") {
			if i >= len(again) || again[i] != line {
				t.Fatalf("in %s, line %d was %q, and is %q", place, i+1, line, again[i:min(i+1, len(again))])
			}
		}
	}
}

func TestAnImportedSuppressionListKeepsItsPeopleOut(t *testing.T) {
	f := newFixture(t)
	f.Suppress("gone", suppression.Bounced)
	f.Suppress("angry", suppression.Complained)
	var file strings.Builder
	testenv.Must(t, suppression.Export(f.Context(), f.DB, staff.Operator(), &file, suppression.Filter{}))

	other := fixture{contacttest.Fixture{T: t, DB: testenv.DB(t)}}
	news := other.List("News")
	other.importFile(news, "email\ngone@example.org\nangry@example.org\nfine@example.org\n")
	other.importFile(other.List("Suppressed"), file.String())
	want(t, "recipients", other.Recipients(segment.Audience{ListIDs: ids(news)}), "fine")
}
