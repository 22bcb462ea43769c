// Package document is what campaigns, templates and system mails have in
// common: a subject, a preheader and a body, in several languages.
package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/render"
)

// MaxVariants is how many languages one document can have.
const MaxVariants = 20

// Document is a mail as its authors write it.
type Document struct {
	Variants []Variant // Never empty once stored. The first serves every language that has none.
}

// Of returns the document that has these variants.
func Of(variants ...Variant) Document { return Document{Variants: variants} }

// Variant returns the text for readers of a language.
func (d Document) Variant(lang locale.Lang) Variant { return d.Variants[d.VariantIndex(lang)] }

// VariantIndex finds the variant in exactly this language, else the one without
// a region ("fr" for "fr-CA"), else the first of another region, else the fallback.
func (d Document) VariantIndex(lang locale.Lang) int {
	best, closeness := 0, 0
	for i, v := range d.Variants {
		switch {
		case strings.EqualFold(string(v.Language), string(lang)):
			return i
		case closeness < 2 && strings.EqualFold(string(v.Language), base(lang)):
			best, closeness = i, 2
		case closeness < 1 && strings.EqualFold(base(v.Language), base(lang)):
			best, closeness = i, 1
		}
	}
	return best
}

func base(lang locale.Lang) string {
	primary, _, _ := strings.Cut(string(lang), "-")
	return primary
}

// Field names a field of the i-th variant, in forms and in problems: "body" for
// the fallback, "body.1" for the next.
func Field(name string, i int) string {
	if i == 0 {
		return name
	}
	return name + "." + strconv.Itoa(i)
}

// IndexOf is the inverse of Field. It gives 0 for any other field.
func IndexOf(field string) int {
	_, index, _ := strings.Cut(field, ".")
	i, _ := strconv.Atoi(index)
	return i
}

// InVariant moves a problem to the same field of the i-th variant.
func InVariant(i int, err error) error {
	if fault, ok := problem.As(err); ok {
		return problem.InField(Field(fault.Field, i), fault)
	}
	return err
}

// Tidy returns the document as it is stored. It refuses only what cannot be
// stored, since unfinished work must be saved too; Faults has the other rules.
func (d Document) Tidy() (Document, error) {
	if len(d.Variants) > MaxVariants {
		return d, problem.TooLarge("language", "document.too_many_languages", "Max", strconv.Itoa(MaxVariants))
	}
	d.Variants = slices.Clone(d.Variants)
	if len(d.Variants) == 0 {
		d.Variants = []Variant{{}}
	}
	for i, v := range d.Variants {
		v.Format = cmp.Or(v.Format, d.Variants[0].Format, render.Markdown)
		v, err := v.tidy()
		if err == nil && slices.ContainsFunc(d.Variants[:i], func(earlier Variant) bool { return earlier.Language == v.Language }) {
			err = problem.Invalid("language", "document.language_twice", "Language", string(v.Language))
		}
		if err != nil {
			return d, InVariant(i, err)
		}
		d.Variants[i] = v
	}
	return d, nil
}

// Faults returns the mistakes in a tidy document's own text, for which no mail
// can be made of it. Known lists the fields that it may use, and nil allows any.
func (d Document) Faults(known []string) []error {
	var all []error
	for i, v := range d.Variants {
		_, faults := v.inspect(render.Design{}, known)
		for _, fault := range faults {
			all = append(all, InVariant(i, fault))
		}
	}
	return all
}

// WithLanguage adds a variant, as a copy of the fallback that is still to be translated.
func (d Document) WithLanguage(lang locale.Lang) Document {
	added := d.Variants[0]
	added.Language, added.Copied = lang, checksum(added.Body)
	return Of(append(slices.Clone(d.Variants), added)...)
}

// Untranslated reports whether the i-th variant still has the body that it was
// copied with, or the fallback's. Two regions of one language may share a text.
func (d Document) Untranslated(i int) bool {
	v, fallback := d.Variants[i], d.Variants[0]
	return base(v.Language) != base(fallback.Language) && (v.Body == fallback.Body || v.Copied == checksum(v.Body))
}
