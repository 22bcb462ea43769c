package blocks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/color"
	"postlane/internal/writing/plaintext"
)

// Limits on a document. Sizes are in bytes.
const (
	MaxSize      = 1 << 20
	maxSections  = 100
	maxBlocks    = 300
	maxText      = 20_000
	maxHTML      = 100_000
	maxURL       = 2000
	maxShortText = 300 // Of an alt text, a fallback or the value in a condition.
	maxLinks     = 20
)

// Clean returns a document as it is to be stored, with nothing in its rich text
// but what the format allows. An unfinished block passes; a malformed one gives a
// problem in the field "body" that names it.
func Clean(body string) (string, error) {
	document, err := parse(body)
	if err != nil {
		return "", err
	}
	cleaned, err := json.Marshal(document)
	if err != nil {
		return "", fmt.Errorf("write a block document: %w", err)
	}
	return string(cleaned), checkSize(len(cleaned))
}

func checkSize(size int) error {
	if size > MaxSize {
		return problem.TooLarge(field, "blocks.too_large", "Limit", strconv.Itoa(MaxSize>>20))
	}
	return nil
}

// parse reads, checks and cleans a document.
func parse(body string) (*Document, error) {
	if err := checkSize(len(body)); err != nil {
		return nil, err
	}
	var d Document
	err := json.Unmarshal([]byte(body), &d, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true))
	if err != nil && d.Version <= Version {
		return nil, malformed(err)
	}
	if d.Version != Version {
		return nil, problem.Invalid(field, "blocks.version", "Version", strconv.Itoa(Version))
	}
	if err := cmp.Or(d.Background.check("background"), oneOf("font", d.Font, "sans", "serif")); err != nil {
		return nil, err
	}
	count := 0
	for i := range d.Sections {
		section := &d.Sections[i]
		at := place{section: i + 1, id: section.ID}
		if err := cmp.Or(checkCount("blocks.too_many_sections", i+1, maxSections), section.check()); err != nil {
			return nil, at.locate(err)
		}
		for j, column := range section.Columns {
			for k := range column.Blocks {
				block := &column.Blocks[k]
				count++
				if err := cmp.Or(checkCount("blocks.too_many_blocks", count, maxBlocks), block.clean()); err != nil {
					return nil, at.ofBlock(j, k, block).locate(err)
				}
			}
		}
	}
	return &d, nil
}

var pointerToBlock = regexp.MustCompile(`^/sections/(\d+)(?:/columns/(\d+)/blocks/(\d+))?`)

// malformed explains an error of the JSON decoder, and names where it was.
func malformed(err error) error {
	var pointer jsontext.Pointer
	fault := problem.Invalid(field, "blocks.not_json")
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		pointer = syntax.JSONPointer
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok && meaning.JSONPointer != "" {
		pointer, fault = meaning.JSONPointer, problem.Invalid(field, "blocks.wrong_type", "Key", excerpt(meaning.JSONPointer.LastToken()))
		if errors.Is(err, json.ErrUnknownName) {
			fault = problem.Invalid(field, "blocks.unknown_key", "Key", excerpt(pointer.LastToken()))
		}
	}
	var numbers [3]int
	for i, digits := range pointerToBlock.FindStringSubmatch(string(pointer)) {
		if index, err := strconv.Atoi(digits); err == nil {
			numbers[i-1] = index + 1
		}
	}
	return place{section: numbers[0], column: numbers[1], block: numbers[2]}.locate(fault)
}

func (s *Section) check() error {
	if err := oneOf("layout", s.Layout, slices.Sorted(maps.Keys(layouts))...); err != nil {
		return err
	}
	if want := len(s.widths()); len(s.Columns) != want {
		return problem.Invalid(field, "blocks.column_count", "Layout", cmp.Or(s.Layout, "1"), "Count", strconv.Itoa(want))
	}
	if s.Repeat != "" {
		if err := checkFieldName(s.Repeat); err != nil {
			return err
		}
	}
	return cmp.Or(checkID(s.ID), s.Background.check("background"), s.Align.check(), s.When.check(),
		oneOf("spacing", s.Spacing, "none", "small", "medium", "large"), oneOf("valign", s.VAlign, "top", "middle"))
}

