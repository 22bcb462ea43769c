package spreadsheet_test

import (
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"postlane/internal/platform/spreadsheet"
)

func TestFormulasBecomeText(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+2":            "'=1+2",
		"+33 6 12":        "'+33 6 12",
		"@ana":            "'@ana",
		"-1+2":            "'-1+2",
		"\t=1":            "\t'=1",
		"tea;=1+2":        "tea;'=1+2",
		"'=1":             "''=1",
		"-12,5":           "-12,5",
		"'t Hooft":        "'t Hooft",
		"a+b@example.com": "a+b@example.com",
	} {
		if got := spreadsheet.Escape(cell); got != want {
			t.Errorf("Escape(%q) = %q, want %q", cell, got, want)
		}
	}
}

func TestEveryCellReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split(`=|+|-|@|'|"|;|,| |a|1|é`+"|\t|\n", "|")
	for range 20_000 {
		row := make([]string, 3)
		for i := range row {
			for range random.IntN(7) {
				row[i] += pieces[random.IntN(len(pieces))]
			}
		}
		var file strings.Builder
		out := spreadsheet.NewWriter(&file)
		if err := out.Write(row...); err != nil || out.Flush() != nil {
			t.Fatal(err)
		}
		read, err := csv.NewReader(strings.NewReader(file.String())).Read()
		for i, cell := range read {
			if strings.IndexAny(strings.TrimSpace(cell), "=+@") == 0 {
				t.Fatalf("%q is a formula", cell)
			}
			read[i] = spreadsheet.Unescape(cell)
		}
		if err != nil || !slices.Equal(read, row) {
			t.Fatalf("%q was read back as %q, %v", row, read, err)
		}
	}
}

func FuzzEscapedCellReadsBack(f *testing.F) {
	f.Add("'=1;\t\"-2")
	f.Fuzz(func(t *testing.T, cell string) {
		if escaped := spreadsheet.Escape(cell); spreadsheet.Unescape(escaped) != cell {
			t.Errorf("%q is written as %q, and read as %q", cell, escaped, spreadsheet.Unescape(escaped))
		}
	})
}
