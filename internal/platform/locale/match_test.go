package locale_test

import (
	"testing"

	"postlane/internal/platform/locale"
)

func TestTheFirstUsablePreferenceChoosesTheClosestLanguage(t *testing.T) {
	offered := []locale.Lang{"en", "de", "pt-PT", "pt", "zh-TW"}
	for _, c := range []struct {
		own, browser string
		want         locale.Lang
	}{
		{"de", "en", "de"},
		{"de-AT", "en", "de"},
		{"sv", "fi, de;q=0.7, en;q=0.8", "en"},
		{"", "pt-pt,pt;q=0.9", "pt-PT"},
		{"pt-BR", "", "pt"},
		{"", "zh-Hant-HK", "zh-TW"},
		{"", "*", "en"},
		{"", "de;q=0", "en"},
		{"<b>", "de", "de"},
	} {
		if got := locale.Best(offered, c.own, c.browser); got != c.want {
			t.Errorf("%q and %q give %s, want %s", c.own, c.browser, got, c.want)
		}
	}
}

func TestALanguageHasItsOwnName(t *testing.T) {
	for lang, want := range map[locale.Lang]string{"fr": "Français", "ja": "日本語", "pt": "Português", "pt-BR": "Português (BR)", "qaa": "qaa"} {
		if got := lang.Name(); got != want {
			t.Errorf("%s is %q, want %q", lang, got, want)
		}
	}
}
