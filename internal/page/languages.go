package page

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/locale"
)

// commonLanguages are offered in forms. Files and the API can give any other.
const commonLanguages = "ar bg ca cs cy da de el en es et eu fa fi fr ga he hi hr hu id it ja ko lt lv nl no pl pt pt-BR pt-PT ro ru sk sl sr sv sw th tr uk vi zh"

// NamedLanguages offers languages, each under its own name.
func NamedLanguages(langs []locale.Lang) (choices []Choice) {
	for _, lang := range langs {
		choices = append(choices, Choice{Value: string(lang), Label: lang.Name()})
	}
	return choices
}

// CommonLanguages offers the languages of contacts and campaigns, with the one
// in use, which may be empty. The built-in ones come first, the others by name.
func (r *Request) CommonLanguages(inUse locale.Lang) []Choice {
	codes := strings.Fields(commonLanguages)
	if inUse != "" && !slices.Contains(codes, string(inUse)) {
		codes = append(codes, string(inUse))
	}
	var builtIn, others []Choice
	for _, code := range codes {
		choice := Choice{Value: code, Label: r.LanguageName(locale.Lang(code))}
		if slices.Contains(locale.Langs(), locale.Lang(code)) {
			builtIn = append(builtIn, choice)
		} else {
			others = append(others, choice)
		}
	}
	alphabet := collate.New(language.Make(string(r.Lang)))
	slices.SortFunc(others, func(a, b Choice) int { return alphabet.CompareString(a.Label, b.Label) })
	return append(builtIn, others...)
}

// LanguageName starts with a capital, which French names of languages lack.
func (r *Request) LanguageName(lang locale.Lang) string {
	name := contact.LanguageName(lang, r.Lang)
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:size]) + name[size:]
}
