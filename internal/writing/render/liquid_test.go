package render_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv/budget"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
)

func TestMissingValueShowsNothingAndFailsNothing(t *testing.T) {
	for _, fields := range []render.Fields{nil, {"v": ""}, {"v": nil}, {"v": []any{}}} {
		for body, want := range map[string]string{
			`Hi {{ v }}!`:                    "Hi !",
			`Hi {{ v | default: "there" }}!`: "Hi there!",
			`{% if v == blank and v == empty and v == "" and v == nil %}none{% endif %}`: "none",
			`{% if v != blank or v != "" %}some{% endif %}`:                              "",
			`{{ v.size }}{{ v.name.first }}{% for x in v %}x{% endfor %}`:                "0",
		} {
			expect.Equal(t, fmt.Sprintf("%s with %v", body, fields), htmlOf(t, render.HTML, body, fields), want)
		}
	}
	const body = `{% if v %}some{% endif %}{{ v | date: "%Y" }}{{ 4 | divided_by: v }}{{ v | upcase }}{% for i in (1..v) %}x{% endfor %}` +
		`{% assign w = v | strip %}{% if w != blank %}w{% endif %}`
	expect.Equal(t, "an empty text", htmlOf(t, render.HTML, body, render.Fields{"v": ""}), "")
}

func TestLiquid(t *testing.T) {
	var fields render.Fields
	if err := json.Unmarshal([]byte(`{"count": "3", "prénom": "Zoé", "day": "2027-03-01", "plan": "pro", "price": 10.5, "two": 2,
		"order": {"note": "", "items": [{"name": "Tea", "n": 2}, {"name": "Cup", "n": 1}]}}`), &fields); err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]string{
		`{% for i in (1..count) %}{{ i }}{% unless forloop.last %},{% endunless %}{% endfor %}`:                        "1,2,3",
		`{% for i in (1..9) limit: two %}{% cycle "a", "b" %}{% endfor %}`:                                             "ab",
		`{% for i in (1..9) %}{% if i == 2 %}{% continue %}{% elsif i > 3 %}{% break %}{% endif %}{{ i }}{% endfor %}`: "13",
		`{% for item in order.items reversed %}{{ item.n }} {{ item.name | upcase }};{% endfor %}`:                     "1 CUP;2 TEA;",
		`{{ order.items | map: "name" | join: ", " }} {{ order.items | sum: "n" }}`:                                    "Tea, Cup 3",
		`{% if order.note != blank %}note{% else %}none{% endif %}`:                                                    "none",
		`{% case plan %}{% when "free", "trial" %}a{% when "pro" %}b{% else %}c{% endcase %}`:                          "b",
		`{% assign n = count | plus: 1 %}{% if n > 3 %}{{ n }}{% endif %}`:                                             "4",
		`{{ price | divided_by: 2 }} {{ 7 | divided_by: 2 }} {{ "10.5" | divided_by: 2 }}`:                             "5.25 3 5.25",
		`{{ prénom }} {{ day | date: "%d/%m/%Y" }} {{ plan | date: "%Y" }}`:                                            "Zoé 01/03/2027 pro",
		`{% capture c %}{{ plan }}!{% endcapture %}{{ c | upcase }} {{ c.size }}`:                                      "PRO! 4",
		"a {%- if plan -%}\n b {{- plan -}} c {%- endif %}":                                                            "abproc",
		"{% raw %}{{ a }} {% if {% endraw %}{% comment %}{{ {% endcomment %}{% # note %}":                              "{{ a }} {% if",
		"{{\n  plan\n  | upcase }} {% if plan\n  == 'pro' %}100%{% endif %} }} %} { {":                                 "PRO 100% }} %} { {",
		`<table>{% tablerow i in (1..2) %}{{ i }}{% endtablerow %}</table>`:                                            "<table><tr class=\"row1\">\n<td class=\"col1\">1</td><td class=\"col2\">2</td></tr>\n</table>",
	} {
		expect.Equal(t, body, htmlOf(t, render.HTML, body, fields), want)
	}
}

