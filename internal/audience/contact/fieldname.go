package contact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"postlane/internal/platform/problem"
)

// FieldName turns a heading into the name of a custom field, which templates
// can use: "Code postal" becomes "code_postal".
func FieldName(heading string) string {
	if isPlainName(heading) {
		return heading
	}
	// Only Latin letters lose their accents: elsewhere a mark can make another letter.
	var bare []rune
	for _, r := range norm.NFD.String(strings.ToLower(heading)) {
		if !unicode.IsMark(r) || len(bare) > 0 && !unicode.Is(unicode.Latin, bare[len(bare)-1]) {
			bare = append(bare, r)
		}
	}
	words := strings.FieldsFunc(norm.NFC.String(string(bare)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	name := strings.Join(words, "_")
	if first, _ := utf8.DecodeRuneInString(name); name != "" && !unicode.IsLetter(first) {
		return "field_" + name
	}
	return name
}

// isPlainName recognises most names that FieldName would leave as they are.
func isPlainName(name string) bool {
	if name == "" || name[0] < 'a' || strings.HasSuffix(name, "_") || strings.Contains(name, "__") {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' })
}

// CheckFieldName refuses a result of FieldName that is empty or too long, or
// that a built-in merge field or a column of the export has taken.
func CheckFieldName(name string) error {
	switch name {
	case "":
		return problem.Invalid("fields", "contact.field_unnamed")
	case "email", "first_name", "last_name", "status", "language", "tags", "tracking_refused",
		"unsubscribe_url", "preferences_url", "view_url":
		return problem.Invalid("fields", "contact.field_reserved", "Name", name)
	}
	_, err := cleanText("fields", name, MaxFieldName)
	return err
}
