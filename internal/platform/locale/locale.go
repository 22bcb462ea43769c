// Package locale holds every text that people read. All exist in English and
// French, in one pair of files per area in catalog/. Those that readers see
// exist in further languages, and an installation can correct them.
package locale

import (
	"embed"
	"io/fs"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Lang is a language tag such as "fr". One without a catalog reads as English.
type Lang string

// The languages of the team.
const (
	English Lang = "en"
	French  Lang = "fr"
)

// Langs lists the languages of the team, the fallback first.
func Langs() []Lang { return []Lang{English, French} }

// Catalog holds the files catalog/AREA.LANG.toml.
//
//go:embed catalog/*.toml
var Catalog embed.FS

var localizers = sync.OnceValue(func() map[Lang]*i18n.Localizer {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	files, _ := fs.Glob(Catalog, "catalog/*.toml") // Only a malformed pattern fails.
	for _, file := range files {
		if _, err := bundle.LoadMessageFileFS(Catalog, file); err != nil {
			panic("embedded " + file + ": " + err.Error())
		}
	}
	byLang := map[Lang]*i18n.Localizer{}
	for _, lang := range ReaderLangs() {
		byLang[lang] = i18n.NewLocalizer(bundle, string(lang))
	}
	return byLang
})

// Load reads the catalog now, so that the first password reset need not.
func Load() {
	localizers()
	readerIDs()
}

// T returns the text with this id. Args are pairs of a name and its value,
// which the text uses as {{.Name}}. An unknown id is returned as it is.
func T(lang Lang, id string, args ...string) string {
	return localize(lang, &i18n.LocalizeConfig{MessageID: id, TemplateData: named(args)})
}

// N is T for a text with the plural forms "one" and "other", which show the
// count as {{.Count}}.
func N(lang Lang, id string, count int64, args ...string) string {
	data := named(args)
	data["Count"] = Number(lang, count)
	return localize(lang, &i18n.LocalizeConfig{MessageID: id, TemplateData: data, PluralCount: count})
}

// Number writes n with the language's digit groups.
func Number(lang Lang, n int64) string {
	return message.NewPrinter(language.Make(string(lang))).Sprintf("%d", n)
}

func localize(lang Lang, request *i18n.LocalizeConfig) string {
	localizer, builtIn := localizers()[lang]
	if !builtIn {
		localizer = localizers()[Best(ReaderLangs(), string(lang))]
	}
	// An error can come with a usable text: French has a form "many" for
	// millions, and falls back on "other". The team's texts fall back on English.
	if text, _ := localizer.Localize(request); text != "" {
		return text
	}
	return request.MessageID
}

func named(pairs []string) map[string]string {
	data := make(map[string]string, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		data[pairs[i]] = pairs[i+1]
	}
	return data
}
