package page

import (
	"slices"
	"time"

	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

const languageCookie = "postlane_language"

// languageChoice is what decides the language of a page, besides the browser.
type languageChoice struct {
	preferred locale.Lang // The reader's stored language, or that of their form.
	isFixed   bool        // The page exists in the preferred language alone.
	forTeam   bool
	// texts are loaded with the site's branding, which a request reads only when it
	// renders a page. Until then, Lang is among the built-in languages.
	texts locale.Corrections
}

// ForTeam is the Option for a page outside the admin that only the team opens.
func ForTeam(rt *route) { rt.forTeam = true }

// Prefer answers in a reader's stored language, unless this browser has picked one.
func (r *Request) Prefer(lang locale.Lang) {
	r.language.preferred = lang
	r.chooseLanguage()
}

// Speak answers in this language, whatever the visitor prefers.
func (r *Request) Speak(lang locale.Lang) {
	r.language.isFixed = true
	r.Prefer(lang)
}

// Pick remembers a language as this browser's choice, or forgets the choice.
func (r *Request) Pick(lang locale.Lang) {
	r.setCookie(languageCookie, string(lang), 365*24*time.Hour)
	r.picked = lang
	r.chooseLanguage()
}

func (r *Request) readPickedLanguage() {
	r.picked = locale.Lang(r.cookie(languageCookie))
	if asked := locale.Accepted(r.URL.Query().Get("lang")); len(asked) > 0 {
		r.Pick(asked[0])
	}
	r.chooseLanguage()
}

func (r *Request) preferences() []string {
	if r.language.isFixed {
		return []string{string(r.language.preferred)}
	}
	return []string{string(r.picked), string(r.language.preferred), r.Header.Get("Accept-Language")}
}

func (r *Request) offeredLanguages() []locale.Lang {
	if r.language.forTeam {
		return locale.Langs()
	}
	return r.language.texts.Langs()
}

func (r *Request) chooseLanguage() { r.Lang = locale.Best(r.offeredLanguages(), r.preferences()...) }

// Wanted is the language that the visitor would like best, with its region. It
// may be one that has no pages, or empty.
func (r *Request) Wanted() locale.Lang {
	for _, preference := range r.preferences() {
		if langs := locale.Accepted(preference); len(langs) > 0 {
			return langs[0]
		}
	}
	return ""
}

// ReaderTexts returns the installation's corrections. Without the database
// there are none, so that a page can still say so.
func (r *Request) ReaderTexts() locale.Corrections {
	if branding, err := r.Branding(); err == nil {
		return branding.Texts
	}
	return nil
}

// T returns a text of the catalog in the request's language.
func (r *Request) T(id string, args ...string) string {
	if r.language.forTeam {
		return r.checked(id, locale.T(r.Lang, id, args...))
	}
	texts := r.ReaderTexts()
	if !locale.IsForReaders(id) && !slices.Contains(locale.Langs(), r.Lang) {
		r.site.log.WarnContext(r.Context(), MissingText, "id", id, "language", r.Lang)
	}
	if direction, _, _ := r.Lang.Direction(); direction == "rtl" {
		args = slices.Clone(args)
		for i := 1; i < len(args); i += 2 {
			args[i] = "\u2068" + args[i] + "\u2069" // Isolated, or "1a@example.org" would be torn apart.
		}
	}
	return r.checked(id, texts.T(r.Lang, id, args...))
}

// N is T for a text with plural forms, which only the team's pages have.
func (r *Request) N(id string, count int64, args ...string) string {
	return r.checked(id, locale.N(r.Lang, id, count, args...))
}

// explain says what is wrong.
func (r *Request) explain(p *problem.Problem) string {
	if p.Place != "" {
		return p.Text(r.Lang)
	}
	return r.T(p.ID, p.Args...)
}

// MissingText is logged when a page asks for an id that the catalog lacks.
const MissingText = "text missing from the catalog"

func (r *Request) checked(id, text string) string {
	if text == id {
		r.site.log.WarnContext(r.Context(), MissingText, "id", id)
	}
	return text
}
