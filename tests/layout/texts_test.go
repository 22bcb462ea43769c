package layout

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"postlane/internal/platform/locale"
	"postlane/internal/testenv"
)

// catalog maps each id of a language to its shape: its plural forms and its
// placeholders.
func catalog(t *testing.T, lang locale.Lang) map[string]string {
	t.Helper()
	files, err := fs.Glob(locale.Catalog, "catalog/*."+string(lang)+".toml")
	testenv.Must(t, err)
	shapes := map[string]string{}
	for _, file := range files {
		var texts map[string]any
		_, err := toml.DecodeFS(locale.Catalog, file, &texts)
		testenv.Must(t, err)
		for id, text := range texts {
			if _, twice := shapes[id]; twice || text == "" {
				t.Errorf("%s: %s is empty or defined twice", file, id)
			}
			forms, plural := text.(map[string]any)
			if plural && (forms["one"] == nil || forms["other"] == nil) {
				t.Errorf("%s: %s needs the forms one and other", file, id)
			}
			placeholders := regexp.MustCompile(`\{\{.*?\}\}`).FindAllString(fmt.Sprint(text), -1)
			shapes[id] = fmt.Sprint("plural: ", plural, slices.Compact(slices.Sorted(slices.Values(placeholders))))
		}
	}
	return shapes
}

func TestEveryTextExistsInEveryLanguage(t *testing.T) {
	english := catalog(t, locale.English)
	for _, lang := range locale.Langs()[1:] {
		translated := catalog(t, lang)
		ids := maps.Clone(english)
		maps.Copy(ids, translated)
		for id := range ids {
			if english[id] != translated[id] {
				t.Errorf("%s is %q in English and %q in %s", id, english[id], translated[id], lang)
			}
		}
	}
}

var (
	quotedID = regexp.MustCompile(`"([a-z]+)(\.[a-z0-9_.-]*)"`)
	// Places where a quoted word is a catalog id for certain.
	textCall = regexp.MustCompile(`(?:[{(]-? ?[tn] |\br\.[TN]\(|locale\.[TN]\([\w.]+, |problem\.(?:Invalid|TooLarge)\([\w."]+, |` +
		`problem\.(?:NotFound|Conflict|Forbidden|TooMany)\(|\br\.Done\([^,]+, )"([a-z]+\.[a-z0-9_.-]*)"`)
)

// sources returns the product's Go code and templates by file name.
func sources(t *testing.T) map[string]string {
	t.Helper()
	root, found := os.DirFS("../.."), map[string]string{}
	for _, folder := range []string{"cmd", "internal", "web/templates"} {
		testenv.Must(t, fs.WalkDir(root, folder, func(file string, _ fs.DirEntry, err error) error {
			if extension := path.Ext(file); err == nil && (extension == ".html" || extension == ".go") && !strings.HasSuffix(file, "_test.go") {
				var source []byte
				source, err = fs.ReadFile(root, file)
				found[file] = string(source)
			}
			return err
		}))
	}
	return found
}

// An id that ends in "_" or "." is completed at run time, and stands for all
// ids that start with it.
func names(literal, id string) bool {
	return literal == id || strings.ContainsAny(literal[len(literal)-1:], "_.") && strings.HasPrefix(id, literal)
}

func TestCodeAndCatalogNameTheSameTexts(t *testing.T) {
	ids := slices.Sorted(maps.Keys(catalog(t, locale.English)))
	unused := slices.Clone(ids)
	for file, source := range sources(t) {
		for _, call := range textCall.FindAllStringSubmatch(source, -1) {
			if !slices.ContainsFunc(ids, func(id string) bool { return names(call[1], id) }) {
				t.Errorf("%s: the catalog has no %s", file, call[1])
			}
		}
		for _, literal := range quotedID.FindAllStringSubmatch(source, -1) {
			unused = slices.DeleteFunc(unused, func(id string) bool { return names(literal[1]+literal[2], id) })
		}
	}
	for _, id := range unused {
		t.Errorf("nothing uses the text %s", id)
	}
}

func TestEveryTextForReadersExistsInEachOfTheirLanguages(t *testing.T) {
	english := catalog(t, locale.English)
	maps.DeleteFunc(english, func(id, _ string) bool { return !locale.IsForReaders(id) })
	for id, shape := range english {
		if strings.HasPrefix(shape, "plural: true") {
			t.Errorf("%s has plural forms, which an admin cannot correct", id)
		}
	}
	for _, lang := range locale.ReaderLangs()[len(locale.Langs()):] {
		translated := catalog(t, lang)
		ids := maps.Clone(english)
		maps.Copy(ids, translated)
		for id := range ids {
			if english[id] != translated[id] {
				t.Errorf("%s is %q for readers in English and %q in %s", id, english[id], translated[id], lang)
			}
		}
	}
}

// The pages in tests check this too, for whatever text they meet.
func TestReadersPagesUseOnlyTextsForReaders(t *testing.T) {
	forReaders := regexp.MustCompile(`^(web/templates/(reader|archive)/|web/templates/account/(sign-in|forgot|asked)|` +
		`internal/(public/(subscribe|preferences|archive|mailed)|audience/(signup|confirmation|privacy))/|internal/audience/form/(open|input|embed))`)
	for file, source := range sources(t) {
		for _, call := range textCall.FindAllStringSubmatch(source, -1) {
			if id := call[1]; forReaders.MatchString(file) && !locale.IsForReaders(id) && !strings.HasPrefix(id, "reader.") {
				t.Errorf("%s shows %s, which package locale does not list for readers", file, id)
			}
		}
	}
}
