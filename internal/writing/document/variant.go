package document

import (
	"cmp"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"

	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
)

// MaxLine is the length of a subject or a preheader, in characters.
const MaxLine = render.MaxSubject

// Variant is a document's text in one language. It is stored as this JSON.
type Variant struct {
	Language  locale.Lang   `json:"language"`
	Format    render.Format `json:"format"`
	Subject   string        `json:"subject"`
	Preheader string        `json:"preheader,omitempty"`
	Body      string        `json:"body,omitempty"`
	// Title takes the subject's place where anyone may read the mail.
	Title string `json:"title,omitempty"`
	// Copied is the checksum of the body that a translation started from.
	Copied uint32 `json:"copied,omitempty"`
}

func checksum(body string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.ReplaceAll(body, "\r\n", "\n")))
}

// Source is the variant in a design, as package render takes it.
func (v Variant) Source(design render.Design) render.Source {
	return render.Source{Subject: v.Subject, Preheader: v.Preheader, Body: v.Body, Format: v.Format, Language: v.Language, Design: design}
}

// CheckLiquid refuses a mistake in the variant's Liquid, and a field that is
// not among the known ones, unless those are nil.
func (v Variant) CheckLiquid(known []string) error {
	outline, err := render.Inspect(v.Source(render.Design{}))
	if err != nil || known == nil {
		return err
	}
	return outline.CheckFields(known)
}

func (v Variant) tidy() (Variant, error) {
	tag, err := language.Parse(string(cmp.Or(v.Language, locale.English)))
	if err != nil {
		return v, problem.Invalid("language", "document.unknown_language")
	}
	v.Language = locale.Lang(tag.String())
	v.Subject, v.Preheader, v.Title = strings.TrimSpace(v.Subject), strings.TrimSpace(v.Preheader), strings.TrimSpace(v.Title)
	v.Body = strings.ReplaceAll(v.Body, "\r\n", "\n")
	switch {
	case !v.Format.Valid():
		return v, problem.Invalid("format", "render.format")
	case len(v.Body) > render.MaxBody:
		return v, problem.TooLarge("body", "document.body_too_large", "Max", strconv.Itoa(render.MaxBody>>10))
	case !plaintext.IsStorable(v.Body):
		return v, problem.Invalid("body", "document.not_text")
	case v.Format == render.Blocks:
		if v.Body, err = blocks.Clean(v.Body); err != nil {
			return v, err
		}
	}
	return v, cmp.Or(CheckLine("subject", v.Subject, MaxLine), CheckLine("preheader", v.Preheader, MaxLine), CheckLine("title", v.Title, MaxLine))
}

// CheckLine refuses a text that is not one line of at most so many characters.
func CheckLine(field, text string, maxLength int) error {
	switch {
	case utf8.RuneCountInString(text) > maxLength:
		return problem.Invalid(field, "document.too_long", "Max", strconv.Itoa(maxLength))
	case !plaintext.IsStorable(text):
		return problem.Invalid(field, "document.not_text")
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
		return problem.Invalid(field, "document.not_one_line")
	}
	return nil
}
