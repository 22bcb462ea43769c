package blocks_test

import (
	"bytes"
	"encoding/json"
	"image/jpeg"
	"path"
	"strings"
	"testing"

	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/render"
)

func TestEveryDesignIsACleanDocumentInEveryLanguage(t *testing.T) {
	for _, lang := range locale.Langs() {
		for _, design := range append(blocks.Designs(lang, "https://example.com/"), blocks.Design{Name: "blank", Body: blocks.Blank(lang)}) {
			cleaned, err := blocks.Clean(design.Body)
			testenv.Must(t, err)
			if cleaned != design.Body {
				t.Errorf("%s in %s changes when it is saved:\n%s\n%s", design.Name, lang, design.Body, cleaned)
			}
			if strings.Contains(design.Title+design.Subject+design.Preheader+design.Body, "gallery.") {
				t.Errorf("%s lacks a text in %s: %+v", design.Name, lang, design)
			}
			outline, err := render.Inspect(source(lang, design.Body))
			testenv.Must(t, err)
			if err := outline.CheckFields(render.NewsletterFields()); (err != nil) != (design.Sample != "") {
				t.Errorf("%s in a campaign gives %v", design.Name, err)
			}
		}
	}
}

func TestEveryPictureIsServedAtItsStatedSize(t *testing.T) {
	for _, design := range blocks.Designs(locale.English, "https://example.com/mail/") {
		var document blocks.Document
		testenv.Must(t, json.Unmarshal([]byte(design.Body), &document))
		for _, section := range document.Sections {
			for _, column := range section.Columns {
				for _, block := range column.Blocks {
					wantServed(t, block.Image)
				}
			}
		}
	}
	if blocks.IsSamplePicture("https://example.com/uploads/") || blocks.IsSamplePicture("https://example.com/uploads/ab-1x1.png") {
		t.Error("an upload is taken for a sample")
	}
}

func wantServed(t *testing.T, p *blocks.Picture) {
	t.Helper()
	if p == nil {
		return
	}
	data, _ := blocks.SamplePicture(path.Base(p.URL))
	size, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width != p.Width || size.Height != p.Height || !blocks.IsSamplePicture(p.URL) || !strings.HasPrefix(p.URL, "https://example.com/mail/uploads/") {
		t.Errorf("%+v is %d × %d, %v", p, size.Width, size.Height, err)
	}
}

func TestReceiptListsTheItemsOfItsSample(t *testing.T) {
	designs := blocks.Designs(locale.French, "https://example.com")
	order := designs[len(designs)-1]
	var fields render.Fields
	testenv.Must(t, json.Unmarshal([]byte(order.Sample), &fields))

	text := mail(t, locale.French, order.Body, fields).Text

	expect.Contains(t, text, "Commande 1042 Payée\n\n2 × Tasse du matin 48,00\u00a0€\n\n1 × Théière ronde 58,00\u00a0€\n\nTotal 106,00\u00a0€\n", "( https://example.com/orders/1042 )")
}
