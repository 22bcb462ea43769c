package locale_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"testing"

	"github.com/BurntSushi/toml"

	"postlane/internal/platform/locale"
)

func TestFrenchKeepsItsTypographyAndItsWords(t *testing.T) {
	rules := map[string]*regexp.Regexp{
		"a no-break space before : ; ? ! and inside « »": regexp.MustCompile(` [:;?!»]|« |«[\pL{]|[\pL}][;?!»]`),
		"the apostrophe ’":    regexp.MustCompile(`\pL'\pL`),
		"e-mail":              regexp.MustCompile(`(?i)courriel|(^|[ ’])e?mails?\b`),
		"désabonner":          regexp.MustCompile(`(?i)désinscri|résili`),
		"essai":               regexp.MustCompile(`(?i)tentative`),
		"signaler comme spam": regexp.MustCompile(`comme indésirable`),
		"réglages":            regexp.MustCompile(`(?i)paramètres`),
	}
	files, err := fs.Glob(locale.Catalog, "catalog/*.fr.toml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no French catalog: %v", err)
	}
	for _, file := range files {
		var texts map[string]any // A text, or its plural forms.
		if _, err := toml.DecodeFS(locale.Catalog, file, &texts); err != nil {
			t.Fatal(err)
		}
		for id, text := range texts {
			for want, breach := range rules {
				if found := breach.FindString(fmt.Sprint(text)); found != "" {
					t.Errorf("%s has %q, want %s", id, found, want)
				}
			}
		}
	}
}
