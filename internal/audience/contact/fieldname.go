package contact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// FieldName turns a heading into the name of a custom field, which templates
// can use: "Code postal" becomes "code_postal".
func FieldName(heading string) string {
	if isPlainName(heading) {
		return heading
	}
	words := strings.FieldsFunc(plaintext.WithoutAccents(strings.ToLower(heading)), func(r rune) bool {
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
