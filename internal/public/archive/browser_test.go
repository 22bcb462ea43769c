package archive_test

import (
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/public/mailed"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/confirmtest"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

const essay = `Hello {{ first_name }},

The road to the gardens climbs for an hour, and in March it is still **white with frost** at seven. We had come to taste the first leaves of the year.

![Hills at dawn](PICTURE)

## What we tasted

- A pale oolong, all flowers
- Two black teas from [the same slope](https://example.com/slope)

> Wait for the third cup before you judge.

| Tea | Water | Time |
|---|---|---|
| Oolong | 90 °C | 3 min |

[Order a sample](https://example.com/shop "button")`

// fillArchive publishes posts of each kind for the Tea Club, the essay last.
func fillArchive(t *testing.T, s *site.Site) {
	t.Helper()
	tea := brandtest.Tea(t, s.DB)
	brandtest.Change(t, s.DB, tea.ID, func(b *content.Brand) {
		b.Description = "A letter about tea and the people who grow it, every other Sunday."
	})
	list := openList(t, s, contact.ListSettings{Name: "Leaves", BrandID: tea.ID})
	picture := func(name string) string {
		data, _ := blocks.SamplePicture(name)
		image, err := content.SaveImage(t.Context(), s.DB, name, data)
		testenv.Must(t, err)
		return s.URL + image.Path
	}
	digest := blocks.Designs("en", s.URL)[1]
	for _, variants := range [][]document.Variant{
		{{Subject: "A short note on water", Body: "Soft water flatters a green tea, and hard water flattens it. Try both once."}},
		{{Subject: "Five books for a rainy month", Body: "![](" + picture("sample-books-640x520.jpg") + ")\n\nWhat we read while the kettle was on."}},
		{{Subject: "This month’s digest", Preheader: digest.Preheader, Format: render.Blocks, Body: digest.Body}},
		{{Subject: "The pot that pours well", Body: "![](" + picture("sample-teapot-520x520.jpg") + ")\n\nWe tried nine. One did not drip."}},
		{
			{Subject: "First flush in the high gardens", Body: strings.Replace(essay, "PICTURE", picture("sample-hills-1200x600.jpg"), 1)},
			{Language: "ar", Subject: "أول قطاف في الحدائق العالية", Body: "يصعد الطريق إلى الحدائق ساعة كاملة، وفي شهر مارس يبقى أبيض من الصقيع.\n\n![](" + picture("sample-peaks-640x520.jpg") + ")\n\n## ماذا تذوقنا\n\n- شاي أخضر\n- شاي أسود\n\n> انتظر الكوب الثالث."},
			{Language: "ja", Subject: "高地の茶園で迎える一番茶", Body: "茶園への道は一時間の登りで、三月の朝七時にはまだ霜で真っ白です。今年最初の茶葉を味わいに来ました。\n\n## 味わったお茶\n\n- 花の香りの烏龍茶\n- 同じ斜面の紅茶\n\n> 三杯目まで待ちましょう。"},
		},
	} {
		c, err := campaign.Create(t.Context(), s.DB, campaign.Draft{Document: document.Of(variants...), Audience: segment.Audience{ListIDs: []int64{list}}})
		testenv.Must(t, err)
		_, err = publisher(s).Publish(t.Context(), staff.Operator(), c.ID, campaign.AnyRevision, nil)
		testenv.Must(t, err)
	}
}

func TestBrowserReadsAPostAndSignsUpUnderIt(t *testing.T) {
	s, _ := setUp(t)
	mailed.Mount(s.Public, s.DB, tracking.NewLinks(s.Links, testenv.Signer()), tracking.NewRecorder(s.DB))
	fillArchive(t, s)
	b, archive := browser.New(t), s.URL+"/b/tea-club/archive"

	b.Open(archive)
	b.Screenshot("archive")
	b.Press("This month’s digest")
	b.Screenshot("post-design")
	b.Open(archive)
	b.Press("First flush in the high gardens")
	b.Screenshot("post")
	b.Fill("[name=email]", "ana@example.org")
	b.Follow(".pub-signup button")

	b.WaitText("body", "Tea Club")
	if mail := confirmtest.TakeOne(t, s); !strings.Contains(mail.Link, "/b/tea-club/confirm/") || !strings.Contains(mail.Text, "Leaves") {
		t.Errorf("the confirmation is %+v", mail)
	}
	for lang, direction := range map[string]string{"ar": "rtl", "ja": "ltr"} {
		b.Open(archive + "?lang=" + lang)
		b.Screenshot("archive-" + lang)
		b.Follow(".pub-card a")
		b.Screenshot("post-" + lang)
		if got := b.Attribute("article", "dir") + " " + b.Attribute("h1", "lang"); got != direction+" "+lang {
			t.Errorf("the post in %s is %s", lang, got)
		}
	}
}
