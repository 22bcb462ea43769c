package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"postlane/internal/testenv"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// prose returns a Markdown file without its examples.
func prose(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testenv.Must(t, err)
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	testenv.Must(t, err)
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
		for _, link := range localLink.FindAllStringSubmatch(prose(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}
