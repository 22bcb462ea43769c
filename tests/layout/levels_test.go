// Package layout checks the rules that the code as a whole keeps.
package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/process"
)

// levels lists the packages under internal/ by name, lowest first. A package imports
// lower levels and its own family, and values also import each other.
var levels = []struct {
	name     string
	packages []string
}{
	{"values", []string{"blocks", "color", "config", "email", "field", "link", "locale", "memory", "plaintext", "problem", "token"}},
	{"adapters", []string{"db", "ops", "picture", "queue", "render", "smtp", "spreadsheet"}},
	{"team", []string{"staff"}},
	{"documents", []string{"document"}},
	{"announcements", []string{"webhook"}},
	{"history", []string{"history"}},
	{"policies", []string{"content", "dkim", "quota", "scratch", "selection", "suppression", "task"}},
	{"records", []string{"contact", "delivery", "presence"}},
	{"segments", []string{"segment"}},
	{"features", []string{"bounce", "confirmation", "form", "importer", "tracking"}},
	{"campaigns", []string{"campaign", "transactional"}},
	{"automations", []string{"automation"}},
	{"flows", []string{"account", "deliverability", "dispatch", "feed", "intake", "newsletter", "notice", "outbox", "privacy", "signup", "startup", "status"}},
	{"usage", []string{"usage"}},
	{"site", []string{"page"}},
	{"entrances", []string{"api", "public", "submission", "ui"}},
}

// family returns the listed package that one under internal/ is, or lies in. Each
// folder of an entrance is a part of it, whatever its name.
func family(path string) string {
	below, internal := strings.CutPrefix(path, "postlane/internal/")
	if !internal {
		return ""
	}
	folders := strings.Split(below, "/")
	if folders[0] == "testenv" || levelOf(folders[0]) == len(levels)-1 {
		return folders[0]
	}
	for _, name := range slices.Backward(folders) {
		if levelOf(name) >= 0 {
			return name
		}
	}
	return below
}

func levelOf(family string) int {
	for number, level := range levels {
		if slices.Contains(level.packages, family) {
			return number
		}
	}
	return -1
}

// imports maps each package of the product to its imports, tests left out.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	listing, err := process.Output(exec.CommandContext(t.Context(), "go", "list",
		"-f", `{{.ImportPath}} {{join .Imports " "}}`, "postlane/internal/...", "postlane/cmd/..."))
	testenv.Must(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(listing) {
		if paths := strings.Fields(line); family(paths[0]) != "testenv" {
			all[paths[0]] = paths[1:]
		}
	}
	if len(all["postlane/internal/platform/db"]) == 0 {
		t.Fatalf("go list did not list the product:\n%s", listing)
	}
	return all
}

func TestPackagesImportOnlyDownward(t *testing.T) {
	for importer, imported := range imports(t) {
		from := family(importer)
		if from == "" {
			continue
		}
		level := levelOf(from)
		if level < 0 {
			t.Errorf("%s has no level: add it to this test and to docs/architecture.md", importer)
			continue
		}
		for _, path := range imported {
			to := family(path)
			if other := levelOf(to); to != from && other >= level && other > 0 {
				t.Errorf("%s (%s) imports %s (%s)", importer, levels[level].name, path, levels[other].name)
			}
		}
	}
}

func TestProductImportsNoTestSupport(t *testing.T) {
	for importer, imported := range imports(t) {
		for _, path := range imported {
			if family(path) == "testenv" || path == "testing" {
				t.Errorf("%s imports %s", importer, path)
			}
		}
	}
}

func TestOnlyItsAdapterImportsALibrary(t *testing.T) {
	adapters := map[string]string{
		"github.com/rabbitmq/amqp091-go": "queue",
		"github.com/osteele/liquid":      "render",
		"github.com/mmcdole/gofeed":      "feed",
		"github.com/pressly/goose":       "db",
		"github.com/xuri/excelize":       "spreadsheet",
	}
	for importer, imported := range imports(t) {
		for _, path := range imported {
			for library, adapter := range adapters {
				if strings.HasPrefix(path, library) && family(importer) != adapter {
					t.Errorf("%s imports %s, which is the business of %s", importer, path, adapter)
				}
			}
		}
	}
}
