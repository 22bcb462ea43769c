package locale

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// Match picks the language of the team that suits the first usable preference.
func Match(preferences ...string) Lang { return Best(Langs(), preferences...) }

// Best picks the offered language that suits the first usable preference, or
// else the first one offered. Each preference is a tag or an Accept-Language
// header, and may be empty.
func Best(offered []Lang, preferences ...string) Lang {
	for _, preference := range preferences {
		if slices.Contains(offered, Lang(preference)) {
			return Lang(preference)
		}
		for _, wanted := range Accepted(preference) {
			for _, suits := range []func(Lang) bool{
				func(l Lang) bool { return l == wanted },
				func(l Lang) bool { return l == wanted.Base() },
				func(l Lang) bool { return l.Base() == wanted.Base() },
			} {
				if i := slices.IndexFunc(offered, suits); i >= 0 {
					return offered[i]
				}
			}
		}
	}
	return offered[0]
}

// Accepted reads a tag or an Accept-Language header, and returns the languages
// that it names, the most wanted first.
func Accepted(header string) (langs []Lang) {
	const longerThanAnyBrowsers = 500
	if len(header) > longerThanAnyBrowsers {
		return nil
	}
	tags, _, _ := language.ParseAcceptLanguage(header) // A malformed header names none.
	for _, tag := range tags {
		if lang, ok := OfTag(tag); ok && lang != "mul" { // That is how "*" is read.
			langs = append(langs, lang)
		}
	}
	return langs
}

// OfTag returns the language of a tag, with its region if it names one.
func OfTag(tag language.Tag) (_ Lang, ok bool) {
	base, confidence := tag.Base()
	if confidence != language.Exact {
		return "", false
	}
	if region, confidence := tag.Region(); confidence == language.Exact {
		return Lang(base.String() + "-" + region.String()), true
	}
	return Lang(base.String()), true
}

// Base is the language without its region.
func (l Lang) Base() Lang {
	base, _, _ := strings.Cut(string(l), "-")
	return Lang(base)
}

// Name is what the language's own speakers call it, or else its code.
func (l Lang) Name() string {
	name := display.Self.Name(language.Make(string(l)))
	if name == "" {
		return string(l)
	}
	if base := l.Base(); base != l && name == display.Self.Name(language.Make(string(base))) {
		name += " (" + string(l[len(base)+1:]) + ")"
	}
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:size]) + name[size:]
}
