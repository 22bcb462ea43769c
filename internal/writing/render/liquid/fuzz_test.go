package liquid_test

import (
	"encoding/json"
	"testing"
	"time"

	"postlane/internal/audience/field"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/render/liquid"
)

// Any text is refused with a problem or runs, and a Run that is reused keeps nothing of its last reader.
func FuzzProgram(f *testing.F) {
	for _, text := range []string{
		`{{ price | times: 2 | round: 1 | money }} {{ born | date: "%-d %B" }} {{ name | truncate: 4 | slice: -2, 1 | default: "you" }}`,
		`{% for l in lines reversed limit: 2 offset: 1 %}{{ forloop.index }}{% cycle "a", "b" %}{{ l.name }}{% break %}{% else %}-{% endfor %}`,
		`{% case name %}{% when "Zoé", 2 %}a{% else %}b{% endcase %}{% if price > 3 and name contains "Z" or lines == empty %}c{% endif %}`,
		`{% assign x = lines | where: "name" | map: "name" | sort | join: "," | split: "," %}{% capture c %}{{ x[0] }}{% endcapture %}{{ c }}`,
		`{% tablerow i in (1..3) cols: 2 %}{{ i | divided_by: 0.3 }}{% endtablerow %}{%- raw -%}{{{% endraw %}{% # note %}`,
	} {
		f.Add(text)
	}
	zoe := liquid.Fields{
		"name": "Zoé", "price": json.Number("19.90"), "born": field.Value{Text: "25/03/1990", Meaning: "1990-03-25"},
		"lines": []any{map[string]any{"name": "Tea"}, map[string]any{"name": nil}, "x"},
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, err := liquid.Compile(liquid.Source{Parts: []liquid.Part{{Name: "body", Text: text}}, Language: "fr"})
		show := func(run *liquid.Run, fields liquid.Fields) string {
			defer run.Reset()
			if err = run.Execute(program, fields); err != nil {
				return "failed"
			}
			return program.Expand(run.Trace(), func(h liquid.Hole) string {
				if h.Constant != nil {
					return h.Constant.Text
				}
				return run.Values[h.Index].Text
			})[0]
		}
		if err == nil {
			reused, started := liquid.NewRun(), time.Now().Unix()
			show(reused, zoe)
			if got, want := show(reused, nil), show(liquid.NewRun(), nil); got != want && time.Now().Unix() == started {
				t.Errorf("%q shows %q after another reader, and else %q", text, got, want)
			}
		}
		if _, isProblem := problem.As(err); err != nil && !isProblem {
			t.Errorf("%q: %v", text, err)
		}
	})
}
