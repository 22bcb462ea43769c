package contact

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"postlane/internal/audience/field"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Limits of one contact. Lengths are in characters.
const (
	MaxName       = 200
	MaxFieldName  = 64
	MaxFieldValue = 4000
	MaxTags       = 200
	MaxTag        = 100
)

// Profile is what is known about a person, besides their address and lists.
type Profile struct {
	FirstName, LastName string
	Language            locale.Lang       // "" when unknown
	Fields              map[string]string // by FieldName, without empty values
	// Meanings is for the fields that are not text. A stored contact has them all. In
	// a change it holds those that came with the new values; the field's format reads the others.
	Meanings        map[string]field.Meaning
	Tags            []string
	TrackingRefused bool
}

// Name is the first and last name together.
func (p Profile) Name() string { return strings.TrimSpace(p.FirstName + " " + p.LastName) }

// Clean returns the profile as it is stored: trimmed, with FieldName applied to
// the fields, and without empty fields or repeated tags. Its error names the
// field that is past a limit.
func (p Profile) Clean() (clean Profile, err error) {
	clean.TrackingRefused = p.TrackingRefused
	if clean.FirstName, err = CleanLine("first_name", p.FirstName, MaxName); err != nil {
		return Profile{}, err
	}
	if clean.LastName, err = CleanLine("last_name", p.LastName, MaxName); err != nil {
		return Profile{}, err
	}
	if clean.Language, err = ParseLanguage(string(p.Language)); err != nil {
		return Profile{}, err
	}
	if clean.Fields, err = cleanFields(p.Fields); err != nil {
		return Profile{}, err
	}
	for typed, meaning := range p.Meanings {
		if clean.Meanings == nil {
			clean.Meanings = make(map[string]field.Meaning, len(p.Meanings))
		}
		clean.Meanings[FieldName(typed)] = meaning
	}
	if clean.Tags, err = cleanTags(p.Tags); err != nil {
		return Profile{}, err
	}
	return clean, nil
}

// Merge adds what a clean profile says, and keeps what it leaves empty.
func (p *Profile) Merge(news Profile) {
	if news.FirstName != "" {
		p.FirstName = news.FirstName
	}
	if news.LastName != "" {
		p.LastName = news.LastName
	}
	if news.Language != "" {
		p.Language = news.Language
	}
	maps.DeleteFunc(p.Meanings, func(name string, _ field.Meaning) bool { return news.Fields[name] != "" })
	p.Fields, p.Meanings = merged(p.Fields, news.Fields), merged(p.Meanings, news.Meanings)
	p.Tags = withTags(p.Tags, news.Tags...)
	p.TrackingRefused = p.TrackingRefused || news.TrackingRefused
}

func merged[V string | field.Meaning](known, news map[string]V) map[string]V {
	if known == nil {
		return maps.Clone(news)
	}
	maps.Copy(known, news)
	return known
}

func (p Profile) sameProfile(other Profile) bool {
	return p.FirstName == other.FirstName && p.LastName == other.LastName && p.Language == other.Language &&
		p.TrackingRefused == other.TrackingRefused && maps.Equal(p.Fields, other.Fields) && slices.Equal(p.Tags, other.Tags)
}

// maxLanguageBytes is more than any language's name or tag needs. Parsing a tag
// takes thirty times its size in memory.
const maxLanguageBytes = 100

// ParseLanguage reads a code such as "fr" or "pt_BR", or the name of a built-in
// language, and returns the language with its region, if it names one: "pt-BR".
func ParseLanguage(text string) (locale.Lang, error) {
	text = strings.TrimSpace(text)
	if text == "" || slices.Contains(locale.Langs(), locale.Lang(text)) {
		return locale.Lang(text), nil
	}
	text = plaintext.Clip(text, maxLanguageBytes)
	if tag, err := language.Parse(text); err == nil {
		if lang, ok := locale.OfTag(tag); ok {
			return lang, nil
		}
	}
	for _, lang := range locale.Langs() {
		for _, namedIn := range locale.Langs() {
			if FieldName(text) == FieldName(LanguageName(lang, namedIn)) {
				return lang, nil
			}
		}
	}
	return "", problem.Invalid("language", "contact.bad_language", "Value", Excerpt(text))
}

// LanguageName names a language in another, or gives its code if it cannot.
func LanguageName(lang, namedIn locale.Lang) string {
	names := display.English
	if namedIn == locale.French {
		names = display.French
	}
	if name := names.Tags().Name(language.Make(string(lang))); name != "" {
		return name
	}
	return string(lang)
}

func cleanFields(fields map[string]string) (map[string]string, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	clean := make(map[string]string, len(fields))
	for typed, value := range fields {
		name := FieldName(typed)
		if err := CheckFieldName(name); err != nil {
			return nil, err
		}
		value, err := cleanText("fields."+name, value, MaxFieldValue)
		switch {
		case err != nil:
			return nil, err
		case value == "":
			continue
		case clean[name] != "" && clean[name] != value:
			return nil, problem.Invalid("fields", "contact.field_twice", "Name", name)
		}
		clean[name] = value
	}
	if len(clean) > MaxKnownFields {
		return nil, errTooManyFields()
	}
	return clean, nil
}

// cleanTags also splits at commas, which separate tags in forms and files.
func cleanTags(typed []string) (tags []string, err error) {
	for _, group := range typed {
		for tag := range strings.SplitSeq(group, ",") {
			if tag, err = CleanLine("tags", tag, MaxTag); err != nil {
				return nil, err
			}
			if tag != "" {
				tags = withTags(tags, tag)
			}
			if len(tags) > MaxTags {
				return nil, problem.Invalid("tags", "contact.too_many_tags", "Max", strconv.Itoa(MaxTags))
			}
		}
	}
	return tags, nil
}

func withTags(tags []string, more ...string) []string {
	for _, tag := range more {
		if !hasTag(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func hasTag(tags []string, tag string) bool {
	return slices.ContainsFunc(tags, func(other string) bool { return strings.EqualFold(other, tag) })
}

// cleanText trims text that may have several lines, and checks its length.
func cleanText(field, text string, limit int) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if !plaintext.IsStorable(text) {
		return "", problem.Invalid(field, "contact.not_text")
	}
	if len(text) > limit && utf8.RuneCountInString(text) > limit {
		return "", problem.Invalid(field, "contact.too_long", "Value", Excerpt(text), "Max", strconv.Itoa(limit))
	}
	return text, nil
}

// CleanLine is cleanText for text that belongs on one line.
func CleanLine(field, text string, limit int) (string, error) {
	text, err := cleanText(field, text, limit)
	if strings.ContainsFunc(text, unicode.IsControl) {
		text = strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	}
	return text, err
}

// Excerpt is enough of a text to recognise it in a message.
func Excerpt(text string) string { return plaintext.Excerpt(text, 30) }
