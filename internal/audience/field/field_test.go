package field_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"

	"postlane/internal/audience/field"
)

func TestValuesWithOneReading(t *testing.T) {
	for typ, cases := range map[field.Type]map[field.Meaning][]string{
		field.Number: {
			"1200.5":  {"1200.5", "1200,50", "1,200.50", "1.200,50", "1 200,50\u00a0€", "1\u202f200,5", "CHF 1'200.50", "US$1,200.50", "R$ 1.200,50", "1.2005E+03"},
			"-50":     {"-50", "−50", "(50)", "($50.00)", "50-", "-$50", "$-50", "-50,00 zł"},
			"50":      {" 50 ", "+50", "50%", "50,- Kč", "050", "50 euros", "Fr.50", "５０", "٥٠"},
			"0.125":   {"0.125", "0,125", ".125"},
			"1234567": {"1,234,567", "1.234.567", "12,34,567", "1 234 567"},
			"0":       {"0", "-0.00"},
			field.Misfit: {"", "n/a", "NaN", "inf", "1,200", "1.200", "12 34", "1,2,3", "5 kg", "A12", "555-1234", "--5", "1e999", "1234567890123456",
				"0x10", "1_000", "06.12.34.56.78", "12e45", "1.2E+15", "1e-99"},
		},
		field.Date: {
			"2026-03-25": {"2026-03-25", "2026/3/25", "25/03/2026", "3/25/26", "25.03.2026", "25-Mar-26", "March 25th, 2026", "Wed, 25 Mar 2026",
				"mercredi 25 mars 2026", "25. März 2026", "25 de marzo de 2026", "25 de março de 2026", "25 mrt. 2026", "25 marca 2026 r.",
				"2026年3月25日", "２０２６／３／２５", "2026-03-25 00:00:00"},
			"2026-08-01":                {"1er août 2026", "1 AOUT 2026", "01.08.2026", "sam. 1 août 2026"},
			"2026-02-03":                {"mar. 3 févr. 2026"},
			"1965-04-04":                {"4/4/65"},
			"0000-02-29":                {"02/29", "--02-29", "29 February"},
			"2026-03-25T14:30:00":       {"2026-03-25T14:30", "3/25/2026 2:30\u202fPM", "25 mars 2026 à 14h30", "March 25, 2026 at 2:30 p.m.", "25.03.2026, 14:30 Uhr"},
			"2026-03-25T00:30:00":       {"3/25/2026 12:30 AM"},
			"2026-03-25T14:30:05Z":      {"2026-03-25T14:30:05.123Z", "2026-03-25 14:30:05 UTC", "2026-03-25 14:30:05+00", "2026-03-25 14:30:05 +0000 UTC"},
			"2026-03-25T14:30:00-05:00": {"2026-03-25 14:30:00 -0500", "Wed Mar 25 2026 14:30:00 GMT-0500 (Central Daylight Time)", "3/25/2026 14:30 EST"},
			field.Misfit: {"03/04/2026", "30/02/2026", "2026-13-01", "2026-03-25 25:00", "2026-03-25 14:30 XYZ", "46106", "1.2.10", "March 2026",
				"12 Main Street 2026", "14:30", "0000-00-00", "555-12-1234"},
		},
		field.Boolean: {
			field.Yes:    {"TRUE", "yes", "Oui", "VRAI", "ja", "Sí", "tak", "1", "x"},
			field.No:     {"false", "No", "non", "Non.", "FALSCH", "não", "0"},
			field.Misfit: {"maybe", "2", ""},
		},
	} {
		for want, texts := range cases {
			for _, text := range texts {
				got := field.Format{Type: typ}.Read(text)
				if got != want || want != field.Misfit && got.Type() != typ {
					t.Errorf("the %s %q means %q (%s), want %q", typ, text, got, got.Type(), want)
				}
			}
		}
	}
}

func TestColumnsAreReadAsAWhole(t *testing.T) {
	for _, c := range []struct{ heading, values, want string }{
		{"Total", "25,000|1,200|600|50", "number: 25000|1200|600|50"},
		{"Total", "25.000|1.200|600|50", "number: 25000|1200|600|50"},
		{"Total", "$1,234|$5,678", "number: 1234|5678"},
		{"Total", "25,000|1,5|n/a", "number: 25|1.5|"},
		{"Total", "1.250|0.125", "number: 1.25|0.125"},
		{"Total", "1,234|600", "number, to choose: |600"},
		{"Total", "1,250|2,500", "number, to choose: |"},
		{"Total", "1,250|600|4000", "number, to choose: |600|4000"},
		{"Total", "1,200|1.5|2,5", "number, to choose: |1.5|2.5"},
		{"Orders", "0|1|1", "number: 0|1|1"},
		{"Joined", "03/04/2026|25/03/2024", "date: 2026-04-03|2024-03-25"},
		{"Joined", "03/04/2026 9:05|3/25/2024", "date: 2026-03-04T09:05:00|2024-03-25"},
		{"Joined", "03/04/2026|05/06/2026", "date, to choose: |"},
		{"Joined", "03/04/2026|25/03/2024|03/25/2024", "date, to choose: |2024-03-25|2024-03-25"},
		{"Trial", "non|oui|n/a", "boolean: false|true|"},
		{"Trial", "t|f", "boolean: true|false"},
		{"Sex", "f|f", "text: |"},
		{"Country", "NO|NO", "text: |"},
		{"Area", "01234|75001", "text: |"},
		{"Code postal", "75001|69002", "text: |"},
		{"Contact", "+33612345678|+4915112345678", "text: |"},
		{"Customer ID", "17|18", "text: |"},
		{"Flat", "12|B|C", "text: ||"},
	} {
		values, column := strings.Split(c.values, "|"), field.Column{Heading: c.heading}
		for _, value := range values {
			column.Add(value)
		}

		found := column.Guess()

		got, meanings := string(found.Type), make([]string, len(values))
		if len(found.Choices) > 0 {
			got += ", to choose"
		}
		for i, value := range values {
			meanings[i] = string(found.Read(value))
		}
		if got += ": " + strings.Join(meanings, "|"); got != c.want {
			t.Errorf("%s %s is %q, want %q", c.heading, c.values, got, c.want)
		}
	}
}