func TestConditionMeansWhatItsAuthorWrote(t *testing.T) {
	fields := render.Fields{
		"points": "120", "goal": "99", "price": "19.50", "debt": "-3", "zip": "01234", "code": "1234", "day": "2027-03-01",
		"name": "a or b > 1", "count": 3, "order": map[string]any{"totals": []any{"5", "40"}}, "picks": []any{1},
	}
	for condition, want := range map[string]bool{
		"points > 100": true, "points<100": false, "100 < points": true, "points >= 120": true, "points <= 119.5": false,
		"points == 120": true, "points != 120": false, "price == 19.5": true, "debt < 0": true, "debt > -4": true,
		"points > goal": true, "goal > count": true, "order.totals[1] > order.totals.first": true, "points.size == 3": true,
		"order.totals[picks[0]] == '40'": true, "order.totals[picks[0]].size > 1": true, "1 < order.totals[picks[0]].size": true,
		"missing < 1": false, "missing == 0": false, "name > 1": false, "name != 1": true,
		`zip == "01234"`: true, `zip == "1234"`: false, "zip == code": false, `day > "2027"`: true, `name == "a or b > 1"`: true,
		"true or false and false": true, "false and true or true": false, "(false and true) or true": true,
		"points > 100 and goal > 100 or debt < 0": true, "order and name contains 'or'": true,
	} {
		body := "{% if " + condition + " %}true{% else %}false{% endif %}"
		expect.Equal(t, condition, htmlOf(t, render.HTML, body, fields), fmt.Sprint(want))
	}
	const others = `{% unless points > 100 %}a{% endunless %}{% if missing %}{% elsif goal == 99 %}b{% endif %}` +
		`{% case points %}{% when 1, 120 %}c{% endcase %}{% case count %}{% when "x 3" or 3 %}d{% endcase %}`
	expect.Equal(t, others, htmlOf(t, render.HTML, others, fields), "bcd")
}

func TestTodayIsADate(t *testing.T) {
	expect.Equal(t, "the century", htmlOf(t, render.HTML, `{{ "today" | date: "%C" }}`, nil), "20")
}

func TestMarkdown(t *testing.T) {
	fields := render.Fields{"items": []any{"a", "b"}, "view_url": "https://example.com/view/1"}
	for body, want := range map[string]string{
		"{% for i in items %}\n- {{ i }}\n{% endfor %}\n": "<ul><li>a</li><li>b</li></ul>",
		"| Name |\n|---|\n  {% for i in items %}\n| {{ i }} |\n  {% endfor %}\n": `<table class="data"><thead><tr><th>Name</th></tr></thead>` +
			"<tbody><tr><td>a</td></tr><tr><td>b</td></tr></tbody></table>",
		"{% if missing %}\n# Title\n{% else %}\nText\n{% endif %}\nmore": "<p>Text<br>more</p>",
		`[Go](https://example.org "button")`:                             `<p><a href="https://example.org" class="button">Go</a></p>`,
		"![A](a-1200x800.png)![B](b-64x64.png)":                          `<p><img src="a-1200x800.png" alt="A" width="518" style="width:100%"><img src="b-64x64.png" alt="B"></p>`,
		"See {{ view_url }}.":                                            `<p>See <a href="https://example.com/view/1">https://example.com/view/1</a>.</p>`,
		"\uFEFF# Saved\r\non Windows\r\n":                                "<h1>Saved</h1><p>on Windows</p>",
	} {
		expect.Equal(t, body, strings.ReplaceAll(htmlOf(t, render.Markdown, body, fields), "\n", ""), want)
	}
}

func TestReadersOfOneTemplateEachGetTheirOwnMail(t *testing.T) {
	template := compile(t, render.Source{
		Format: render.Markdown, Subject: "{% if odd %}Odd{% endif %} {{ n }}",
		Body: "{% for i in (1..laps) %}{{ n }}.{% endfor %}{% if odd %}{{ a }}{% else %}{{ b }}{% endif %}",
	})
	var readers sync.WaitGroup
	for n := range 60 {
		readers.Go(func() {
			subject, end := fmt.Sprint(n), "b"
			if n%2 == 1 {
				subject, end = "Odd "+subject, "a"
			}
			fields := render.Fields{"n": n, "odd": n%2 == 1, "laps": n % 5, "a": "a", "b": "b"}
			message := sendWith(t, template, render.Reader{Fields: fields})
			expect.Equal(t, "the subject", message.Subject, subject)
			expect.Equal(t, "the text", message.Text, strings.Repeat(fmt.Sprint(n, "."), n%5)+end+"\n")
		})
	}
	readers.Wait()
}

func TestFaultNamesItsCauseAndLine(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"Hi {{ first_name }!", "“{{ first_name }!” lacks its closing }}"},
		{"{% if a %}", "{% if a %} needs {% endif %}"},
		{"{% raw %}{{", "{% raw %} needs {% endraw %}"},
		{"{% if a %}{% endfor %}", "{% endfor %} does not belong"},
		{"{% if a %}{% else if b %}{% endif %}", "Write “elsif”"},
		{"{% break %}", "{% break %} does not belong"},
		{"{{ first name }}", "{{ first name }} is not valid"},
		{"{{ }}", "{{ }} is not valid"},
		{"{{ a | default: “you” }}", "quotes are straight"},
		{"{{ 99999999999999999999 }}", "is not valid"},
		{"{% if a %}{{ a | upcse }}{% endif %}", "no filter “upcse”"},
		{`{{ a | strip: 1, 2 }}`, "“strip” has too many arguments"},
		{`{% include "go.mod" %}`, "no tag “include”"},
		{`{% render "go.mod" %}`, "no tag “render”"},
		{`{% _text 7 %}`, "no tag “_text”"},
		{`{% assign unsubscribe_url = "x" %}`, "“unsubscribe_url” is set by Postlane"},
		{"{% if a %}<p {{ a }}>{% endif %}", "{{ a }} stands in the name"},
		{strings.Repeat("{% if a %}", 31), "nested more than 30"},
	} {
		_, err := render.Inspect(render.Source{Format: render.HTML, Body: "one\r\n{% comment %}\n{% endcomment %}\n" + c.body})
		p, ok := problem.As(err)
		if !ok || p.Field != "body" {
			t.Errorf("%s gives %v, want a problem in the body", c.body, err)
			continue
		}
		expect.Contains(t, p.Error(), "Line 4: ", c.want)
	}
	_, err := render.Compile(render.Source{Format: render.Text, Subject: "{{ a"})
	if p, ok := problem.As(err); !ok || p.Field != "subject" {
		t.Errorf("a broken subject gives %v", err)
	}
}

