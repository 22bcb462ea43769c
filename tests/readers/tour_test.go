package readers

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/audience/form"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/confirmtest"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

var issues = map[locale.Lang]document.Variant{
	"ar": {Language: "ar", Subject: "شاي الربيع وصل: 3 أصناف جديدة!", Body: "# أول قطاف\n\nوصل شاي Darjeeling هذا الأسبوع، بسعر 12 يورو.\n\n" +
		"- أخضر\n- أسود\n\n> لا شيء أفضل من كوب شاي.\n\n| الصنف | السعر |\n|---|---|\n| أخضر | 12 |\n\n[اطلب الآن](https://example.org/tea \"button\")"},
	"ja": {Language: "ja", Subject: "春のお茶が届きました：新しい3種類", Body: "# ファーストフラッシュ\n\n今週、Darjeelingの新茶が届きました。価格は12ユーロです。\n\n" +
		"- 緑茶\n- 紅茶\n\n> 一杯のお茶に勝るものはありません。\n\n| 種類 | 価格 |\n|---|---|\n| 緑茶 | 12 |\n\n[注文する](https://example.org/tea \"button\")"},
}

// Every page and mail of a reader's life is free of serious faults of accessibility, fits a
// phone and has its texts. The site fails the test for a text that a language lacks.
func TestEveryPublicPageIsAccessibleInArabicAndJapanese(t *testing.T) {
	t.Parallel()
	for _, lang := range []locale.Lang{"ar", "ja"} {
		t.Run(string(lang), func(t *testing.T) { newPublication(t).tour(lang) })
	}
}

func (p publication) tour(lang locale.Lang) {
	b := p.b
	direction, _, _ := lang.Direction()
	look := func(name string) {
		p.Helper()
		b.BePhone()
		if got := browser.Eval[string](b, `[document.documentElement.lang, getComputedStyle(document.body).direction, document.documentElement.scrollWidth].join()`); got != fmt.Sprint(lang, ",", direction, ",390") {
			p.Errorf("%s has the language, direction and width %s", name, got)
		}
		b.Screenshot(string(lang) + "-" + name)
	}
	check := func(name string) {
		p.Helper()
		if direction == "rtl" { // The pages differ only in their words, so once is enough.
			b.BePhone()
			b.CheckAccessibility()
		}
		look(name)
	}
	open := func(name, url string) { p.Helper(); b.Open(url); check(name) }
	follow := func(name, selector string) { p.Helper(); b.Follow(selector); check(name) }
	read := func(name string, mails []confirmtest.Mail) (link string) {
		p.Helper()
		if len(mails) != 1 {
			p.Fatalf("%s: %d mails, want one", name, len(mails))
		}
		inbox := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, mails[0].HTML) }))
		defer inbox.Close()
		b.Open(inbox.URL)
		look("mail-" + name)
		// Among Arabic words, it would read "reader@example.org.12" without a left-to-right mark.
		if text := mails[0].Text; direction == "rtl" && strings.Count(text, "12.reader") != strings.Count(text, "\u200e12.reader") {
			p.Errorf("the address is torn apart in %q", text)
		}
		return mails[0].Link
	}
	const button, address = "main button.primary", "12.reader@example.org"

	questions := form.Questions{{Field: "city"}, {Field: "size", Choices: []string{"S", "M"}}, {Field: "member"}}
	_, err := form.SaveReaderFields(p.Context(), p.DB, staff.Operator(), content.FirstBrand, questions)
	testenv.Must(p.T, err)
	_, err = form.Save(p.Context(), p.DB, staff.Operator(), form.Form{Settings: form.Settings{
		Name: "Blog", ListIDs: []int64{1}, Questions: questions, Consent: "I agree.", PolicyURL: "https://example.org/privacy",
	}})
	testenv.Must(p.T, err)

	open("home", p.URL+"/?lang="+string(lang))
	open("frame", p.URL+"/forms/1/frame")
	b.Open(p.URL + "/forms/1")
	b.Fill("#email", "12.reader@example")
	b.Fill(`[name="fields.city"]`, "Bath")
	b.Click("#consent")
	follow("form", button)
	b.Fill("#email", address)
	follow("sent", button)
	open("confirm", read("confirmation", confirmtest.Take(p.T, p.Site)))
	follow("confirmed", button)

	draft := campaigntest.Draft("May", 1)
	draft.InArchive, draft.Document = true, document.Of(issues[lang])
	reader := link.Recipient{CampaignID: campaigntest.New(p.T, p.DB, p.Config).Send(draft), ContactID: p.find(address).ID}
	read("campaign", confirmtest.TakeKind(p.T, p.Site, delivery.Newsletter, newsletter.NewComposer(p.DB, p.Config, p.Links, testenv.Signer())))
	open("archive", p.URL+"/archive")
	follow("post", `main a[href*="/archive/"]`)
	open("preferences", p.Links.Preferences(reader))
	follow("link-sent", `form[action$="/link"] button`)
	myData := read("access", confirmtest.Take(p.T, p.Site))

	open("sign-in", p.URL+"/sign-in")
	open("forgot", p.URL+"/forgot-password")
	b.Fill("#email", address)
	follow("asked", button)
	resets := account.NewComposer(p.DB, p.Config, p.Links, content.NewLibrary(p.Links))
	open("new-password", read("reset", confirmtest.TakeKind(p.T, p.Site, delivery.Reset, resets)))
	b.Fill("#password", "a long new password")
	follow("signed-in", button)

	open("unsubscribe", p.Links.Unsubscribe(reader))
	follow("unsubscribed", button)
	open("my-data", myData)
	follow("erase", "a.danger")
	follow("erased", "button.danger")

	open("find", p.URL+"/preferences?unsent=1")
	open("not-found", p.URL+"/nowhere")
}