func TestBareNumbersAreDatesOnlyOnRequest(t *testing.T) {
	for text, want := range map[string]field.Meaning{
		"46106": "2026-03-25", "46106.5": "2026-03-25T12:00:00", "20260325": "2026-03-25",
		"1774396800": "2026-03-25T00:00:00Z", "1774396800000": "2026-03-25T00:00:00Z",
	} {
		var column field.Column
		column.Add(text)
		if guess, got := column.Guess().Type, column.As(field.Date).Read(text); guess != field.Number || got != want {
			t.Errorf("%s is guessed a %s, and as a date means %q, want %q", text, guess, got, want)
		}
	}
}

func TestAWorkbooksTrueValuesLeaveNoDoubt(t *testing.T) {
	var column field.Column
	column.AddValue(field.Value{Text: "03/04/2026", Meaning: "2026-04-03"})
	column.AddValue(field.Value{Text: "n/a"})

	found := column.Guess()

	if found.Type != field.Date || found.Choices != nil || found.Values != 2 || found.Misfits != 1 || found.Misfit != "n/a" {
		t.Errorf("found %+v", found)
	}
}

// checkColumn holds if every value is read rightly, or the right spelling is offered.
func checkColumn(t *rapid.T, typ field.Type, texts []string, meanings []field.Meaning) {
	var column field.Column
	for _, text := range texts {
		column.Add(text)
	}
	found := column.Guess()
	readsAll := func(f field.Format) bool {
		return slices.EqualFunc(texts, meanings, func(text string, want field.Meaning) bool { return f.Read(text) == want })
	}
	if found.Type != typ || !readsAll(found.Format) && !slices.ContainsFunc(found.Choices, readsAll) {
		t.Fatalf("%q, which means %q, is read as %+v", texts, meanings, found)
	}
}

func TestNoColumnOfNumbersIsMisread(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lang := rapid.SampledFrom([]string{"en", "fr", "de", "de-CH", "en-IN", "pl", "pt"}).Draw(t, "language")
		printer, decimals := message.NewPrinter(language.Make(lang)), rapid.IntRange(0, 4).Draw(t, "decimals")
		var texts []string
		var meanings []field.Meaning
		for _, n := range rapid.SliceOfN(rapid.IntRange(-1e8, 1e8), 1, 5).Draw(t, "numbers") {
			value := float64(n) / []float64{1, 10, 100, 1000, 10000}[decimals]
			texts, meanings = append(texts, printer.Sprintf(fmt.Sprintf("%%.%df", decimals), value)), append(meanings, field.OfNumber(value))
		}
		checkColumn(t, field.Number, texts, meanings)
	})
}

func TestNoColumnOfDatesIsMisread(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]string{"2/1/2006", "01/02/06", "02.01.2006", "2-Jan-06", "Monday, January 2, 2006", "2006/01/02", "02-01-2006"}).Draw(t, "layout")
		var texts []string
		var meanings []field.Meaning
		for _, days := range rapid.SliceOfN(rapid.IntRange(0, 36000), 1, 5).Draw(t, "days") {
			day := time.Date(time.Now().Year()-80, 1, 1+days, 0, 0, 0, 0, time.UTC)
			texts, meanings = append(texts, day.Format(layout)), append(meanings, field.OfWallClock(day))
		}
		checkColumn(t, field.Date, texts, meanings)
	})
}

// checkAnyText wants a misfit, or a meaning of the right type that reads as itself.
func checkAnyText(t rapid.TB, text string) {
	for _, typ := range []field.Type{field.Number, field.Date} {
		for _, spelling := range typ.Spellings() {
			f := field.Format{Type: typ, Spelling: spelling}
			meaning := f.Read(text)
			if meaning == field.Misfit {
				continue
			}
			_, isNumber := meaning.Number()
			_, isDate := meaning.Time(time.UTC)
			if meaning.Type() != typ || isNumber == isDate {
				t.Fatalf("%v reads %q as %q", f, text, meaning)
			}
			if again := f.ReadPlainFirst(string(meaning)); again != meaning {
				t.Fatalf("%v reads %q as %q, and that as %q", f, text, meaning, again)
			}
		}
	}
	var column field.Column
	column.Add(text)
	if found := column.Guess(); found.Type != field.Text && len(found.Choices) == 0 && found.Read(text) == field.Misfit {
		t.Fatalf("a column of %q is taken for %v, which cannot read it", text, found.Format)
	}
}

func TestAnyTextIsReadOrAMisfit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkAnyText(t, rapid.StringOfN(rapid.RuneFrom([]rune("0123456789012 .,-+/:()$€eThé\ufffd")), 0, 24, -1).Draw(t, "text"))
	})
}

func FuzzValue(f *testing.F) {
	for _, text := range []string{"($1,200.50)", "1.200,5 €", "1.5e3", "25 March 2026", "03/04/26 2:30 PM EST", "2026-03-25T14:30:00+01:00", "46106.5", "--03-25"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, text) })
}