func (b *Block) clean() error {
	if !slices.Contains(kinds, b.Type) {
		return notOneOf("type", b.Type, kinds)
	}
	textPolicy := richText
	if b.Type == "heading" {
		textPolicy = lineOfText
	}
	faults := []error{
		checkID(b.ID), b.Align.check(), b.When.check(), b.Color.check("color"),
		oneOf("size", b.Size, "small", "medium", "large"), oneOf("style", b.Style, "solid", "outline"), oneOf("show", b.Show, "summary", "full", "titles"),
		checkRange("level", b.Level, 1, 3), checkRange("width", b.Width, 10, 100), checkRange("height", b.Height, 4, 160),
		checkLength("url", b.URL, maxURL), checkLength("html", b.HTML, maxHTML), checkCount("blocks.too_many_links", len(b.Links), maxLinks),
		cleanText("text", &b.Text, textPolicy), cleanText("title", &b.Title, lineOfText), cleanText("price", &b.Price, lineOfText),
		cleanText("label", &b.Label, lineOfText), cleanText("author", &b.Author, lineOfText),
	}
	if b.Image != nil {
		faults = append(faults, checkLength("url", b.Image.URL, maxURL), checkLength("alt", b.Image.Alt, maxShortText))
	}
	for _, link := range b.Links {
		if _, known := networks[link.Network]; !known {
			return notOneOf("network", link.Network, slices.Sorted(maps.Keys(networks)))
		}
		faults = append(faults, checkLength("url", link.URL, maxURL))
	}
	return cmp.Or(faults...)
}

func (a Align) check() error { return oneOf("align", string(a), "start", "center", "end") }

func (c Color) check(key string) error {
	if _, ok := color.Parse(string(c)); ok {
		return nil
	}
	if c == "" || slices.Contains(namedColors, string(c)) {
		return nil
	}
	return notOneOf(key, string(c), append(slices.Clone(namedColors), "#rrggbb"))
}

var (
	validID   = regexp.MustCompile(`^[\w-]{0,40}$`)
	fieldName = regexp.MustCompile(`^[\p{L}_][\p{L}\p{M}\p{N}_-]*(\.[\p{L}_][\p{L}\p{M}\p{N}_-]*)*$`)
)

func checkID(id string) error {
	if !validID.MatchString(id) {
		return problem.Invalid(field, "blocks.bad_id")
	}
	return nil
}

func checkFieldName(name string) error {
	if len(name) > maxShortText || !fieldName.MatchString(name) {
		return problem.Invalid(field, "blocks.bad_field", "Name", excerpt(name))
	}
	return nil
}

// oneOf also lets the empty value pass, which stands for the default.
func oneOf(key, value string, allowed ...string) error {
	if value != "" && !slices.Contains(allowed, value) {
		return notOneOf(key, value, allowed)
	}
	return nil
}

func notOneOf(key, value string, allowed []string) error {
	return problem.Invalid(field, "blocks.not_one_of", "Key", key, "Value", excerpt(value), "Allowed", strings.Join(allowed, ", "))
}

// checkRange also lets zero pass, which stands for the default.
func checkRange(key string, value, least, most int) error {
	if value != 0 && (value < least || value > most) {
		return problem.Invalid(field, "blocks.out_of_range", "Key", key, "Least", strconv.Itoa(least), "Most", strconv.Itoa(most))
	}
	return nil
}

func checkLength(key, text string, limit int) error {
	if len(text) > limit {
		return problem.TooLarge(field, "blocks.too_long", "Key", key, "Limit", strconv.Itoa(limit))
	}
	return nil
}

func checkCount(id string, count, limit int) error {
	if count > limit {
		return problem.TooLarge(field, id, "Limit", strconv.Itoa(limit))
	}
	return nil
}

func excerpt(text string) string { return plaintext.Excerpt(text, 40) }
