package locale

import (
	"maps"
	"slices"
	"strings"
)

// Corrections are an installation's own ReaderTexts, by language and id. They
// replace built-in texts, or add a language. A text shows an argument as
// {Name}. The nil value leaves the built-in texts as they are.
type Corrections map[Lang]map[string]string

// Langs lists the languages of readers: the built-in ones, then those added.
func (c Corrections) Langs() []Lang {
	langs := ReaderLangs()
	for _, lang := range slices.Sorted(maps.Keys(c)) {
		if !slices.Contains(langs, lang) {
			langs = append(langs, lang)
		}
	}
	return langs
}

// Match picks the language of readers that suits the first usable preference.
func (c Corrections) Match(preferences ...string) Lang { return Best(c.Langs(), preferences...) }

// T is the package's T with the corrections.
func (c Corrections) T(lang Lang, id string, args ...string) string {
	text, isCorrected := c.find(lang, id)
	if !isCorrected {
		return T(lang, id, args...)
	}
	var pairs []string
	for name, value := range named(args) {
		pairs = append(pairs, "{"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Source returns the text that T would fill in.
func (c Corrections) Source(lang Lang, id string) string {
	if text, isCorrected := c.find(lang, id); isCorrected {
		return text
	}
	return Original(lang, id)
}

// find tries "pt-PT", then "pt", then English, and stops at a built-in language.
func (c Corrections) find(lang Lang, id string) (text string, found bool) {
	if len(c) == 0 {
		return "", false
	}
	lang = c.Match(string(lang))
	for _, candidate := range []Lang{lang, lang.Base(), English} {
		if text, found = c[candidate][id]; found || slices.Contains(ReaderLangs(), candidate) {
			break
		}
	}
	return text, found
}

// InMail keeps only the corrections of what goes into a newsletter.
func (c Corrections) InMail() Corrections {
	kept := Corrections{}
	for lang, texts := range c {
		kept[lang] = maps.Clone(texts)
		maps.DeleteFunc(kept[lang], func(id, _ string) bool {
			return !strings.HasPrefix(id, "render.") && !strings.HasPrefix(id, "blocks.")
		})
	}
	return kept
}
