package document_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

func TestEachReaderGetsTheirLanguageOrTheFallback(t *testing.T) {
	var d document.Document
	for _, lang := range []locale.Lang{"de", "pt-BR", "pt-PT", "fr-CA", "fr"} {
		d.Variants = append(d.Variants, document.Variant{Language: lang})
	}
	for reader, want := range map[locale.Lang]locale.Lang{
		"": "de", "ja": "de", "fr": "fr", "fr-CA": "fr-CA", "fr-BE": "fr", "pt": "pt-BR", "pt-PT": "pt-PT", "pt-AO": "pt-BR",
	} {
		if got := d.Variant(reader).Language; got != want {
			t.Errorf("a reader of %q gets %q, want %q", reader, got, want)
		}
	}
}

func TestLanguageIsUntranslatedUntilItsOwnTextChanges(t *testing.T) {
	d := document.Of(document.Variant{Language: "en", Body: "Hello\r\nthere"}).WithLanguage("fr").WithLanguage("en-GB")
	d, err := d.Tidy()
	testenv.Must(t, err)
	d.Variants[0].Body = "Hello again"
	if d.Untranslated(0) || !d.Untranslated(1) || d.Untranslated(2) {
		t.Errorf("en, fr and en-GB are untranslated: %v, %v, %v", d.Untranslated(0), d.Untranslated(1), d.Untranslated(2))
	}

	d.Variants[1].Body = "Bonjour"

	if d.Untranslated(1) {
		t.Error("the French text still counts as untranslated")
	}
}

func TestBadBlocksAreRefusedInTheirLanguageAndPlace(t *testing.T) {
	_, err := document.Of(document.Variant{Body: "Hello"}, document.Variant{
		Language: "fr", Format: render.Blocks, Body: `{"version":1,"sections":[{"columns":[{"blocks":[{"type":"divider"},{"id":"b2","type":"spacer","height":9000}]}]}]}`,
	}).Tidy()
	if fault, ok := problem.As(err); !ok || fault.Field != "body.1" || fault.Arg("BlockID") != "b2" {
		t.Errorf("the refusal is %+v", err)
	}
}

func TestOnlyThePageThatSavedLastContinuesFromAnUnheardRevision(t *testing.T) {
	pool, stored := testenv.DB(t), 1
	for _, step := range []struct {
		what  string
		edit  document.Edit
		saves bool
	}{
		{"a save whose answer is lost", document.Edit{Revision: 1, Page: "mine", Number: 2}, true},
		{"the next save of that page", document.Edit{Revision: 1, Page: "mine", Number: 3}, true},
		{"an earlier save that arrives late", document.Edit{Revision: 1, Page: "mine", Number: 1}, false},
		{"another page", document.Edit{Revision: 1, Page: "theirs", Number: 9}, false},
		{"that page, once loaded again", document.Edit{Revision: 3, Page: "theirs", Number: 10}, true},
		{"the first page after that", document.Edit{Revision: 3, Page: "mine", Number: 4}, false},
	} {
		_, err := document.Save(t.Context(), pool, "the document", step.edit, func(_ pgx.Tx, revision int) (int, error) {
			if revision != stored {
				return 0, document.ChangedMeanwhile()
			}
			stored++
			return stored, nil
		})
		if (err == nil) != step.saves || err != nil && !problem.Is(err, problem.KindConflict) {
			t.Errorf("%s gives %v", step.what, err)
		}
	}
}
