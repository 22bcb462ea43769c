package render

import (
	"encoding/json"
	"strings"
	"testing"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

func missingIn(t *testing.T, source Source, data string) string {
	t.Helper()
	source.Format, source.RequireFields = Text, true
	template, err := Compile(source)
	testenv.Must(t, err)
	var fields Fields
	testenv.Must(t, json.Unmarshal([]byte(data), &fields))
	_, err = template.Preview(Reader{Fields: fields})
	if p, ok := problem.As(err); ok && p.ID == "render.missing_fields" {
		return p.Arg("Names")
	}
	testenv.Must(t, err)
	return ""
}

func TestRequiredFieldsAreThoseThatTheMailWouldShow(t *testing.T) {
	const lines = `{"items": [{"price": 1}, {}, {"price": 0}, {"price": ""}]}`
	for _, c := range []struct{ body, data, want string }{
		{`{{ total }} {{ url }} {{ total }}`, `{}`, "total, url"},
		{`{{ a }}{{ b }}{{ c }}`, `{"a": null, "b": "", "c": " "}`, "a, b, c"},
		{`{{ a }}{{ b }}{{ c | join }}`, `{"a": 0, "b": false, "c": []}`, ""},
		{`{{ order.total | money }} {{ order["id"] }} {{ order.n }}`, `{"order": {"n": 1}}`, `order.total, order["id"]`},
		{`{{ price | times: count }}`, `{"price": 2}`, "count"},
		{`{{ items.size }}`, `{}`, "items"},
		{`{{ "a.b" | append: 'c' }}{{ brand_address }}{{ 1.5 }}{{ nil }}{{ blank }}`, `{}`, ""},

		{`{{ name | default: "there" }}{{ name | upcase | default: "" }}`, `{}`, ""},
		{`{{ nickname | default: name }}`, `{"nickname": "Bo"}`, ""},
		{`{{ nickname | default: name }}`, `{}`, "name"},

		{`{% if coupon %}{{ coupon.code }}{% endif %}`, `{}`, ""},
		{`{% if coupon %}{{ coupon.code }}{% endif %}`, `{"coupon": {}}`, "coupon.code"},
		{`{% if a or b.c %}{{ a }}{{ b.c }}{% endif %}`, `{"a": 1}`, ""},
		{`{% if a %}{% elsif b != "x" %}{{ b }}{% endif %}`, `{}`, ""},
		{`{% if order.paid %}{{ order.total }}{% else %}{{ due }}{% endif %}`, `{"order": {"paid": true}}`, "order.total"},
		{`{% if a %}{{ a }}{% endif %}{{ a }}`, `{}`, "a"},
		{`{% case plan %}{% when "pro" %}{{ seats }}{% else %}{{ plan }}{% endcase %}`, `{}`, ""},

		{`{% for item in items %}{{ forloop.index }}{{ item.price }}{% endfor %}`, lines, "items[1].price, items[3].price"},
		{`{% for item in items reversed offset: 2 %}{{ item.price }}{% endfor %}`, lines, "items[3].price"},
		{`{% for item in items %}{% if item.price %}{{ item.price }}{% endif %}{% endfor %}`, lines, ""},
		{`{% for item in items %}{{ item.price }}{% endfor %}`, `{"items": []}`, ""},
		{`{% for item in items %}{{ item.price }}{% endfor %}`, `{}`, "items"},
		{`{% for item in items %}{{ item.price }}{% else %}None{% endfor %}`, `{}`, ""},
		{`{% for b in o.boxes %}{% for tag in b.tags %}{{ tag }}{% endfor %}{% endfor %}`, `{"o": {"boxes": [{"tags": ["a", ""]}, {}]}}`, "o.boxes[0].tags[1], o.boxes[1].tags"},
		{`{% for i in (1..n) %}{{ i }}{% endfor %}`, `{"n": 2}`, ""},

		{`{% assign sum = 0 %}{% for item in items %}{% assign sum = sum | plus: item.price %}{% endfor %}{{ sum }}`, lines, "items[1].price, items[3].price"},
		{`{% assign to = order.address %}{{ to.city }}`, `{"order": {"address": {}}}`, "order.address.city"},
		{`{% assign code = order.coupon %}{% if code %}{{ code }}{% endif %}`, `{}`, ""},
		{`{% assign total = total | money %}{{ total }}`, `{}`, "total"},
		{`{% if vip %}{% assign badge = "*" %}{% endif %}{% assign gap = "" %}{{ badge }}{{ gap }}`, `{}`, ""},
		{`{% capture a %}{{ x }}{% endcapture %}{% capture b %}{{ y }}{% endcapture %}{{ b }}`, `{}`, "y"},
	} {
		if got := missingIn(t, Source{Subject: "Hello", Body: c.body}, c.data); got != c.want {
			t.Errorf("%s with %s lacks %q, want %q", c.body, c.data, got, c.want)
		}
	}
}

func TestLayoutRequiresNoField(t *testing.T) {
	source := Source{Subject: "{{ a }}", Preheader: "{{ b }}", Body: "{{ c }}", Design: Design{Layout: "{{ unsubscribe_url }} {{ content }}"}}
	if got := missingIn(t, source, `{}`); got != "a, b, c" {
		t.Errorf("got %q", got)
	}
}

func TestLongListDoesNotHideAnotherMissingField(t *testing.T) {
	source := Source{Body: `{% for item in items %}{{ item.price }}{% endfor %}{{ total }}`}
	got := missingIn(t, source, `{"items": [{}`+strings.Repeat(",{}", 5000)+`]}`)
	if !strings.HasSuffix(got, "items[9].price, total") {
		t.Errorf("got %.300q", got)
	}
}