func TestTemplateCannotRunWithoutBound(t *testing.T) {
	const big = `{% assign s = "0123456789" %}{% for i in (1..14) %}{% assign s = s | append: s %}{% endfor %}`
	longConstant := `{{ mail_language` + strings.Repeat(` | replace: "", "`+strings.Repeat("x", 600)+`"`, 2) + ` }}`
	for _, body := range []string{
		"{% for i in (1..9000000000000) %}{% endfor %}",
		"{% for a in (1..999) %}{% for b in (1..999) %}{% for c in (1..999) %}{% endfor %}{% endfor %}{% endfor %}",
		"{% for i in (1..99999) %}" + strings.Repeat("x", 1000) + "{% endfor %}",
		"{{ (1..9000000000000) | join }}",
		"{{ (-9000000000000000000..9000000000000000000) | first }}",
		`{% assign s = "x" %}{% for i in (1..99) %}{% assign s = s | append: s %}{% endfor %}`,
		`{% assign s = "x,y" | split: "," %}{% for i in (1..99) %}{% assign s = s | concat: s %}{% endfor %}`,
		"{% capture s %}x{% endcapture %}{% for i in (1..99) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}",
		big + `{{ s | replace: "", s }}`,
		big + `{{ s | split: "" | join: s }}`,
		big + `{% for i in (1..99999) %}{% if s contains "z" %}{% endif %}{% endfor %}`,
		big + `{% capture c %}{% for i in (1..9999) %}{{ s }}{% endfor %}{% endcapture %}`,
		`{{ "2027-01-01" | date: "%9999999999Y" }}`,
		strings.Repeat("{{ a }}", 5001),
		strings.Repeat(longConstant, 200),
		"{% for i in (1..200) %}" + longConstant + "{% endfor %}",
		"[a]: /" + strings.Repeat("x", 100_000) + strings.Repeat("\n\n[a]", 5000),
		strings.Repeat("x", render.MaxBody+1),
		strings.Repeat(">", 500_000),
		strings.Repeat("1. ", 100_000) + "x",
		strings.Repeat("[a](", 100_000),
		strings.Repeat("|a", 10_000) + "\n" + strings.Repeat("|-", 10_000) + "\n" + strings.Repeat("a\n", 10_000),
	} {
		var err error
		budget.Within(t, 256, body, func() { _, err = render.Compile(render.Source{Format: render.Markdown, Body: body}) })
		if p, ok := problem.As(err); !ok || !strings.HasPrefix(p.ID, "render.too_") {
			t.Errorf("%.150s gives %v, want a limit", body, err)
		}
	}
}

func TestOneReadersDataFailsOnlyHerMail(t *testing.T) {
	template := compile(t, render.Source{Format: render.Text, Body: "\n{% for i in (1..n) %}x{% endfor %}{{ 1 | divided_by: n }}"})
	for n, want := range map[string]string{"999999999": "too much work", "0": "division by zero"} {
		_, err := template.Append(nil, header(), render.Reader{Fields: render.Fields{"n": n}})
		expect.Contains(t, fmt.Sprint(err), "Line 2: ", want)
	}
	expect.Equal(t, "the next mail", sendWith(t, template, render.Reader{Fields: render.Fields{"n": "2"}}).Text, "\nxx0.5\n")
}

func TestManyConditionsStillCompileEachShapeOnce(t *testing.T) {
	const conditions = 9
	template := compile(t, render.Source{Format: render.HTML, Body: document(10_000, offers(conditions))})
	h, wire := header(), make([]byte, 0, 100_000)
	allocations := testing.AllocsPerRun(1, func() { // Its first run, which fills the cache, is not counted.
		for n := range 1 << conditions {
			if _, err := template.Append(wire, h, render.Reader{Fields: render.Fields{"flags": flags(n)}}); err != nil {
				t.Fatal(err)
			}
		}
	})
	if perMail := allocations / (1 << conditions); perMail > 300 {
		t.Errorf("a mail takes %.0f allocations, so shapes are being compiled again", perMail)
	}
}
