package liquid_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/audience/field"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/render/liquid"
)

// fill returns what a text shows, or its problem.
func fill(lang locale.Lang, text string, fields liquid.Fields) string {
	program, err := liquid.Compile(liquid.Source{Parts: []liquid.Part{{Name: "body", Text: text}}, Language: lang})
	if err != nil {
		return err.Error()
	}
	run := liquid.NewRun()
	if err := run.Execute(program, fields); err != nil {
		return err.Error()
	}
	return program.Expand(run.Trace(), func(h liquid.Hole) string { return run.Values[h.Index].Text })[0]
}

// data is decoded as an application's is.
func data(t *testing.T, text string) (fields liquid.Fields) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func check(t *testing.T, lang locale.Lang, fields liquid.Fields, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := fill(lang, text, fields); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestArithmeticIsDecimal(t *testing.T) {
	check(t, "en", data(t, `{"p": 1500, "text": "1500", "price": 19.90, "id": 12345678901234567890, "big": 1e21, "huge": 1e999999}`), map[string]string{
		`{{ 19.99 | times: 5 }}`: "99.95",
		`{{ p | times: 1000 | append: "x" }} {{ text | times: 1000 | append: "x" }}`: "1500000x 1500000x",
		`{{ 0.1 | plus: 0.2 }} {{ 1 | minus: 0.9 }} {{ 5.5 | modulo: 0.4 }}`:         "0.3 0.1 0.3",
		`{{ 2.5 | times: 4 }} {{ 2.5 | times: 4 | round }} {{ -1.5 | times: 0 }}`:    "10.0 10 0.0",
		`{{ 1.005 | round: 2 }} {{ -2.5 | round }} {{ 1250 | round: -2 }}`:           "1.01 -3 1300",
		`{{ -7 | divided_by: 2 }} {{ -7 | modulo: 2 }} {{ 2 | divided_by: 3.0 }}`:    "-4 1 0.6666666666666667",
		`{{ -1.2 | abs }} {{ -1.2 | ceil }} {{ -1.2 | floor }} {{ -0.2 | ceil }}`:    "1.2 -1 -2 0",
		`{{ price | at_least: 25 }} {{ price | at_most: 25 }}`:                       "25 19.9",
		`{{ price }} {{ id }} {{ id | plus: 1 }} {{ big }} {{ huge }}`:               "19.90 12345678901234567890 12345678901234567891 1000000000000000000000 1e999999",
		`{% assign sum = 0.1 | plus: 0.2 %}{% if 0.3 == sum %}equal{% endif %}`:      "equal",
	})
	const squares = `{% assign n = 9.9 %}{% for i in (1..99) %}{% assign n = n | times: n %}{% endfor %}`
	if got := fill("en", squares, nil); !strings.Contains(got, "failed") {
		t.Errorf("a number without bound gives %.100s", got)
	}
}

func TestATotalIsRightToTheCent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cents, count, postage := rapid.Int64Range(0, 1e9).Draw(t, "cents"), rapid.Int64Range(0, 999).Draw(t, "count"), rapid.Int64Range(0, 9999).Draw(t, "postage")
		euros := func(cents int64) string { return big.NewRat(cents, 100).FloatString(2) }

		got := fill("en", `{{ price | times: count | plus: postage | money | remove: "," }}`,
			liquid.Fields{"price": json.Number(euros(cents)), "count": count, "postage": euros(postage)})

		if want := euros(cents*count + postage); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestDatesAndMoneyAreInTheMailsLanguage(t *testing.T) {
	fields := liquid.Fields{"day": "2027-03-29", "price": 9.5, "birthday": field.Value{Text: "29/03", Meaning: "0000-03-29"}}
	const text = `{{ day | date: "%A %-d %B" }}; {{ day | date: "long" }}; {{ birthday | date: "long" }}; {{ price | money }}; {{ 1234.5 | money: "eur" }}`
	for lang, want := range map[locale.Lang]string{
		"en":    "Monday 29 March; March 29, 2027; March 29; 9.50; €1,234.50",
		"en-GB": "Monday 29 March; 29 March 2027; 29 March; 9.50; €1,234.50",
		"fr":    "lundi 29 mars; 29 mars 2027; 29 mars; 9,50; 1\u202f234,50\u00a0€",
		"de-AT": "Montag 29 März; 29. März 2027; 29. März; 9,50; €\u00a01.234,50",
		"ru":    "Понедельник 29 марта; 29 марта 2027 г.; 29 марта; 9,50; 1\u00a0234,50\u00a0€",
	} {
		check(t, lang, fields, map[string]string{text: want})
	}
	check(t, "fr", fields, map[string]string{
		`{{ "2027-03-29T14:30:00" | date: "%^a %H h %M, 100%%B" }}`:                           "LUN 14 h 30, 100%B",
		`{{ 1200.5 | money: "JPY" }}`:                                                         "1\u202f201\u00a0¥",
		`{{ missing | money | default: "offert" }} {{ "sur devis" | money }} {{ 2 | money }}`: "offert sur devis 2,00",
		`{{ 1 | money: "€" }}`:                                                                `Line 1: “€” is not the code of a currency, in {{ 1 | money: "€" }}. Write its three letters, such as EUR or USD.`,
	})
}

var typed = liquid.Fields{
	"trial": field.Value{Text: "Non", Meaning: field.No}, "member": field.Value{Text: "oui", Meaning: field.Yes},
	"spent": field.Value{Text: "1 200,50 €", Meaning: "1200.5"}, "seats": field.Value{Text: "03", Meaning: "3"},
	"joined": field.Value{Text: "03/04/2026", Meaning: "2026-04-03"}, "renews": field.Value{Text: "01/02/2027", Meaning: "2027-02-01"},
	"age": field.Value{Text: "unknown", Meaning: field.Misfit},
}

func TestTypedFieldPrintsAsWrittenAndFiltersUseItsMeaning(t *testing.T) {
	check(t, "en", typed, map[string]string{
		`{{ trial }} {{ spent }} {{ joined }} {{ age }}`:                                           "Non 1 200,50 € 03/04/2026 unknown",
		`{{ trial | default: "?" }} {{ trial | upcase }} {{ seats | append: seats }}`:              "Non NON 0303",
		`{% assign copy = spent %}{{ copy }} {{ copy | plus: 1 }} {{ seats.size }}`:                "1 200,50 € 1201.5 2",
		`{{ spent | money: "USD" }} {{ joined | date: "%-d %B" }}`:                                 "$1,200.50 3 April",
		`{{ age | plus: 1 }} {{ age | money }} {{ age | date: "%Y" }} {{ age | round }}`:           "unknown unknown unknown unknown",
		`{{ age | at_least: 1 }} {{ age | at_most: 5 }} {{ seats | at_most: 2 }}`:                  "unknown unknown 2",
		`{% for i in (1..seats) %}{{ i }}{% endfor %}`:                                             "123",
		`{% case seats %}{% when 3 %}a{% endcase %}{% case trial %}{% when false %}b{% endcase %}`: "ab",
	})
}

func TestConditionUsesATypedFieldsMeaning(t *testing.T) {
	for condition, want := range map[string]bool{
		"trial": false, "member": true, "trial == false": true, "true == member": true, "trial or member": true, "trial == member": false,
		`trial == "Non"`: true, `member == "yes"`: true, `member == "no"`: false, `member == "maybe"`: false,
		"spent > 999": true, "999 < spent": true, "spent == 1200.50": true, `spent > "999"`: true, "seats < spent": true, `seats == "03"`: true,
		`joined > "2026-03-31"`: true, `joined == "2026-04-03"`: true, "joined < renews": true, `joined < "now"`: true, `spent contains "€"`: true,
		"age": true, "age > 0": false, "age <= 0": false, "age == 0": false, `age > "a"`: false, `age == "unknown"`: true, "seats == true": false,
	} {
		check(t, "en", typed, map[string]string{"{% if " + condition + " %}true{% else %}false{% endif %}": fmt.Sprint(want)})
	}
}

const order = `{"name": "éé", "none": {}, "items": [
	{"name": "tea", "kind": "drink", "price": 4.10, "gift": true}, {"name": "Cup", "kind": "ware", "price": 12.20}, {"name": "Pot", "kind": "ware", "price": 9}]}`

func TestFiltersForListsAndText(t *testing.T) {
	const names = ` | map: "name" | join: "," }}`
	check(t, "en", data(t, order), map[string]string{
		`{{ items | reject: "kind", "ware"` + names:                        "tea",
		`{{ items | reject: "gift"` + names:                                "Cup,Pot",
		`{{ items | where: "price", 12.2` + names:                          "Cup",
		`{{ items | uniq: "kind"` + names:                                  "tea,Cup",
		`{{ items | sort: "price" | reverse` + names + `;{{ items` + names: "Cup,Pot,tea;tea,Cup,Pot",
		`{{ items | sort_natural: "name"` + names:                          "Cup,Pot,tea",
		`{% assign found = items | find: "kind", "ware" %}{{ found.name }} {{ items | find_index: "name", "Pot" }}`: "Cup 2",
		`{{ items | has: "gift" }} {{ items | has: "kind", "food" }} {{ items | sum: "price" }}`:                    "true false 25.3",
		`{{ name.size }} {{ "éé".size }} {{ name | size }} {{ items.last.name.size }} {{ items[-3].name }}`:         "2 2 2 3 tea",
		`{{ name | base64_encode }} {{ "w6k=" | base64_decode }} {{ "a<!-- b\nc --><i>d</i>" | strip_html }}`:       "w6nDqQ== é ad",
		`{{ missing | default: "}} or %}" }}{% # it's "odd %}!{% if "a" %}{% endif %}`:                              "}} or %}!",
	})
}

func TestLoopsAndBranches(t *testing.T) {
	check(t, "en", data(t, order), map[string]string{
		`{% for i in missing %}a{% else %}none{% endfor %}`:                                                           "none",
		`{% for i in (1..2) %}{% for j in (1..2) %}{{ forloop.parentloop.index }}{{ j }} {% endfor %}{% endfor %}`:    "11 12 21 22 ",
		`{% for i in (1..9) reversed limit: "3", offset: 1 %}{{ i }}{% endfor %}`:                                     "432",
		`{% for i in (1..5) limit: 2 %}{{ i }}{% endfor %}|{% for i in (1..5) offset: continue %}{{ i }}{% endfor %}`: "12|345",
		`{% for pair in items[1] %}{{ pair[0] }} {% endfor %}`:                                                        "kind name price ",
		`{% cycle 1, 2 %}{% cycle 1, 2 %}{% cycle "g": name, 2 %}{% cycle 1, 2 %}`:                                    "12éé1",
		`{% unless name %}a{% elsif none == empty and " " == blank and 1 <> 2 %}b{% endunless %}`:                     "b",
		`{% comment %}{% comment %}{% endcomment %}a{% endcomment %}b`:                                                "b",
		`{% tablerow i in (1..3) cols: 2 %}{{ tablerowloop.col }}{% endtablerow %}`: "<tr class=\"row1\">\n" +
			"<td class=\"col1\">1</td><td class=\"col2\">2</td></tr>\n<tr class=\"row2\"><td class=\"col1\">1</td></tr>\n",
	})
}

func TestASectionOfMustacheIsNamedAsSuch(t *testing.T) {
	const advice = " is Mustache or Handlebars. In Liquid, write {% for item in items %}…{% endfor %} or {% if field %}…{% endif %}."
	for _, section := range []string{"{{#each items}}", "{{ ^paid }}", "{{/if}}"} {
		check(t, "en", nil, map[string]string{section: "Line 1: " + section + advice})
	}
}
